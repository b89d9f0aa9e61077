scan 3: stale sounds
scan 4: stale stops
scan 5: leak sounds
scan 7: stale sounds
sounding: stale leak
