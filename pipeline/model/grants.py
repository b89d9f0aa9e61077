"""The points that the jury has granted, in all and in single challenges."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from pipeline.model.history import Key
from pipeline.model.records import Event
from pipeline.model.spec import POINTS

# Among a grant's amounts, a challenge's name follows this. No resource has a space in its name.
IN_CHALLENGE = f"{POINTS} in "
# A grant's text says who gets what, and ends with the reason.
_BEFORE_THE_REASON = ": "


class Grant(NamedTuple):
    """A manual change to one mark."""

    amount: Fraction
    reason: str


def points(grant: Event) -> Fraction:
    """Returns what a grant adds to the score."""
    amounts = (amount for name, amount in grant.amounts.items() if name == POINTS or name.startswith(IN_CHALLENGE))
    return sum(amounts, Fraction(0))


def in_challenges(events: Iterable[Event]) -> dict[Key, list[Grant]]:
    """Returns the grants that changed each team's mark in each challenge, oldest first."""
    found: dict[Key, list[Grant]] = {}
    for event in (event for event in events if event.type == "grant"):
        for name, amount in event.amounts.items():
            if name.startswith(IN_CHALLENGE):
                key = event.team, name.removeprefix(IN_CHALLENGE)
                found.setdefault(key, []).append(Grant(amount, event.text.partition(_BEFORE_THE_REASON)[2]))
    return found


def by_challenge(events: Iterable[Event]) -> dict[Key, Fraction]:
    """Returns what these events add to each team's mark in each challenge."""
    totals = {key: total(grants) for key, grants in in_challenges(events).items()}
    return {key: amount for key, amount in totals.items() if amount}


def total(grants: Iterable[Grant]) -> Fraction:
    return sum((grant.amount for grant in grants), Fraction(0))
