"""Plays a round's matches, and rates the entries by them."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from functools import cache
from itertools import chain, combinations
from statistics import fmean

from pipeline.kinds.arena import schedules
from pipeline.kinds.arena.ladders import ENOUGH_TO_REST, Ladder
from pipeline.kinds.arena.ratings import SYSTEMS, UNRATED, System, percentages_won
from pipeline.kinds.arena.schedules import Climb, Seating, Table
from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.kinds.arena.state import Meeting, State, count
from pipeline.kinds.rivals import RIVALS, for_each
from pipeline.kinds.strengths import fit
from pipeline.kinds.ties import Pair, pair_of
from pipeline.model.draws import lot

# A function that plays a match and returns its ranks, or None after a judge error.
Play = Callable[[tuple[str | None, ...], int], Awaitable[tuple[int, ...] | None]]
# A round robin of more teams would never end, and is played as a ladder.
LARGEST_ROUND_ROBIN = 500
# In an elimination, a pair that keeps winning one game each is level after so many bouts.
_BOUTS_IN_A_TIE = 3
# A large ladder remembers so many pairs, and RIVALS more for each team.
_PAIRS_REMEMBERED = 1000


def system_of(settings: ArenaSettings) -> System:
    return SYSTEMS[settings.rating if settings.tournament == "ladder" else "wins"]


class Tournament:
    """The matches of one round. It changes the state that it is given, and does its long computations in a thread."""

    def __init__(self, settings: ArenaSettings, seed: str, state: State, play: Play, is_final: bool) -> None:
        self._settings, self._seed, self._state = settings, seed, state
        self._play_match, self._is_final = play, is_final
        self._system = system_of(settings)
        self._is_endless = settings.adds_up_rounds and settings.tournament == "ladder"
        teams = len(state.records)
        size = min(settings.players[1], teams) if settings.tournament == "ladder" else 2
        self._seating = Seating(teams, size, max(size, settings.players[0]))
        self._most_matches = settings.most_matches(state.pace() * self._seating.seats)
        self._team_lot = cache(self._lot)
        self._bouts: Counter[Table] = Counter()
        # The pairs of which a match was a judge error.
        self._failed: set[Pair] = set()
        self.meetings: list[Meeting] = []
        # The teams that have no result, because of judge errors.
        self.unjudged: set[str] = set()

    async def play(self) -> None:
        """Plays a round. Where rounds do not add up, that is only the matches that some entry still lacks."""
        state = self._state
        if self._settings.adds_up_rounds:
            state.change(state.records, is_settled=False)
            if self._settings.tournament == "ladder":
                await self._play_ladder()
                return
            state.tallies, state.bracket = {}, []
            state.change(state.records, rating=self._system.start, played=0)
        if all(record.is_settled for record in state.records.values()):
            await asyncio.to_thread(state.share_places)
        elif self._settings.tournament == "elimination":
            await self._eliminate()
        elif self._cycles():
            await self._meet_all()
        elif all(record.is_settled or record.is_failing for record in state.records.values()):
            # A bot that only brings judge errors must not keep the others' marks from coming to rest.
            await self._climb()
        else:
            await self._play_ladder()

    async def place(self, team: str) -> None:
        """Plays the matches of one late entry, in a field whose tournament is over."""
        state = self._state
        others = state.records.keys() - {team}
        if self._settings.tournament == "elimination" and state.bracket:
            state.change(others, is_settled=True)
            await self._eliminate()
        elif not self._is_endless and len(state.tallies) == math.comb(len(others), 2) and self._cycles():
            await self._meet_all()
        else:
            state.change(others, is_settled=True)
            await self._climb()

    def rates_all_together(self) -> bool:
        """Tells whether one team's leaving can change how the others rank among themselves."""
        return self._settings.tournament == "elimination" or bool(self._cycles())

    def _cycles(self) -> int:
        """Returns how often every possible table is played, which is 0 in a field that is too large for that."""
        if self._settings.tournament != "ladder":
            return int(self._seating.teams <= LARGEST_ROUND_ROBIN)
        cycles = self._seating.cycles(self._most_matches)
        return self._seating.cycles(math.inf) if cycles and self._is_final else cycles

    def _lot(self, *what: object) -> int:
        return int.from_bytes(lot(self._seed, str(what))[:4]) >> 1

    def _by_content(self, teams: Iterable[str]) -> list[str]:
        """Sorts teams so that one bot has the same turn under any name, and no order tells an id."""
        records = self._state.records
        return sorted(teams, key=lambda team: (records[team].manner, records[team].likeness, self._team_lot(team)))

    async def _play_tables(self, tables: Iterable[Table], closed: Collection[Pair] = ()) -> list[Meeting]:
        """Plays a bout at each table, and adds it to the tallies of all pairs but the `closed`."""
        records = self._state.records

        def matches() -> list[tuple[tuple[str | None, ...], int]]:
            found = []
            for table in map(tuple, map(self._by_content, tables)):
                self._bouts[table] += 1
                # Lookalikes get the same seeds, so that the luck of a map does not tell them apart.
                seed = self._lot([records[team].manner or records[team].likeness for team in table], self._bouts[table])
                seats = (*table, *[None] * (self._settings.players[0] - len(table)))
                found += [(seats[shift:] + seats[:shift], seed) for shift in range(len(seats))]
            return found

        async def play(match: tuple[tuple[str | None, ...], int]) -> Meeting | None:
            if ranks := await self._play_match(*match):
                return Meeting(*match, ranks)
            self._failed.update(combinations(sorted(filter(None, match[0])), 2))
            return None

        meetings = list(filter(None, await for_each(await asyncio.to_thread(matches), play)))
        await asyncio.to_thread(count, self._state.tallies, meetings, closed)
        self.meetings += meetings
        return meetings

    def _count_matches(self) -> None:
        """Counts the matches and the waits of a tournament that did not rate its matches one by one."""
        state = self._state
        for team, played in Counter(team for meeting in self.meetings for team in meeting.seats if team).items():
            state.change([team], played=state.records[team].played + played)
        self._count_waits([team for team, record in state.records.items() if not record.is_settled])

    def _count_waits(self, teams: Iterable[str]) -> None:
        """Counts the wait of these teams, and finds those that judge errors left with no result."""
        state, tried = self._state, set(chain.from_iterable(self._failed))
        self.unjudged |= {team for team in tried if not state.records[team].played}
        seated = {team for meeting in self.meetings for team in meeting.seats}
        state.change(tried - seated, is_failing=True)
        state.change((team for team in seated if team and state.records[team].is_failing), is_failing=False)
        state.idle = {team: state.idle.get(team, 0) + 1 for team in teams if team not in seated and team not in tried}

    def _all_tables(self) -> list[Table]:
        teams = self._by_content(self._state.records)
        return list(combinations(teams, self._seating.size)) if len(teams) > 1 else []

    async def _play_ladder(self) -> None:
        """Plays a round of a ladder whose ratings move with each match, in waves that each go by the last."""
        state, seating = self._state, self._seating
        by_percentage = self._is_endless and self._settings.rating == "wins"
        after = percentages_won if by_percentage else self._system.after

        def waves() -> Iterator[list[Table]]:
            # A rejudge has left these their ratings, but none of the matches.
            anew = (team for team, each in state.records.items() if not each.played and each.doubt != UNRATED)
            state.change(anew, doubt=UNRATED, trend=0.0)
            if cycles := self._cycles():
                yield self._all_tables() * cycles
            else:
                # A percentage means nothing among equals, so there the lot alone picks the rivals.
                ladder = Ladder(state, seating, None if by_percentage else self._system, self._lot)
                yield from ladder.waves(self._most_matches, self._is_final)

        def rate(meetings: list[Meeting]) -> None:
            state.records |= after(state.records, [meeting.among_teams() for meeting in meetings])

        def finish() -> None:
            self._count_waits(state.records)
            state.tallies = dict(list(state.tallies.items())[-_PAIRS_REMEMBERED - RIVALS * seating.teams :])
            state.share_places()
            if not self._settings.adds_up_rounds:
                waiting = {team: each for team, each in state.records.items() if not each.is_settled}
                done = (team for team, each in waiting.items() if self._is_final or each.played >= ENOUGH_TO_REST)
                state.change((team for team in done if team not in self.unjudged), is_settled=True)

        coming = waves()
        while (tables := await asyncio.to_thread(next, coming, None)) is not None:
            await asyncio.to_thread(rate, await self._play_tables(tables))
        await asyncio.to_thread(finish)

    async def _meet_all(self) -> None:
        """Plays each table at which some pair has not met, and rates each entry by its mean share against the rest."""
        state = self._state
        met = set(state.tallies)

        def rate() -> None:
            state.change(state.records, is_settled=False)
            shares = state.shares()
            state.rate({team: self._system.of_share(fmean(own.values())) for team, own in shares.items() if own})
            self._count_matches()
            state.share_places()
            state.change((team for team, own in shares.items() if len(own) == len(shares) - 1), is_settled=True)

        tables = await asyncio.to_thread(self._all_tables) * self._cycles()
        await self._play_tables((each for each in tables if not met.issuperset(combinations(sorted(each), 2))), met)
        await asyncio.to_thread(rate)

    async def _climb(self) -> None:
        """Places a few unsettled entries in a large field, wave by wave. The settled keep their ratings."""
        state, system, seating = self._state, self._system, self._seating

        def rate() -> Climb:
            fixed = {team: system.strength(each.rating) for team, each in state.records.items() if each.is_settled}
            shares = state.shares()
            strengths = fit([team for team, own in shares.items() if own and team not in fixed], fixed, shares)
            state.rate({team: system.of_strength(strength) for team, strength in strengths.items()})
            pools = state.share_places()
            copied = {state.records[team].likeness for team in fixed}
            copies = (team for team, each in state.records.items() if team not in fixed and each.likeness in copied)
            state.change(copies, is_settled=True)
            return Climb(state, pools, self._failed, seating, self._team_lot)

        def wave(climb: Climb) -> list[Table]:
            pairs = [pair for pair in state.play_offs() if pair not in self._failed]
            return [schedules.filled(pair, state.records, seating.size) for pair in pairs] or list(climb.tables())

        def finish(climb: Climb) -> None:
            state.change(filter(climb.has_had_its_matches, state.records), is_settled=True)
            self._count_matches()

        while tables := await asyncio.to_thread(wave, climb := await asyncio.to_thread(rate)):
            await self._play_tables(tables)
        await asyncio.to_thread(finish, climb)

    async def _eliminate(self) -> None:
        """Rates each team by the stage that it reaches. Teams that are not told apart go on together, as one."""
        state = self._state
        await self._play_tables(await asyncio.to_thread(state.play_offs))
        sides = await asyncio.to_thread(self._draw_bracket)
        left, reached = state.bracket, dict.fromkeys(state.records, 1.0)
        while len(left) > 1 and len(sides) > 1:
            slots = list(zip(left[::2], left[1::2], strict=True))
            pairs = [pair_of(first, second) for first, second in slots if first and second]
            for bout in range(_BOUTS_IN_A_TIE):
                await self._play_tables([pair for pair in pairs if self._is_undecided(pair, bout)])
            left = [self._advance(a, b, sides) if a and b else a or b for a, b in slots]
            reached |= {team: reached[team] + 1 for head in left if head for team in sides[head]}

        def finish() -> None:
            state.rate(reached)
            state.change(state.records, is_settled=True)
            self._count_matches()
            state.change(self.unjudged, is_settled=False)

        await asyncio.to_thread(finish)

    def _draw_bracket(self) -> dict[str, list[str]]:
        """Seats one team of each pool in the bracket, and returns by that team all that it stands for."""
        seated = set(self._state.bracket)
        pools = self._state.pools(only_lookalikes=True)
        sides = {min(pool, key=lambda team: (team not in seated, self._team_lot(team))): pool for pool in pools}
        self._state.bracket = schedules.bracket(self._state.bracket, sorted(sides, key=self._team_lot))
        return sides

    def _is_undecided(self, pair: Pair, bout: int) -> bool:
        if not (tally := self._state.tallies.get(pair)):
            return bout == 0
        return tally.wins == tally.losses > 0 and sum(tally) < _BOUTS_IN_A_TIE * self._seating.seats

    def _advance(self, first: str, second: str, sides: dict[str, list[str]]) -> str:
        """Returns the one of two teams that goes on, and takes the other out of `sides`."""
        pair = pair_of(first, second)
        tally = self._state.tallies.get(pair)
        if tally and tally.wins != tally.losses:
            winner, loser = pair if tally.wins > tally.losses else pair[::-1]
        else:
            # After judge errors, a bot that could play the house goes on before one that could not.
            loser, winner = self._by_content(pair)
        out = sides.pop(loser)
        if not tally:
            self.unjudged.update(out)
        elif tally.wins == tally.losses:
            sides[winner] += out
        return winner
