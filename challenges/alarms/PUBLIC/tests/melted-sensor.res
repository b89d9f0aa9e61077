scan 2: fire sounds
scan 4: fire stops
sounding:
