scan 3: frost sounds
scan 4: frost stops
scan 6: frost sounds
sounding: frost
