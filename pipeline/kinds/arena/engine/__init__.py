"""Plays a match with an engine: a program that starts each bot by a command."""
