"""A board, as the site shows it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pipeline.model.board import Board
from pipeline.model.records import Event, Gauge
from pipeline.model.spec import ContestSpec
from pipeline.views.cells import Dome, Domes
from pipeline.views.displays import Showcase, showcase
from pipeline.views.public import Phase, Place, has_penalties, phase, places
from pipeline.views.summaries import Player, Summary, summaries
from pipeline.views.trends import Trends


class Contest(NamedTuple):
    """What every page shows, so it holds nothing that a round changes."""

    title: str
    rules: str
    has_penalties: bool
    speaks_of_rounds: bool = True
    # Where it does not, charts count minutes, and a round is so many.
    round_minutes: int = 1
    hides_teams: bool = False

    @staticmethod
    def of(spec: ContestSpec, hides_teams: bool) -> "Contest":
        speaks_of_rounds = spec.schedule.speaks_of_rounds
        minutes = 1 if speaks_of_rounds else round(spec.schedule.round_length / 60)
        return Contest(spec.title, spec.rules, has_penalties(spec), speaks_of_rounds, minutes, hides_teams)


class Progress(NamedTuple):
    """How far the contest has come."""

    phase: Phase
    # The last round whose results are shown, the one that takes pushes, and how many there will be.
    round: int
    open_round: int
    rounds: int
    # The scheduled start, and then the deadline of the open round or the end of a contest that has a duration.
    due: float | None
    is_paused: bool
    message: str
    is_frozen: bool
    can_reveal: bool
    announcement: Event | None
    # It is over, but an attempt is pending and may yet change the standings.
    is_provisional: bool
    # The standings take in attempts that came after `round`.
    is_ahead: bool
    speaks_of_rounds: bool
    # While it is paused: the seconds at which the countdown stands.
    paused_at: float | None

    def without_round(self) -> "Progress":
        """Returns it with no deadline, and as if in the first round, unless its round can no longer change."""
        shown = self.round if self.is_frozen or self.round >= self.rounds else 0
        return self._replace(round=shown, open_round=min(self.open_round, 1), due=None)


class Row(NamedTuple):
    place: Place
    dome: Dome
    # Places gained in the last round, and the rank within its category.
    movement: int
    category_rank: int | None
    # The rounds until the team dies, if nothing changes and the contest lasts that long.
    rounds_left: int | None
    is_guest: bool
    is_disqualified: bool


@dataclass(frozen=True, eq=False)
class Scoreboard:
    board: Board
    contest: Contest
    progress: Progress
    rows: tuple[Row, ...]
    summaries: tuple[Summary, ...]
    trends: Trends
    showcases: Mapping[str, Showcase]

    def standings_json(self) -> dict[str, Any]:
        teams = [row.place.as_json() for row in self.rows]
        found = {"round": self.board.closed, "frozen": self.board.is_frozen, "teams": teams}
        labels = [{"name": c.name, "label": c.label, "colour": c.colour} for c in self.board.spec.challenges if c.label]
        return found | {"challenges": labels} if labels else found


def scoreboard(board: Board, domes: Domes, before: Scoreboard | None = None) -> Scoreboard:
    """Returns the view of a board. It shares what has not changed with the view `before`, which is quick to compare."""
    spec = board.spec
    rows = tuple(_rows(board, domes))
    if before and before.rows == rows:
        rows = before.rows
    displays = [(c, [each for each in board.displays if each.challenge == c.name]) for c in spec.challenges]
    shown = before.showcases if before else {}
    disqualified = {row.place.id for row in rows if row.is_disqualified}
    players = frozenset(
        Player(
            row.place.id, row.place.name, row.dome, domes.fixes[row.place.id], row.is_guest, row.place.died is not None
        )
        for row in rows
        if not row.is_disqualified
    )
    return Scoreboard(
        board,
        Contest.of(spec, board.hides_teams),
        _progress(board),
        rows,
        summaries(domes.systems(board), players),
        Trends(board, [row.place.id for row in rows], before.trends if before else None),
        {c.name: showcase(spec, c, own, disqualified, shown.get(c.name)) for c, own in displays if own},
    )


def _progress(board: Board) -> Progress:
    spec, clock = board.spec, board.clock
    stage = phase(spec, clock, board.closed)
    return Progress(
        stage,
        board.round,
        clock.round,
        spec.schedule.rounds,
        clock.due(spec.schedule),
        clock.paused is not None,
        clock.message,
        board.is_frozen,
        board.thawed_from is not None and board.thawed_from < board.round and bool(spec.teams),
        board.announcements[-1] if board.announcements else None,
        stage == "over" and not board.is_frozen and board.has_pending(),
        board.is_ahead,
        spec.schedule.speaks_of_rounds,
        clock.paused and clock.until_due(spec.schedule, clock.paused),
    )


def _rows(board: Board, domes: Domes) -> Iterator[Row]:
    spec, standings = board.spec, board.standings
    guests = {team.id for team in spec.teams if team.is_guest}
    own = domes.of(board)
    # Before round 1 all teams tie, so round 1 moves nobody.
    before = board.timeline[board.round - 1] if board.round > 1 and spec.schedule.speaks_of_rounds else None
    counts: Counter[str] = Counter()
    category_ranks: dict[tuple[str, int | None], int] = {}
    for standing, place in zip(standings, places(spec, standings), strict=True):
        movement = 0
        if place.rank:
            counts[place.category] += 1
            category_ranks.setdefault((place.category, place.rank), counts[place.category])
            if before and place.id in before.seats and (was := before.ranks[before.seats[place.id]]):
                movement = was - place.rank
        lives = [life for name in spec.resources if (life := _rounds_left(standing.gauges[name], spec.grace_rounds))]
        is_doomed = place.died is None and lives and min(lives) <= spec.schedule.rounds - board.round
        yield Row(
            place,
            own[place.id],
            movement,
            category_ranks.get((place.category, place.rank)),
            min(lives) if is_doomed else None,
            place.id in guests,
            standing.is_disqualified,
        )


def _rounds_left(gauge: Gauge, grace: int) -> int | None:
    """Returns in how many rounds a gauge kills its dome at its last rate, or None if it never does."""
    if gauge.change > 0 or (gauge.level and not gauge.change):
        return None
    return -(gauge.level // gauge.change) + grace if gauge.level else max(1, grace + 1 - gauge.empty_rounds)
