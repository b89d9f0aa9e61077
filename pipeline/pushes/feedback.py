"""Grades what a push changed, and tells its team."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pipeline.background import BackgroundTasks
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.kinds.protocol import Kind, judge_error
from pipeline.model.errors import JudgeError, as_judge_error
from pipeline.model.files import Tree
from pipeline.model.records import Receipt, Reply
from pipeline.publishing.boards import Boards
from pipeline.publishing.rivalries import Rivalries
from pipeline.rounds.attempts import Attempts
from pipeline.rounds.containment import judge_push
from pipeline.rounds.entries import Changes, Entries
from pipeline.rounds.plan import RoundPlan
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.state.version_reader import VersionReader
from pipeline.store.evidence import EvidenceStore, Judged
from pipeline.store.receipts import ReceiptStore
from pipeline.submissions.hidden_tests import HiddenTests
from pipeline.views import push as view

# After the first wait, a push is told that grading goes on. After the second, `git push` returns without the verdicts,
# and its jobs lose their urgency.
NOTICE_SECONDS = 3.0
WAIT_SECONDS = 30.0
# Each waiting push holds a git, a hook and a place in the git queue. Any more than this wait only `HURRIED_SECONDS`.
MOST_WAITING = 40
HURRIED_SECONDS = 0.5
# While so many of a team's attempts at one task are being judged, its pushes to `main` are refused.
MOST_UNJUDGED = 5


@dataclass
class Feedback:
    """Grades each challenge that a push changed, stores the replies, and yields them as lines for the team."""

    state: ContestState
    version_reader: VersionReader
    entries: Entries
    attempts: Attempts
    grader: Grader
    store: ReceiptStore
    evidence: EvidenceStore
    hidden_tests: HiddenTests
    boards: Boards
    rivalries: Rivalries
    tasks: BackgroundTasks
    faults: Faults
    # Is given a team and the challenges that its push changed, once the push no longer waits for their verdicts.
    on_graded: Callable[[str, Collection[str]], None]
    # Returns where a team can read a receipt later.
    address: Callable[[Receipt], str]
    _waiting: int = 0
    # By team: how many attempts at each challenge are being judged.
    _unjudged: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    # By team, ref and challenge: the event that a newer push sets, to end the public tests that are under way.
    _replace: dict[tuple[str, str, str], asyncio.Event] = field(default_factory=dict)

    def is_swamped_by(self, team: str) -> bool:
        """Tells whether too many of a team's attempts wait. They must all be judged before their round settles."""
        return max(self._unjudged[team].values(), default=0) >= MOST_UNJUDGED

    async def stream(self, receipts: Sequence[Receipt]) -> AsyncIterator[str]:
        """Yields a push's lines as they become known: each receipt, its verdicts, and last the team's standing."""
        self._waiting += 1
        try:
            for receipt in receipts:
                yield view.received(receipt, self.state.clock, time.time(), self.state.spec)
                async for line in self._verdicts(receipt):
                    yield line
            if receipts:
                yield await self.boards.standing_line(receipts[0].team)
        finally:
            self._waiting -= 1

    async def _verdicts(self, receipt: Receipt) -> AsyncIterator[str]:
        began = time.monotonic()
        wait = WAIT_SECONDS if self._waiting <= MOST_WAITING else HURRIED_SECONDS
        changes, running = await self._begin(receipt, wait)
        challenges = self.state.deployments.all[receipt.deployment].challenges
        names = {name: challenges[name].labelled_name for name in changes.entries}
        width = max(map(len, names.values()), default=0)
        for patience in sorted({min(NOTICE_SECONDS, wait), wait}):
            while running and (left := began + patience - time.monotonic()) > 0:
                done, _ = await asyncio.wait(running, timeout=left, return_when=asyncio.FIRST_COMPLETED)
                for task in sorted(done, key=running.__getitem__):
                    name, reply = running.pop(task), task.result()
                    for line in view.verdict(names[name], width, reply, time.monotonic() - began):
                        yield line
                    for line in view.indented(await self.hidden_tests.of_push(receipt, name, reply)):
                        yield line
                    for line in view.so_far(await self.rivalries.in_words(receipt.team, name)):
                        yield line
            if running:
                for line in view.going_on(list(running.values()), self.address(receipt), patience < wait):
                    yield line
        takes_attempts = bool(receipt.round) and any(c.policy for c in self.state.spec.challenges)
        for line in view.not_graded(bool(changes.entries), changes.ignored, takes_attempts):
            yield line

    def grade_later(self, receipt: Receipt) -> None:
        """Grades a push that nobody is waiting for, in the background."""
        self.tasks.start(
            self.faults.retry_or_record(f"grade receipt {receipt.number}", partial(self._begin, receipt, 0))
        )

    async def _begin(self, receipt: Receipt, urgent_for: float) -> tuple[Changes, dict[asyncio.Task[Reply], str]]:
        """Starts to grade each changed entry. That goes on, and is stored, whatever becomes of the push."""
        kinds = await self.version_reader.kinds(self.state.deployments.all[receipt.deployment])
        changes = await asyncio.to_thread(self.entries.changes, receipt, kinds)
        running = {
            self.tasks.start(self._reply(receipt, name, kinds[name], entry, urgent_for)): name
            for name, entry in changes.entries.items()
        }

        async def save(replies: dict[str, asyncio.Task[Reply]]) -> None:
            if replies:
                await asyncio.wait(replies.values(), timeout=urgent_for)
            self.on_graded(receipt.team, replies.keys())
            found = {name: await reply for name, reply in replies.items()}
            store = partial(self.store.save_replies, receipt, found)
            await self.faults.retry_or_record(f"store the verdicts of receipt {receipt.number}", store)

        self.tasks.start(save({name: task for task, name in running.items()}))
        return changes, running

    async def _reply(self, receipt: Receipt, name: str, kind: Kind, entry: Tree, urgent_for: float) -> Reply:
        """Grades one entry of a push. Its jobs go ahead of all others for `urgent_for` seconds, and then fall back."""
        is_attempt = bool(receipt.round and self.state.deployments.all[receipt.deployment].challenges[name].policy)
        number = receipt.round or 0
        plan = RoundPlan.for_attempt(self.state, receipt, name) if is_attempt else RoundPlan.of(self.state, number)
        # It may have been taken out of the contest since.
        challenge = plan.challenges.get(name) if receipt.round else None

        async def grade(urgency: Urgency) -> Reply:
            request = JobRequest(urgency, receipt.team, receipt.team)
            if is_attempt:
                return await self.attempts.reply(plan, receipt, name, request)
            outcome = await judge_push(kind, entry, self.grader.runner(request), bool(challenge))
            self.evidence.keep_of(Judged(receipt.number, name), receipt.deployment, outcome)
            if challenge and receipt.time > (due := plan.due(challenge, receipt.team)):
                return Reply(outcome, view.late(due, challenge.late_factor, plan.timezone))
            return Reply(outcome)

        async def in_its_turn() -> Reply:
            retry = partial(self.faults.retry, "grade a push")
            try:
                with as_judge_error():
                    if urgent_for:
                        with suppress(TimeoutError):
                            return await asyncio.wait_for(retry(partial(grade, Urgency.PUSH)), urgent_for)
                    return await retry(partial(grade, Urgency.ROUND if is_attempt else Urgency.LATER))
            except JudgeError as error:
                return Reply(judge_error(error))

        if is_attempt:
            self._unjudged[receipt.team][name] += 1
            try:
                return await in_its_turn()
            finally:
                self._unjudged[receipt.team][name] -= 1
        return await self._unless_replaced((receipt.team, receipt.ref, name), in_its_turn())

    async def _unless_replaced(self, key: tuple[str, str, str], work: Coroutine[Any, Any, Reply]) -> Reply:
        """Returns the work's reply, or gives it up when a newer push comes for the same team, ref and challenge.

        A team's newest push must not queue behind its older ones, which could pile up without end.
        """
        self._replace.get(key, asyncio.Event()).set()
        self._replace[key] = replaced = asyncio.Event()
        grading, watching = asyncio.create_task(work), asyncio.create_task(replaced.wait())
        try:
            await asyncio.wait([grading, watching], return_when=asyncio.FIRST_COMPLETED)
            return grading.result() if grading.done() else Reply(None, view.REPLACED)
        finally:
            grading.cancel()
            watching.cancel()
