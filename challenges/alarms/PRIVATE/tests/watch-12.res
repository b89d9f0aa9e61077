scan 3: storm sounds
sounding: storm
