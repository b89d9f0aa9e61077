"""Data that ships with the package: links to the project's top-level folders."""

from pathlib import Path

HOOKS = (Path(__file__).parent / "hooks").resolve()
CHALLENGES = (Path(__file__).parent / "challenges").resolve()


def systems() -> list[Path]:
    """The challenges that make up the sample dome."""
    return sorted(path.parent for path in CHALLENGES.glob("*/PRIVATE"))
