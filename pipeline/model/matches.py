"""The displays from which each team reads its own matches and pairs. Teams are named by id."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from pipeline.model.attachments import Attachment

# Gives a team's public id. Every block has `renamed`, for a board that shows aliases.
Rename = Callable[[str], str]
# Each team can look back on so many matches.
RECENT = 10
# The budget for replays has four equal parts: the files on show, the site's copy of those, the files that a frozen
# board still shows, and those of the round that is open.
PARTS_OF_THE_BUDGET = 4
# The least that a file takes of a disk.
_BLOCK = 4096

Cause = Literal["time", "bank", "memory", "output", "crash", "invalid", "score"]


class Loss(NamedTuple):
    """The fights that a program lost for one cause. It holds no text, which could quote a rival's instance."""

    role: Literal["generator", "solver"]
    cause: Cause
    fights: int
    smallest_size: int


@dataclass(frozen=True)
class Bout:
    """How one team's solver did against its rival's generator."""

    # The marks of its chart, packed.
    fights: str
    losses: tuple[Loss, ...]


@dataclass(frozen=True)
class MatchFiles:
    transcript: Attachment | None = None
    attachments: tuple[Attachment, ...] = ()
    # A JSON list with each seat's log, which only that seat's team and the jury may read.
    logs: Attachment | None = None

    @property
    def all(self) -> list[Attachment]:
        return list(filter(None, (self.transcript, *self.attachments, self.logs)))

    @property
    def size_on_disk(self) -> int:
        """The bytes that these take, in whole blocks, with one more for the site's description of the match."""
        return _BLOCK * (1 + sum(-(-each.compressed_size // _BLOCK) for each in self.all))


@dataclass(frozen=True)
class MatchRecord:
    """One match of an arena, or the two battles of one pair."""

    # Its place among the matches of its round.
    number: int
    # In seat order. A seat that is no team's has a name in brackets, as no team's id has.
    seats: tuple[str, ...]
    ranks: tuple[int, ...] = ()
    seed: int = 0
    # For each seat: why its bot was terminated, or "".
    reasons: tuple[str, ...] = ()
    # None once the budget has no room for them.
    files: MatchFiles | None = None
    # For each seat of a pair, the battle of its solver.
    bouts: tuple[Bout, ...] = ()


@dataclass(frozen=True)
class Matches:
    """Some of the matches that one round has played. They stay on show in later rounds, as `on_show.py` says."""

    matches: tuple[MatchRecord, ...]
    form: Literal["matches"] = "matches"

    def renamed(self, new: Rename) -> Self:
        return replace(self, matches=tuple(replace(each, seats=tuple(map(new, each.seats))) for each in self.matches))


@dataclass(frozen=True)
class Ladder:
    """Who is not playing in an arena, and how much disk its replays may take."""

    # The teams that wait for a match and got none in this round, and those that have had all their matches.
    idle: tuple[str, ...]
    settled: tuple[str, ...]
    replay_space: int
    form: Literal["ladder"] = "ladder"

    def renamed(self, new: Rename) -> Self:
        return replace(self, idle=tuple(map(new, self.idle)), settled=tuple(map(new, self.settled)))


class PairResult(NamedTuple):
    teams: tuple[str, str]
    # What each team's solver reached, such as "20" or "85%", and the first team's share of their points.
    reached: tuple[str, str]
    share: float


@dataclass(frozen=True)
class Pairs:
    """All the pairs whose battles count."""

    results: tuple[PairResult, ...]
    by_size: bool
    form: Literal["pairs"] = "pairs"

    def renamed(self, new: Rename) -> Self:
        results = (each._replace(teams=(new(each.teams[0]), new(each.teams[1]))) for each in self.results)
        return replace(self, results=tuple(results))
