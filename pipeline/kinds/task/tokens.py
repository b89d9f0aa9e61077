"""Compares outputs as kjudge and ICPC's default validator do, a piece at a time, so a huge one needs little memory."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count, repeat
from operator import gt, mul, ne, sub
from typing import IO, Any

from pipeline import wording
from pipeline.model.errors import BadInput
from pipeline.model.streams import Abridger, Source, are_equal, opened

_PIECE = 1 << 16
_SPACE = b" \t\n\r\f\v"
_NOT_SPACE = bytes(set(range(256)) - set(_SPACE))
# Within this alphabet, float() takes what the specification does: no inf, nan, hex or underscore.
_NUMERIC = b"0123456789+-.eE"


@dataclass(frozen=True)
class Comparison:
    """The rules by which an output's tokens must equal the answer's."""

    case_sensitive: bool = False
    space_change_sensitive: bool = False
    # Whether a line end is a token, as in kjudge. Those after the last word are not.
    by_lines: bool = False
    absolute: float | None = None
    relative: float | None = None

    def difference(self, answer: IO[bytes], output: IO[bytes]) -> str | None:
        """Describes the first difference, or returns None if the output is right."""
        pieces = self._tokens(answer), self._tokens(output)
        wanted: list[bytes] = []
        got: list[bytes] = []
        done = 0
        while True:
            wanted, got = wanted or next(pieces[0], []), got or next(pieces[1], [])
            if not (size := min(len(wanted), len(got))):
                break
            left, right = wanted[:size], got[:size]
            if left != right and (at := self._first_wrong(left, right)) is not None:
                return f"Token {done + at + 1}: expected {_show(left[at])}, got {_show(right[at])}."
            wanted, got, done = wanted[size:], got[size:], done + size
        rest, source = (wanted, pieces[0]) if wanted else (got, pieces[1])
        while rest:
            if extra := next((token for token in rest if not (self.by_lines and token == b"\n")), None):
                return (
                    f"The output ends early: expected {_show(extra)}." if wanted else f"Extra output: {_show(extra)}."
                )
            rest = next(source, [])
        return None

    def _tokens(self, stream: IO[bytes]) -> Iterator[list[bytes]]:
        split: Callable[[bytes], list[bytes]] = bytes.split
        if self.space_change_sensitive or self.by_lines:
            split = re.compile(rb"\n|\S+" if self.by_lines else rb"\s|\S+").findall
        # The last token of a piece may go on in the next, and may be of any length.
        held = Abridger()
        while piece := stream.read(_PIECE):
            piece = piece if self.case_sensitive else piece.lower()
            rest = piece.lstrip(_NOT_SPACE)
            held.add(piece[: len(piece) - len(rest)])
            if rest:
                whole = rest.rstrip(_NOT_SPACE)
                if tokens := split(held.text() + whole):
                    yield tokens
                held = Abridger()
                held.add(rest[len(whole) :])
        if last := held.text():
            yield [last]

    def _first_wrong(self, wanted: list[bytes], got: list[bytes]) -> int | None:
        """Returns the index of the first token that differs by more than the tolerance, or None if none does."""
        is_tolerant = self.absolute is not None or self.relative is not None
        absolute, relative = self.absolute or 0, self.relative or 0
        if is_tolerant and (answers := _floats(wanted)) and (outputs := _floats(got)):
            # All are numbers, so most can be cleared without a loop in Python.
            errors = list(map(abs, map(sub, answers, outputs)))
            if max(errors) <= absolute:
                return None
            allowed = map(mul, map(abs, answers), repeat(relative))
            return next((at for at in compress(count(), map(gt, errors, allowed)) if errors[at] > absolute), None)
        for at in compress(count(), map(ne, wanted, got)):
            pair = _floats([wanted[at], got[at]]) if is_tolerant else None
            if not pair or abs(pair[0] - pair[1]) > max(absolute, relative * abs(pair[0])):
                return at
        return None


def _floats(tokens: list[bytes]) -> list[float] | None:
    """Returns the tokens as numbers, or None unless every one is a finite number."""
    if b"".join(tokens).translate(None, _NUMERIC):
        return None
    try:
        numbers = list(map(float, tokens))
    except ValueError:
        return None
    return numbers if math.isfinite(sum(numbers)) or all(map(math.isfinite, numbers)) else None


def _show(token: bytes) -> str:
    return "a line end" if token == b"\n" else f'"{wording.clip(token[:200].decode(errors="backslashreplace"), 60)}"'


KJUDGE = Comparison(case_sensitive=True, by_lines=True)


@lru_cache(64)
def from_flags(flags: tuple[str, ...]) -> Comparison:
    """Returns the comparison that these arguments of the ICPC default validator ask for."""
    found: dict[str, Any] = {}
    words = iter(flags)
    for word in words:
        if word in ("case_sensitive", "space_change_sensitive"):
            found[word] = True
        elif word in ("float_tolerance", "float_absolute_tolerance", "float_relative_tolerance"):
            if not (value := _floats([next(words, "").encode()])) or value[0] < 0:
                raise BadInput(f"{word} must be followed by a number, such as 1e-6.")
            found |= {kind: value[0] for kind in ("absolute", "relative") if kind in word or word == "float_tolerance"}
        else:
            raise BadInput(f'"{word}" is not a flag of the default validator. Remove it, or add a validator.')
    return Comparison(**found)


def compare(comparison: Comparison, answer: Source, output: Source) -> str | None:
    """Describes the first difference between an output and the answer, or returns None if the output is right."""
    if are_equal(answer, output):
        return None
    with opened(answer) as wanted, opened(output) as got:
        return comparison.difference(wanted, got)
