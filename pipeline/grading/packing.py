"""Turns any job into JSON, and back. Files go by their hash, and only our own plain classes can be named."""

import base64
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cache, partial
from importlib import import_module
from typing import Any

from pipeline.kinds.jobs import Job
from pipeline.model.files import File, Tree
from pipeline.parsing.settings import Settings

_OURS = re.compile(r"pipeline\.((kinds|model)(\.[a-z]\w*)+|sandbox\.(runs|toolchains)):\w+")
_COLLECTIONS: dict[str, Any] = {shape.__name__: shape for shape in (tuple, list, frozenset, set)}
_NUMBERS: dict[str, Any] = {shape.__name__: shape for shape in (Fraction, Decimal)}


def pack(job: Job[Any]) -> tuple[str, dict[str, File]]:
    """Returns a job as JSON, and the files that it names. What JSON lacks becomes a list that starts with its type."""
    files: dict[str, File] = {}

    def packed(value: Any) -> Any:
        shape = type(value)
        if value is None or shape in (str, int, float, bool):
            return value
        if shape is File:
            files[value.id] = value
            return ["file", value.id, value.size, value.executable, value.link]
        if shape.__name__ in _COLLECTIONS:
            return [shape.__name__, *map(packed, value)]
        if shape.__name__ in _NUMBERS:
            return [shape.__name__, str(value)]
        if shape is bytes:
            return ["bytes", base64.b64encode(value).decode()]
        if isinstance(value, Mapping):
            return ["tree" if shape is Tree else "dict", *(packed(part) for pair in value.items() for part in pair)]
        name = f"{shape.__module__}:{shape.__qualname__}"
        parts = [value.value] if isinstance(value, Enum) else [getattr(value, field) for field in _class(name)[1]]
        # The order in which a set is shown differs between processes, so a key is sent and not worked out again.
        return [name, *map(packed, parts), *([value.key] if isinstance(value, Job) else [])]

    return json.dumps(packed(job), separators=(",", ":")), files


def unpack(text: str, read: Callable[[str], Iterable[bytes]]) -> tuple[Job[Any], dict[str, int]]:
    """Returns the job, whose files get their content from `read`, and each file's size, in the order of its fields."""
    sizes: dict[str, int] = {}

    def unpacked(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        tag, *parts = map(unpacked, value)
        if tag == "file":
            blob, size, executable, link = parts
            sizes[checked_key(blob)] = size
            return File(blob, size, partial(read, blob), executable, link)
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](parts)
        if tag in _NUMBERS:
            return _NUMBERS[tag](*parts)
        if tag == "bytes":
            return base64.b64decode(*parts)
        if tag in ("tree", "dict"):
            return (Tree if tag == "tree" else dict)(dict(zip(parts[::2], parts[1::2], strict=True)))
        shape, names = _class(tag)
        if issubclass(shape, Enum | tuple):
            return shape(*parts)
        if issubclass(shape, Settings):
            return shape.model_construct(**dict(zip(names, parts, strict=True)))
        made = object.__new__(shape)
        for name, part in zip([*names, "key"] if issubclass(shape, Job) else names, parts, strict=True):
            object.__setattr__(made, name, part)
        return made

    if not isinstance(job := unpacked(json.loads(text)), Job):
        raise TypeError("It is not a job.")
    return job, sizes


@cache
def _class(name: str) -> tuple[Any, list[str]]:
    """Returns the class of that name with the names of its fields. Raises TypeError if it may not travel in a job."""
    module, _, attribute = name.partition(":")
    shape: Any = getattr(import_module(module), attribute) if _OURS.fullmatch(name) else None
    if isinstance(shape, type) and shape.__module__ == module:
        if is_dataclass(shape):
            return shape, [field.name for field in fields(shape)]
        if issubclass(shape, Settings):
            return shape, list(shape.model_fields)
        if issubclass(shape, Enum | tuple):
            return shape, list(getattr(shape, "_fields", ()))
    raise TypeError(f"{name} cannot travel in a job.")


def checked_key(key: str) -> str:
    """Returns a key from another machine, or raises ValueError if it is not safe as the name of a file here."""
    if not re.fullmatch(r"[\w-]{1,200}", key, re.ASCII):
        raise ValueError(f"{key[:200]!r} is not a key.")
    return key
