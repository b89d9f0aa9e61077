scan 1: relay sounds
sounding: relay
