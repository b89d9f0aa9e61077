"""What a round of a challenge shows to everyone, beyond its outcomes. Teams are named by id."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

# Gives a team's public id. Every block has `renamed`, for a board that shows aliases.
Rename = Callable[[str], str]


@dataclass(frozen=True)
class Ratings:
    """One point of a chart over the rounds."""

    values: Mapping[str, float]
    form: Literal["ratings"] = "ratings"

    def renamed(self, new: Rename) -> Self:
        return replace(self, values={new(team): value for team, value in self.values.items()})


@dataclass(frozen=True)
class Matrix:
    """How each team did against each other one."""

    caption: str
    teams: tuple[str, ...]
    cells: tuple[tuple[str, ...], ...]
    form: Literal["matrix"] = "matrix"

    def renamed(self, new: Rename) -> Self:
        return replace(self, teams=tuple(map(new, self.teams)))


@dataclass(frozen=True)
class Replay:
    # In seat order.
    players: tuple[str, ...]
    ranks: tuple[int, ...]
    seed: int
    transcript: str
    form: Literal["replay"] = "replay"

    def renamed(self, new: Rename) -> Self:
        return replace(self, players=tuple(map(new, self.players)))


@dataclass(frozen=True)
class Fixtures:
    """Some of a round's matches, for the ledger: the seats, the seed and the ranks of each."""

    rows: tuple[tuple[tuple[str, ...], int, tuple[int, ...]], ...]
    form: Literal["fixtures"] = "fixtures"

    def renamed(self, new: Rename) -> Self:
        return replace(self, rows=tuple((tuple(map(new, seats)), seed, ranks) for seats, seed, ranks in self.rows))


Block = Ratings | Matrix | Replay | Fixtures


@dataclass(frozen=True)
class Exhibit:
    challenge: str
    round: int
    block: Block
