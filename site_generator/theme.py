"""A contest's `theme/` folder, read and checked."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from pipeline import wording
from pipeline.model.errors import BadInput, Problems, located
from pipeline.model.files import Tree
from pipeline.model.limits import MIB
from pipeline.parsing.links import without_links
from pipeline.parsing.settings import Settings, read_text, read_toml, validate
from site_generator.palette import Shades, stylesheet
from site_generator.words import BLANK, FRENCH

TEMPLATES = Path(__file__).with_name("templates")
# A theme cannot replace these, since their pages act for whoever is signed in.
SIGNED_IN = Path(__file__).with_name("signed_in")
MAX_FILES, MAX_SIZE = 500, 50 * MIB
_SETTINGS = "theme/theme.toml"
_LOGOS = ("logo.svg", "logo.png", "logo.webp", "logo.jpg", "logo.jpeg")
# What editors and file managers leave behind, and notes.
_IGNORED = re.compile(r"(^|/)[.#]|(~|\.bak|\.tmp|Thumbs\.db|desktop\.ini)$|^(readme|licen[cs]e)[^/]*$", re.IGNORECASE)


def _colour(value: object) -> Shades:
    shades = [str(shade).strip().lower() for shade in (value if isinstance(value, list) else [value, value])]
    if len(shades) != 2 or not all(re.fullmatch(r"#([0-9a-f]{3}){1,2}", shade) for shade in shades):
        raise ValueError('should be a colour, such as "#0b7fab", or two, for light and dark: ["#0b7fab", "#7cd0f5"]')
    return Shades(*(shade if len(shade) == 7 else re.sub(r"\w", r"\g<0>\g<0>", shade) for shade in shades))


def _language(tag: str) -> str:
    if not (found := re.fullmatch(r"([a-z]{2,3})(?:[-_]([a-z0-9]{2,8}))?", tag.strip().lower())):
        raise ValueError('should be a language\'s code, such as "en" or "fr"')
    return "-".join(filter(None, found.groups()))


Colour = Annotated[Shades, BeforeValidator(_colour)]


class Colours(Settings):
    accent: Colour | None = None
    header: Colour | None = None
    paper: Colour | None = None
    card: Colour | None = None
    ink: Colour | None = None
    good: Colour | None = None
    bad: Colour | None = None

    def chosen(self) -> dict[str, Shades]:
        return {name: shades for name, shades in self if shades}


class ResourceLook(Settings):
    name: Annotated[str, Field(min_length=1, max_length=40)] | None = None
    colour: Colour | None = None


class ThemeSettings(Settings):
    language: Annotated[str, AfterValidator(_language)] = "en"
    colours: Colours = Field(default_factory=Colours)
    resources: dict[str, ResourceLook] = Field(default_factory=dict)
    words: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class Theme:
    id: str = ""
    settings: ThemeSettings = field(default_factory=ThemeSettings)
    templates: Mapping[str, str] = field(default_factory=dict)
    # The files to copy, by their paths in the site. The logo is one of them.
    files: Mapping[str, bytes] = field(default_factory=lambda: {"theme/style.css": b""})
    logo: str | None = None


def read_theme(tree: Tree, resources: Collection[str] | None = None) -> Theme:
    """Reads a theme. Given the contest's `resources`, it also refuses a look for any other."""
    with located("theme/"):
        tree = without_links(tree.where(lambda path: not _IGNORED.search(path)), most=MAX_FILES)
    if len(tree) > MAX_FILES or sum(file.size for file in tree.values()) > MAX_SIZE:
        raise BadInput(f"theme/ may hold {MAX_FILES} files and {wording.size(MAX_SIZE)} at most. Remove some.")
    problems = Problems()
    settings, style, templates, files = ThemeSettings(), "", {}, {}
    for path, file in tree.items():
        where = wording.printable(f"theme/{path}")
        with problems.gather():
            if path == "theme.toml":
                settings = _settings(file.read(), resources)
            elif path == "style.css":
                style = read_text(file.read(), where)
            elif path.startswith("templates/"):
                templates[_template_name(path.removeprefix("templates/"), where)] = read_text(file.read(), where)
            elif path.lower() in _LOGOS:
                files[f"theme/{path.lower()}"] = file.read()
            elif not path.startswith("assets/"):
                raise BadInput(f"{where} is no part of a theme. {_advice(path)}")
            elif re.fullmatch(r"[A-Za-z0-9_./-]{1,150}", path):
                files[f"theme/{path}"] = file.read()
            else:
                raise BadInput(f"{where} needs a plain address. Name it with at most 140 letters, digits, - and _.")
    logos = [path for path in files if path.removeprefix("theme/") in _LOGOS]
    if len(logos) > 1:
        problems.append(f"theme/ has several logos: {wording.some(logos)}. Keep one.")
    problems.raise_any()
    hues = {name: look.colour for name, look in settings.resources.items() if look.colour}
    files["theme/style.css"] = (stylesheet(settings.colours.chosen(), hues) + style).encode()
    return Theme(tree.id, settings, templates, files, next(iter(logos), None))


