"""Pure functions that seat teams at tables. A bout is one seed, played at one table from each seat."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from pipeline.kinds.arena.state import State
from pipeline.kinds.rivals import RIVALS
from pipeline.kinds.ties import Pair

Table = tuple[str, ...]
# A function that draws a team's lot. The lot is secret, so no order that comes from it tells the teams' ids.
Lot = Callable[[str], int]
# A small field needs no more matches than this for each team in a round, whatever the budget.
ENOUGH = 12
# How many of the nearest pools are searched for a rival that is free.
_REACH = 8


@dataclass(frozen=True)
class Seating:
    """The size of a tournament's field and of its tables."""

    teams: int
    # The teams at a table, and its seats. The house takes those that are left.
    size: int
    seats: int

    def cycles(self, budget: float) -> int:
        """Returns how often every possible table is played: until each team has had enough, or the budget is spent."""
        if self.teams < 2:
            return 1
        each = math.comb(self.teams - 1, self.size - 1) * self.seats
        return int(min(math.ceil(ENOUGH / each), budget / (math.comb(self.teams, self.size) * self.seats)))


def filled(pair: Pair, others: Collection[str], size: int) -> Table:
    """Returns a table for a pair, with as many of the others as it takes."""
    return (*pair, *islice((team for team in others if team not in pair), size - 2))


class Climb:
    """Finds rivals for the entries of a large field that have not had their matches, among those rated nearest.

    An entry meets a quota of rivals, and then up to as many again until its pool has met the pools on either side.
    """

    def __init__(
        self, state: State, pools: Sequence[Sequence[str]], failed: Collection[Pair], seating: Seating, lot: Lot
    ) -> None:
        self._state, self._seating, self._lot = state, seating, lot
        self._pools = sorted(
            (sorted(pool, key=lot) for pool in pools), key=lambda pool: (state.records[pool[0]].rating, lot(pool[0]))
        )
        # A team's rung is the place of its pool, counted from the lowest rating.
        self._rung = {team: rung for rung, pool in enumerate(self._pools) for team in pool}
        # By team: how many rivals it has a result against, and whom it has met, even if only in a judge error.
        self._counted = Counter(chain.from_iterable(state.tallies))
        self._tried: dict[str, set[str]] = {team: set() for team in state.records}
        self._rungs_met: set[tuple[int, int]] = set()
        for a, b in chain(state.tallies, failed):
            self._tried[a].add(b)
            self._tried[b].add(a)
            self._rungs_met |= {(self._rung[a], self._rung[b]), (self._rung[b], self._rung[a])}
        self._quota = max(RIVALS, math.ceil(ENOUGH / seating.seats) * (seating.size - 1))

    def has_had_its_matches(self, team: str) -> bool:
        return not self._is_short(team) and not self._needs_more(team)

    def _is_short(self, team: str) -> bool:
        """Tells whether a team has met fewer rivals than its quota, though the field has more."""
        return self._counted[team] < min(self._quota, len(self._rung) - len(self._pools[self._rung[team]]))

    def _unmet_neighbours(self, team: str) -> list[int]:
        """Returns the rungs just above and below a team's whose pools its own has not met."""
        rung = self._rung[team]
        beside = (each for each in (rung + 1, rung - 1) if 0 <= each < len(self._pools))
        return [each for each in beside if (rung, each) not in self._rungs_met]

    def _needs_more(self, team: str) -> bool:
        if self._state.records[team].is_settled or len(self._tried[team]) >= 2 * self._quota:
            return False
        return self._is_short(team) or bool(self._unmet_neighbours(team))

    def tables(self) -> Iterator[Table]:
        """Yields a table for each entry that needs one: first for those that have waited longest and met fewest."""
        idle, size = self._state.idle, self._seating.size
        needy = filter(self._needs_more, self._rung)
        order = sorted(needy, key=lambda team: (-idle.get(team, 0), len(self._tried[team]), self._lot(team)))
        booked: set[str] = set()
        for team in order:
            if team not in booked and (rivals := self._rivals(team, booked)[: size - 1]):
                table = (team, *rivals)
                table += tuple(islice((other for other in self._rung if other not in table), size - len(table)))
                # A settled entry's rating does not move, so it can sit at any number of tables.
                booked.update(each for each in table if not self._state.records[each].is_settled)
                yield table

    def _rivals(self, team: str, booked: Collection[str]) -> list[str]:
        """Returns rivals that the team has not met, the most fitting first."""
        rung, tried, is_short = self._rung[team], self._tried[team], self._is_short(team)
        known = {self._rung[rival] for rival in tried}
        neighbours = self._unmet_neighbours(team)
        reach = _REACH + self._quota
        found = []
        for other in range(max(rung - reach, 0), min(rung + reach + 1, len(self._pools))):
            pool = self._pools[other]
            first = self._lot(team) % len(pool)
            members = (pool[(first + step) % len(pool)] for step in range(len(pool)))
            unmet = (rival for rival in members if other != rung and rival not in tried)
            for number, rival in enumerate(islice(unmet, self._seating.size - 1)):
                is_unfit = rival in booked if is_short else other not in neighbours
                found.append((other in known or number > 0, is_unfit, abs(other - rung), -other, rival))
        return [rival for *_, rival in sorted(found)]
