"""A challenge's statement once it is converted, as the site, the teams' repositories and exports all show it."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

from pipeline.model.files import Tree

# Stands in a statement for its time limit in seconds, which may be known only after its challenge is checked.
TIME_LIMIT = "\N{MATHEMATICAL LEFT ANGLE BRACKET}time limit\N{MATHEMATICAL RIGHT ANGLE BRACKET}"


class Download(NamedTuple):
    name: str
    size: int
    # Its key in `Statement.files`. It is empty for a file that is too large to be offered outside the repository.
    address: str


class Listing(NamedTuple):
    """A file of a sample."""

    role: Literal["input", "output", "dialogue", "other"]
    file: Download
    # None for a file that is too large to show, or is no text.
    text: str | None


class Sample(NamedTuple):
    name: str
    listings: tuple[Listing, ...]


@dataclass(frozen=True)
class Translation:
    """A statement in one language."""

    # A code such as "pt-br", or "" if the file's name has none.
    language: str
    # Where its text is in the challenge's folder in a team's repository. It is empty if there is only a PDF.
    path: str = ""
    # Cleaned HTML, with headings from level 3. It refers to files by their addresses.
    html: str = ""
    # The source, if some or all of it could not be converted.
    typed: str = ""
    pdf: Download | None = None


@dataclass(frozen=True)
class Statement:
    """All that a challenge's page tells of what is asked. It holds nothing that is not in the teams' repositories."""

    # English, or else the one with no language's code, comes first.
    translations: tuple[Translation, ...] = ()
    samples: tuple[Sample, ...] = ()
    # How many more samples the repository has.
    more_samples: int = 0
    attachments: tuple[Download, ...] = ()
    # The pictures and downloads by address, such as "files/map-0123456789.png". No browser runs a script of any.
    files: Tree = field(default_factory=Tree)
    # By address: where that file is in the challenge's folder in a team's repository.
    paths: Mapping[str, str] = field(default_factory=dict)
    # What checking the challenge found that teams must know.
    limits: str = ""
    # These are for the organiser.
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.translations or self.samples or self.attachments)

    def in_language(self, language: str) -> Translation:
        """Returns the translation into that language, or else the first, or else an empty one."""
        found = (each for each in self.translations if each.language == language.lower())
        return next(found, self.translations[0] if self.translations else Translation(""))

    def embedded(self, address: str) -> str:
        """Returns a URL that holds the picture at that address, or "" for a file that is no picture."""
        if address.endswith((".bin", ".pdf")):
            return ""
        kind = mimetypes.guess_type(address)[0] or "image/webp"
        return f"data:{kind};base64,{base64.b64encode(self.files[address].read()).decode()}"

    def with_limits(self, limits: str) -> Self:
        seconds = found[1] if (found := re.match(r"([\d.]+) s ", limits)) else TIME_LIMIT
        filled = (replace(each, html=each.html.replace(TIME_LIMIT, seconds)) for each in self.translations)
        return replace(self, translations=tuple(filled), limits=limits)
