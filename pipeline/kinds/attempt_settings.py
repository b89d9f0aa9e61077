"""The settings of any kind that is scored by attempts."""

from fractions import Fraction
from typing import Annotated, Self

from pydantic import Field

from pipeline.kinds.protocol import ChallengeSettings, Surroundings
from pipeline.model.spec import Counting, Penalty, Policy
from pipeline.parsing.settings import Count, Number, SecondsOrZero


class AttemptSettings(ChallengeSettings):
    points: Annotated[Number, Field(ge=0)] = Fraction(100)
    count: Counting = "best"
    penalty: Penalty = "none"
    max_attempts: Count | None = None
    cooldown: SecondsOrZero = 0.0

    # Whether a part of a solution earns nothing. That follows from the contest's rules, and cannot be set.
    _is_all_or_nothing: bool = False

    @property
    def is_all_or_nothing(self) -> bool:
        return self._is_all_or_nothing

    def in_contest(self, contest: Surroundings) -> Self:
        settings = self.model_copy()
        settings._is_all_or_nothing = contest.is_all_or_nothing
        return settings

    def policy(self) -> Policy:
        return Policy(self.count, self.penalty, self.max_attempts, self.cooldown)
