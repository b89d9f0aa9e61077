"""Pure functions that decide who meets whom in a contest's round."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain, pairwise

from pipeline.kinds.battle.settings import BANKS_IN_A_PAIR
from pipeline.kinds.rivals import RIVALS
from pipeline.kinds.ties import Pair, pair_of
from pipeline.model.draws import lot

# Each round's state holds all the pairs. Once there are so many, only a team that has no rival gets a new one.
MOST_PAIRS = 1000
# A late entry meets no more rivals than this, and a team that has as many gets no play-off.
_MOST_RIVALS = 2 * RIVALS


def affordable(budget: float, bank: float) -> int:
    """Returns how many pairs fit the budget even if each program empties its bank, and at least 1."""
    return max(int(budget / (BANKS_IN_A_PAIR * bank)), 1)


def new_pairs(teams: Collection[str], known: Iterable[Pair], most: int, seed: str) -> list[Pair]:
    """Returns up to `most` pairs that have not met, and more if that leaves a team with no rival.

    The teams with the fewest rivals come first, and a lot decides among them.
    """
    met = set(known)
    rivals = Counter(team for pair in met for team in pair)
    lots = {team: lot(seed, team) for team in teams}
    most = min(most, MOST_PAIRS - len(met))
    found: list[Pair] = []
    while True:
        before = len(found)
        order = sorted(teams, key=lambda team: (rivals[team], lots[team]))
        free = dict.fromkeys(order)
        for team in order:
            if team not in free or (rivals[team] and len(found) >= most):
                continue
            del free[team]
            choice = free or (() if rivals[team] else order)
            pairs = (pair_of(team, other) for other in choice if other != team)
            if pair := next((pair for pair in pairs if pair not in met), None):
                found.append(pair)
                met.add(pair)
                rivals.update(pair)
                free.pop(pair[1] if pair[0] == team else pair[0], None)
        if len(found) == before:
            return found


def needed_pairs(teams: Collection[str], known: Iterable[Pair], most: float, seed: str) -> list[Pair]:
    """Returns up to `most` pairs towards enough rivals for each team, and none once all have enough.

    The teams with the fewest rivals come first, and a lot decides among them. Each team gets at least one.
    """
    met = set(known)
    rivals = Counter(chain.from_iterable(met))
    waiting = sorted((rivals[team], lot(seed, team), team) for team in teams)
    found: list[Pair] = []
    while waiting and waiting[0][0] < RIVALS and (len(found) < most or not waiting[0][0]):
        first, passed = heapq.heappop(waiting), []
        while waiting and pair_of(first[2], waiting[0][2]) in met:
            passed.append(heapq.heappop(waiting))
        # If none is left, it has met them all.
        if waiting:
            second = heapq.heappop(waiting)
            found.append(pair_of(first[2], second[2]))
            met.add(found[-1])
            passed += [(count + 1, drawn, team) for count, drawn, team in (first, second)]
        for each in passed:
            heapq.heappush(waiting, each)
    return found


def play_offs(
    likeness: Mapping[str, str], results: Mapping[Pair, Sequence[float]], known: Collection[Pair]
) -> list[Pair]:
    """Returns pairs that have not met and whose solvers have the same best result, since they may be equals."""
    solved: dict[str, float] = {}
    conceded: dict[str, float] = {}
    for (generator, solver), reached in results.items():
        solved[solver] = max(solved.get(solver, 0), *reached)
        conceded[generator] = max(conceded.get(generator, 0), *reached)
    forms = {likeness[team]: team for team in sorted(likeness.keys() & solved.keys())}
    order = sorted(forms.values(), key=lambda team: (solved[team], conceded[team], likeness[team]))
    rivals = Counter(chain.from_iterable(known))
    alike = (pair_of(a, b) for a, b in pairwise(order) if solved[a] == solved[b])
    return [pair for pair in alike if pair not in known and min(rivals[team] for team in pair) < _MOST_RIVALS]


def for_a_late_entry(fractions: Mapping[str, Fraction]) -> list[str]:
    """Returns the rivals that a late entry meets: the whole field, or some that are spread evenly over its marks."""
    order = sorted(fractions, key=lambda team: (fractions[team], team))
    count = min(len(order), _MOST_RIVALS)
    return [order[(2 * step + 1) * len(order) // (2 * count)] for step in range(count)]
