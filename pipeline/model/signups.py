"""The teams that have signed up, which no teams file lists."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from pipeline.model.records import STORED_AS_EDITION
from pipeline.model.spec import Team

SignupStatus = Literal["waiting", "playing", "removed"]


@dataclass(frozen=True)
class Admission:
    """Lets a team that has signed up into the contest, or takes it out, from some round on."""

    # They are counted from 0, over all teams.
    number: int
    time: float
    # The round that was open, and round 1 before the start.
    round: int
    # The deployment that was in force. The team's `main` begins with the files of that of its first admission.
    deployment: int = field(metadata=STORED_AS_EDITION)
    team: Team
    is_in: bool


@dataclass(frozen=True)
class Signup:
    """What a team gave when it signed up, and what has become of it."""

    id: str
    name: str
    time: float
    ssh_keys: tuple[str, ...]
    # The hash of its form's ticket with its first token, by which a repeat of that form is known.
    proof: str
    status: SignupStatus = "waiting"
    admissions: tuple[Admission, ...] = ()


def admissions_of(signups: Iterable[Signup]) -> tuple[Admission, ...]:
    return tuple(sorted((each for signup in signups for each in signup.admissions), key=attrgetter("number")))


def admitted(admissions: Iterable[Admission]) -> tuple[Team, ...]:
    """Returns the teams that are in the contest after these admissions."""
    latest = {each.team.id: each for each in admissions}
    return tuple(each.team for each in latest.values() if each.is_in)
