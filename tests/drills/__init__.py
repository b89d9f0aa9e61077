"""Drills on a whole contest. The tests run short ones, and `make drills` runs them at full size."""
