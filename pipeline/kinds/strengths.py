"""Estimates, by pure functions, the strengths of teams that have not all met, from the meetings that took place."""

import math
from collections.abc import Collection, Mapping
from statistics import fmean

# A fit pulls each strength towards 0 as a draw of this weight would, where a real rival weighs 1.
_PULL = 0.1
# A fit ends after _FITTING_STEPS steps, or once a step moves no strength by _CLOSE_ENOUGH.
_FITTING_STEPS, _CLOSE_ENOUGH = 150, 1e-4
# This many teams, spread evenly over the strengths, stand for a larger field.
_SAMPLE = 200


def chance(lead: float) -> float:
    """Returns the chance of a win for a bot whose strength is `lead` higher than its rival's."""
    return (1 + math.tanh(lead / 2)) / 2


def fit(
    free: Collection[str], fixed: Mapping[str, float], shares: Mapping[str, Mapping[str, float]]
) -> dict[str, float]:
    """Returns the strengths of the `free` teams that best explain their shares, by the model of Bradley and Terry.

    Their rivals are each other, and teams whose strengths are `fixed`. Each free team must have met one.
    """
    now = {**fixed, **dict.fromkeys(free, 0.0)}

    def improved(team: str) -> float:
        own, even = now[team], chance(now[team])
        chances = [chance(own - now[rival]) for rival in shares[team]]
        surprise = math.fsum(shares[team].values()) - math.fsum(chances) + _PULL * (0.5 - even)
        slope = math.fsum([each * (1 - each) for each in chances]) + _PULL * even * (1 - even)
        # All move at once, so a whole step of Newton's would overshoot.
        return own + max(-1.0, min(0.7 * surprise / max(slope, 1e-9), 1.0))

    for _ in range(_FITTING_STEPS):
        before, now = now, now | {team: improved(team) for team in free}
        if all(abs(now[team] - before[team]) < _CLOSE_ENOUGH for team in free):
            break
    return {team: _in_order(now[team], shares[team], fixed) for team in free}


def _in_order(strength: float, shares: Mapping[str, float], fixed: Mapping[str, float]) -> float:
    """Moves a strength between those of the best fixed rival that it beat and the worst that beat it."""
    met = [(fixed[rival], won) for rival, won in shares.items() if rival in fixed]
    low = max((other for other, won in met if won > 0.5), default=-math.inf)
    high = min((other for other, won in met if won < 0.5), default=math.inf)
    if low >= high:
        return min(max(strength, high), low)
    if low < strength < high:
        return strength
    if math.isinf(high):
        return low + 1
    return high - 1 if math.isinf(low) else (low + high) / 2


def shares_of_the_field(shares: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    """Returns each team's mean share against all the others, with an estimate for each that it has not met."""
    strengths = fit(shares.keys(), {}, shares)
    ordered, size = sorted(strengths.values()), min(len(strengths), _SAMPLE)
    sample = [ordered[(2 * step + 1) * len(ordered) // (2 * size)] for step in range(size)]

    def estimate(team: str) -> float:
        own = strengths[team]
        # The field includes the team itself, with which it is even.
        expected = len(ordered) * fmean([chance(own - other) for other in sample]) - 0.5
        surprise = math.fsum(won - chance(own - strengths[rival]) for rival, won in shares[team].items())
        return min(max((expected + surprise) / (len(ordered) - 1), 0.0), 1.0)

    return {team: estimate(team) for team in shares}
