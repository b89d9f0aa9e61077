"""Turns a template and its values into a page, in a theme."""

import base64
import hashlib
import logging
import re
import textwrap
import traceback
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from markupsafe import Markup, escape

from pipeline import wording
from pipeline.model.errors import BadInput, Problems
from pipeline.views.cells import MAX_SPELLS
from pipeline.views.verdicts import tone_of
from site_generator import statements
from site_generator.charts import ahead, chart, plot, ratings
from site_generator.contrast import ink
from site_generator.dome import panes
from site_generator.kept_parts import KeptParts
from site_generator.sandbox import Sandbox, TooSlow
from site_generator.theme import SIGNED_IN, TEMPLATES, Theme
from site_generator.words import Words

log = logging.getLogger(__name__)
_THEIRS = "theme/templates/"
# Stands for a team's name in a shared rendering. No text can be mistaken for it, since text is escaped.
_BLANK = Markup("<team>")
# These stand for a team's rank, its rank in its category and its movement. A team's name has no control characters.
_PLACES: Any = "\0rank\0", "\0in category\0", "\0movement\0"
# CPU time for a page in a theme's templates, and more for each team that it lists.
_SECONDS, _SECONDS_A_TEAM = 2, 0.005


class Renderer:
    """Renders pages in a theme, with times in `zone`. Only one thread at a time may use the theme's templates."""

    def __init__(self, theme: Theme, zone: str = "") -> None:
        self.theme = theme
        self._plain = _environment(Environment, theme, {}, zone)
        self._themed = _environment(Sandbox, theme, theme.templates, zone) if theme.templates else None
        self._mentioned = {word for source in theme.templates.values() for word in re.findall(r"\w+", source)}
        self._blanks = lru_cache(512)(lambda template, values: self.render(template, dict(values)))
        # By team: its page with blanks for its place, and the values that this was rendered from.
        self._unplaced: dict[str, tuple[Mapping[str, Any], str]] = {}
        self._movement = cache(vars(self._plain.get_template("parts.html").module)["movement"])
        self._told: set[str] = set()
        self._too_slow: set[str] = set()

    def theme_may_read(self, value: str) -> bool:
        """Tells whether any of the theme's templates has the name of this value."""
        return value in self._mentioned

    def render(self, template: str, values: Mapping[str, Any]) -> str:
        """Renders a page in the theme's templates, or in ours if it fails in those."""
        if template not in self._too_slow:
            try:
                return self.render_strictly(template, values)
            except BadInput as error:
                if isinstance(error.__cause__, TooSlow):
                    self._too_slow.add(template)
                if str(error) not in self._told and len(self._told) < 20:
                    self._told.add(str(error))
                    log.error("%s Until then, such pages use the built-in templates.", error)
        return self.render_built_in(template, values)

    def render_built_in(self, template: str, values: Mapping[str, Any]) -> str:
        """Renders a page in our own templates, with the theme's words and style. Any thread may, at any time."""
        return self._plain.get_template(template).render(values)

    def render_common(self, template: str, values: Mapping[str, Any]) -> str:
        """Renders a page once for all teams, and fills in `team`. Ours only print that, but a theme may do more."""
        if self.theme_may_read("team"):
            return self.render(template, values)
        blank = self._blanks(template, tuple({**values, "team": _BLANK}.items()))
        return blank.replace(_BLANK, escape(values["team"]))

    def render_placed(self, template: str, values: Mapping[str, Any]) -> str:
        """Renders the page of the team in `row`. One solve may move every team, so a new place is only filled in."""
        # A theme may do more with a place than print it.
        if self._themed or "#{n}" in self.theme.settings.words:
            return self.render(template, values)
        row, (rank, category_rank, movement) = values["row"], _PLACES
        place = replace(row.place, rank=row.place.rank and rank)
        blanked = row._replace(place=place, category_rank=row.category_rank and category_rank, movement=movement)
        values, known = {**values, "row": blanked}, self._unplaced.get(place.id)
        if not known or known[0] != values:
            self._unplaced[place.id] = known = values, self.render(template, values)
        page = known[1].replace(rank, str(row.place.rank)).replace(category_rank, str(row.category_rank))
        return page.replace(movement, self._movement(row.movement))

    def render_strictly(self, template: str, values: Mapping[str, Any]) -> str:
        """Renders a page in the theme's templates, and raises BadInput if it fails in those."""
        if not isinstance(self._themed, Sandbox):
            return self.render_built_in(template, values)
        self._themed.allow(_SECONDS + _SECONDS_A_TEAM * values.get("teams", 0))
        try:
            return self._themed.get_template(template).render(values)
        except Exception as error:
            raise BadInput(_explained(error, template)) from error

    def compile(self) -> None:
        """Raises BadInput for each of the theme's templates that has a mistake of syntax."""
        problems = Problems()
        for name in self.theme.templates:
            try:
                (self._themed or self._plain).get_template(name)
            except (TemplateSyntaxError, RecursionError, SyntaxError) as error:
                problems.append(_explained(error, name))
        problems.raise_any()


