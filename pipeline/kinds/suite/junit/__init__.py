"""The JUnit framework of suites."""
