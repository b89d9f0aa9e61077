"""Lays out a converted statement for the templates."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from markupsafe import Markup, escape

from pipeline.model.statements import Sample, Statement, Translation

# Returns what a page calls the file that has this address, or "" if the page cannot offer it.
Locate = Callable[[str], str]
_ADDRESS = re.compile(r' (src|href)="(files/[\w.-]+)"( download="[^"]*")?')
_PLACE = re.compile(r'(?:<p>)?<(?:div|span) class="(next-sample|remaining-samples)">\s*</(?:div|span)>(?:</p>)?')
_LANGUAGES = {
    "ar": "العربية", "cs": "Čeština", "da": "Dansk", "de": "Deutsch", "el": "Ελληνικά", "en": "English",
    "es": "Español", "et": "Eesti", "fa": "فارسی", "fi": "Suomi", "fr": "Français", "he": "עברית", "hr": "Hrvatski",
    "hu": "Magyar", "id": "Indonesia", "is": "Íslenska", "it": "Italiano", "ja": "日本語", "ko": "한국어",
    "lt": "Lietuvių", "lv": "Latviešu", "nb": "Norsk", "nl": "Nederlands", "no": "Norsk", "pl": "Polski",
    "pt": "Português", "ro": "Română", "ru": "Русский", "sv": "Svenska", "th": "ไทย", "tr": "Türkçe",
    "uk": "Українська", "vi": "Tiếng Việt", "zh": "中文",
}  # fmt: skip


class Part(NamedTuple):
    """A stretch of a statement's text, and the samples that follow it, each with its number."""

    html: Markup
    samples: Sequence[tuple[int, Sample]]


class Turn(NamedTuple):
    """Consecutive lines of an interactive sample that the program reads, or writes, or the start of another pass."""

    action: Literal["reads", "writes", "pass"]
    text: str


def parts(statement: Statement, translation: Translation, locate: Locate) -> Iterator[Part]:
    """Yields the text with each sample where its author put it. The others come last."""

    def located(found: re.Match[str]) -> str:
        attribute, address, download = found.groups("")
        if address not in statement.files:
            return found[0]
        link = locate(address)
        return link and f' {attribute}="{escape(link)}"{download if is_plain_file(link) else ""}'

    pieces, samples = _PLACE.split(_ADDRESS.sub(located, translation.html)), list(enumerate(statement.samples, 1))
    for text, place in zip(pieces[::2], [*pieces[1::2], "remaining-samples"], strict=True):
        count = 1 if place == "next-sample" else len(samples)
        yield Part(Markup(text), samples[:count])
        samples = samples[count:]


def is_plain_file(link: str) -> bool:
    """Tells whether the page must ask for a download. A signed-in page refuses that request, and asks by itself."""
    return not link.startswith("?")


def text_of(statement: Statement) -> Markup:
    """Returns the text alone, in its first language, for a page in the challenge's own folder."""
    return Markup(statement.in_language("en").html)


def turns(dialogue: str) -> list[Turn]:
    """Reads an `.interaction` file, where `<` begins a line of the judge's, and `>` one of the program's."""
    found: list[Turn] = []
    for line in dialogue.removesuffix("\n").split("\n"):
        if line.rstrip() == "---":
            found.append(Turn("pass", ""))
            continue
        turn = Turn("writes" if line.startswith(">") else "reads", re.sub("^[<>]", "", line) + "\n")
        if found and found[-1].action == turn.action:
            turn = turn._replace(text=found.pop().text + turn.text)
        found.append(turn)
    return found


def language_name(code: str) -> str:
    """Returns what a language's speakers call it, or its code."""
    language, _, region = code.partition("-")
    return _LANGUAGES.get(language, language) + (f" ({region.upper()})" if region else "")


def page_name(translation: Translation) -> str:
    """Returns the name of a translation's page in its challenge's folder on the site."""
    return f"statement.{translation.language or 'default'}.html"
