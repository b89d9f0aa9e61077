"""Chooses how a round is played, by the settings and the size of the field, and rates the entries by its matches."""

import asyncio
import math
from collections.abc import Iterator
from itertools import combinations
from statistics import fmean

from pipeline.kinds.arena import schedules
from pipeline.kinds.arena.bouts import Bouts, Play
from pipeline.kinds.arena.elimination import Elimination
from pipeline.kinds.arena.ladders import ENOUGH_TO_REST, Ladder
from pipeline.kinds.arena.ratings import SYSTEMS, UNRATED, System, percentages_won
from pipeline.kinds.arena.schedules import Climb, Seating, Table
from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.kinds.arena.state import Meeting, State
from pipeline.kinds.rivals import RIVALS
from pipeline.kinds.strengths import fit

# A round robin of more teams would never end, and is played as a ladder.
LARGEST_ROUND_ROBIN = 500
# A large ladder remembers so many pairs, and RIVALS more for each team.
_PAIRS_REMEMBERED = 1000


def system_of(settings: ArenaSettings) -> System:
    return SYSTEMS[settings.rating if settings.tournament == "ladder" else "wins"]


class Tournament:
    """The matches of one round. It changes the state that it is given, and does its long computations in a thread."""

    def __init__(self, settings: ArenaSettings, seed: str, state: State, play: Play, is_final: bool) -> None:
        self._settings, self._state, self._is_final = settings, state, is_final
        self._system = system_of(settings)
        self._is_endless = settings.adds_up_rounds and settings.tournament == "ladder"
        teams = len(state.records)
        size = min(settings.players[1], teams) if settings.tournament == "ladder" else 2
        self._seating = Seating(teams, size, max(size, settings.players[0]))
        self._most_matches = settings.most_matches(state.pace() * self._seating.seats)
        self._bouts = Bouts(state, seed, settings.players[0], play)

    @property
    def meetings(self) -> list[Meeting]:
        return self._bouts.meetings

    @property
    def unjudged(self) -> set[str]:
        """The teams that have no result, because of judge errors."""
        return self._bouts.unjudged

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
            await Elimination(state, self._bouts, self._seating.seats).play()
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
            await Elimination(state, self._bouts, self._seating.seats).play()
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

    def _all_tables(self) -> list[Table]:
        teams = self._bouts.by_content(self._state.records)
        return list(combinations(teams, self._seating.size)) if len(teams) > 1 else []

    async def _play_ladder(self) -> None:
        """Plays a round of a ladder whose ratings move with each match, in waves that each go by the last."""
        state, seating = self._state, self._seating
        by_percentage = self._is_endless and self._settings.rating == "wins"
        after = percentages_won if by_percentage else self._system.after

        def waves() -> Iterator[list[Table]]:
            # A rejudge has left these their ratings but none of their matches, so they are in doubt again.
            anew = (team for team, each in state.records.items() if not each.played and each.doubt != UNRATED)
            state.change(anew, doubt=UNRATED, trend=0.0)
            if cycles := self._cycles():
                yield self._all_tables() * cycles
            else:
                # Bots that meet only their equals all win about half, so under that rating the lot picks the rivals.
                ladder = Ladder(state, seating, None if by_percentage else self._system, self._bouts.lot)
                yield from ladder.waves(self._most_matches, self._is_final)

        def rate(meetings: list[Meeting]) -> None:
            state.records |= after(state.records, [meeting.among_teams() for meeting in meetings])

        def finish() -> None:
            self._bouts.count_waits(state.records)
            state.tallies = dict(list(state.tallies.items())[-_PAIRS_REMEMBERED - RIVALS * seating.teams :])
            state.share_places()
            if not self._settings.adds_up_rounds:
                waiting = {team: each for team, each in state.records.items() if not each.is_settled}
                done = (team for team, each in waiting.items() if self._is_final or each.played >= ENOUGH_TO_REST)
                state.change((team for team in done if team not in self.unjudged), is_settled=True)

        coming = waves()
        while (tables := await asyncio.to_thread(next, coming, None)) is not None:
            await asyncio.to_thread(rate, await self._bouts.play(tables))
        await asyncio.to_thread(finish)

    async def _meet_all(self) -> None:
        """Plays each table at which some pair has not met, and rates each entry by its mean share against the rest."""
        state = self._state
        met = set(state.tallies)

        def rate() -> None:
            state.change(state.records, is_settled=False)
            shares = state.shares()
            state.rate({team: self._system.of_share(fmean(own.values())) for team, own in shares.items() if own})
            self._bouts.count_matches()
            state.share_places()
            state.change((team for team, own in shares.items() if len(own) == len(shares) - 1), is_settled=True)

        tables = await asyncio.to_thread(self._all_tables) * self._cycles()
        await self._bouts.play((each for each in tables if not met.issuperset(combinations(sorted(each), 2))), met)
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
            return Climb(state, pools, self._bouts.failed, seating, self._bouts.team_lot)

        def wave(climb: Climb) -> list[Table]:
            pairs = [pair for pair in state.play_offs() if pair not in self._bouts.failed]
            return [schedules.filled(pair, state.records, seating.size) for pair in pairs] or list(climb.tables())

        def finish(climb: Climb) -> None:
            state.change(filter(climb.has_had_its_matches, state.records), is_settled=True)
            self._bouts.count_matches()

        while tables := await asyncio.to_thread(wave, climb := await asyncio.to_thread(rate)):
            await self._bouts.play(tables)
        await asyncio.to_thread(finish, climb)
