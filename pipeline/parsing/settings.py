"""Reads settings that people type, and says exactly what is wrong with them."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction
from types import UnionType
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo
from pydantic_core import ErrorDetails

from pipeline import wording
from pipeline.model import zones
from pipeline.model.errors import BadInput
from pipeline.parsing.quantities import seconds, size

_MOST_YAML_VALUES = 1_000_000
_UNREADABLE = "a number has thousands of digits, or brackets are nested hundreds deep. Correct that."


class Settings(BaseModel):
    """The base of every table of settings. It is frozen, and refuses a key that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)


S = TypeVar("S", bound=Settings)


def exact(value: object) -> Fraction:
    """Returns a whole number, a decimal or a fraction such as 1/3 exactly, or raises ValueError."""
    if isinstance(value, bool) or not re.fullmatch(r"[-+]?\d{1,15}(\.\d{1,15}|/[1-9]\d{0,14})?", str(value)):
        raise ValueError("needs a number, such as 12 or -2.5")
    return Fraction(str(value))


def instant(value: object, info: ValidationInfo) -> float:
    """Returns a date and time as a Unix time. One with no offset is read in the zone that `validate` was given."""
    example = "such as 2027-03-01T09:00:00-05:00"
    try:
        time = datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError(f"should be a date, a time and an offset, {example}") from None
    if not 2000 <= time.year < 3000:
        raise ValueError(f"is in the year {time.year}. Correct it")
    if time.tzinfo:
        return time.timestamp()
    if not re.search(r"[T ]\d", str(value), re.IGNORECASE):
        raise ValueError(f"has no time of day. Add one, such as {time.date()}T23:59:00")
    if not (zone := (info.context or {}).get("zone")):
        raise ValueError(
            f"has no offset, so it could mean any time zone. Add yours, {example}, or set `timezone` in contest.toml"
        )
    return zones.from_local(time, zone)


def _round_or_instant(value: object, info: ValidationInfo) -> int | float:
    if type(value) is int and 1 <= value <= 10**6:
        return value
    try:
        return instant(value, info)
    except ValueError as error:
        raise ValueError(f"is no round's number, and {error}") from None


Seconds = Annotated[float, BeforeValidator(seconds), Field(le=10**8)]
SecondsOrZero = Annotated[float, BeforeValidator(lambda v: 0 if str(v) in ("0", "0s") else seconds(v)), Field(le=10**8)]
Bytes = Annotated[int, BeforeValidator(lambda value: int(size(value))), Field(le=1 << 40)]
Instant = Annotated[float, BeforeValidator(instant)]
# A round is an int, and a time is a float.
RoundOrInstant = Annotated[int | float, BeforeValidator(_round_or_instant)]
Number = Annotated[Fraction, BeforeValidator(exact)]
Count = Annotated[int, Field(strict=True, ge=1, le=10**6)]


def read_text(content: bytes, where: str) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{where}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise BadInput(f"{where}: this is not UTF-8 text (it may be UTF-16). Save the file as UTF-8.")
    return text


def read_toml(content: bytes, where: str) -> dict[str, Any]:
    text = read_text(content, where)
    try:
        table = tomllib.loads(text, parse_float=Decimal)
        repr(table)  # Python reads a hexadecimal number of any length, but raises when it is to be shown.
        return table
    except tomllib.TOMLDecodeError as error:
        advice = (
            "Write each setting and each [section] once. A setting is name = value, "
            'with text or a length of time in "straight quotes", and a date as 2027-03-01T09:00:00-05:00.'
        )
        raise BadInput(f"{where}: {error}. {advice}") from None
    except (ValueError, RecursionError):
        raise BadInput(f"{where}: {_UNREADABLE}") from None


def read_json(content: bytes, where: str) -> Any:
    try:
        return json.loads(read_text(content, where), parse_float=Decimal)
    except json.JSONDecodeError as error:
        raise BadInput(
            f"{where}, line {error.lineno}: {error.msg}. JSON allows no comments, and no comma before ] or }}."
        ) from None
    except (ValueError, RecursionError):
        raise BadInput(f"{where}: {_UNREADABLE}") from None


def read_yaml_as_text(content: bytes, where: str) -> Any:
    """Reads YAML with every value as text, so that 008100 stays a colour, NO a label and 5:00:00 a duration."""
    import yaml

    try:
        require_bounded_yaml(text := read_text(content, where), where)
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"{where}: {wording.clip(' '.join(str(error).split()))}. Fix the YAML there.") from None


def require_bounded_yaml(text: str, where: str) -> None:
    """Raises BadInput if a few lines of aliases stand for more values than could be read."""
    import yaml

    nodes = [yaml.compose(text, yaml.BaseLoader)] if "&" in text and "*" in text else []
    for node in nodes:
        if isinstance(node, yaml.MappingNode):
            nodes += (each for pair in node.value for each in pair)
        elif isinstance(node, yaml.SequenceNode):
            nodes += node.value
        if len(nodes) > _MOST_YAML_VALUES:
            raise BadInput(f"{where}: its aliases stand for over {_MOST_YAML_VALUES} values. Use fewer.")


def validate(model: type[S], values: Mapping[str, Any], where: Callable[[str], str], zone: str = "") -> S:
    """Returns the values as a `model`, or raises BadInput with all that is wrong with them.

    `where` names the place in which a top-level setting was written. A time with no offset is read in `zone`.
    """
    try:
        return model.model_validate(values, context={"zone": zone})
    except ValidationError as error:
        raise BadInput(*dict.fromkeys(_explain(model, issue, where) for issue in error.errors())) from None


def _explain(model: type[Settings], issue: ErrorDetails, where: Callable[[str], str]) -> str:
    path = [str(part) for part in issue["loc"]]
    place = f"{where(path[0])}: {'.'.join(path)}"
    match issue["type"]:
        case "missing":
            return f"{place} is missing. Add it."
        case "extra_forbidden":
            homes = dict(_homes(model, ""))
            close = get_close_matches(path[-1].lower(), homes, 1)
            advice = f"Did you mean {close[0]}?" if close else "Remove it."
            if close == path[-1:]:
                advice = (
                    f"It belongs under [{homes[close[0]]}]." if homes[close[0]] else "It belongs above any [heading]."
                )
            return f"{place} is not a setting. {advice}"
        case "value_error":
            return f"{place} {issue['ctx']['error']}."
        case "model_type" | "dict_type":
            return f"{place} should be a table. Write its settings under a [heading], or in {{ braces }}."
        case "tuple_type":
            return f'{place} should be a list, such as ["one", "two"].'
        case "string_too_short":
            return f"{place} is empty. Fill it in."
    found = issue["input"]
    shown = f'"{found[:60]}", in quotes' if isinstance(found, str) else str(found)[:60]
    return f"{place} {issue['msg'].removeprefix('Input ')}. Found: {shown}"


def _homes(shape: object, heading: str) -> Iterator[tuple[str, str]]:
    """Yields the name of every setting, with the heading that it stands under."""
    if isinstance(shape, type) and issubclass(shape, Settings):
        for name, field in shape.model_fields.items():
            yield from _homes(field.annotation, name)
        yield from ((name, heading) for name in shape.model_fields)
    elif get_origin(shape) is UnionType:
        yield from _homes(get_args(shape)[0], heading)
    elif get_origin(shape) is dict:
        yield from _homes(get_args(shape)[1], f"{heading}.NAME")
