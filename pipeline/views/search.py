"""Folds text for a search, so that "lodz" finds "Łódź". The ranking's script does the same, with this table."""

import unicodedata
from collections.abc import Iterable
from itertools import chain

from anyascii import anyascii

from pipeline.model.spec import Team

_LATIN = chain(range(0xDF, 0x2C0), range(0x1E00, 0x1F00))
# A phone types curly quotes and long dashes by itself.
_PUNCTUATION = range(0x2010, 0x2020)
# The small letters that are not a plain letter and an accent, such as ł, ø and ß. Other scripts stay as they are.
PLAIN_LETTERS = {"\N{GREEK SMALL LETTER FINAL SIGMA}": "\N{GREEK SMALL LETTER SIGMA}"} | {
    letter: anyascii(letter).lower()
    for letter in map(chr, chain(_LATIN, _PUNCTUATION))
    if unicodedata.normalize("NFKD", letter).lower() == letter
}


def plain(text: str) -> str:
    """Returns text in small letters with no accents, and with single spaces."""
    text = unicodedata.normalize("NFKD", text).lower()
    if not text.isascii():
        letters = (letter for letter in text if not unicodedata.category(letter).startswith("M"))
        text = "".join(PLAIN_LETTERS.get(letter, letter) for letter in letters)
    return " ".join(text.split())


def teams(among: Iterable[Team], typed: str) -> set[str]:
    """Returns the ids of the teams whose id, name or category holds what was typed."""
    words = plain(typed)
    return {team.id for team in among if words in plain(f"{team.id} {team.name} {team.category}")}
