"""What a round of a challenge shows to everyone, beyond its outcomes. Teams are named by id."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Ratings:
    """One point of a chart over the rounds."""

    values: Mapping[str, float]
    form: Literal["ratings"] = "ratings"


@dataclass(frozen=True)
class Matrix:
    """How each team did against each other one."""

    caption: str
    teams: tuple[str, ...]
    cells: tuple[tuple[str, ...], ...]
    form: Literal["matrix"] = "matrix"


@dataclass(frozen=True)
class Replay:
    # In seat order.
    players: tuple[str, ...]
    ranks: tuple[int, ...]
    seed: int
    transcript: str
    form: Literal["replay"] = "replay"


@dataclass(frozen=True)
class Fixtures:
    """Some of a round's matches, for the ledger: the seats, the seed and the ranks of each."""

    rows: tuple[tuple[tuple[str, ...], int, tuple[int, ...]], ...]
    form: Literal["fixtures"] = "fixtures"


Block = Ratings | Matrix | Replay | Fixtures


@dataclass(frozen=True)
class Exhibit:
    challenge: str
    round: int
    block: Block
