"""The pairs that have met, which are a battle's state, and pure functions for the marks that follow from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from pipeline.kinds import ties
from pipeline.kinds.battle.rules import Rules
from pipeline.kinds.strengths import shares_of_the_field
from pipeline.kinds.ties import Pair

_FINEST = 10**6


@dataclass(frozen=True)
class Meeting:
    """A pair's two battles. A lone team meets itself."""

    teams: Pair
    # A hash of the programs, the task and its settings. The pair is kept for as long as that holds.
    stamp: str
    # The salt of the rejudge that it was fought under. After another rejudge, the same two teams fight again.
    judging: str
    # What each team's solver reached, by round.
    results: tuple[tuple[float, ...], tuple[float, ...]]


def results_of(meetings: Iterable[Meeting]) -> dict[Pair, tuple[float, ...]]:
    """Returns what the solver reached in each round of each battle, by generator and solver."""
    pairs = (zip((each.teams[::-1], each.teams), each.results, strict=True) for each in meetings)
    return {pair: results for both in pairs for pair, results in both}


def shares(rules: Rules, results: Mapping[Pair, Sequence[float]]) -> dict[str, dict[str, Fraction]]:
    """Returns each team's share against each rival, from the results by generator and solver."""
    found: dict[str, dict[str, Fraction]] = {}
    for (rival, team), own in results.items():
        found.setdefault(team, {})[rival] = Fraction(1) if rival == team else rules.share(own, results[team, rival])
    return found


def pools(won: Mapping[str, Mapping[str, Fraction]], likeness: Mapping[str, str]) -> list[list[str]]:
    """Returns the teams that have shares, in pools that the battles do not tell apart."""
    level = ((team, rival) for team, own in won.items() for rival, share in own.items() if 2 * share == 1)
    return ties.pools({team: likeness[team] for team in won}, won, level)


def marks(rules: Rules, won: Mapping[str, Mapping[str, Fraction]], likeness: Mapping[str, str]) -> dict[str, Fraction]:
    """Returns each team's fraction, which is the mean of the shares of all teams in its pool.

    Where one round gives the mark, the rivals that a team has not met count too, so that an easy draw gains nothing.
    """
    counted = {team: [*own.values()] for team, own in won.items()}
    if not rules.settings.adds_up_rounds and any(len(own) < len(won) - 1 for own in won.values()):
        rounded = {team: {rival: float(share) for rival, share in own.items()} for team, own in won.items()}
        for team, estimate in shares_of_the_field(rounded).items():
            # An estimate is never quite 0, but a team that has won nothing earns nothing.
            counted[team] = [Fraction(estimate if any(counted[team]) else 0)]
    found: dict[str, Fraction] = {}
    for pool in pools(won, likeness):
        found |= dict.fromkeys(pool, mean([share for team in pool for share in counted[team]]))
    return found


def late_mark(team: str, won: Mapping[str, Mapping[str, Fraction]], fractions: Mapping[str, Fraction]) -> Fraction:
    """Returns a late entry's mean share, moved into order with the final `fractions` of the rivals that it met.

    Their marks do not count their battles with it. So without this, beating the winner could earn less than copying it.
    """

    def outdoes(first: str, second: str) -> bool:
        common = won[first].keys() & won[second].keys()
        return 2 * won[first][second] > 1 and all(won[first][rival] >= won[second][rival] for rival in common)

    rivals = won[team].keys() - {team}
    low = max((fractions[rival] for rival in rivals if outdoes(team, rival)), default=Fraction(0))
    high = min((fractions[rival] for rival in rivals if outdoes(rival, team)), default=Fraction(1))
    return max(min(mean([*won[team].values()]), high), low)


def mean(values: Sequence[Fraction]) -> Fraction:
    """Returns the mean in millionths. Each value is rounded too, or the sum of many could have thousands of digits."""
    return Fraction(round(Fraction(sum(round(each * _FINEST**2) for each in values), _FINEST * len(values))), _FINEST)
