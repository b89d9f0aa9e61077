scan 1: a sounds
scan 1: b sounds
sounding: a b
