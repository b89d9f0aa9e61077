"""The jury's page of one submission."""

from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from cachetools import LRUCache

from pipeline.background import BackgroundTasks
from pipeline.gateway.addresses import Addresses
from pipeline.gateway.desk.frame import DeskFrame, recorded
from pipeline.gateway.desk.slow_work import SlowWork
from pipeline.gateway.pages import Action, Done, Page, Shown, Visit
from pipeline.jury.desk import JuryDesk
from pipeline.model import overrules
from pipeline.model.errors import BadInput
from pipeline.state.contest_state import ContestState
from pipeline.submissions.hidden_tests import HiddenTests
from pipeline.submissions.listing import Submissions
from pipeline.submissions.records import Records
from pipeline.views import desk as view
from pipeline.views import desk_evidence
from pipeline.views.submissions import fetch_command

_NEIGHBOURS = 10


@dataclass(frozen=True)
class SubmissionPage:
    state: ContestState
    frame: DeskFrame
    jury: JuryDesk
    submissions: Submissions
    records: Records
    hidden_tests: HiddenTests
    addresses: Addresses
    tasks: BackgroundTasks
    # By `_run_key`: a submission's latest run, which is named for its test, or "" for all. Each may hold 4 MiB.
    _runs: LRUCache[tuple[str, int], SlowWork[object]] = field(default_factory=lambda: LRUCache(8))

    def page(self) -> Page:
        rulings: dict[str, Action] = {"overrule": self._overrule, "ignore": self._ignore, "undo": self._undo}
        actions = {name: self.frame.guarded(action, self._revision) for name, action in rulings.items()}
        actions |= {"run": self._run_test, "run_all": self._run_all_tests}
        return Page("/jury/submissions/{id}", "jury", self._show, actions, self._version)

    async def _show(self, visit: Visit) -> Shown:
        record, state = await self.records.open(visit.path["id"]), self.state
        submission, run = record.submission, self._runs.get(self._run_key(record.submission.id))
        others = await self.submissions.page(submission.team, submission.challenge, most=_NEIGHBOURS)
        proved = state.deployment.proved.get(submission.challenge)
        hidden_tests = await self.hidden_tests.of_each([submission])
        return self.frame.shown(
            "desk_submission.html",
            record=record,
            row=view.submission_rows([submission], state.spec)[0],
            others=view.submission_rows(others.submissions, state.spec),
            total=others.total,
            told=desk_evidence.told(submission),
            hidden_tests=hidden_tests.get(submission.id, ()),
            limits=proved.brief if proved else "",
            run=run.progress() if run else None,
            first_difference=desk_evidence.first_difference,
            fetch=fetch_command(submission.push, self.addresses.for_the_jury(submission.team)),
            verdicts=overrules.VERDICTS,
            seen=self._revision(visit),
        )

    async def _version(self, visit: Visit) -> object:
        """Returns what the page depends on, so that a refresh need not read the source and the tests."""
        try:
            submission = await self.submissions.find(visit.path["id"])
        except BadInput:
            return None
        others = await self.submissions.page(submission.team, submission.challenge, most=_NEIGHBOURS)
        run, desk, state = self._runs.get(self._run_key(submission.id)), self.frame.common(), self.state
        events = len(state.events()), state.deployment.number, len(state.deployments.rejudges)
        feedback = state.disclosures().get(submission.challenge), self.hidden_tests.recoveries[submission.team]
        waiting = desk.waiting_questions, desk.waiting_teams
        return submission, others, run and (run, run.is_running), waiting, events, feedback

    def _run_key(self, submission_id: str) -> tuple[str, int]:
        """Returns the key in `_runs`. It changes with each rejudge, which may bring other tests or another checker."""
        return submission_id, len(self.state.deployments.rejudges)

    def _revision(self, visit: Visit, form: Mapping[str, str] | None = None) -> int:
        return view.overrule_revision(self.state.events(), visit.path["id"])

    async def _overrule(self, visit: Visit, form: Mapping[str, str]) -> Done:
        return recorded(await self.jury.overrule(visit.path["id"], form["verdict"], reason=form["reason"]))

    async def _ignore(self, visit: Visit, form: Mapping[str, str]) -> Done:
        return recorded(await self.jury.overrule(visit.path["id"], ignore=True, reason=form["reason"]))

    async def _undo(self, visit: Visit, form: Mapping[str, str]) -> Done:
        return recorded(await self.jury.overrule(visit.path["id"], undo=True, reason=form["reason"]))

    async def _run_test(self, visit: Visit, form: Mapping[str, str]) -> Done:
        return await self._run(visit, form["test"], partial(self.records.run_again, test=form["test"]))

    async def _run_all_tests(self, visit: Visit, form: Mapping[str, str]) -> Done:
        return await self._run(visit, "", partial(self.records.open, may_run=True))

    async def _run(self, visit: Visit, name: str, work: Callable[[str], Coroutine[Any, Any, object]]) -> Done:
        submission = await self.submissions.find(visit.path["id"])
        run = self._runs.get(key := self._run_key(submission.id))
        if not (run and run.is_running):
            run = self._runs[key] = SlowWork(name, self.tasks, work(submission.id))
        elif run.name != name:
            raise BadInput("Another test of this submission is running. Wait for its result.")
        has_ended = await run.wait_briefly()
        return Done("The run has ended. It changes no result." if has_ended else "The run has begun.")
