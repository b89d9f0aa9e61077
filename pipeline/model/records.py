"""What happened in a contest. Times are seconds since the epoch, by the server's clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from operator import not_
from typing import Any, Literal

from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.spec import Publicity, Schedule

MAIN = "refs/heads/main"
TRY = "refs/heads/try"
UPSTREAM = "refs/heads/upstream"
# The user name of the jury, which no team's id can be.
JURY = "_jury"
# Stored documents call a deployment an edition. As metadata the alias needs no pydantic, which is slow to import.
STORED_AS_EDITION = {"alias": "edition"}
# For a field that few documents use. The others stay byte for byte as the ledger has them.
STORED_IF_SET = {"exclude_if": not_}


@dataclass(frozen=True)
class Update:
    """One ref that a push moves. None deletes it."""

    ref: str
    new: str | None


@dataclass(frozen=True, slots=True)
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
    # Seconds since the start, less pauses and downtime.
    elapsed: float
    # The deployment that was in force.
    deployment: int = field(metadata=STORED_AS_EDITION)


@dataclass(frozen=True)
class Reply:
    """What a push was told of one challenge. With no outcome, the note says why it was not graded."""

    outcome: Outcome | None
    note: str = ""
    # For an attempt: a hash of its source, which stays the same when the file is renamed.
    source: str = ""
    # The salt of the rejudge which gave the outcome, if any did.
    salt: str = ""


EventType = Literal[
    "start",
    "downtime",
    "closed_early",
    "pause",
    "resume",
    "extension",
    "freeze",
    "thaw",
    "deploy",
    "opening",
    "rejudge",
    "announcement",
    "answer",
    "grant",
    "overrule",
    "disqualification",
    "reinstatement",
    "token_reset",
    "moved_ref",
    "signup",
    "removal",
]


@dataclass(frozen=True)
class Overrule:
    """The jury's decision on one submission: to give it a verdict, to ignore it, or with neither, to undo the last."""

    # They are counted from 1.
    number: int
    team: str
    challenge: str
    receipt: int
    # The round that the submission counts for, and the round that was open at the decision (`Clock.round`).
    round: int
    made_in: int
    verdict: Verdict | None
    is_ignored: bool
    reason: str

    @property
    def decision(self) -> str:
        """The verdict's name, or "ignored", or nothing if it undoes."""
        return self.verdict.value if self.verdict else "ignored" if self.is_ignored else ""


# The overrules that a result goes by: the receipt and the decision of each, in the order of their receipts.
Overruled = tuple[tuple[int, str], ...]


@dataclass(frozen=True)
class Event:
    """One entry of the audit trail: an act of the jury, or something that happened to the clock or a repository."""

    type: EventType
    time: float
    text: str
    # Whom and what it concerns, if not all.
    team: str = ""
    challenge: str = ""
    # For a grant: by resource, under "points", or under "points in CHALLENGE". For a team's extension: "seconds".
    amounts: Mapping[str, Fraction] = field(default_factory=dict)
    overrule: Overrule | None = field(default=None, metadata=STORED_IF_SET)


@dataclass(frozen=True)
class Question:
    number: int
    team: str
    time: float
    text: str
    answer: str = ""
    answered: float | None = None


@dataclass(frozen=True)
class Notice:
    """Tells one team that a result of its own has changed since its push."""

    team: str
    challenge: str
    time: float
    text: str
    # The number of the rejudge that changed it, if one did. The notice holds once that has taken effect.
    revision: int = 0
    # Whether it tells how the team fared against its rivals, which a freeze hides.
    has_rivals: bool = False


@dataclass(frozen=True)
class Seal:
    """A round that takes no more pushes."""

    round: int
    time: float
    events: tuple[Event, ...]


@dataclass(frozen=True)
class Clock:
    """The stored state of the contest's time: the open round, its deadline, and any pause or freeze."""

    # The open round: 0 before the start, and one more than the last after the end.
    round: int = 0
    # None while no round is open.
    deadline: float | None = None
    # When the server was last known to be running.
    heartbeat: float = 0.0
    # The time of the start, plus all pauses and downtime since.
    origin: float = 0.0
    # The events of the open round.
    events: tuple[Event, ...] = ()
    # The rounds that are sealed and may not have settled yet.
    seals: tuple[Seal, ...] = ()
    # While it is paused: since when, and the jury's message.
    paused: float | None = None
    message: str = ""
    # How much the jury has added to the open round, or to the whole of a contest that has a duration.
    extension: float = 0.0
    # The round after which the board was last frozen.
    freeze: int | None = None
    is_thawed: bool = False
    # If the jury froze it in the middle of a round: the last receipt before that, up to which attempts stay on show.
    freeze_receipt: int = 0
    # Whether the time of the schedule's `freeze` has come. It comes only once, whatever is thawed or extended later.
    is_past_freeze: bool = False

    @property
    def is_over(self) -> bool:
        return self.round > 0 and self.deadline is None

    @property
    def latest_round(self) -> int:
        """The open round, or after the end, the last one."""
        return self.round - 1 if self.is_over else self.round

    @property
    def frozen_after(self) -> int | None:
        return None if self.is_thawed else self.freeze

    def ends_with(self, number: int) -> bool:
        """Tells whether the contest is over, and that round was its last."""
        return self.is_over and number == self.latest_round

    def end(self, schedule: Schedule) -> float | None:
        """Returns when the last round will close, as far as is known."""
        if self.deadline and schedule.duration:
            return self.origin + schedule.duration + self.extension
        if self.deadline:
            return self.deadline + (schedule.rounds - self.round) * schedule.round_length
        return None if self.round else schedule.start and schedule.start + schedule.length

    def due(self, schedule: Schedule) -> float | None:
        """Returns what people count down to: the start, and then the open round's deadline or the contest's end."""
        if not self.round:
            return schedule.start
        return self.deadline if schedule.speaks_of_rounds else self.end(schedule)

    def until_due(self, schedule: Schedule, now: float) -> float | None:
        """Returns the seconds that a countdown shows, or None unless the contest is running."""
        due = self.due(schedule)
        return due - (self.paused or now) if due and self.round else None

    def left(self, now: float) -> float | None:
        """Returns the seconds that are left of the open round, or None if no round is open."""
        return self.deadline and self.deadline - (self.paused or now)


