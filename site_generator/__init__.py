"""Renders the public view as a folder of static files."""
