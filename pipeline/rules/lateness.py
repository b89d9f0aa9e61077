"""Due dates, and what a late push is worth."""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.records import Event
from pipeline.model.terms import Challenge

SECONDS = "seconds"


class Extensions:
    """The time that the jury has given single teams."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._given: dict[str, list[Event]] = {}
        for event in events:
            if event.type == "extension" and event.team:
                self._given.setdefault(event.team, []).append(event)

    def due(self, challenge: Challenge, team: str, as_of: float = math.inf) -> float:
        """The latest extension that concerns the challenge replaces all others."""
        if challenge.due is None:
            return math.inf
        given = (e for e in reversed(self._given.get(team, ())) if e.challenge in ("", challenge.name))
        return challenge.due + next((float(event.amounts[SECONDS]) for event in given if event.time <= as_of), 0)


def discounted(outcome: Outcome, factor: Fraction) -> Outcome:
    verdict = Verdict.PARTIAL if outcome.verdict is Verdict.ACCEPTED and factor < 1 else outcome.verdict
    groups = {name: share * factor for name, share in outcome.groups.items()}
    return replace(outcome, verdict=verdict, fraction=outcome.fraction * factor, groups=groups)
