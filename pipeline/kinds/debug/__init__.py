"""Fix-the-bug challenges, in the format of the CS Games debug competition."""
