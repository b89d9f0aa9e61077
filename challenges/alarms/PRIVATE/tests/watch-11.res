scan 2: fire sounds
scan 3: fire stops
scan 3: storm sounds
scan 3: frost sounds
scan 7: fire sounds
scan 7: frost stops
scan 8: fire stops
scan 10: fire sounds
sounding: fire storm
