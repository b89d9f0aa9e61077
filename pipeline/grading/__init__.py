"""Decides which job runs next, runs it once, and keeps its result."""
