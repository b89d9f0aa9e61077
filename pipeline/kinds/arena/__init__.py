"""Bots play matches, by the wire protocol of Dimensions, and each round is a tournament."""
