"""Carries standings from round to round, under any rules, with teams that come and go and the jury's decisions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from pipeline.model import grants
from pipeline.model.numbers import SUM_PLACES, bounded
from pipeline.model.records import Event, Gauge, Seal, Standing, Tallies
from pipeline.model.spec import ContestSpec
from pipeline.rules.ranking import ranked
from pipeline.rules.table import RULES


def after_round(spec: ContestSpec, before: Sequence[Standing], seal: Seal, tallies: Tallies) -> tuple[Standing, ...]:
    """Returns the standings after a round. A team that was taken out keeps what it had, in case it comes back."""
    known = _brought_up_to_date(spec, before, seal.events)
    present = tuple(known.pop(team.id) for team in spec.teams)
    absent = (replace(known[team], rank=None) for team in sorted(known))
    return tuple(map(with_bounded_sums, (*RULES[spec.rules].settle(spec, present, seal.round, tallies), *absent)))


def with_bounded_sums(standing: Standing) -> Standing:
    """Returns the standing with a score and levels that are short enough to store, after any number of rounds."""
    sums = (standing.score, *(each for gauge in standing.gauges.values() for each in (gauge.level, gauge.change)))
    if all(bounded(each, SUM_PLACES) is each for each in sums):
        return standing
    gauges = {
        name: replace(gauge, level=bounded(gauge.level, SUM_PLACES), change=bounded(gauge.change, SUM_PLACES))
        for name, gauge in standing.gauges.items()
    }
    return replace(standing, score=bounded(standing.score, SUM_PLACES), gauges=gauges)


def meanwhile(spec: ContestSpec, settled: Sequence[Standing], events: Iterable[Event]) -> tuple[Standing, ...]:
    """Returns the standings of the teams that are in the contest, with what has happened since the last round."""
    known = _brought_up_to_date(spec, settled, events)
    return ranked(spec, (known[team.id] for team in spec.teams), RULES[spec.rules].merit)


def ahead(
    spec: ContestSpec, settled: Sequence[Standing], events: Sequence[Event], tallies: Tallies
) -> tuple[Standing, ...]:
    """Returns the standings that the next round would give the teams in the contest, if it were settled now.

    Where each round adds to the score, nothing has been earned before it closes, so the tallies move nobody.
    """
    if RULES[spec.rules].adds_up_rounds:
        return meanwhile(spec, settled, events)
    return after_round(spec, settled, Seal(0, 0, tuple(events)), tallies)[: len(spec.teams)]


def _brought_up_to_date(spec: ContestSpec, before: Sequence[Standing], events: Iterable[Event]) -> dict[str, Standing]:
    """Returns the standings by team, with any new teams and resources, and with the jury's events applied."""
    known = {standing.team: standing for standing in before}
    if new := [t for t in spec.teams if t.id not in known or spec.resources.keys() - known[t.id].gauges.keys()]:
        for fresh in RULES[spec.rules].opening(replace(spec, teams=tuple(new))):
            old = known.get(fresh.team, fresh)
            known[fresh.team] = replace(old, gauges={**fresh.gauges, **old.gauges})
    for event in events:
        if standing := known.get(event.team):
            if event.type == "grant":
                known[event.team] = _granted(spec, standing, event)
            elif event.type in ("disqualification", "reinstatement"):
                known[event.team] = replace(standing, is_disqualified=event.type == "disqualification")
    return known


def _granted(spec: ContestSpec, standing: Standing, grant: Event) -> Standing:
    gauges = dict(standing.gauges)
    for name, resource in spec.resources.items():
        if name in grant.amounts and standing.died is None:
            gauge = gauges[name]
            level = min(max(gauge.level + grant.amounts[name], Fraction(0)), resource.cap)
            gauges[name] = Gauge(level, gauge.change, 0 if level else gauge.empty_rounds)
    points = grants.points(grant)
    return replace(standing, score=standing.score + points, granted=standing.granted + points, gauges=gauges)
