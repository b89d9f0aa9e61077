"""Each team's score and levels over the rounds, in a bounded number of points."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pipeline.model.board import Board, Snapshot

_POINTS = 64
# The stretch after the last of those has up to so many more, so that a recent change is drawn where it happened.
_RECENT_POINTS = 16


class Trend(NamedTuple):
    rounds: tuple[int, ...]
    values: tuple[float, ...]

    def until_still(self) -> "Trend":
        """Returns the trend without the level stretch at its end, so that it stays the same while nothing happens."""
        end = len(self.values)
        while end > 1 and self.values[end - 2] == self.values[-1]:
            end -= 1
        return Trend(self.rounds[:end], self.values[:end])


class Trends:
    scores: dict[str, Trend]
    # The same, each `until_still`.
    still_scores: dict[str, Trend]
    levels: dict[str, dict[str, Trend]]

    def __init__(self, board: Board, teams: Sequence[str], before: "Trends | None" = None) -> None:
        """Takes over the lines of those `before`, if they are drawn from the same."""
        # Attempts and the jury may have changed the standings since the last round.
        now = Snapshot.of(board.standings, board.timeline[board.round])
        # Lines end here, so that a round in which nothing happens changes no chart.
        self.last_move = latest = _last_move(board, now)
        # Where a team's charts end. It doubles when it is reached, so that the points seldom move.
        self.horizon = max(min(board.spec.schedule.rounds, max(_POINTS, 1 << latest.bit_length())), latest)
        step = -(-self.horizon // _POINTS)
        recent = latest - latest % step
        earlier = (*range(0, recent, step), *range(recent, latest, -(-step // _RECENT_POINTS)))
        self._rounds = (*earlier, latest)
        self._snapshots = [*(board.timeline[number] for number in earlier), now]
        self._teams = teams
        self._basis: object = self._rounds, self._snapshots, teams, tuple(board.spec.resources)
        if before and before._basis == self._basis:
            self.scores, self.still_scores, self.levels = before.scores, before.still_scores, before.levels
        else:
            self.scores = self._across(lambda snapshot: snapshot.scores)
            self.still_scores = {team: trend.until_still() for team, trend in self.scores.items()}
            self.levels = {name: self._levels(name) for name in board.spec.resources}

    def _levels(self, resource: str) -> dict[str, Trend]:
        return self._across(lambda snapshot: snapshot.levels.get(resource))

    def _across(self, column_of: Callable[[Snapshot], Sequence[float] | None]) -> dict[str, Trend]:
        """Returns each team's trend in one column, without the rounds in which the team or the column was not there."""
        rounds, columns = [], []
        seats, order = None, []
        for number, snapshot in zip(self._rounds, self._snapshots, strict=True):
            if (column := column_of(snapshot)) is not None:
                if snapshot.seats is not seats:
                    seats, order = snapshot.seats, [snapshot.seats.get(team, -1) for team in self._teams]
                rounds.append(number)
                columns.append(map([*column, None].__getitem__, order))
        trends, every = dict.fromkeys(self._teams, Trend((), ())), tuple(rounds)
        for team, values in zip(self._teams, zip(*columns, strict=True), strict=False):
            if None in values:
                kept = [index for index, value in enumerate(values) if value is not None]
                trends[team] = Trend(tuple(every[index] for index in kept), tuple(values[index] for index in kept))
            else:
                trends[team] = Trend(every, values)
        return trends


def _last_move(board: Board, now: Snapshot) -> int:
    """Returns the last round that changed any standing. That is the open one, if its attempts have changed a score."""
    settled = board.timeline[board.round]
    if any(
        now.scores[seat] != settled.scores[settled.seats[team]]
        for team, seat in now.seats.items()
        if team in settled.seats
    ):
        return board.round + board.is_ahead
    return board.last_move
