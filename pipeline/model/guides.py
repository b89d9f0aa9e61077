"""What teams are told of the programs that judge a challenge, so that they can do the same on their own computers."""

import re
from dataclasses import dataclass

# With more versions than this, a challenge lets teams choose a language, and no one version matters to all of them.
_FEW = 4


@dataclass(frozen=True)
class Version:
    command: str
    # The line that the command prints on the server.
    printed: str
    # Whether a sandbox was asked. If not, the kind brings that program itself.
    is_asked: bool = True

    @property
    def program(self) -> str:
        return self.command.split()[0]

    @property
    def number(self) -> str:
        """Such as 12.2.0. The rest of the line differs from one system to another."""
        found = re.search(r"\d+(\.\d+)+", self.printed) or re.search(r"\d+", self.printed)
        return found[0] if found else self.printed

    def __str__(self) -> str:
        return f"{self.program} {self.number}"


@dataclass(frozen=True)
class Guide:
    """How to build and run the entries of one challenge at home. It holds no secret, and no path of the server."""

    versions: tuple[Version, ...]
    # Pairs of a purpose and a command.
    commands: tuple[tuple[str, str], ...]
    remarks: tuple[str, ...]
    # What environment.yml names, from conda-forge and from pip. Without pins, there is nothing.
    packages: tuple[str, ...]
    pip: tuple[str, ...]
    # As JSON: what `dome grade` needs in a clone.
    grading: str

    @property
    def judged_with(self) -> str:
        """Returns the versions that every team depends on, such as "node 20.19.1", or nothing if teams can choose."""
        return ", ".join(map(str, self.versions)) if are_few(self.versions) else ""


def are_few(versions: tuple[Version, ...]) -> bool:
    return len(versions) <= _FEW
