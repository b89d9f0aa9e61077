"""The table [signup] of contest.toml."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, Field, StrictBool, ValidationInfo

from pipeline.model.spec import MAX_TEAMS
from pipeline.parsing.settings import Count, Settings, instant

if TYPE_CHECKING:
    from pipeline.model.records import Clock

# A whole hall may share one address, and the code keeps strangers out.
_PER_MINUTE_INVITED, _PER_MINUTE_OPEN = 300, 10


def _word_or_instant(value: object, info: ValidationInfo) -> object:
    try:
        return value if value in ("start", "end") else instant(value, info)
    except ValueError as error:
        raise ValueError(f'is neither "start" nor "end", and {error}') from None


class SignupSettings(Settings):
    invitation: StrictBool = True
    approve: StrictBool = False
    max_teams: Annotated[int, Field(strict=True, ge=1, le=MAX_TEAMS)] = 500
    per_minute: Count | None = None
    closes: Annotated[float | Literal["start", "end"], BeforeValidator(_word_or_instant)] = "end"
    # Whether a team that comes after round 1 is a guest. `Signups.makes_guests` has the default.
    late_guests: StrictBool | None = None

    @property
    def tries_a_minute(self) -> int:
        """How many forms one address may send in a minute."""
        return self.per_minute or (_PER_MINUTE_INVITED if self.invitation else _PER_MINUTE_OPEN)

    def is_open(self, clock: "Clock", now: float) -> bool:
        if isinstance(self.closes, float):
            return now < self.closes and not clock.is_over
        return not (clock.round if self.closes == "start" else clock.is_over)
