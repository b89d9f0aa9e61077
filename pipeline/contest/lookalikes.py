"""Tells which names a reader could take for each other, by Unicode's table of confusable characters."""

import re
import unicodedata
from functools import cache, lru_cache

from pipeline.model.spec import MAX_TEAMS

# Accents, and the letters and marks that show as nothing.
_UNSEEN = re.compile("[\u0300-\u036f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Spaces, marks of format, dashes and underscores.
_BETWEEN_LETTERS = ("Zs", "Cf", "Pd", "Pc")


@lru_cache(4 * MAX_TEAMS)
def looks(name: str) -> frozenset[str]:
    """Returns the ways in which a name can be read. Two names look alike if they share one. A blank name has none."""
    # A capital I may stand for a small l or for a small i.
    return frozenset(filter(None, (_skeleton(_skeleton(each).casefold()) for each in (name, name.casefold()))))


def _skeleton(text: str) -> str:
    drawn = "".join(map(_prototype, unicodedata.normalize("NFKD", text)))
    letters = _UNSEEN.sub("", unicodedata.normalize("NFKD", drawn))
    return "".join(each for each in letters if each not in ".'" and unicodedata.category(each) not in _BETWEEN_LETTERS)


@cache
def _prototype(letter: str) -> str:
    """Returns what stands for all that look like this letter. The table pairs each of them with it, both ways."""
    from confusable_homoglyphs.confusables import confusables_data as table  # Slow to import.

    def alike(text: str) -> list[str]:
        # A letter that is written from right to left is listed between two marks of direction.
        return [each["c"].strip("\u200e") for each in table.get(text) or table.get(f"\u200e{text}\u200e", ())]

    return min([letter, *alike(letter)], key=lambda each: (-len(alike(each)), each))
