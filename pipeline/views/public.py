"""What anyone may see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from pipeline.model import wording
from pipeline.model.board import Board
from pipeline.model.exhibits import Exhibit
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Clock, Standing, Status, Tally
from pipeline.model.terms import Challenge, Team, Terms
from pipeline.views.exhibits import Showcase, showcase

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
    rank: int | None
    score: Number
    penalty: int
    died: int | None
    gauges: tuple[GaugeView, ...]

    @property
    def in_danger(self) -> bool:
        return self.died is None and any(gauge.low for gauge in self.gauges)

    def as_json(self) -> dict[str, Any]:
        resources = {gauge.name: gauge.level for gauge in self.gauges}
        common = {"id": self.id, "name": self.name, "rank": self.rank, "score": self.score}
        common |= {} if self.gauges else {"penalty": self.penalty}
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
class Cell:
    """One team's challenge."""

    system: SystemView
    # Newest first, and empty until there is a result.
    spells: tuple[Spell, ...]
    earned: Number = 0
    tries: int = 0
    pending: int = 0
    minute: int = 0
    is_first_solve: bool = False


@dataclass(frozen=True)
class TeamView:
    place: Place
    cells: tuple[Cell, ...]

    @property
    def up(self) -> int:
        return sum(cell.spells[0].state == "up" for cell in self.cells if cell.spells)


@dataclass(frozen=True)
class PublicView:
    title: str
    rules: str
    has_penalties: bool
    phase: Phase
    # The last round that has settled, and how many there will be.
    round: int
    rounds: int
    open_round: int
    # The deadline of the open round, or the scheduled start.
    due: str | None
    resources: tuple[str, ...]
    teams: tuple[TeamView, ...]
    showcases: tuple[Showcase, ...]

    def standings_json(self) -> dict[str, Any]:
        return {"round": self.round, "frozen": False, "teams": [team.place.as_json() for team in self.teams]}


def public_view(board: Board) -> PublicView:
    terms, clock = board.terms, board.clock
    # The challenges are secret until the start.
    systems = [(challenge, _system(challenge)) for challenge in terms.challenges if clock.round]
    firsts: dict[str, int] = {}
    for *_, status in board.history.values():
        if solved := status.tally.solved:
            firsts[status.challenge] = min(solved, firsts.get(status.challenge, solved))

    def cell(team: str, challenge: Challenge, system: SystemView) -> Cell:
        if not (history := board.history.get((team, system.name))):
            return Cell(system, ())
        tally = history[-1].tally
        earned, is_first = wording.number(challenge.points * tally.fraction), tally.solved == firsts.get(system.name, 0)
        return Cell(system, _spells(history), earned, tally.tries, tally.pending, tally.minute, is_first)

    teams = tuple(
        TeamView(place, tuple(cell(place.id, *each) for each in systems)) for place in places(terms, board.standings)
    )
    number = board.round
    return PublicView(
        terms.title,
        terms.rules,
        has_penalties(terms),
        phase(terms, clock, number),
        number,
        terms.schedule.rounds,
        clock.round,
        wording.moment(time) if (time := due(terms, clock)) else None,
        tuple(terms.resources),
        teams,
        tuple(showcase(terms, c, own) for c in terms.challenges if (own := _exhibits_of(board, c))),
    )


def _exhibits_of(board: Board, challenge: Challenge) -> list[Exhibit]:
    return [exhibit for exhibit in board.exhibits if exhibit.challenge == challenge.name]


def has_penalties(terms: Terms) -> bool:
    return not terms.resources and any(c.policy and c.policy.penalty != "none" for c in terms.challenges)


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
        yield Place(
            team.id, team.name, team.category, standing.rank, score, standing.penalty, standing.died, tuple(gauges)
        )


def _system(challenge: Challenge) -> SystemView:
    produces = tuple((name, wording.number(amount)) for name, amount in challenge.produces.items() if amount)
    points = wording.number(challenge.points)
    return SystemView(challenge.name, challenge.title, challenge.description, challenge.language, points, produces)


def _spells(history: Sequence[Status]) -> tuple[Spell, ...]:
    # Alike results are merged, so that the page does not tell when a team pushed.
    firsts = [
        next(alike) for _, alike in groupby(history, lambda s: (s.tally.verdict, s.tally.fraction, s.provisional))
    ]
    lasts = [status.round - 1 for status in firsts[1:]]
    return tuple(
        Spell(status.round, last, _state(status.tally), status.tally.verdict.words, status.provisional)
        for status, last in zip(firsts, [*lasts, None], strict=False)
    )[::-1]


def _state(tally: Tally) -> Literal["up", "partly up", "down"]:
    return "down" if not tally.fraction else "up" if tally.verdict is Verdict.ACCEPTED else "partly up"
