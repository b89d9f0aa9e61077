"""The jury's commands on submissions, as they are asked for on the jury's socket."""

from dataclasses import dataclass
from typing import Any

from pipeline.gateway.addresses import Addresses
from pipeline.gateway.jury_socket import Commands
from pipeline.jury.desk import JuryDesk
from pipeline.state.contest_state import ContestState
from pipeline.submissions.listing import Submissions
from pipeline.submissions.records import Records
from pipeline.views import jury_submissions as view

# A long list is asked for in pages of this length, so that it never holds up a push.
_PAGE = 1000


@dataclass(frozen=True)
class SubmissionCommands:
    state: ContestState
    desk: JuryDesk
    submissions: Submissions
    records: Records
    addresses: Addresses

    def commands(self) -> Commands:
        return {"submissions": self.page, "show": self.show, "run_again": self.run_again}

    async def page(self, team: str | None = None, most: int = _PAGE, **filters: Any) -> dict[str, Any]:
        """Returns one page of the list, by the filters of `Submissions.page`.

        `team` is an id or a name. A team that has been taken out of the contest is known by its id.
        """
        team = self.desk.team(team, self.state.logins) if team else None
        page = await self.submissions.page(team, most=min(most, _PAGE), **filters)
        rows = [view.row(each, self.state.spec.timezone) for each in page.submissions]
        return {"submissions": rows, "total": page.total, "older": page.older}

    async def show(self, submission: str, may_run: bool = False) -> dict[str, Any]:
        record = await self.records.open(submission, may_run)
        repository = self.addresses.for_the_jury(record.submission.team)
        spec = self.state.spec
        return view.record(record, spec.timezone, repository) | {"speaks_of_rounds": spec.schedule.speaks_of_rounds}

    async def run_again(self, submission: str, test: str) -> dict[str, Any]:
        return view.test(await self.records.run_again(submission, test))
