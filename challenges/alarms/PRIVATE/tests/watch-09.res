scan 2: frost sounds
scan 9: frost stops
sounding:
