"""The reveal under the ICPC rules: what a freeze hid, one pending cell at a time, from the bottom of the board up."""

from bisect import bisect_right, insort
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pipeline.model.board import Board
from pipeline.model.records import Standing, Status
from pipeline.model.spec import Challenge
from pipeline.rules import icpc
from pipeline.rules.ranking import Merit
from pipeline.views.cells import Cell, extended
from pipeline.views.scoreboard import Row, Scoreboard


class Figures(NamedTuple):
    """A team's result at some step. Teams that tie have the same `grade`, and a better team has a lower one."""

    solved: float
    penalty: int
    grade: int


class Runner(NamedTuple):
    """One team's row. It has figures for the frozen board, and for after each of its pending cells."""

    # Where it is on the frozen board. The top row is 0.
    position: int
    row: Row
    # For each challenge: the cell as it was frozen, or None if there is nothing to resolve.
    frozen: tuple[Cell | None, ...]
    figures: tuple[Figures, ...]


class Step(NamedTuple):
    """Resolves the next pending cell of the row at position `at`, which then moves to `to`. The top row is 0."""

    at: int
    to: int


class Resolution(NamedTuple):
    # In the order of the standings of now.
    runners: tuple[Runner, ...]
    steps: tuple[Step, ...]
    # By rank, for the podium: after how many steps no team that is still to be resolved can reach or share it.
    settled: dict[int, int]


def resolve(view: Scoreboard, since: int) -> Resolution:
    """Returns the way from the board that was frozen after that round to the standings of now."""
    board = view.board
    rows, cells, standings = {}, {}, {}
    for row, final in zip(view.rows, board.standings, strict=True):
        if not row.is_disqualified:
            team = final.team
            statuses = [_then_and_now(board, team, challenge.name, since) for challenge in board.spec.challenges]
            columns = zip(board.spec.challenges, row.dome.cells, statuses, strict=True)
            rows[team], cells[team] = row, tuple(_frozen_cell(c, cell, *pair) for c, cell, pair in columns)
            standings[team] = list(_standings(final, statuses, cells[team]))
    merits = {team: [icpc.merit(each) for each in own] for team, own in standings.items()}
    grades = {merit: grade for grade, merit in enumerate(sorted({each for own in merits.values() for each in own}))}
    order = sorted((own[0], team) for team, own in merits.items())
    positions = {team: position for position, (_, team) in enumerate(order)}

    def runner(team: str) -> Runner:
        figures = (Figures(float(each.score), each.penalty, grades[icpc.merit(each)]) for each in standings[team])
        return Runner(positions[team], rows[team], cells[team], tuple(figures))

    moves = list(_steps(order, merits))

    def settled(team: str) -> int:
        return max((count for count, (_, worst) in enumerate(moves, 1) if worst >= merits[team][-1]), default=0)

    medallists = {rank: team for team, row in rows.items() if (rank := row.place.rank) and rank <= 3}
    after = {rank: settled(team) for rank, team in medallists.items()}
    return Resolution(tuple(map(runner, rows)), tuple(step for step, _ in moves), after)


def _then_and_now(board: Board, team: str, challenge: str, since: int) -> tuple[Status | None, Status | None]:
    history = board.history.get((team, challenge), ())
    settled = history[: bisect_right(history, since, key=lambda status: status.round)]
    then = board.at_freeze.since.get((team, challenge)) if board.at_freeze else None
    return then or (settled[-1] if settled else None), history[-1] if history else None


def _frozen_cell(challenge: Challenge, final: Cell, then: Status | None, now: Status | None) -> Cell | None:
    cell = extended(Cell(final.system), challenge, [then] if then else [])
    is_solved = bool(then and then.tally.fraction)
    # Build errors count too, as they did on the frozen board: to leave one out would tell its verdict.
    later = 0 if is_solved else len(now.attempts if now else ()) - len(then.attempts if then else ())
    if cell.mark == final.mark and later <= 0:
        return None
    return cell._replace(hidden=max(later, 1), is_first=final.is_first and is_solved)


def _standings(
    final: Standing, statuses: Sequence[tuple[Status | None, Status | None]], frozen: Sequence[Cell | None]
) -> Iterator[Standing]:
    """Yields a team's standing at the freeze, and after each pending cell from the left. The last is `final`."""
    pending = [column for column, cell in enumerate(frozen) if cell]
    for first in pending:
        shown = (then if column >= first and frozen[column] else now for column, (then, now) in enumerate(statuses))
        solves = [status.tally for status in shown if status and status.tally.fraction]
        yield replace(
            final,
            score=final.score - sum(now.tally.fraction for _, now in statuses if now) + len(solves),
            penalty=sum(tally.penalty for tally in solves),
            minute=max((tally.minute for tally in solves), default=0),
        )
    yield final


def _steps(frozen_order: Sequence[tuple[Merit, str]], merits: dict[str, list[Merit]]) -> Iterator[tuple[Step, Merit]]:
    """Yields each step, which is for the lowest team with a pending cell, and that team's worst merit in it."""
    order, ahead = list(frozen_order), {team: own[1:] for team, own in merits.items()}
    at = len(order) - 1
    while at >= 0:
        before, team = order[at]
        if not ahead[team]:
            at -= 1
            continue
        del order[at]
        insort(order, entry := (ahead[team].pop(0), team))
        to = bisect_right(order, entry) - 1
        yield Step(at, to), max(before, entry[0])
        # A team falls only if the jury took back a solve during the freeze.
        at = max(at, to)
