"""What happened in a contest. Times are seconds since the epoch, by the server's clock."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from pipeline.model.outcomes import Outcome, Verdict

MAIN = "refs/heads/main"
TRY = "refs/heads/try"


@dataclass(frozen=True)
class Update:
    """One ref that a push moves. None deletes it."""

    ref: str
    new: str | None


@dataclass(frozen=True)
class Receipt:
    """A push to `main` or `try`. Its round is None when it does not count."""

    number: int
    team: str
    ref: str
    commit: str
    # The commit of `main` that it is compared with.
    base: str
    time: float
    round: int | None
    # Seconds since the start, less any downtime.
    elapsed: float


@dataclass(frozen=True)
class Reply:
    """What a push was told of one challenge. With no outcome, the note says why it was not graded."""

    outcome: Outcome | None
    note: str = ""
    # For an attempt: what tells its source from another, whatever the file is called.
    source: str = ""


@dataclass(frozen=True)
class Event:
    type: Literal["start", "downtime", "closed_early", "moved_ref"]
    time: float
    text: str


@dataclass(frozen=True)
class Seal:
    """A round that takes no more pushes."""

    round: int
    time: float
    events: tuple[Event, ...]


@dataclass(frozen=True)
class Clock:
    # The open round: 0 before the start, and one more than the last after the end.
    round: int = 0
    # None while no round is open.
    deadline: float | None = None
    heartbeat: float = 0.0
    # The start, moved on by any downtime.
    origin: float = 0.0
    events: tuple[Event, ...] = ()
    # The rounds that are sealed and may not have settled yet.
    seals: tuple[Seal, ...] = ()
    # While it is paused: since when, and the jury's message.
    paused: float | None = None
    message: str = ""


@dataclass(frozen=True)
class Gauge:
    level: Fraction
    # Production minus loss in the last round, before the level was clamped.
    change: Fraction
    # How many rounds in a row have ended with it at 0.
    empty_rounds: int = 0


@dataclass(frozen=True)
class Standing:
    team: str
    # None for a guest, and for a team that is disqualified.
    rank: int | None
    score: Fraction
    gauges: Mapping[str, Gauge]
    died: int | None = None
    penalty: int = 0
    is_disqualified: bool = False


@dataclass(frozen=True)
class Attempt:
    receipt: int
    elapsed: float
    verdict: Verdict
    fraction: Fraction
    groups: Mapping[str, Fraction]
    source: str = ""


@dataclass(frozen=True)
class Tally:
    """What counts of one team's challenge. The rest is for challenges that are scored by attempts."""

    verdict: Verdict
    fraction: Fraction
    # Up to the one that solved it.
    tries: int = 0
    pending: int = 0
    penalty: int = 0
    # When the attempt that counts was made, and the receipt of the first that was accepted.
    minute: int = 0
    solved: int | None = None


# By team and challenge.
Tallies = Mapping[tuple[str, str], Tally]


@dataclass(frozen=True)
class Status:
    """One team's challenge, from `round` until a later status says otherwise."""

    team: str
    challenge: str
    round: int
    # The commit that counted in that round, and the hash of what grading read of it.
    commit: str
    entry: str
    tally: Tally
    # Grading failed, so the previous outcome is carried forward, or an attempt is pending.
    provisional: bool = False
    attempts: tuple[Attempt, ...] = ()


@dataclass(frozen=True)
class Round:
    """A settled round. Round 0 holds the opening standings."""

    seal: Seal
    version: str
    standings: tuple[Standing, ...]
    # By challenge: what its kind drew and remembers, and why grading failed. For the jury.
    states: Mapping[str, Any]
    failures: Mapping[str, str]

    @property
    def number(self) -> int:
        return self.seal.round


@dataclass(frozen=True)
class Setup:
    """What a contest is made from. All but the id and the seed can change until it starts."""

    # Ties a database to its state folder.
    id: str
    seed: str
    # The commit of the contest repository.
    version: str
    # The commits that each team's `main` has before the start, and at it.
    welcome: str
    starter: str
    # By challenge: the settings that were worked out for this version.
    settled: Mapping[str, Mapping[str, Any]]
