"""Each challenge earns its points once, times the fraction that counts. The lower penalty breaks a tie."""

from dataclasses import replace
from fractions import Fraction

from pipeline.model.records import Standing, Tallies
from pipeline.model.terms import Terms
from pipeline.rules.ranking import ranked


def adapt(terms: Terms) -> Terms:
    return replace(terms, resources={}, challenges=tuple(replace(c, produces={}) for c in terms.challenges))


def opening(terms: Terms) -> tuple[Standing, ...]:
    return settle(terms, (), 0, {})


def settle(terms: Terms, before: tuple[Standing, ...], number: int, tallies: Tallies) -> tuple[Standing, ...]:
    return ranked(totals(terms, tallies), lambda standing: (-standing.score, standing.penalty))


def totals(terms: Terms, tallies: Tallies) -> list[Standing]:
    found = []
    for team in terms.teams:
        own = [(c.points, tally) for c in terms.challenges if (tally := tallies.get((team.id, c.name)))]
        score = team.score + sum((points * tally.fraction for points, tally in own), Fraction(0))
        found.append(Standing(team.id, 0, score, {}, penalty=sum(tally.penalty for _, tally in own)))
    return found
