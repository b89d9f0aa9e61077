"""The rounds that a freeze hid, as steps to show one by one."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from pipeline import wording
from pipeline.model.board import Board, Snapshot
from pipeline.model.spec import Challenge
from pipeline.views.cells import Cell, extended
from pipeline.views.firsts import first_of, fix_of
from pipeline.views.scoreboard import Row, Scoreboard

# A room has no patience for more steps.
MAX_STEPS = 40


class Frame(NamedTuple):
    """One team at one step."""

    position: int
    rank: int
    score: float
    penalty: int
    is_dead: bool
    levels: tuple[float, ...]


class RevealRow(NamedTuple):
    """One team's row, through all the steps."""

    row: Row
    frames: tuple[Frame, ...]
    # For each challenge: its cell from each step at which that changes.
    cells: tuple[tuple[tuple[int, Cell], ...], ...]


class Reveal(NamedTuple):
    # The round of each step. The first is the frozen board.
    rounds: tuple[int, ...]
    runners: tuple[RevealRow, ...]


def reveal(view: Scoreboard, since: int) -> Reveal:
    """Returns the steps since that round, for every team but the disqualified."""
    board = view.board
    frozen = board.at_freeze.standings if board.at_freeze else board.timeline[since]

    rows = [row for row in view.rows if not row.is_disqualified]
    rounds = _steps(board, since)
    snapshots = frozen, *(board.timeline[number] for number in rounds[1:])
    frames = zip(*(_frames(board, rows, *step) for step in zip(rounds, snapshots, strict=True)), strict=True)
    stars = [_first_at_freeze(board, rows, challenge, since) for challenge in board.spec.challenges]

    def cells(row: Row) -> tuple[tuple[tuple[int, Cell], ...], ...]:
        columns = zip(board.spec.challenges, row.dome.cells, stars, strict=True)
        return tuple(_versions(board, row.place.id, *column, rounds) for column in columns)

    return Reveal(rounds, tuple(RevealRow(row, own, cells(row)) for row, own in zip(rows, frames, strict=True)))


def _steps(board: Board, since: int) -> tuple[int, ...]:
    moved = [number for number in board.moves if since < number < board.round]
    # The final table comes after the podium, so no earlier step may be the same as it.
    final = Snapshot.of(board.standings)
    while moved and _results(board.timeline[moved[-1]], final.seats) == _results(final, final.seats):
        moved.pop()
    moved.append(board.round)
    return since, *moved[:: -(len(moved) // MAX_STEPS + 1)][::-1]


def _results(snapshot: Snapshot, teams: Iterable[str]) -> list[tuple[float, int]]:
    """Returns each team's score and penalty, which are 0 before it has entered."""
    seats = (snapshot.seats.get(team) for team in teams)
    return [(0, 0) if seat is None else (snapshot.scores[seat], snapshot.penalties[seat]) for seat in seats]


def _frames(board: Board, rows: Sequence[Row], number: int, snapshot: Snapshot) -> list[Frame]:
    # A team that has since been disqualified or removed leaves no gap in the ranks.
    ranked = {standing.team for standing in board.standings if standing.rank}
    gaps = sorted(
        rank for team, seat in snapshot.seats.items() if team not in ranked and (rank := snapshot.ranks[seat])
    )

    def frame(row: Row) -> Frame:
        # Attempts and the jury may have changed the standings since the last round.
        if number == board.round:
            place = row.place
            now = tuple(gauge.level for gauge in place.gauges)
            return Frame(0, place.rank or 0, place.score, place.penalty, place.died is not None, now)
        if (seat := snapshot.seats.get(row.place.id)) is None:
            return Frame(0, 0, 0, 0, False, (0,) * len(board.spec.resources))
        levels = (snapshot.levels[name][seat] if name in snapshot.levels else 0 for name in board.spec.resources)
        is_dead = row.place.died is not None and row.place.died <= number
        score, rounded = round(snapshot.scores[seat], 2), tuple(round(level, 2) for level in levels)
        rank = snapshot.ranks[seat] - bisect_left(gaps, snapshot.ranks[seat])
        return Frame(0, rank, score, snapshot.penalties[seat], is_dead, rounded)

    frames = [frame(row) for row in rows]
    order = list(range(len(rows)))
    if number != board.round:
        # Ties go by id, as they did on the board. The rows' own order would tell how they end.
        results = _results(snapshot, (row.place.id for row in rows))
        order.sort(key=lambda n: (frames[n].is_dead, -results[n][0], results[n][1], rows[n].place.id))
    for position, index in enumerate(order):
        frames[index] = frames[index]._replace(position=position)
    return frames


def _first_at_freeze(board: Board, rows: Sequence[Row], challenge: Challenge, since: int) -> set[str]:
    """Returns the teams that had the star on the frozen board. Who has it now would tell of a death or a failed fix."""
    fixes = {}
    for place in (row.place for row in rows if row.place.rank):
        history = board.history.get((place.id, challenge.name), ())
        shown = [each for each in history if each.round <= since]
        if board.at_freeze and (seen := board.at_freeze.since.get((place.id, challenge.name))):
            shown.append(seen)
        if (place.died is None or place.died > since) and (fix := fix_of(board.spec, challenge, shown, board.proofs)):
            fixes[place.id] = fix
    earliest = first_of(fixes.values())
    return {team for team, fix in fixes.items() if fix == earliest}


def _versions(
    board: Board, team: str, challenge: Challenge, final: Cell, first_at_freeze: Collection[str], rounds: Sequence[int]
) -> tuple[tuple[int, Cell], ...]:
    # A grant that the freeze hid shows at the last step, and so does a star that passes on.
    early = board.at_freeze and board.at_freeze.grants.get((team, challenge.name))
    granted = wording.number(early) if early else 0
    if not final.spells or final.spells[-1].first <= rounds[0]:
        before = final._replace(granted=granted, is_first=team in first_at_freeze)
        return ((0, final),) if before == final else ((0, before), (len(rounds) - 1, final))
    history = board.history[team, challenge.name]
    seen = board.at_freeze and board.at_freeze.since.get((team, challenge.name))
    versions: list[tuple[int, Cell]] = []
    for step, number in enumerate(rounds):
        known = len(history) if number == board.round else bisect_right(history, number, key=lambda each: each.round)
        cell = extended(Cell(final.system), challenge, [seen] if seen and not step else history[:known][-1:])
        # What is still to come shows as pending, as it did on the frozen board.
        hidden = max(0, final.spells[-1].mark.tries - (cell.mark.tries if cell.mark else 0))
        is_as_frozen = not step or (first_at_freeze and number != board.round)
        is_first = team in first_at_freeze if is_as_frozen else final.is_first
        cell = cell._replace(is_first=is_first and cell.is_up, hidden=hidden)
        cell = cell._replace(granted=final.granted if number == board.round else granted)
        if not versions or _look(versions[-1][1]) != _look(cell):
            versions.append((step, cell))
    return tuple(versions)


def _look(cell: Cell) -> object:
    return cell.mark, cell.granted, cell.is_first
