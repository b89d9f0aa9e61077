"""Turns a theme's colours into CSS. A colour that would leave some text unreadable gets a lighter or darker shade."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from site_generator.contrast import BLACK, READABLE, WHITE, contrast, is_light, luminance, mix, shifted

# The least contrast of a meter or a chart's line with its card.
_VISIBLE = 2.5


class Shades(NamedTuple):
    """One colour of a theme, for each look."""

    light: str
    dark: str


class _Look(NamedTuple):
    """The light or the dark look of style.css."""

    # Its own surfaces.
    paper: str
    card: str
    # The luminances beyond which its own colours of text could no longer be read on a surface.
    paper_limit: float
    card_limit: float


_LIGHT, _DARK = _Look("#eff2f7", WHITE, 0.78, 0.9), _Look("#090f1a", "#121b2b", 0.035, 0.026)
_HEADER, _GOLD = "#0b1526", "#ffc857"


@dataclass(frozen=True)
class _Surfaces:
    """The paper and the cards of one look, and the shades that can be read on them. The mixes are style.css's."""

    paper: str
    card: str

    def text(self, colour: str) -> str:
        return shifted(colour, self._far, lambda shade: self._reads(shade, mix(shade, 0.12, self.card)))

    def ink(self, colour: str) -> str:
        def is_enough(shade: str) -> bool:
            soft = mix(shade, 0.7, self.card)
            return self._reads(soft, mix(shade, 0.11, self.card)) and self._reads(shade, mix(_GOLD, 0.42, self.card))

        return shifted(colour, self._far, is_enough)

    def line(self, colour: str) -> str:
        return shifted(colour, self._far, lambda shade: contrast(shade, self.card) >= _VISIBLE)

    def _reads(self, text: str, tint: str) -> bool:
        return all(contrast(text, surface) >= READABLE for surface in (self.paper, self.card, tint))

    @property
    def _far(self) -> str:
        return BLACK if is_light(self.card) else WHITE


def stylesheet(colours: Mapping[str, Shades], resources: Mapping[str, Shades]) -> str:
    """Returns the rules for the theme's colours and for those of its resources, each by name."""
    return "".join(f"{selector} {{ {rule}; }}\n" for selector, rule in _rules(colours, resources))


def on_white(colours: Mapping[str, Shades]) -> dict[str, str]:
    """Returns the colours of a printed page: the header's, which lies behind the logo, and that of titles."""
    header = colours["header"].light if "header" in colours else _HEADER
    title = colours["accent"].light if "accent" in colours else header
    return {"header": header, "title": _Surfaces(WHITE, WHITE).text(title)}


def _rules(colours: Mapping[str, Shades], resources: Mapping[str, Shades]) -> Iterator[tuple[str, str]]:
    # A page that is light for all readers needs the light look's text for all of them, on the projector too.
    if (page := colours.get("paper") or colours.get("card")) and is_light(page.light) == is_light(page.dark):
        yield ":root", f"color-scheme: {'light' if is_light(page.light) else 'dark'}"
    light = _surfaces(_LIGHT, {name: shades.light for name, shades in colours.items()})
    dark = _surfaces(_DARK, {name: shades.dark for name, shades in colours.items()})
    for name, shades in colours.items():
        if name == "header":
            by_day, by_night = map(_header, shades)
            yield from ((":root", f"--{part}: light-dark({by_day[part]}, {by_night[part]})") for part in by_day)
        else:
            yield ":root", f"--{name}: light-dark({_fit(name, shades.light, light)}, {_fit(name, shades.dark, dark)})"
    for name, shades in resources.items():
        yield f".r-{name}", f"--hue: light-dark({light.line(shades.light)}, {dark.line(shades.dark)})"


def _surfaces(look: _Look, chosen: Mapping[str, str]) -> _Surfaces:
    def within(colour: str, limit: float) -> str:
        if look is _LIGHT:
            return shifted(colour, WHITE, lambda shade: luminance(shade) >= limit)
        return shifted(colour, BLACK, lambda shade: luminance(shade) <= limit)

    paper, card = chosen.get("paper", look.paper), chosen.get("card", look.card)
    return _Surfaces(within(paper, look.paper_limit), within(card, look.card_limit))


def _fit(name: str, colour: str, surfaces: _Surfaces) -> str:
    match name:
        case "paper":
            return surfaces.paper
        case "card":
            return surfaces.card
        case "ink":
            return surfaces.ink(colour)
    return surfaces.text(colour)


def _header(colour: str) -> dict[str, str]:
    """Returns the colours of the header, of its text, and of what stands out in it."""
    text, away = (BLACK, WHITE) if contrast(colour, WHITE) < 3 else (WHITE, BLACK)
    # The link to the open page is tinted with the text's colour.
    header = shifted(colour, away, lambda shade: contrast(text, mix(text, 0.12, shade)) >= READABLE)
    gold = _GOLD if contrast(_GOLD, header) >= READABLE else text
    return {"header": header, "header-ink": text, "header-gold": gold}
