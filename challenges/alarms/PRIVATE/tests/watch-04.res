scan 3: leak sounds
sounding: leak
