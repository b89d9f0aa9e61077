scan 2: storm sounds
scan 3: leak sounds
scan 3: stale sounds
scan 6: leak stops
sounding: storm stale