def _settings(content: bytes, resources: Collection[str] | None) -> ThemeSettings:
    values = read_toml(content, _SETTINGS)
    lines = read_text(content, _SETTINGS).split("\n")

    def at(*keys: str) -> str:
        """Returns the file and line of the last key, looking for each key after the one before it."""
        found = 0
        for key in keys:
            written = re.compile(rf"""(^|[\[.{{,])\s*["']?{re.escape(key)}["']?\s*[=.\]]""")
            found = next((index for index in range(found, len(lines)) if written.search(lines[index])), found)
        return f"{_SETTINGS}, line {found + 1}"

    try:
        settings = validate(ThemeSettings, values, lambda _: "")
    except BadInput as error:
        # Each problem is ": PATH ...".
        raise BadInput(*(at(*each.split()[1].split(".")) + _advised(each) for each in error.problems)) from None
    problems = Problems()
    if settings.language.partition("-")[0] not in ("en", "fr") and not settings.words:
        problems.append(f'{at("language")}: only "en" and "fr" are built in. For another, translate under [words].')
    for name in settings.resources:
        if resources is not None and name not in resources:
            known = f"It has {wording.some(list(resources), 10)}." if resources else "It has none, so remove this."
            advice = _meant(name.lower(), resources) or known
            problems.append(f'{at("resources", name)}: the contest has no resource "{wording.clip(name)}". {advice}')
        elif not (name.isidentifier() and name == name.lower()):
            problems.append(f"{at('resources', name)}: name the resource as contest.toml does, in lower case.")
    for phrase, text in settings.words.items():
        where = f'{at("words", phrase)}: "{wording.clip(phrase)}"'
        if phrase not in FRENCH:
            problems.append(f"{where} is no phrase of the site. {_phrase_meant(phrase) or 'Remove it.'}")
        elif extra := set(BLANK.findall(text)) - set(BLANK.findall(phrase)):
            problems.append(f"{where} has nothing to fill {{{min(extra)}}} with. Use the blanks that it has.")
    problems.raise_any()
    return settings


def _advised(problem: str) -> str:
    """Lists the colours for one whose name is like none of them, such as "background"."""
    if problem.startswith(": colours."):
        return problem.replace("Remove it.", f"The colours are {', '.join(Colours.model_fields)}.")
    return problem


def _phrase_meant(phrase: str) -> str | None:
    """Suggests a phrase, and first of all one that has this as its singular or its plural."""
    whole = next((each for each in FRENCH if phrase in each.split("|")), phrase)
    return _meant(whole, FRENCH)


def _meant(name: str, known: Iterable[str]) -> str | None:
    return next((f'Did you mean "{close}"?' for close in get_close_matches(name, list(known), 1)), None)


def _template_name(name: str, where: str) -> str:
    ours = sorted(path.name for path in TEMPLATES.iterdir())
    if name not in ours and not name.startswith("_"):
        advice = _meant(name, ours) or "Start the name of a template of your own with _."
        raise BadInput(f"{where} replaces no template of the site. {advice}")
    return name


def _advice(path: str) -> str:
    if path.endswith(".html"):
        return "Move it to theme/templates/."
    return _meant(path, ("theme.toml", "style.css", *_LOGOS)) or "Move it to theme/assets/, or remove it."
