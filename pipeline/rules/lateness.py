"""Due dates as extensions and outages have moved them, and what a late push is worth."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from pipeline.model import zones
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.records import Event
from pipeline.model.spec import Challenge
from pipeline.parsing.quantities import DAY

# Keys of an event's amounts. A zone's name follows `_DAYS_IN`, so that the ledger means the same on any host.
_SECONDS = "seconds"
_DAYS_IN = "days in "
_STEPPED_BACK_FROM = "stepped back from"
_MINUTE, _HOUR = 60, 3600


class Window(NamedTuple):
    """The time in which a challenge takes pushes at their full worth."""

    challenge: str
    opens: float
    due: float


class Due(NamedTuple):
    """A due date that holds, and the end of the last outage that moved it, or 0 if none did."""

    time: float
    moved_at: float = 0


class _Outage(NamedTuple):
    # Its place among the events. Their times can be out of order, since the host's clock may step back.
    position: int
    end: float
    # For how many of its seconds the challenge was open.
    lost: float

    def delays(self, due: float) -> bool:
        """Returns whether it covered that due date, or came so shortly before it that the time was missed."""
        shortly = _HOUR if self.lost < _MINUTE else max(DAY, self.lost)
        return self.end - self.lost < due < self.end + shortly


class Extensions:
    """The time that the jury has given single teams, and the time that outages have taken from all."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._given: dict[str, list[tuple[int, Event]]] = {}
        self._outages: dict[str, list[_Outage]] = {}
        stepped_back_from: list[float] = []
        for position, event in enumerate(events):
            if event.type == "extension" and event.team:
                self._given.setdefault(event.team, []).append((position, event))
            elif event.type == "downtime" and _STEPPED_BACK_FROM in event.amounts:
                stepped_back_from.append(float(event.amounts[_STEPPED_BACK_FROM]))
            elif event.type == "downtime":
                # A clock that is put right again leaps over time that the teams have had already.
                most = min((event.time - time for time in stepped_back_from if time <= event.time), default=math.inf)
                for key, lost in event.amounts.items():
                    self._outages.setdefault(key, []).append(_Outage(position, event.time, min(float(lost), most)))

    @property
    def teams(self) -> list[str]:
        """The teams that have been given an extension."""
        return sorted(self._given)

    def due(self, challenge: Challenge, team: str, as_of: float = math.inf) -> float:
        """Returns a team's due date, by the extensions given until `as_of`. The team "" has the common one."""
        return self.due_and_cause(challenge, team, as_of).time

    def due_and_cause(self, challenge: Challenge, team: str, as_of: float = math.inf) -> Due:
        """Returns a team's due date, with the outage that last moved it.

        The latest extension replaces all others, and adds to the common due date as that was when it was given.
        Outages need no `as_of`: one moves only a due date that was still to come when it began.
        """
        if challenge.due is None:
            return Due(math.inf)
        outages = self._outages.get(_key(challenge.name, challenge.due), ())
        common = _delayed(challenge.due, outages)
        for position, event in reversed(self._given.get(team, ())):
            if event.challenge in ("", challenge.name) and event.time <= as_of:
                base = _delayed(challenge.due, [each for each in outages if each.position < position])
                own = _delayed(_extended(base.time, event), [each for each in outages if each.position > position])
                return max(own, common)
        return common


def extension_amounts(days: int, seconds: float, zone: str) -> dict[str, Fraction]:
    """Returns the amounts of the event that gives a team so many calendar days of a zone, and so many seconds."""
    amounts = {_SECONDS: Fraction(round(seconds))}
    if days:
        amounts[_DAYS_IN + zone] = Fraction(days)
    return amounts


def outage_amounts(windows: Iterable[Window], start: float, end: float) -> dict[str, Fraction]:
    """Returns the amounts of an outage's event. By challenge, they are the seconds that it lost while open.

    Each key names the due date in force, so that a due date which is deployed later is not moved.
    """
    lost = {_key(each.challenge, each.due): math.ceil(1000 * (end - max(start, each.opens))) for each in windows}
    return {key: Fraction(milliseconds, 1000) for key, milliseconds in lost.items() if milliseconds > 0}


def step_back_amounts(time: float) -> dict[str, Fraction]:
    """Returns the amounts of the event which records that the host's clock stepped back from that time."""
    return {_STEPPED_BACK_FROM: Fraction(math.floor(time))}


def discounted(outcome: Outcome, factor: Fraction) -> Outcome:
    """Returns the outcome of a late push, which earns its fraction times the late factor."""
    verdict = Verdict.PARTIAL if outcome.verdict is Verdict.ACCEPTED and factor < 1 else outcome.verdict
    groups = {name: share * factor for name, share in outcome.groups.items()}
    return replace(outcome, verdict=verdict, fraction=outcome.fraction * factor, groups=groups)


def _key(challenge: str, due: float) -> str:
    return f"{challenge} due at {int(due)}"


def _delayed(time: float, outages: Sequence[_Outage]) -> Due:
    due = Due(time)
    for outage in outages:
        if outage.delays(due.time):
            due = Due(due.time + math.ceil(outage.lost), outage.end)
    return due


def _extended(due: float, extension: Event) -> float:
    for key, days in extension.amounts.items():
        if key.startswith(_DAYS_IN):
            due = zones.days_later(due, int(days), key.removeprefix(_DAYS_IN))
    return due + float(extension.amounts[_SECONDS])
