"""Turns the organiser's files into frozen, validated objects."""
