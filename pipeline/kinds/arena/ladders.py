"""Seats the teams of a ladder that is too large for all to meet: those most in doubt first, and equals together."""

import heapq
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

from pipeline.kinds.arena.ratings import System, variance_after
from pipeline.kinds.arena.schedules import ENOUGH, Seating, Table, filled
from pipeline.kinds.arena.state import State

# An entry is new until it has sat at so many tables, and may sit at all of them in one round.
PLACING_TABLES = 10
# Where rounds do not add up, the ladder rests once each entry has had so many matches.
ENOUGH_TO_REST = 60
# A round has up to so many tables for each entry that is not settled, so its cost follows what was pushed.
_TABLES_FOR_A_PUSH = 3 * PLACING_TABLES
# This part of the seats goes to those who have waited longest, whatever their doubt.
_FOR_THE_WAITING = 1 / 4
# No team's turns use up more than this part of the seats, unless it has only one.
_FOR_ONE_TEAM = 1 / 4
# A rival that is due a match is looked for in this part of the field on either side, and among at least so many.
_REACH, _LEAST_REACH = 0.02, 3
# The lot moves a team within a span of so much strength, times the square of the part of all matches that are ties.
_SPAN_FOR_TIES = 8.0
# Every lot is below this.
_LOTS = 2**31


class Ladder:
    """Finds one round's tables, in waves. Rate each wave before asking for the next.

    Only an entry that has had few matches is seated by what happens in this round. The others go by their ratings at
    its start, and each looks only at its neighbours, so a late push leaves most of the rehearsed matches as they were.
    """

    def __init__(self, state: State, seating: Seating, system: System | None, lot: Callable[..., int]) -> None:
        """Without a `system`, the lot alone picks rivals. `lot` draws a secret number below 2**31 for its arguments."""
        self._state, self._seating, self._system, self._lot = state, seating, system, lot
        # An entry is new until it has played so many matches.
        self._placing = PLACING_TABLES * seating.seats
        self._new = {team for team, record in state.records.items() if record.played < self._placing}
        self._lots = {team: lot(team) for team in state.records}
        # The records, as the round begins, of the entries whose places are known well enough to seat them by.
        self._known = {team: record for team, record in state.records.items() if record.played >= ENOUGH_TO_REST}
        # The part is rounded, so that a late push seldom changes it.
        self._span = _SPAN_FOR_TIES * round(state.part_tied(), 1) ** 2
        self._spots = {team: self._spot(team, self._lots[team]) for team in state.records}

    def waves(self, budget: int, is_final: bool) -> Iterator[list[Table]]:
        """Yields tables for up to `budget` matches. In the final round more follow, until no entry is new."""
        records, size = self._state.records, self._seating.size
        unsettled = sum(not record.is_settled for record in records.values())
        left = min(budget // self._seating.seats, unsettled * _TABLES_FOR_A_PUSH)
        # Half of the budget is always left for the ladder itself.
        if play_offs := self._state.play_offs()[: None if is_final else left // 2]:
            left = max(left - len(play_offs), 0)
            yield [filled(pair, records, size) for pair in play_offs]
        turns = self._turns(left * size)
        # Those with the most turns begin, so that new entries are near their places when the rest play.
        for number in reversed(range(max(turns.values(), default=0))):
            due = [team for team, count in turns.items() if count > number]
            tables = list(islice(self._tables(due, number), min(math.ceil(len(due) / size), left)))
            left -= len(tables)
            yield tables
        for number in range(PLACING_TABLES if is_final else 0):
            if due := sorted((team for team in self._new if records[team].played < self._placing), key=self._order):
                yield list(self._tables(due, -1 - number))

    def _order(self, team: str) -> tuple[int, int, str]:
        """Returns the key that sorts the teams that have waited longest first, and then by lot."""
        return -self._state.idle.get(team, 0), self._lots[team], team

    def _turns(self, seats: int) -> Counter[str]:
        """Shares out so many seats, and returns each team's number, with the longest waiting first.

        A slow bot's turn uses up as many seats as it takes longer than the mean.
        """
        records, matches, usual = self._state.records, self._seating.seats, self._state.pace()
        costs = {team: max(record.pace / usual, 1) if usual else 1 for team, record in records.items()}
        turns = Counter(sorted(records, key=self._order)[: math.ceil(seats * _FOR_THE_WAITING)])

        def need(team: str) -> tuple[float, tuple[int, int, str]]:
            return -variance_after(records[team].variance, turns[team] * matches), self._order(team)

        def may_have_another(team: str) -> bool:
            most = PLACING_TABLES if team in self._new else math.ceil(ENOUGH / matches)
            return turns[team] < most and (not turns[team] or (turns[team] + 1) * costs[team] <= seats * _FOR_ONE_TEAM)

        needs, left = sorted(map(need, records)), seats - math.fsum(costs[team] for team in turns)
        while needs and left > 0:
            _, (*_, team) = heapq.heappop(needs)
            if may_have_another(team):
                turns[team] += 1
                left -= costs[team]
                heapq.heappush(needs, need(team))
        return turns

    def _spot(self, team: str, lot: int) -> tuple[float, int, str]:
        """Returns a strength that the team may well have, by lot, so that it does not always meet the same rivals.

        A tie tells little of which bot is the better, so the more ties there are, the further the lot moves it.
        """
        record, shift = self._known.get(team) or self._state.records[team], lot / _LOTS - 0.5
        if not self._system:
            return shift, lot, team
        return self._system.estimate(record) + shift * math.hypot(math.sqrt(record.variance), self._span), lot, team

    def _tables(self, due: Sequence[str], wave: int) -> Iterator[Table]:
        """Yields a table for each of the `due` teams in turn, unless it has one. Its rivals are due too, if near."""
        self._spots |= {team: self._spot(team, self._lot(team, wave)) for team in due}
        ladder, free = sorted(self._spots.values()), set(due)
        for team in due:
            if team in free:
                table = (team, *self._rivals(team, ladder, free))
                free.difference_update(table)
                yield table

    def _rivals(self, team: str, ladder: list[tuple[float, int, str]], free: Collection[str]) -> list[str]:
        """Returns a team's rivals from the rungs near its own: those that are `free` first, and the nearest first."""
        spot, wanted = self._spots[team], self._seating.size - 1
        rung, reach = bisect_left(ladder, spot), max(int(_REACH * len(ladder)), _LEAST_REACH, wanted)
        near = ladder[max(rung - reach, 0) : rung] + ladder[rung + 1 : rung + 1 + reach]
        best = heapq.nsmallest(wanted, near, key=lambda other: (other[2] not in free, abs(other[0] - spot[0])))
        return [rival for *_, rival in best]
