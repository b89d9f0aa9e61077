"""Data that ships with the package: links to the project's top-level folders."""

from pathlib import Path

HOOKS = (Path(__file__).parent / "hooks").resolve()
CHALLENGES = (Path(__file__).parent / "challenges").resolve()
# The challenge that a new course begins with.
ASSIGNMENT = CHALLENGES / "spreadsheet"


def challenges() -> list[Path]:
    return sorted(CHALLENGES.glob("[a-z]*/"))


def systems() -> list[Path]:
    """The challenges that make up the sample dome."""
    return [path for path in challenges() if (path / "PRIVATE").exists() and path != ASSIGNMENT]
