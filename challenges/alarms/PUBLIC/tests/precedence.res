scan 1: odd sounds
scan 2: odd stops
sounding:
