"""The contest's state, in MongoDB."""
