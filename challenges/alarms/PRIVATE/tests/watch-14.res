scan 4: storm sounds
scan 4: frost sounds
sounding: storm frost
