scan 2: stale sounds
scan 3: stale stops
scan 4: frost sounds
scan 9: leak sounds
scan 9: frost stops
sounding: leak