@dataclass(frozen=True, slots=True)
class Gauge:
    """How much a team has of one resource."""

    level: Fraction
    # Production minus loss in the last round, before the level was clamped.
    change: Fraction
    # How many rounds in a row have ended with it at 0.
    empty_rounds: int = 0


@dataclass(frozen=True, slots=True)
class Standing:
    team: str
    # None for a guest, and for a team that is disqualified.
    rank: int | None
    score: Fraction
    gauges: Mapping[str, Gauge]
    # The round in which its dome died.
    died: int | None = None
    penalty: int = 0
    is_disqualified: bool = False
    # The part of the score that the jury granted.
    granted: Fraction = Fraction(0)
    # The minute of the last attempt that counts.
    minute: int = 0


@dataclass(frozen=True, slots=True)
class Attempt:
    """A push that changed a task's source, and its result after any late factor. `elapsed` is as in its receipt."""

    receipt: int
    elapsed: float
    verdict: Verdict
    fraction: Fraction
    groups: Mapping[str, Fraction]
    source: str = ""


@dataclass(frozen=True, slots=True)
class Tally:
    """What counts of one team's challenge. The fields after `fraction` are for challenges scored by attempts."""

    verdict: Verdict
    fraction: Fraction
    # The number of attempts, up to the one that solved it.
    tries: int = 0
    pending: int = 0
    penalty: int = 0
    # When the attempt that counts was made, and the receipt of the first that was accepted.
    minute: int = 0
    solved: int | None = None


# By team and challenge.
Tallies = Mapping[tuple[str, str], Tally]


@dataclass(frozen=True, slots=True)
class KeptResult:
    """The result of an entry that is judged only once. Later rounds keep it for as long as its basis stays the same."""

    entry: str
    # What it was judged by: the challenge's grading digest, or the round of its final tournament.
    basis: str
    # The salt of the rejudge which gave the result, if any did.
    salt: str
    verdict: Verdict
    fraction: Fraction


@dataclass(frozen=True)
class Final:
    """The tournament that was held at a challenge's due date. Its marks stand, and later entries meet its field."""

    round: int
    # The deployment that it was played by, and the salt of the rejudge that held it, if any did.
    deployment: int = field(metadata=STORED_AS_EDITION)
    salt: str
    due: float
    # For the jury: why some of its matches did not count.
    failure: str = ""


@dataclass(frozen=True, slots=True)
class Status:
    """One team's challenge, from `round` until a later status says otherwise."""

    team: str
    challenge: str
    round: int
    # The commit that counted in that round, and the hash of what grading read of it. A task has no such hash.
    commit: str
    entry: str
    tally: Tally
    # Grading failed, so the previous outcome is carried forward, or an attempt is pending.
    provisional: bool = False
    attempts: Sequence[Attempt] = ()
    # The results of the entries that the tally was chosen from, before any late factor.
    kept: tuple[KeptResult, ...] = ()
    overruled: Overruled = ()

    @property
    def is_void(self) -> bool:
        """Whether the jury has ignored all the attempts at a task, so that there is no result."""
        return bool(self.overruled) and not (self.attempts or self.entry)

    def says_the_same_as(self, other: "Status | None") -> bool:
        """Tells whether both have the same result for the same work: the same attempts, or else the same entry."""
        return (
            other is not None
            and (self.tally, self.provisional, self.attempts) == (other.tally, other.provisional, other.attempts)
            and self.overruled == other.overruled
            and bool(self.attempts or self.entry == other.entry)
        )


@dataclass(frozen=True)
class Round:
    """A settled round. Round 0 holds the opening standings."""

    seal: Seal
    version: str
    # Teams that have been taken out of the contest come last.
    standings: tuple[Standing, ...]
    # By challenge: what its kind drew and remembers, and why grading failed. For the jury.
    states: Mapping[str, Any]
    failures: Mapping[str, str]
    # How many rejudges there had been when it was last worked out.
    revision: int = 0
    # The final tournament of each challenge that has had one.
    finals: Mapping[str, Final] = field(default_factory=dict)
    # The tasks whose statuses may lack some attempts, so that the next round goes through all their pushes.
    unfinished: tuple[str, ...] = ()

    @property
    def number(self) -> int:
        return self.seal.round


@dataclass(frozen=True)
class Setup:
    """What a contest has from its first launch."""

    # Ties a database to its state folder.
    id: str
    # The secret from which every draw follows.
    seed: str
    # The commit that each team's `main` has before the start.
    welcome: str
    # The HEAD of the contest folder at the last launch.
    head: str
    # What the site shows of statements, unless contest.toml says. A contest that was stored without this showed only
    # its READMEs, and must not begin to publish more.
    public_statements: Publicity = "readme"


@dataclass(frozen=True)
class Login:
    token: str
    # What the public board calls the team, where it shows no names.
    alias: str
