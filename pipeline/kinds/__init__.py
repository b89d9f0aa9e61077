"""The kinds of challenge: one Protocol, one table."""
