"""Plays a round's bouts, whichever tournament has seated them, and keeps count of them in the state."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable
from functools import cache
from itertools import chain, combinations

from pipeline.kinds.arena.schedules import Table
from pipeline.kinds.arena.state import Meeting, State, count
from pipeline.kinds.rivals import for_each
from pipeline.kinds.ties import Pair
from pipeline.model.draws import lot

# The team in each seat of a match. None is the house.
Seats = tuple[str | None, ...]
# A function that plays a match with these seats and this seed, and returns its ranks, or None after a judge error.
Play = Callable[[Seats, int], Awaitable[tuple[int, ...] | None]]


class Bouts:
    """The bouts of one round. A bout is one seed, played at one table from each seat."""

    def __init__(self, state: State, seed: str, fewest_seats: int, play: Play) -> None:
        self._state, self._seed, self._fewest_seats, self._play_match = state, seed, fewest_seats, play
        self._bouts_at: Counter[Table] = Counter()
        self.team_lot = cache(self.lot)
        self.meetings: list[Meeting] = []
        # The pairs of which a match was a judge error.
        self.failed: set[Pair] = set()
        # The teams that have no result, because of judge errors.
        self.unjudged: set[str] = set()

    def lot(self, *what: object) -> int:
        """Returns a secret number below 2**31, which within one round is the same for the same arguments."""
        return int.from_bytes(lot(self._seed, str(what))[:4]) >> 1

    def by_content(self, teams: Iterable[str]) -> list[str]:
        """Sorts teams so that one bot has the same turn under any name, and no order tells an id."""
        records = self._state.records
        return sorted(teams, key=lambda team: (records[team].manner, records[team].likeness, self.team_lot(team)))

    async def play(self, tables: Iterable[Table], closed: Collection[Pair] = ()) -> list[Meeting]:
        """Plays a bout at each table, and adds it to the tallies of all pairs but the `closed`."""

        async def play(match: tuple[Seats, int]) -> Meeting | None:
            seats, seed = match
            if ranks := await self._play_match(seats, seed):
                return Meeting(seats, seed, ranks)
            self.failed.update(combinations(sorted(filter(None, seats)), 2))
            return None

        meetings = list(filter(None, await for_each(await asyncio.to_thread(self._draw_matches, tables), play)))
        await asyncio.to_thread(count, self._state.tallies, meetings, closed)
        self.meetings += meetings
        return meetings

    def _draw_matches(self, tables: Iterable[Table]) -> list[tuple[Seats, int]]:
        """Draws a new seed for each table, and returns the seats and the seed of each of its matches."""
        records, found = self._state.records, []
        for table in map(tuple, map(self.by_content, tables)):
            self._bouts_at[table] += 1
            # Lookalikes get the same seeds, so that the luck of a map does not tell them apart.
            seed = self.lot([records[team].manner or records[team].likeness for team in table], self._bouts_at[table])
            seats = (*table, *[None] * (self._fewest_seats - len(table)))
            found += [(seats[shift:] + seats[:shift], seed) for shift in range(len(seats))]
        return found

    def count_matches(self) -> None:
        """Adds the round's matches and waits to the state, for a tournament that did not rate them one by one."""
        state = self._state
        for team, played in Counter(team for meeting in self.meetings for team in meeting.seats if team).items():
            state.change([team], played=state.records[team].played + played)
        self.count_waits([team for team, record in state.records.items() if not record.is_settled])

    def count_waits(self, teams: Iterable[str]) -> None:
        """Adds a round to the wait of those of these teams that had no match, and notes who met only judge errors."""
        state, tried = self._state, set(chain.from_iterable(self.failed))
        self.unjudged |= {team for team in tried if not state.records[team].played}
        seated = {team for meeting in self.meetings for team in meeting.seats}
        state.change(tried - seated, is_failing=True)
        state.change((team for team in seated if team and state.records[team].is_failing), is_failing=False)
        state.idle = {team: state.idle.get(team, 0) + 1 for team in teams if team not in seated and team not in tried}
