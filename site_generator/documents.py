"""Renders a statement as a file that needs no site."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from markupsafe import Markup

from pipeline.model.statements import Statement, Translation
from site_generator.rendering import Renderer
from site_generator.statements import Locate
from site_generator.theme import Theme


def document(
    title: str,
    statement: Statement,
    translation: Translation,
    locate: Locate,
    page_of: Callable[[Translation], str],
    notes: Sequence[str] = (),
) -> bytes:
    """Returns a whole page with its style and script. `page_of` returns the link to another translation, or ""."""
    values = {"title": title, "statement": statement, "translation": translation, "notes": notes}
    values |= {"locate": locate, "page_of": page_of, "style": _asset("statement.css"), "script": _asset("statement.js")}
    return _renderer().render_built_in("statement_document.html", values).encode(errors="replace")


@cache
def _renderer() -> Renderer:
    return Renderer(Theme())


@cache
def _asset(name: str) -> Markup:
    return Markup((Path(__file__).with_name("assets") / name).read_text("utf-8"))
