"""The terms of a contest: who plays, for what, and for how long."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction


@dataclass(frozen=True)
class Team:
    id: str
    name: str
    category: str = ""
    # A head start, where the teams file gives one.
    score: Fraction = Fraction(0)
    levels: Mapping[str, Fraction] = field(default_factory=dict)


@dataclass(frozen=True)
class Resource:
    start: Fraction
    cap: Fraction
    loss: Fraction


@dataclass(frozen=True)
class Challenge:
    """What a challenge is called and worth. How it is graded is its kind's business."""

    name: str
    title: str
    description: str
    language: str
    points: Fraction
    produces: Mapping[str, Fraction]


@dataclass(frozen=True)
class Schedule:
    rounds: int
    round_length: float
    start: float | None


@dataclass(frozen=True)
class Terms:
    title: str
    rules: str
    grace_rounds: int
    schedule: Schedule
    resources: Mapping[str, Resource]
    teams: tuple[Team, ...]
    challenges: tuple[Challenge, ...]
