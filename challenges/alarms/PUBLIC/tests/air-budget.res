scan 2: leak sounds
sounding: leak
