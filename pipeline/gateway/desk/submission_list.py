"""The jury's list of submissions."""

from dataclasses import dataclass

from pipeline.gateway.desk.frame import DeskFrame
from pipeline.gateway.pages import Page, Shown, Visit
from pipeline.jury.desk import JuryDesk
from pipeline.model import submissions as model
from pipeline.model.errors import Problems
from pipeline.state.contest_state import ContestState
from pipeline.submissions.listing import Submissions
from pipeline.views import desk as view


@dataclass(frozen=True)
class SubmissionListPage:
    state: ContestState
    frame: DeskFrame
    jury: JuryDesk
    submissions: Submissions

    def page(self) -> Page:
        return Page("/jury/submissions", "jury", self._show)

    async def _show(self, visit: Visit) -> Shown:
        query, problems, found = visit.query, Problems(), model.Page((), 0, None)
        team = self.frame.team_sought(query.get("team", ""))
        with problems.gather():
            found = await self.submissions.page(
                self.jury.team(team, self.state.logins) if team else None,
                query.get("challenge"),
                query.get("verdict"),
                query.get("before"),
                with_tries=query.get("tries") != "no",
            )
        return self.frame.shown(
            "desk_submissions.html",
            rows=view.submission_rows(found.submissions, self.state.spec),
            total=found.total,
            older=found.older,
            verdicts=model.LISTED_VERDICTS.values(),
            problems=problems,
        )
