scan 4: stale sounds
sounding: stale
