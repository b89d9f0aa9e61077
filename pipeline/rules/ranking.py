"""Puts standings in order."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction

from pipeline.model.records import Standing

Merit = tuple[Fraction | int, ...]


def ranked(standings: Iterable[Standing], merit: Callable[[Standing], Merit]) -> tuple[Standing, ...]:
    """The lowest merit first. Ties share a rank."""
    ranks: dict[Merit, int] = {}
    ordered = sorted(standings, key=lambda standing: (merit(standing), standing.team))
    return tuple(replace(each, rank=ranks.setdefault(merit(each), place)) for place, each in enumerate(ordered, 1))
