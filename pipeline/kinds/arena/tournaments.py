"""Who meets whom in a round, and how they rank after it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from pipeline.kinds.arena.ratings import SYSTEMS, Record, System, share
from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.model.draws import lot
from pipeline.model.errors import JudgeError

# A small field needs no more matches than this for each team in a round, whatever the budget.
ENOUGH = 12
# How many of the least-played teams are considered as a rival.
_CHOICE = 4


@dataclass(frozen=True)
class Meeting:
    """One match. A seat that no team takes is None, and the house bot's."""

    seats: tuple[str | None, ...]
    seed: int
    ranks: tuple[int, ...]

    def among_teams(self) -> tuple[list[str], list[int]]:
        pairs = [(team, rank) for team, rank in zip(self.seats, self.ranks, strict=True) if team]
        return [team for team, _ in pairs], [rank for _, rank in pairs]


# Plays a match and returns its ranks, or None after a judge error.
Play = Callable[[tuple[str | None, ...], int], Awaitable[tuple[int, ...] | None]]


@dataclass
class Tournament:
    settings: ArenaSettings
    seed: str
    # The entry of each team whose bot builds.
    entries: Mapping[str, str]
    play: Play
    # What earlier rounds left: each team's record, and for how many rounds it has not played.
    records: dict[str, Record]
    idle: Mapping[str, int]
    meetings: list[Meeting] = field(default_factory=list)

    async def hold(self) -> dict[str, float]:
        """Each entrant's rating, the highest being the best."""
        is_ladder = self.settings.tournament == "ladder"
        system = SYSTEMS[self.settings.rating if is_ladder else "wins"]
        before, self.records = self.records if is_ladder else {}, {}
        for team, entry in self.entries.items():
            last = before.get(team, Record(entry, system.start))
            # A new upload inherits no credit, but nor does pushing a comment wipe out a bad rating.
            self.records[team] = last if last.entry == entry else Record(entry, min(last.rating, system.start))
        if self.settings.tournament == "elimination":
            return await self._eliminate()
        groups = self._ladder() if is_ladder else combinations(sorted(self.entries), 2)
        met: Counter[tuple[str, ...]] = Counter()
        bouts = []
        for group in groups:
            met[group] += 1
            bouts.append(self._bout(group, met[group]))
        # In the order of the schedule, whichever ends first.
        for meetings in await asyncio.gather(*bouts):
            self._rate(system, meetings)
        return {team: round(record.rating, 6) for team, record in self.records.items()}

    def _rate(self, system: System, meetings: list[Meeting]) -> None:
        self.meetings += meetings
        for meeting in meetings:
            teams, ranks = meeting.among_teams()
            self.records.update(zip(teams, system.after([self.records[team] for team in teams], ranks), strict=True))

    def _lot(self, *what: object) -> int:
        return int.from_bytes(lot(self.seed, str(what))[:4]) >> 1

    async def _bout(self, group: Sequence[str], number: int) -> list[Meeting]:
        """One seed, played from each seat."""
        seats = [*group, *[None] * (self.settings.players[0] - len(group))]
        turns = [tuple(seats[shift:] + seats[:shift]) for shift in range(len(seats))]
        seed = self._lot(*sorted(group), number)
        results = await asyncio.gather(*(self.play(each, seed) for each in turns))
        return [Meeting(each, seed, ranks) for each, ranks in zip(turns, results, strict=True) if ranks]

    def _ladder(self) -> Iterator[tuple[str, ...]]:
        """It depends on no result of this round, so that a late push changes few of the matches."""
        size = min(self.settings.players[1], len(self.entries))
        cost = max(size, self.settings.players[0])
        games: Counter[str] = Counter()
        met: Counter[frozenset[str]] = Counter()
        need = {t: (-self.idle.get(t, 0), self.records[t].played, self._lot(t)) for t in self.entries}
        for _ in range(self.settings.matches // cost if size > 1 else 0):
            first, *rest = sorted(self.entries, key=lambda team: (games[team], need[team]))
            if games[first] >= ENOUGH:
                return

            def fit(team: str, first: str = first) -> tuple[int, int, float]:
                gap = abs(self.records[team].rating - self.records[first].rating)
                return games[team], met[frozenset((first, team))], gap

            group = tuple(sorted([first, *sorted(rest[: max(_CHOICE, size - 1)], key=fit)[: size - 1]]))
            games.update(dict.fromkeys(group, cost))
            met.update(map(frozenset, combinations(group, 2)))
            yield group

    async def _eliminate(self) -> dict[str, float]:
        """A team's rating is the stage that it reached. The bracket is drawn by lot, and so is a tie."""
        left = sorted(self.entries, key=self._lot)
        reached = dict.fromkeys(left, 1.0)
        while len(left) > 1:
            # The byes all go in the first stage, which leaves a power of two.
            byes = (1 << (len(left) - 1).bit_length()) - len(left)
            pairs = [left[start : start + 2] for start in range(byes, len(left), 2)]
            bouts = await asyncio.gather(*(self._bout(pair, 1) for pair in pairs))
            left = left[:byes] + [self._winner(pair, bout) for pair, bout in zip(pairs, bouts, strict=True)]
            self.meetings += [meeting for bout in bouts for meeting in bout]
            reached |= {team: reached[team] + 1 for team in left}
        return reached

    def _winner(self, pair: list[str], bout: list[Meeting]) -> str:
        if not bout:
            raise JudgeError(f"No game between {pair[0]} and {pair[1]} counted, so the bracket has no result.")
        results = [meeting.among_teams() for meeting in bout]
        return max(
            pair, key=lambda t: (sum(share(ranks, teams.index(t)) for teams, ranks in results), self._lot(pair, t))
        )
