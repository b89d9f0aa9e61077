"""What the jury sees."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from pipeline.model import wording
from pipeline.model.records import Clock, Round
from pipeline.model.terms import Terms
from pipeline.views import public


def outline(terms: Terms, now: float) -> Iterator[str]:
    """The terms as they were understood, for the organiser to confirm."""
    schedule = terms.schedule
    rounds = f"{wording.count(schedule.rounds, 'round')} of {wording.duration(schedule.round_length)}"
    yield f"{terms.title}: {wording.count(len(terms.teams), 'team')}, {rounds}."
    if schedule.start:
        gap = wording.duration(abs(schedule.start - now))
        yield f"The start: {wording.moment(schedule.start)}, {f'in {gap}' if schedule.start > now else f'{gap} ago'}."
    for name, resource in terms.resources.items():
        made = Fraction(sum(challenge.produces.get(name, 0) for challenge in terms.challenges))
        loss = f"{name.capitalize()} loses {wording.number(resource.loss)} a round"
        warning = ": too little to last" * (made < resource.loss)
        yield f"{loss}, and all systems together make {wording.number(made)}{warning}."


def status(
    terms: Terms, clock: Clock, settled: Round, pushes: Mapping[str, int], backlog: int, now: float
) -> dict[str, Any]:
    """As JSON, since it crosses the jury's socket."""
    due = public.due(terms, clock)
    return {
        "title": terms.title,
        "version": settled.version,
        "phase": public.phase(terms, clock, settled.number),
        "round": settled.number,
        "rounds": terms.schedule.rounds,
        "open_round": clock.round if clock.deadline else None,
        "due": due and wording.moment(due),
        "due_in": due and round(due - now, 3),
        "backlog": backlog,
        "judge_errors": dict(settled.failures),
        "teams": [place.as_json() | {"pushes": pushes[place.id]} for place in public.places(terms, settled.standings)],
    }
