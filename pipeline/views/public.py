"""What anyone may see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import Any, Literal

from pipeline.model import wording
from pipeline.model.records import Board, Clock, Standing, Status
from pipeline.model.terms import Challenge, Team, Terms

Number = int | float
Phase = Literal["waiting", "running", "over"]


@dataclass(frozen=True)
class GaugeView:
    name: str
    level: Number
    cap: Number
    change: Number
    low: bool


@dataclass(frozen=True)
class Place:
    """A team's row in the standings."""

    id: str
    name: str
    category: str
    rank: int
    score: Number
    died: int | None
    gauges: tuple[GaugeView, ...]

    @property
    def in_danger(self) -> bool:
        return self.died is None and any(gauge.low for gauge in self.gauges)

    def as_json(self) -> dict[str, Any]:
        resources = {gauge.name: gauge.level for gauge in self.gauges}
        common = {"id": self.id, "name": self.name, "rank": self.rank, "score": self.score}
        return common | {"alive": self.died is None, "resources": resources}


@dataclass(frozen=True)
class SystemView:
    name: str
    title: str
    description: str
    language: str
    points: Number
    produces: tuple[tuple[str, Number], ...]


@dataclass(frozen=True)
class Spell:
    """Rounds in a row with the same result. `last` is None for the one that lasts to this day."""

    first: int
    last: int | None
    state: Literal["up", "partly up", "down"]
    verdict: str
    provisional: bool


@dataclass(frozen=True)
class TeamView:
    place: Place
    # For each system, its spells, newest first.
    systems: tuple[tuple[SystemView, tuple[Spell, ...]], ...]

    @property
    def up(self) -> int:
        return sum(spells[0].state == "up" for _, spells in self.systems if spells)


@dataclass(frozen=True)
class PublicView:
    title: str
    phase: Phase
    # The last round that has settled, and how many there will be.
    round: int
    rounds: int
    open_round: int
    # The deadline of the open round, or the scheduled start.
    due: str | None
    resources: tuple[str, ...]
    teams: tuple[TeamView, ...]

    def standings_json(self) -> dict[str, Any]:
        return {"round": self.round, "frozen": False, "teams": [team.place.as_json() for team in self.teams]}


def public_view(board: Board) -> PublicView:
    terms, clock = board.terms, board.clock
    # The challenges are secret until the start.
    systems = [_system(challenge) for challenge in terms.challenges if clock.round]
    teams = tuple(
        TeamView(place, tuple((s, _spells(board.history.get((place.id, s.name), []))) for s in systems))
        for place in places(terms, board.round.standings)
    )
    number = board.round.number
    return PublicView(
        terms.title,
        phase(terms, clock, number),
        number,
        terms.schedule.rounds,
        clock.round,
        wording.moment(time) if (time := due(terms, clock)) else None,
        tuple(terms.resources),
        teams,
    )


def phase(terms: Terms, clock: Clock, settled: int) -> Phase:
    return "waiting" if not clock.round else "over" if settled == terms.schedule.rounds else "running"


def due(terms: Terms, clock: Clock) -> float | None:
    return clock.deadline if clock.round else terms.schedule.start


def places(terms: Terms, standings: Sequence[Standing]) -> Iterator[Place]:
    teams: dict[str, Team] = {team.id: team for team in terms.teams}
    for standing in standings:
        gauges = []
        for name, resource in terms.resources.items():
            gauge = standing.gauges[name]
            level, cap, change = map(wording.number, (gauge.level, resource.cap, gauge.change))
            gauges.append(GaugeView(name, level, cap, change, gauge.level * 4 <= resource.cap))
        team, score = teams[standing.team], wording.number(standing.score)
        yield Place(team.id, team.name, team.category, standing.rank, score, standing.died, tuple(gauges))


def _system(challenge: Challenge) -> SystemView:
    produces = tuple((name, wording.number(amount)) for name, amount in challenge.produces.items() if amount)
    points = wording.number(challenge.points)
    return SystemView(challenge.name, challenge.title, challenge.description, challenge.language, points, produces)


def _spells(history: list[Status]) -> tuple[Spell, ...]:
    # Alike results are merged, so that the page does not tell when a team pushed.
    firsts = [
        next(alike) for _, alike in groupby(history, lambda s: (s.outcome.verdict, s.outcome.fraction, s.provisional))
    ]
    lasts = [status.round - 1 for status in firsts[1:]]
    return tuple(
        Spell(status.round, last, _state(status.outcome.fraction), status.outcome.verdict.words, status.provisional)
        for status, last in zip(firsts, [*lasts, None], strict=False)
    )[::-1]


def _state(fraction: Fraction) -> Literal["up", "partly up", "down"]:
    return "up" if fraction == 1 else "partly up" if fraction else "down"