def _explained(error: Exception, template: str) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(_THEIRS)]
    where = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else f"{_THEIRS}, for {template}"
    what = error.message if isinstance(error, TemplateSyntaxError) else str(error)
    if isinstance(error, TemplateNotFound):
        what = f"there is no template {error.name}"
    elif isinstance(error, RecursionError):
        what = 'it goes round in a circle. To add to a template of the site, extend "builtin/NAME"'
    return wording.clip(f"{where}: {(what or type(error).__name__).removesuffix('.')}. Correct the template.", 400)


def script_hash(script: str) -> str:
    """Returns the name by which a Content-Security-Policy allows one inline script."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"


# The filters that depend on neither the theme nor the contest.
_FILTERS: dict[str, Callable[..., Any]] = {
    "markdown": statements.text_of,
    "turns": statements.turns,
    "language_name": statements.language_name,
    "is_plain_file": statements.is_plain_file,
    "ahead": ahead,
    "ratings": ratings,
    "fights": plot,
    "ink": ink,
    "tone": tone_of,
    "script_hash": script_hash,
    "lines": partial(textwrap.wrap, max_lines=2, placeholder="…"),
    "printable": lambda text: "\n".join(map(wording.printable, str(text).split("\n"))),
}


def _environment(kind: type[Environment], theme: Theme, theirs: Mapping[str, str], zone: str) -> Environment:
    ours = {path.name: path for folder in (TEMPLATES, SIGNED_IN) for path in folder.iterdir()}

    def source(name: str) -> tuple[str, str, None] | None:
        if name in theirs:
            return theirs[name], _THEIRS + name, None
        path = ours.get(name.removeprefix("builtin/"))
        return (path.read_text("utf-8"), str(path), None) if path else None

    environment = kind(
        loader=FunctionLoader(source),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    kept, settings = KeptParts(environment), theme.settings
    words = Words(
        settings.language, settings.words, {name: look.name or "" for name, look in settings.resources.items()}
    )
    environment.globals |= {
        "_": words.say,
        "language": settings.language,
        "logo": theme.logo,
        "max_spells": MAX_SPELLS,
        "chart": chart,
        "panes": panes,
        "same_rows": kept.same_rows,
        "statement_parts": statements.parts,
        "statement_page": statements.page_name,
        "unchanged": str,
    }
    environment.filters |= _FILTERS | {
        "number": words.number,
        "signed": words.signed,
        "duration": words.duration,
        "span": words.span,
        "seconds": words.seconds,
        "size": words.size,
        "resource": words.resource,
        "said_again": words.say_again,
        "moment": lambda time, date=True: wording.moment(time, zone, date=date),
        "draw": kept.draw,
        "draw_record": kept.draw_record,
    }
    # Jinja would give each template a ChainMap, which is slow to copy for every page and every import.
    environment.make_globals = lambda d: {**environment.globals, **(d or {})}  # type: ignore[method-assign]
    return environment
