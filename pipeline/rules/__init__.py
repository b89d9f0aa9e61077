"""Rule sets: pure functions from outcomes to standings."""
