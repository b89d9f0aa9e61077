"""Keeps text readable on a colour that the organiser chose. A colour is written #rrggbb."""

import colorsys
from collections.abc import Callable

BLACK, WHITE = "#000000", "#ffffff"
# The least contrast that WCAG asks of text is 4.5. The rest allows for a browser's rounding.
READABLE = 4.6


def ink(background: str) -> str:
    """Returns black or white, whichever stands out more. By WCAG, that is always over 4.5 to 1."""
    return "#000" if is_light(background) else "#fff"


def is_light(colour: str) -> bool:
    return contrast(colour, BLACK) >= contrast(colour, WHITE)


def luminance(colour: str) -> float:
    linear = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in _channels(colour))
    red, green, blue = linear
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted((luminance(one), luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def mix(colour: str, share: float, rest: str) -> str:
    """Returns what `color-mix(in srgb, ...)` gives in CSS."""
    return _written(*(share * a + (1 - share) * b for a, b in zip(_channels(colour), _channels(rest), strict=True)))


def shifted(colour: str, towards: str, is_enough: Callable[[str], bool]) -> str:
    """Returns the nearest shade of the same hue that `is_enough`, on the way to black or to white."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(colour))
    way = (towards == WHITE) - lightness
    shades = (_written(*colorsys.hls_to_rgb(hue, lightness + way * step / 100, saturation)) for step in range(100))
    return next(filter(is_enough, shades), towards)


def _channels(colour: str) -> list[float]:
    return [value / 255 for value in bytes.fromhex(colour[1:])]


def _written(*channels: float) -> str:
    return "#" + bytes(round(255 * each) for each in channels).hex()
