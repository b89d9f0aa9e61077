scan 1: a sounds
sounding: a
