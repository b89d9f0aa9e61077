"""Renders a board as a folder of static files."""
