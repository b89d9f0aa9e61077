"""The site's phrases in its language. Templates hold them in English, and "one|many" is a phrase with a plural."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pipeline import wording

# It has every phrase, so it is also the list of what a theme may reword.
FRENCH: dict[str, str] = tomllib.loads(Path(__file__).with_name("french.toml").read_text("utf-8"))
BLANK = re.compile(r"\{(\w+)\}")


class Words:
    def __init__(self, language: str, changes: Mapping[str, str], resources: Mapping[str, str]) -> None:
        self._is_french = language.partition("-")[0] == "fr"
        self._phrases = {**(FRENCH if self._is_french else {}), **changes}
        self._resources = resources

    def say(self, phrase: str, /, **values: object) -> str:
        text = self._phrases.get(phrase, phrase)
        if not values:
            return text
        if "|" in text and isinstance(count := values.get("n"), int | float):
            text = text.split("|")[abs(count) >= 2 if self._is_french else count != 1]
        return BLANK.sub(lambda blank: self._filling(values.get(blank[1], blank[0])), text)

    def say_again(self, text: str, *phrases: str) -> str:
        """Translates each of these phrases where it stands, with its blanks filled, in a text that is in English."""
        for phrase in phrases:
            text = _filled(phrase).sub(lambda found: self.say(phrase, **found.groupdict()), text)  # noqa: B023
        return text

    def number(self, value: float) -> str:
        if type(value) is int:
            return str(value)
        text = f"{round(value, 2) + 0:.2f}".rstrip("0").removesuffix(".")
        return text.replace(".", ",") if self._is_french else text

    def signed(self, value: float) -> str:
        return ("+" if value > 0 else "\N{MINUS SIGN}" if value else "\N{PLUS-MINUS SIGN}") + self.number(abs(value))

    def resource(self, name: str) -> str:
        return self._resources.get(name) or self.say(name.replace("_", " ").capitalize())

    def duration(self, seconds: float) -> str:
        return self._spelled(wording.duration(seconds))

    def span(self, seconds: float) -> str:
        """Returns a length of time to the second, where `duration` keeps only its two largest units."""
        return self._spelled(wording.span(seconds))

    def _spelled(self, length: str) -> str:
        units = re.findall(r"0*(\d+)([a-z])", length)
        names = {"d": "j" if self._is_french else "d", "m": "min"}
        return " ".join(f"{amount}\xa0{names.get(unit, unit)}" for amount, unit in units if amount != "0") or "0\xa0s"

    def seconds(self, seconds: float) -> str:
        """Returns the time of a test, to the millisecond."""
        return f"{seconds:.3f}\xa0s".replace(".", "," if self._is_french else ".")

    def size(self, count: int) -> str:
        amount, unit = wording.size(count).split()
        unit = unit.replace("bytes", "octets").replace("B", "o") if self._is_french else unit
        return f"{self.number(float(amount))}\xa0{unit}"

    def _filling(self, value: object) -> str:
        return self.number(value) if isinstance(value, float) else str(value)


@cache
def _filled(phrase: str) -> re.Pattern[str]:
    """Returns a pattern for a phrase whose blanks each hold a quantity, such as "1.5 s"."""
    return re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[0-9.]+ [A-Za-z]+)", re.escape(phrase)))
