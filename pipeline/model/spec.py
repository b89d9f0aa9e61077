"""The spec of a contest: who plays, for what, and for how long."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from operator import not_
from typing import Literal

MAX_TEAMS = 10_000
# What a rejected attempt costs at the ICPC.
PENALTY_MINUTES = 20
# The name of the score, where it stands beside the resources.
POINTS = "points"
# What the challenges that share make together, for each unit that a resource loses.
_SURPLUS = Fraction(3, 2)


@dataclass(frozen=True)
class Team:
    id: str
    name: str
    category: str = ""
    # A head start, where the teams file gives one.
    score: Fraction = Fraction(0)
    levels: Mapping[str, Fraction] = field(default_factory=dict)
    # A guest is listed, but takes no rank.
    is_guest: bool = False
    # No teams file lists it.
    has_signed_up: bool = field(default=False, metadata={"exclude_if": not_})


@dataclass(frozen=True)
class Resource:
    """A supply, such as oxygen, that each team loses `loss` of in every round, and that working systems refill."""

    start: Fraction
    cap: Fraction
    loss: Fraction


Counting = Literal["best", "accepted", "once", "last", "min", "decay", "groups"]
# How much of a statement the public site shows.
Publicity = Literal["all", "readme", "none"]
# What the public board calls the teams.
Names = Literal["names", "aliases", "none"]
Penalty = Literal["none", "submit_time", "icpc"]
# When teams are shown the names and messages of hidden tests.
FeedbackTime = Literal["never", "after_due", "always"]


@dataclass(frozen=True)
class Policy:
    """How attempts are counted."""

    count: Counting
    penalty: Penalty
    max_attempts: int | None
    cooldown: float


@dataclass(frozen=True)
class Challenge:
    """What a challenge is called and worth. How it is graded is its kind's business."""

    name: str
    title: str
    description: str
    language: str
    points: Fraction
    produces: Mapping[str, Fraction]
    # With a policy it is scored by its attempts, and without one by each round's outcome.
    policy: Policy | None = None
    # Whether a team's result depends on the other teams' entries.
    has_rivals: bool = False
    # What is pushed after `due` earns its fraction times `late_factor`.
    due: float | None = None
    late_factor: Fraction = Fraction(0)
    # It has no `produces` of its own, and makes an equal share with the others that are open.
    is_sharing: bool = False
    # Such as "C" and "#ff7109". Either all of a contest's challenges have both, or none has.
    label: str = ""
    colour: str = ""
    # How many tests each round draws by lot, or 0 if none are drawn. It is None in a spec that was stored without it.
    drawn_tests: int | None = field(default=None, metadata={"exclude_if": lambda count: count is None})

    @property
    def labelled_name(self) -> str:
        """The name as a terminal shows it, such as "C cake"."""
        return f"{self.label} {self.name}" if self.label.casefold() not in ("", self.name.casefold()) else self.name


@dataclass(frozen=True)
class Schedule:
    rounds: int
    round_length: float
    start: float | None
    freeze_after: int | None = None
    # Whether an attempt at 0:59 is made in minute 0, as the ICPC has it, or in minute 1, as kjudge has it.
    minutes_round_down: bool = False
    # If it is given, the contest ends so many seconds after its start, and the last round is cut or stretched to fit.
    duration: float | None = None
    # So many seconds before the end, the board freezes.
    freeze: float | None = None
    # What each earlier rejected attempt adds to the minute of the one that counts, where the penalty is the ICPC's.
    penalty_minutes: int = field(default=PENALTY_MINUTES, metadata={"exclude_if": PENALTY_MINUTES.__eq__})

    @property
    def speaks_of_rounds(self) -> bool:
        """Whether people are told of rounds. A contest with a duration has them only as the ledger's commit points."""
        return self.duration is None

    @property
    def length(self) -> float:
        """The seconds from the start to the end, without pauses and extensions."""
        return self.duration or self.rounds * self.round_length

    def continuing(self, running: "Schedule") -> "Schedule":
        """Returns this schedule for a contest that is under way, which goes on counting time as it began to."""
        kept = replace(self, minutes_round_down=running.minutes_round_down)
        if not self.duration:
            return kept
        return replace(kept, rounds=math.ceil(self.duration / running.round_length), round_length=running.round_length)


@dataclass(frozen=True)
class ContestSpec:
    title: str
    rules: str
    grace_rounds: int
    schedule: Schedule
    resources: Mapping[str, Resource]
    teams: tuple[Team, ...]
    challenges: tuple[Challenge, ...]
    # The IANA name of the zone in which times are shown and days are counted. If empty, it is the server's.
    timezone: str = ""

    def continuing(self, running: "ContestSpec") -> "ContestSpec":
        """Returns this spec for a contest that is under way."""
        return replace(self, schedule=self.schedule.continuing(running.schedule))

    def ending_with(self, last_round: int) -> "ContestSpec":
        """Returns this spec with that round as its last."""
        return replace(self, schedule=replace(self.schedule, rounds=last_round))

    def challenge_named(self, typed: str) -> str | None:
        """Returns the name of the challenge that was typed: by its name, or by its label in either case."""
        labelled = {each.label.casefold(): each.name for each in self.challenges if each.label}
        return typed if any(each.name == typed for each in self.challenges) else labelled.get(typed.casefold())

    def with_open(self, names: Container[str]) -> "ContestSpec":
        """Returns this spec with only the named challenges, and with their shares worked out."""
        challenges = [challenge for challenge in self.challenges if challenge.name in names]
        sharing = sum(challenge.is_sharing for challenge in challenges) or 1
        share = {name: resource.loss * _SURPLUS / sharing for name, resource in self.resources.items()}
        return replace(self, challenges=tuple(replace(c, produces=share) if c.is_sharing else c for c in challenges))
