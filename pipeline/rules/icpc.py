"""The most tasks solved, then the least penalty, then the earliest last solve."""

from dataclasses import replace
from fractions import Fraction

from pipeline.model import wording
from pipeline.model.errors import BadInput
from pipeline.model.records import Standing, Tallies
from pipeline.model.terms import Terms
from pipeline.rules import points
from pipeline.rules.ranking import Merit, ranked

adds_up_rounds = False


def adapt(terms: Terms) -> Terms:
    if others := [challenge.name for challenge in terms.challenges if not challenge.policy]:
        raise BadInput(f'The icpc rules take tasks only. Remove {wording.some(others)}, or use rules = "points".')
    challenges = tuple(
        replace(challenge, points=Fraction(1), policy=replace(challenge.policy, count="accepted", penalty="icpc"))
        for challenge in terms.challenges
        if challenge.policy
    )
    return points.adapt(replace(terms, challenges=challenges))


opening = points.opening


def settle(terms: Terms, before: tuple[Standing, ...], number: int, tallies: Tallies) -> tuple[Standing, ...]:
    return ranked(terms, points.totals(terms, before, tallies), merit)


def merit(standing: Standing) -> Merit:
    return -standing.score, standing.penalty, standing.minute
