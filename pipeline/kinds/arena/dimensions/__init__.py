"""Plays a match with a design that was written in JavaScript for Dimensions."""
