"""Every rule set. Each is a module of pure functions."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Protocol

from pipeline.model.records import Standing
from pipeline.model.terms import Terms
from pipeline.rules import dome


class Rules(Protocol):
    def opening(self, terms: Terms) -> tuple[Standing, ...]: ...

    def settle(
        self,
        terms: Terms,
        before: tuple[Standing, ...],
        number: int,
        fractions: Mapping[tuple[str, str], Fraction],
    ) -> tuple[Standing, ...]:
        """The standings after a round, best first, given what each (team, challenge) earned in it."""


RULES: dict[str, Rules] = {
    "dome": dome,
}
