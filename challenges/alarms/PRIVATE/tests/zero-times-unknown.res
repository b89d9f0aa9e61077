scan 2: a sounds
sounding: a
