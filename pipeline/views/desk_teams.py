"""The teams, as the jury's pages show them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from pipeline import wording
from pipeline.model.pushes import Pushes
from pipeline.model.records import Standing, Status
from pipeline.model.spec import Challenge, ContestSpec
from pipeline.views import search
from pipeline.views.cells import Mark, System, mark_of, own_system
from pipeline.views.public import Number, Place, places


class TeamRow(NamedTuple):
    place: Place
    is_disqualified: bool
    # The part of its score that the jury granted.
    granted: Number
    # Its pushes to `main`, and the time of the last.
    pushes: int
    last_push: float | None


class Result(NamedTuple):
    """How one team stands in one challenge."""

    # With the team's own due date.
    system: System
    mark: Mark | None
    penalty: int
    # The points that the jury has added to its mark.
    granted: Number


def matching(spec: ContestSpec, standings: Sequence[Standing], pushes: Pushes, typed: str, only: str) -> list[Standing]:
    """Returns the standings of the teams whose id, name or category holds what was typed."""
    found = list(standings)
    if typed:
        teams = search.teams(spec.teams, typed)
        found = [each for each in found if each.team in teams]
    if only == "idle":
        return [each for each in found if not pushes.of(each.team)]
    return [each for each in found if each.is_disqualified] if only == "disqualified" else found


def rows(spec: ContestSpec, standings: Sequence[Standing], pushes: Pushes) -> list[TeamRow]:
    found = []
    for standing, place in zip(standings, places(spec, standings), strict=True):
        own, granted = pushes.of(place.id), wording.number(standing.granted)
        found.append(TeamRow(place, standing.is_disqualified, granted, len(own), own[-1].time if own else None))
    return found


def result(challenge: Challenge, status: Status | None, due: float, granted: Fraction) -> Result:
    mark = mark_of(challenge, status) if status and not status.is_void else None
    return Result(own_system(challenge, due), mark, status.tally.penalty if status else 0, wording.number(granted))
