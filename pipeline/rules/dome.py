"""Survival: resources drain every round, and the systems that are up refill them and score."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from pipeline.model.records import Gauge, Standing
from pipeline.model.terms import Challenge, Resource, Terms


def opening(terms: Terms) -> tuple[Standing, ...]:
    return _ranked(
        Standing(
            team.id,
            0,
            team.score,
            {name: Gauge(team.levels.get(name, r.start), -r.loss) for name, r in terms.resources.items()},
        )
        for team in terms.teams
    )


def settle(
    terms: Terms, before: tuple[Standing, ...], number: int, fractions: Mapping[tuple[str, str], Fraction]
) -> tuple[Standing, ...]:
    def after(dome: Standing) -> Standing:
        if dome.died is not None:
            return dome
        running = [(c, share) for c in terms.challenges if (share := fractions.get((dome.team, c.name)))]
        gauges = {name: _drain(dome.gauges[name], name, r, running) for name, r in terms.resources.items()}
        dead = any(gauge.empty_rounds > terms.grace_rounds for gauge in gauges.values())
        score = dome.score + sum(challenge.points * share for challenge, share in running)
        return Standing(dome.team, 0, score, gauges, number if dead else None)

    return _ranked(map(after, before))


def _drain(gauge: Gauge, name: str, resource: Resource, running: list[tuple[Challenge, Fraction]]) -> Gauge:
    change = sum(challenge.produces.get(name, 0) * share for challenge, share in running) - resource.loss
    level = min(max(gauge.level + change, Fraction(0)), resource.cap)
    return Gauge(level, change, 0 if level else gauge.empty_rounds + 1)


def _ranked(domes: Iterable[Standing]) -> tuple[Standing, ...]:
    def merit(dome: Standing) -> tuple[bool, Fraction]:
        return dome.died is not None, -dome.score

    ranks: dict[tuple[bool, Fraction], int] = {}
    ordered = sorted(domes, key=lambda dome: (merit(dome), dome.team))
    return tuple(replace(dome, rank=ranks.setdefault(merit(dome), place)) for place, dome in enumerate(ordered, 1))
