"""Projects of several files, graded by a suite of unit tests."""
