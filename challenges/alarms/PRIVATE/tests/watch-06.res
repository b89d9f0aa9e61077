scan 1: fire sounds
scan 1: frost sounds
scan 2: frost stops
scan 3: frost sounds
scan 7: leak sounds
sounding: leak fire frost
