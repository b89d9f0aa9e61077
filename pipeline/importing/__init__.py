"""Takes another system's contest or problem into a contest folder. Start at `reading.py`, and then `merging.py`."""
