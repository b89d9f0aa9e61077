"""The audit trail, on the jury's page."""

from dataclasses import dataclass

from pipeline.gateway.desk.frame import DeskFrame
from pipeline.gateway.pages import Page, Shown, Visit
from pipeline.jury.desk import JuryDesk
from pipeline.model.errors import Problems
from pipeline.views import desk as view
from pipeline.views.search import plain


@dataclass(frozen=True)
class LogPage:
    frame: DeskFrame
    jury: JuryDesk

    def page(self) -> Page:
        return Page("/jury/log", "jury", self._show)

    async def _show(self, visit: Visit) -> Shown:
        problems, rows = Problems(), []
        with problems.gather():
            rows = await self.jury.log(self.frame.team_sought(visit.query.get("team", "")) or None)
        words = plain(visit.query.get("find", ""))
        found = [row for row in reversed(rows) if words in plain(f"{row['type']} {row['text']}")]
        return self.frame.shown("desk_log.html", sheet=view.sheet(found, visit.query), problems=problems)
