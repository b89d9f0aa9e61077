"""Runs a command under limits, cut off from the host."""
