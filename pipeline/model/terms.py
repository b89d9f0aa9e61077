"""The terms of a contest: who plays, for what, and for how long."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal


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


@dataclass(frozen=True)
class Resource:
    start: Fraction
    cap: Fraction
    loss: Fraction


Counting = Literal["best", "accepted", "once", "last", "min", "decay", "groups"]
# What the public board calls the teams.
Names = Literal["names", "aliases", "none"]
Penalty = Literal["none", "submit_time", "icpc"]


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


@dataclass(frozen=True)
class Schedule:
    rounds: int
    round_length: float
    start: float | None
    freeze_after: int | None = None


@dataclass(frozen=True)
class Terms:
    title: str
    rules: str
    grace_rounds: int
    schedule: Schedule
    resources: Mapping[str, Resource]
    teams: tuple[Team, ...]
    challenges: tuple[Challenge, ...]
