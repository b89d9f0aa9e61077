"""gitdome runs a programming contest out of git."""
