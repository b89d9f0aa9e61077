"""Data that ships with the package: links to the project's top-level folders."""

from pathlib import Path

HOOKS = (Path(__file__).parent / "hooks").resolve()
CHALLENGES = (Path(__file__).parent / "challenges").resolve()
