"""A round of a contest: the pairs that still hold are kept, and as many new ones meet as the budget allows."""

import asyncio
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations

from pipeline.kinds.battle.battles import Field, Played
from pipeline.kinds.battle.pairing import Pair, new_pairs
from pipeline.kinds.battle.rules import Rules
from pipeline.model.battles import Fight
from pipeline.model.errors import JudgeError
from pipeline.model.exhibits import Battle, Battles, Block, End, Mark, Matrix, Ratings

_IN_THE_MATRIX = 24
# All the battles of twelve teams.
_MOST_CHARTS = 132
_FIGHTS_IN_A_CHART = 300


@dataclass(frozen=True)
class Meeting:
    """A pair's two battles. A lone team meets itself."""

    teams: Pair
    # Names the programs and the terms. The pair is kept for as long as it holds.
    stamp: str
    # Names the stored results that it was fought under. After a rejudge the pair is kept, and fights again.
    judging: str
    # What each team's solver reached, by round.
    results: tuple[tuple[float, ...], tuple[float, ...]]


def shares(rules: Rules, results: Mapping[Pair, Sequence[float]]) -> dict[str, list[Fraction]]:
    """Each team's share against each rival, from the results by generator and solver."""
    found: dict[str, list[Fraction]] = {}
    for (rival, team), own in results.items():
        found.setdefault(team, []).append(Fraction(1) if rival == team else rules.share(own, results[team, rival]))
    return found


@dataclass
class Tournament:
    ground: Field
    # Names the task and its settings.
    terms: str
    judging: str
    meetings: list[Meeting] = field(default_factory=list)
    failures: list[JudgeError] = field(default_factory=list)
    _played: dict[Pair, Played] = field(default_factory=dict)

    def _stamp(self, pair: Pair) -> str:
        keys = [image.key for team in pair for image in self.ground.teams[team].values()]
        return hashlib.sha256(repr((self.terms, keys)).encode()).hexdigest()[:16]

    async def hold(self, earlier: Iterable[Meeting], most: int, seed: str) -> None:
        teams = self.ground.teams
        present = (each for each in earlier if len(set(each.teams) & teams.keys()) == 2)
        kept = [each for each in present if each.stamp == self._stamp(each.teams)]
        self.meetings = [each for each in kept if each.judging == self.judging]
        pairs = [each.teams for each in kept if each.judging != self.judging]
        pairs += new_pairs(teams, (each.teams for each in kept), most, seed)
        pairs += [(team, team) for team in teams if len(teams) == 1]
        self.meetings += filter(None, await asyncio.gather(*map(self._meet, pairs)))

    async def _meet(self, pair: Pair) -> Meeting | None:
        first, second = await asyncio.gather(self._battle(pair[::-1]), self._battle(pair))
        if not (first and second):
            return None
        return Meeting(pair, self._stamp(pair), self.judging, (first.results, second.results))

    async def _battle(self, pair: Pair) -> Played | None:
        try:
            self._played[pair] = self._played.get(pair) or await self.ground.battle(*pair)
        except JudgeError as error:
            self.failures.append(error)
        return self._played.get(pair)

    def results(self) -> dict[Pair, tuple[float, ...]]:
        """By generator and solver."""
        pairs = (zip((each.teams[::-1], each.teams), each.results, strict=True) for each in self.meetings)
        return {pair: results for both in pairs for pair, results in both}

    async def exhibits(self, fractions: Mapping[str, Fraction]) -> tuple[Block, ...]:
        if not fractions:
            return ()
        rules, results = self.ground.rules, self.results()
        reached = {pair: rules.words(sum(each) / len(each)) for pair, each in results.items()}
        best = sorted(fractions, key=lambda team: (-fractions[team], team))
        shown, places = tuple(best[:_IN_THE_MATRIX]), {team: place for place, team in enumerate(best)}
        cells = {(a, b): f"{reached[b, a]} : {reached[a, b]}" for a, b in permutations(shown, 2) if (a, b) in reached}
        caption = "Sizes solved, for and against," if rules.is_by_size else "Scores, for and against,"
        # The fights of a pair that was kept are among the stored results.
        charted = sorted(results, key=lambda pair: (places[pair[1]], places[pair[0]]))[:_MOST_CHARTS]
        played = zip(charted, await asyncio.gather(*map(self._battle, charted)), strict=True)
        battles = (Battle(pair[1], pair[0], reached[pair], tuple(_marks(each.fights))) for pair, each in played if each)
        return (
            Ratings({team: round(100 * float(fraction), 2) for team, fraction in fractions.items()}),
            Matrix(caption, shown, tuple(tuple(cells.get((team, rival), "") for rival in shown) for team in shown)),
            Battles(tuple(battles), rules.is_by_size),
        )


def _marks(fights: Sequence[Fight]) -> Iterator[Mark]:
    for each in fights[:_FIGHTS_IN_A_CHART]:
        fought = each.fought
        end: End = "forfeit" if fought.is_forfeit else "won" if each.is_won else "lost"
        yield each.round, fought.size, round(min(fought.worth, 1.0), 3), end
