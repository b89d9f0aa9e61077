"""An arena's challenge.toml."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr

from pipeline.kinds.protocol import Surroundings
from pipeline.kinds.rivals import RivalrySettings
from pipeline.model.limits import MIB
from pipeline.parsing.limits import LimitSettings
from pipeline.parsing.settings import Bytes, Count, Seconds, SecondsOrZero, Settings

MOST_PLAYERS = 10
# A budget in time pays for so many matches until some have been timed. Each is stored, so there is also a cap.
_UNTIMED_MATCHES, _MOST_TIMED_MATCHES = 100, 1000


def _bounds(pair: tuple[int, int]) -> tuple[int, int]:
    if not 2 <= pair[0] <= pair[1] <= MOST_PLAYERS:
        raise ValueError(f"should be a number from 2 to {MOST_PLAYERS}, or the fewest and the most, such as [2, 4]")
    return pair


def _file_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]*(\.[\w+]+)?", name, re.ASCII):
        raise ValueError('should be the name of a file, such as "MyBot.py", or "MyBot" for any language')
    return name


Players = Annotated[
    tuple[int, int], BeforeValidator(lambda v: v if isinstance(v, list) else [v, v]), AfterValidator(_bounds)
]


class ArenaLimits(LimitSettings):
    """The limits of each bot and of the design. `time` is for one turn, and `output` for a whole match."""

    time: Seconds = 1.0
    memory: Bytes = 1024 * MIB
    output: Bytes = 8 * MIB
    startup: SecondsOrZero = 10.0
    bank: SecondsOrZero = 1.0
    match: Seconds = 60.0
    stderr: Annotated[Bytes, Field(le=MIB)] = 100_000
    # These two limit the design. An engine has only the second.
    steps: Count = 20_000
    design_time: Seconds = 30.0


class EngineSettings(Settings):
    """The [engine] table. Both are shell commands, which run in the folder engine/."""

    build: str = ""
    # Without it, the file engine.* or main.* is started as its language starts one.
    run: str = ""


class ArenaSettings(RivalrySettings):
    limits: ArenaLimits = Field(default_factory=ArenaLimits)
    configs: dict[str, Any] = Field(default_factory=dict)
    # The folder of a static page that shows the replays.
    viewer: Annotated[str, AfterValidator(lambda folder: folder.removeprefix("./").rstrip("/"))] = ""
    engine: EngineSettings = Field(default_factory=EngineSettings)
    # The name of the file that starts a bot. Without an extension, it may have any.
    entry: Annotated[str, AfterValidator(_file_name)] = "bot"
    players: Players = (2, 2)
    # The `line_count` policy: a turn also ends with this many lines.
    line_count: Count | None = None
    tournament: Literal["ladder", "round_robin", "elimination"] = "ladder"
    rating: Literal["openskill", "elo", "wins"] = "openskill"
    matches: Annotated[Count, Field(ge=MOST_PLAYERS, le=10_000)] = 100
    # The time that a ladder's matches of one round may take together, on one core.
    budget: Seconds | None = None
    # Whether a team reads its bot's stderr from the tournament's matches.
    show_stderr: bool = True
    # All the disk that the matches' transcripts, logs and attachments may take.
    replay_space: Bytes = 2048 * MIB
    _round_length: float = PrivateAttr(300.0)

    def in_contest(self, contest: Surroundings) -> Self:
        settings = super().in_contest(contest)
        settings._round_length = contest.round_length
        return settings

    @property
    def is_budget_in_time(self) -> bool:
        """Whether a ladder goes by how long its matches take. With `matches` alone, it only counts them."""
        return bool(self.budget) or "matches" not in self.model_fields_set

    def most_matches(self, pace: float) -> int:
        """Returns how many matches a ladder plays in a round, if each takes `pace` seconds, which is 0 if unknown."""
        if not self.is_budget_in_time:
            return self.matches
        # The pace is a mean and no bound, so by default half of the round is left to spare.
        paid = int((self.budget or self._round_length / 2) / pace) if pace else _UNTIMED_MATCHES
        most = self.matches if "matches" in self.model_fields_set else _MOST_TIMED_MATCHES
        return max(min(paid, most), MOST_PLAYERS)

    def shows_logs(self) -> bool:
        return self.show_stderr
