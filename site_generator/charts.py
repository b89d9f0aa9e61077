"""The geometry of a line chart, for a template to draw as inline SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.views.exhibits import Line

WIDTH, HEIGHT = 560, 260
_LABEL_GAP = 14


@dataclass(frozen=True)
class Stroke:
    name: str
    points: str
    # Its last point, and the height of its label.
    x: float
    y: float
    label_y: float


@dataclass(frozen=True)
class Chart:
    strokes: tuple[Stroke, ...]
    # Each is a position and its label.
    x_ticks: tuple[tuple[float, int], ...]
    y_ticks: tuple[tuple[float, float], ...]


def chart(lines: Sequence[Line]) -> Chart:
    rounds, values = zip(*(point for line in lines for point in line.points), strict=True)
    first, last, low, high = min(rounds), max(rounds), min(values), max(values)
    low, high = (low, high) if high > low else (low - 1, high + 1)

    def x(number: int) -> float:
        return round(WIDTH * (number - first) / (last - first), 1) if last > first else WIDTH

    def y(value: float) -> float:
        return round(HEIGHT * float(high - value) / float(high - low), 1)

    # Labels keep the order of their lines, and move apart where those end close together.
    ordered = sorted(lines, key=lambda line: -line.points[-1][1])
    strokes: list[Stroke] = []
    for index, line in enumerate(ordered):
        number, value = line.points[-1]
        lowest = HEIGHT - _LABEL_GAP * (len(ordered) - 1 - index)
        label = max(min(y(value), lowest), strokes[-1].label_y + _LABEL_GAP if strokes else 0)
        points = " ".join(f"{x(number)},{y(value)}" for number, value in line.points)
        strokes.append(Stroke(line.name, points, x(number), y(value), label))
    x_ticks = tuple((x(number), number) for number in sorted({first, (first + last) // 2, last}))
    return Chart(tuple(strokes), x_ticks, tuple((y(value), round(value, 1)) for value in (low, (low + high) / 2, high)))
