scan 2: frost sounds
scan 3: frost stops
scan 4: storm sounds
scan 7: frost sounds
scan 10: frost stops
scan 10: storm stops
scan 11: frost sounds
sounding: frost
