"""What a kind says of how a team builds and runs its entry on its own computer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable


@dataclass(frozen=True)
class AtHome:
    """All of it is handed to every team."""

    # Shell commands that each print the version of a program which judging uses.
    version_commands: tuple[str, ...]
    # Pairs of a purpose and a command, as it is typed in the challenge's folder of a clone.
    commands: tuple[tuple[str, str], ...]
    # What the kind fetches itself, each with its version.
    libraries: tuple[str, ...] = ()
    # The requirements that environment.yml has pip install.
    pip: tuple[str, ...] = ()
    # The settings that `Format.grade_in_clone` needs besides the toolchain and the limits, as JSON.
    settings: Mapping[str, Any] = field(default_factory=dict)
    # The packages that judging uses, if they are not the challenge's `toolchain`.
    toolchain: tuple[str, ...] | None = None


@runtime_checkable
class RunsAtHome(Protocol):
    def at_home(self) -> AtHome:
        """Is called once the challenge's toolchain has been fetched. It may block."""
