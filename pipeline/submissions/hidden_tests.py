"""Finds how a team's hidden tests went, where `feedback` lets it know. Nothing here changes a result."""

import asyncio
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from cachetools import LRUCache

from pipeline.background import BackgroundTasks
from pipeline.kinds.failures import failure_lines
from pipeline.kinds.protocol import HasHiddenTests, Kind
from pipeline.model.outcomes import Evidence, Verdict
from pipeline.model.records import TRY, Receipt, Reply
from pipeline.model.submissions import Counting, Submission, submission_id
from pipeline.rules.disclosure import Disclosure
from pipeline.state.contest_state import ContestState
from pipeline.state.version_reader import VersionReader
from pipeline.store.evidence import Judged
from pipeline.submissions.examining import Examiner, Stage
from pipeline.submissions.listing import Submissions
from pipeline.views import hidden_tests as view

Lines = tuple[str, ...]
_KEPT_CHARACTERS = 1 << 23
# No hidden test has run in a submission with one of these verdicts.
_UNTESTED = (Verdict.BUILD_ERROR, Verdict.JUDGE_ERROR)


def _new_cache() -> LRUCache[tuple[Judged, str], Lines]:
    return LRUCache(_KEPT_CHARACTERS, lambda lines: 200 + sum(map(len, lines)))


@dataclass(frozen=True)
class HiddenTests:
    """The one way from the evidence to a team. Its lines are never stored, so they follow the setting at once."""

    state: ContestState
    submissions: Submissions
    version_reader: VersionReader
    examiner: Examiner
    tasks: BackgroundTasks
    # By team: how many runs for its lost evidence have ended. Its page changes with each.
    recoveries: Counter[str] = field(default_factory=Counter)
    _recovering: dict[Judged, asyncio.Task[None]] = field(default_factory=dict)
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)
    _known: LRUCache[tuple[Judged, str], Lines] = field(default_factory=_new_cache)

    async def of_each(self, submissions: Sequence[Submission]) -> dict[str, Lines]:
        """Returns by id the lines of those submissions that count and have their tests shown."""
        shown = {name for name, each in self.state.disclosures().items() if each is Disclosure.SHOWN}
        wanted = [each for each in submissions if each.challenge in shown and _was_tested(each)]
        return {each.id: await self._lines(each) for each in wanted}

    async def of_receipt(self, receipt: Receipt, changed: Container[str]) -> Lines:
        """Returns the lines of each submission in one push, given the challenges that it has replies for."""
        names = [name for name, each in self.state.disclosures().items() if each is Disclosure.SHOWN]
        ids = (submission_id(receipt.number, name) for name in names if name in changed)
        own = [await self.submissions.find(each) for each in ids]
        return tuple([line for each in own if _was_tested(each) for line in await self._lines(each, each.id)])

    async def of_latest(self, team: str, challenge: str, disclosure: Disclosure) -> Lines:
        """Returns the lines of the team's last submission that hidden tests have judged, or when they will be shown."""
        if disclosure is not Disclosure.SHOWN:
            return tuple(filter(None, [view.promise(disclosure)]))
        latest = await self._latest(team, challenge)
        return await self._lines(latest, latest.id) if latest else ()

    async def of_push(self, receipt: Receipt, name: str, reply: Reply) -> Lines:
        """Returns the lines that follow a push's verdict. If no hidden test judged it, they are of an earlier push."""
        disclosure, outcome = self.state.disclosures().get(name, Disclosure.NEVER), reply.outcome
        if receipt.ref == TRY or disclosure is Disclosure.NEVER or (outcome and outcome.verdict in _UNTESTED):
            return ()
        deployment = self.state.deployments.all[receipt.deployment]
        is_judged_now = bool(deployment.challenges[name].policy)
        if disclosure is Disclosure.SHOWN and is_judged_now and receipt.round and outcome and outcome.evidence:
            return _results((await self.version_reader.kinds(deployment))[name], outcome.evidence)
        earlier = await self.of_latest(receipt.team, name, disclosure)
        # A push that does not count has a note that says so.
        is_judged_later = not is_judged_now and receipt.round and not reply.note
        return (view.AFTER_THE_ROUND, *earlier) if disclosure is Disclosure.SHOWN and is_judged_later else earlier

    async def _latest(self, team: str, challenge: str) -> Submission | None:
        page = await self.submissions.page(team, challenge, with_tries=False)
        while not (latest := next(filter(_was_tested, page.submissions), None)) and page.older:
            page = await self.submissions.page(team, challenge, before=page.older, with_tries=False)
        return latest

    async def _lines(self, submission: Submission, called: str = "") -> Lines:
        stage = self.examiner.stages(submission)[-1]
        if (lines := self._known.get((stage.judged, called))) is None:
            if not (stored := await self.examiner.evidence(submission, stage, may_run=False)):
                # Only the latest, and only once, so that no team can load the server by looking.
                latest = await self._latest(submission.team, submission.challenge)
                if latest and latest.id == submission.id and stage.judged not in self._recovering:
                    self._recovering[stage.judged] = self.tasks.start(self._recover(submission, stage), may_fail=True)
                recovery = self._recovering.get(stage.judged)
                return (view.RUNNING_AGAIN if recovery and not recovery.done() else view.NOT_STORED,)
            kinds = await self.version_reader.kinds(self.state.deployments.all[stored.deployment])
            lines = _results(kinds[submission.challenge], stored.evidence, called)
            if lines and stored.is_of_later_run:
                lines += (view.OF_A_LATER_RUN,)
            self._known[stage.judged, called] = lines
        return lines

    async def _recover(self, submission: Submission, stage: Stage) -> None:
        """Runs a submission's tests aside, as `dome show` does, since their results are no longer stored.

        That happens to a round's tests once the host's programs have changed, as those are a part of each job's key.
        """
        async with self._one_at_a_time:
            try:
                await self.examiner.evidence(submission, stage, may_run=True)
            finally:
                self.recoveries[submission.team] += 1


def _was_tested(submission: Submission) -> bool:
    return submission.counting is Counting.COUNTED and submission.verdict not in _UNTESTED


def _results(kind: Kind, evidence: Evidence, called: str = "") -> Lines:
    """Returns lines with each hidden test's name, verdict and notes. The rest of the evidence stays with the jury."""
    tests = [test for test in evidence.tests if isinstance(kind, HasHiddenTests) and kind.is_hidden(test.name)]
    return view.results(tests, failure_lines(tests), called)
