"""The ICPC rules: teams rank by the most tasks solved, then the least penalty, then the earliest last solve."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from pipeline import wording
from pipeline.model.errors import BadInput
from pipeline.model.records import Standing, Tallies
from pipeline.model.spec import ContestSpec
from pipeline.rules import points
from pipeline.rules.ranking import Merit, ranked

adds_up_rounds = False


def adapt(spec: ContestSpec) -> ContestSpec:
    if others := [challenge.name for challenge in spec.challenges if not challenge.policy]:
        raise BadInput(
            f'The icpc rules take only tasks and suites. Remove {wording.some(others)}, or use rules = "points".'
        )
    challenges = tuple(
        replace(challenge, points=Fraction(1), policy=replace(challenge.policy, count="accepted", penalty="icpc"))
        for challenge in spec.challenges
        if challenge.policy
    )
    schedule = replace(spec.schedule, minutes_round_down=True)
    return points.adapt(replace(spec, challenges=challenges, schedule=schedule))


def counts_solves(spec: ContestSpec) -> bool:
    """Returns whether the score is the number of tasks solved, so that a point from elsewhere would pass for one."""
    return spec.rules == "icpc"


def head_start_refusals(spec: ContestSpec, running: ContestSpec | None = None) -> Iterator[str]:
    """Yields why the teams file's head starts cannot be taken. Those that a `running` contest has may stay."""
    had = {team.id: team.score for team in running.teams} if running else {}
    ahead = [team.id for team in spec.teams if team.score not in (0, had.get(team.id))]
    if ahead and counts_solves(spec):
        yield (
            f"The teams file gives {wording.some(ahead)} a score, which the icpc rules would count as tasks solved. "
            'Remove it, or use rules = "points".'
        )


opening = points.opening


def settle(spec: ContestSpec, before: tuple[Standing, ...], number: int, tallies: Tallies) -> tuple[Standing, ...]:
    return ranked(spec, points.totals(spec, before, tallies), merit)


def merit(standing: Standing) -> Merit:
    return -standing.score, standing.penalty, standing.minute
