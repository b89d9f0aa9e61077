"""What the jury sees."""

from collections.abc import Mapping
from typing import Any

from pipeline.model import wording
from pipeline.model.records import Clock, Round
from pipeline.model.terms import Terms
from pipeline.views import public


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
