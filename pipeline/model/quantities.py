"""Durations and sizes, as people type them. Each reader raises ValueError with advice."""

import re
from collections.abc import Callable, Mapping

_SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_SECONDS |= {"h": 3600, "hour": 3600, "d": 86400, "day": 86400, "w": 604800, "week": 604800}
_BYTES = {"b": 1} | {p + s: 1024**n for n, p in enumerate("kmg", 1) for s in ("", "b", "ib")}


def _quantity(units: Mapping[str, float], example: str) -> Callable[[object], float]:
    term = r"(\d+(?:\.\d+)?) *([a-z]+) *"

    def parse(value: object) -> float:
        text = str(value).strip().lower()
        if re.fullmatch(f"(?:{term})+", text):
            terms = [(float(n), units.get(u) or units.get(u.removesuffix("s"))) for n, u in re.findall(term, text)]
            if all(unit for _, unit in terms) and (total := sum(n * (unit or 0) for n, unit in terms)):
                return total
        raise ValueError(f"needs an amount above 0 and a unit, in quotes, such as {example}")

    return parse


size = _quantity(_BYTES, '"256 MB"')
seconds = _quantity(_SECONDS, '"90s", "5m" or "1h30m"')
