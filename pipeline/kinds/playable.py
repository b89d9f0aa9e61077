"""What a kind provides for `dome match`, and the match that it returns."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from pipeline.kinds.jobs import Runner
from pipeline.model.attachments import WithAttachments
from pipeline.model.displays import Viewer
from pipeline.model.files import Tree
from pipeline.model.outcomes import Verdict


@dataclass(frozen=True)
class Player:
    """How one bot fared in a match."""

    # The verdict is `accepted` if the bot played to the end, and `wrong_answer` if the design terminated it.
    verdict: Verdict
    reason: str
    seconds: float
    # The design's warnings and the bot's stderr, which only the bot's own team may read.
    log: str
    memory: int = 0


@dataclass(frozen=True)
class PlayedMatch(WithAttachments):
    # The results that the design gave, as JSON.
    results: str
    turns: int
    players: tuple[Player, ...]
    # The match's transcript, as compressed JSON.
    transcript: str
    # The CPU time of the design or the engine.
    design_seconds: float = 0.0

    @property
    def ranks(self) -> tuple[int, ...]:
        """Each seat's place, counted from 1. The design's own ranks may be numbers of any size."""
        given = json.loads(self.results)["ranks"]
        return tuple(1 + sum(other < rank for other in given) for rank in given)

    def result_of(self, seat: int) -> str:
        ranks = self.ranks
        return "loss" if ranks[seat] > min(ranks) else "tie" if ranks.count(ranks[seat]) > 1 else "win"


@dataclass(frozen=True)
class Contender:
    name: str
    files: Tree
    # The file that starts the bot, or None if that is to be found by its name.
    main: str | None


@runtime_checkable
class Playable(Protocol):
    """A kind that `dome match` can play."""

    @property
    def viewer(self) -> Viewer | None:
        """The page with which the challenge shows its replays, if it brings one."""

    async def play(
        self, contenders: Sequence[Contender], seed: int, run: Runner, is_timed: bool
    ) -> tuple[PlayedMatch, dict[str, Sequence[str]]]:
        """Plays one match. Returns it, and the build errors of each contender that does not build, by its name."""
