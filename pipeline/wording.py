"""Numbers, times and other people's text, as we show them."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from string import ascii_uppercase

from pipeline.model import zones
from pipeline.model.errors import BadInput
from pipeline.model.limits import Limits

# Control characters, the marks that reorder text, the byte-order mark, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


def printable(text: str) -> str:
    """Returns the text as one line that is safe on any terminal, with escapes spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def clip(text: str, width: int = 160) -> str:
    """Returns the text as one printable line, cut to about `width` characters."""
    return printable(text if len(text) <= width else text[: width - 3] + "...")


def excerpt(log: bytes, lines: int = 12) -> tuple[str, ...]:
    """Returns the first lines of a program's messages."""
    found = log.decode(errors="replace").strip().splitlines()
    shown = tuple(clip(line) for line in found[:lines])
    return (*shown, "...") if len(found) > lines else shown


def ends(log: str, lines: int = 6) -> list[str]:
    """Returns the first and the last lines of a log, since the end is where a crash gives its reason."""
    found = [clip(line) for line in log.strip().split("\n") if line]
    return found if len(found) <= 2 * lines else [*found[:lines], "...", *found[-lines:]]


def typed(text: str, what: str, most: int = 2000) -> str:
    """Returns a message that someone typed, as one line. Raises BadInput if it is empty or too long."""
    return _within(printable(" ".join(text.split())), what, most)


def typed_lines(text: str, what: str, most: int = 2000) -> str:
    """Returns a message with its line breaks and indents, and no other control character. It checks as `typed` does."""
    lines = (printable(line.expandtabs(4).rstrip()) for line in re.split(r"\r\n|[\r\n]", text))
    return _within(re.sub(r"\n{3,}", "\n\n", "\n".join(lines).strip()), what, most)


def _within(text: str, what: str, most: int) -> str:
    if not 0 < len(text) <= most:
        raise BadInput(f"{what} should have 1 to {most} characters, and has {len(text)}.")
    return text


def hanging(text: str) -> list[str]:
    """Returns the lines of a message. Each but the first has a bar before it, so that none can pass for one of ours."""
    first, *rest = text.split("\n")
    return [first, *(f"  | {line}".rstrip() for line in rest)]


def number(value: Fraction) -> int | float:
    """Returns a score as we show it: whole, or to two decimal places."""
    return int(value) if value.denominator == 1 else round(float(value), 2)


def letters() -> Iterator[str]:
    """Yields A to Z, and then AA, AB and so on."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(ascii_uppercase, repeat=length))


def size(count: int) -> str:
    power = min(max(count.bit_length() - 1, 0) // 10, 3)
    return f"{round(count / 1024**power, 1):g} {('bytes', 'KiB', 'MiB', 'GiB')[power]}"


def duration(seconds: float) -> str:
    """Returns a length of time by its two largest units, such as 1m49s or 2d03h."""
    days, hours, minutes, rest = _in_units(max(seconds, 0))
    if days:
        return f"{days}d{hours:02}h"
    if hours:
        return f"{hours}h{minutes:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def span(seconds: float) -> str:
    """Returns a length of time as it is typed, to the second, such as 5h or 4h45m."""
    amounts = zip(_in_units(seconds), "dhms", strict=True)
    return "".join(f"{amount}{unit}" for amount, unit in amounts if amount) or "0s"


def _in_units(seconds: float) -> tuple[int, int, int, int]:
    """Returns a length of time as days, hours, minutes and seconds."""
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return *divmod(hours, 24), minutes, rest


def stopwatch(seconds: float) -> str:
    """Returns a time since the start as H:MM:SS."""
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def moment(time: float, zone: str, *, date: bool = True) -> str:
    """Returns a time as the contest's zone has it, always with the offset: disputes are about time."""
    text = zones.local(time, zone).isoformat(" ", "seconds")
    return f"{text[0 if date else 11 : 19]} {text[19:]}"


def table(rows: Iterable[Sequence[object]], indent: int = 0) -> list[str]:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    padded = ((cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)) for row in cells)
    return [" " * indent + "  ".join(row).rstrip() for row in padded]


def table_of_messages(rows: Iterable[Sequence[object]], indent: int = 0) -> list[str]:
    """Returns a table whose last column may hold several lines, which stand below each other."""
    spread: list[Sequence[object]] = []
    for *cells, message in rows:
        first, *rest = hanging(str(message))
        spread += [(*cells, first), *((*[""] * len(cells), line.lstrip()) for line in rest)]
    return table(spread, indent)


def _width(text: str) -> int:
    """Returns how many columns of a terminal the text takes."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def natural(name: str) -> list[str]:
    """Returns a sort key that puts test2 before test10."""
    return [*(part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)), name]


def count(amount: int, noun: str) -> str:
    return f"{amount} {noun}{'' if amount == 1 else 's'}"


def rounds(first: int, last: int) -> str:
    return f"rounds {first} to {last}" if first < last else f"round {last}"


def some(names: Sequence[str], most: int = 3) -> str:
    """Returns the first `most` names as one printable line, such as "a, b, c and 4 more"."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    # A long name loses its middle, since the end of a path is what names its file.
    shown = (name if len(name) <= 80 else f"{name[:30]}...{name[-47:]}" for name in names[:most])
    return ", ".join(map(printable, shown)) + more


def limits_of_a_test(limits: Limits) -> str:
    return f"{limits.time:g} s and {size(limits.memory)} for each test."
