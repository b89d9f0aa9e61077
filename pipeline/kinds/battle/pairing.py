"""Who meets whom in a contest's round. Pure."""

from collections import Counter
from collections.abc import Collection, Iterable

from pipeline.kinds.battle.settings import RUNS_IN_A_BANK
from pipeline.model.draws import lot

Pair = tuple[str, str]
# A pair has four programs, and the last run of each may overdraw its bank.
_BANKS_IN_A_PAIR = 4 * (1 + 1 / RUNS_IN_A_BANK)
# The pairs go from each round's state to the next. Beyond so many, only a team without a rival gets one.
MOST_PAIRS = 1000


def affordable(budget: float, bank: float) -> int:
    """The pairs that fit even if each program empties its bank."""
    return max(int(budget / (_BANKS_IN_A_PAIR * bank)), 1)


def new_pairs(teams: Collection[str], known: Iterable[Pair], most: int, seed: str) -> list[Pair]:
    """The teams with the fewest rivals come first, and a lot decides among them. Each team gets at least one."""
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
            pairs = ((min(team, other), max(team, other)) for other in choice if other != team)
            if pair := next((pair for pair in pairs if pair not in met), None):
                found.append(pair)
                met.add(pair)
                rivals.update(pair)
                free.pop(pair[pair[0] == team], None)
        if len(found) == before:
            return found
