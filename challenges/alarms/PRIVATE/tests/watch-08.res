scan 3: frost sounds
scan 6: storm sounds
scan 8: storm stops
scan 10: fire sounds
sounding: fire frost
