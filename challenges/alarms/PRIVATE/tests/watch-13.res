scan 4: storm sounds
sounding: storm
