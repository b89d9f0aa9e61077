scan 2: stall sounds
scan 3: stall stops
sounding:
