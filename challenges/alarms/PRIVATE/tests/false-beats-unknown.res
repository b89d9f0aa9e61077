scan 1: a sounds
scan 3: a stops
sounding:
