"""The [schedule] of contest.toml: so many rounds of some length, or one duration."""

import math
import re
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from pipeline.model.spec import Schedule
from pipeline.parsing.quantities import seconds
from pipeline.parsing.settings import Count, Instant, Seconds, Settings

# A duration is cut into rounds of five minutes, or into longer ones if there would be too many.
_USUAL_LENGTH = 300.0
_MOST_ROUNDS = 1000
_IN_ROUNDS = ("rounds", "round_length", "freeze_after")


def _span(value: object) -> float:
    """Reads "4h45m", and also 4:45:00, as CLICS and DOMjudge write it."""
    text = re.sub(r"^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$", r"\1h\2m\3s", str(value).strip())
    return 0 if re.fullmatch("0[0.hms]*", text) else round(seconds(text), 3)


Span = Annotated[float, BeforeValidator(_span), Field(le=10**8)]


class ScheduleSettings(Settings):
    rounds: Count = 36
    round_length: Annotated[Seconds, Field(ge=1)] = _USUAL_LENGTH
    start: Instant | None = None
    freeze_after: Annotated[int, Field(strict=True, ge=0, le=10**6)] | None = None
    duration: Span | None = None
    freeze: Span | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        in_times = [key for key in ("duration", "freeze") if key in self.model_fields_set]
        in_rounds = [key for key in _IN_ROUNDS if key in self.model_fields_set]
        if in_times and in_rounds:
            raise ValueError(
                f"has both {in_times[0]} and {in_rounds[0]}. "
                "Give either duration and freeze, or rounds, round_length and freeze_after"
            )
        if in_times and (self.duration or 0) < 1:
            raise ValueError('needs a duration of a second or more, such as duration = "5h"')
        if (self.freeze or 0) > (self.duration or 0):
            raise ValueError(
                "has a freeze that is longer than its duration. It is the time before the end, so give less"
            )
        return self

    def schedule(self, adds_up_rounds: bool) -> Schedule:
        """Returns the schedule. Under rules that add up rounds, those are the game, so a duration only counts them."""
        if not self.duration:
            return Schedule(self.rounds, self.round_length, self.start, self.freeze_after)
        length = _USUAL_LENGTH * math.ceil(self.duration / _USUAL_LENGTH / _MOST_ROUNDS)
        rounds, freeze = math.ceil(self.duration / length), self.freeze or None
        if adds_up_rounds:
            return Schedule(rounds, self.duration / rounds, self.start, freeze=freeze)
        return Schedule(rounds, length, self.start, duration=self.duration, freeze=freeze)
