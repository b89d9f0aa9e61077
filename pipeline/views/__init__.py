"""What each audience may see. Nothing else reaches a page or a terminal."""
