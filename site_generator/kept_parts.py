"""Keeps the costly parts of pages, so that each is rendered again only when it changes."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from jinja2 import Environment
from markupsafe import Markup

from pipeline.views.cells import Dome
from pipeline.views.matches import Form


class KeptParts:
    """Its methods are called by the templates of one environment."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._domes: WeakKeyDictionary[Dome, dict[str, Markup]] = WeakKeyDictionary()
        self._records: WeakKeyDictionary[Form, Markup] = WeakKeyDictionary()
        # The table's rows as they were last rendered, after what they were rendered from.
        self._rows: tuple[object, str] = None, ""

    def draw(self, dome: Dome, template: str, rules: str) -> Markup:
        """Renders a dome's cells, which are most of a page and seldom change."""
        known = self._domes.setdefault(dome, {})
        if (key := template + rules) not in known:
            known[key] = self._render(template, dome=dome, rules=rules)
        return known[key]

    def draw_record(self, record: Form, challenge: str) -> Markup:
        """Renders a team's matches, which change far less often than its mark on the same page."""
        if record not in self._records:
            self._records[record] = self._render("record.html", record=record, challenge=challenge)
        return self._records[record]

    def same_rows(self, *basis: object, caller: Callable[[], str]) -> str:
        """Renders the table's rows only if their basis has changed. The ranking and the projector share them."""
        if (known := self._rows)[0] != basis:
            self._rows = known = basis, caller()
        return known[1]

    def _render(self, template: str, **values: object) -> Markup:
        return Markup(self._environment.get_template(template).render(values))
