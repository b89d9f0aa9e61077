scan 2: storm sounds
scan 4: fire sounds
scan 6: fire stops
sounding: storm
