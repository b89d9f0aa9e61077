"""Reads what the jury types, in a command or in a form. Each reader raises BadInput with advice."""

import re

from pipeline import wording
from pipeline.model.errors import BadInput
from pipeline.parsing.quantities import days_and_seconds


def extension(typed: str) -> tuple[int, float]:
    """Returns the calendar days and the seconds of an extension. One of 0 takes an earlier one back."""
    try:
        return (0, 0) if re.fullmatch("0[smhdw]?", typed.strip()) else days_and_seconds(typed)
    except ValueError:
        text = wording.clip(typed, 40)
        raise BadInput(f'"{text}" is no duration. Write it with its unit, such as 90s, 10m or 2d.') from None


def rounds(typed: str) -> tuple[int, int | None]:
    """Returns the first and the last of some rounds. The last is None if they have no end, as when nothing is typed."""
    if not (span := re.fullmatch(r"([0-9]{1,9})(-([0-9]{1,9})?)?", typed.strip() or "1-")):
        text = wording.clip(typed, 40)
        raise BadInput(f'"{text}" names no rounds. Write it as 7, as 3-7, or as 3- for all from round 3 on.')
    return int(span[1]), int(span[3]) if span[3] else None if span[2] else int(span[1])
