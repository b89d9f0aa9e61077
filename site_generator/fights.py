"""The geometry of a battle's fights, in a box of 280 by 100."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple


class Plot(NamedTuple):
    top: int
    # A path through the fights of each series, and the points of each ending.
    lines: str
    won: list[str]
    lost: list[str]
    forfeit: list[str]


def plot(fights: Sequence[tuple[int, int, float, str]], by_size: bool) -> Plot:
    top = max([1, *(size for _, size, _, _ in fights if by_size)])
    step = 280 / max(len(fights) - 1, 1)
    series: dict[int, list[str]] = defaultdict(list)
    endings: dict[str, list[str]] = defaultdict(list)
    for index, (number, size, score, end) in enumerate(fights):
        point = f"{index * step:.1f} {100 - 100 * (size if by_size else score) / top:.1f}"
        series[number].append(point)
        endings[end].append(point)
    lines = "".join(f"M{'L'.join(points)}" for points in series.values())
    return Plot(top, lines, endings["won"], endings["lost"], endings["forfeit"])
