"""Grades what a push changed, and tells its team."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from pipeline.contest.contest import Contest
from pipeline.grading.grader import Grader
from pipeline.grading.order import Urgency, Want
from pipeline.kinds.protocol import or_judge_error
from pipeline.model.outcomes import Outcome
from pipeline.model.records import Receipt
from pipeline.rounds.entries import Changes, Entries
from pipeline.rounds.loops import Tasks, persist
from pipeline.rounds.scheduler import Scheduler
from pipeline.store.receipts import Receipts
from pipeline.views import push as view

# After this long a push is told that grading goes on, and after the longer wait it is let go.
NOTICE_SECONDS = 3.0
WAIT_SECONDS = 30.0
# Each holds a git and a hook in memory.
MOST_WAITING = 64


@dataclass
class Feedback:
    contest: Contest
    store: Receipts
    entries: Entries
    grader: Grader
    scheduler: Scheduler
    tasks: Tasks
    # Where a team can read a receipt later.
    address: Callable[[Receipt], str]
    _waiting: int = 0

    async def stream(self, receipts: Sequence[Receipt]) -> AsyncIterator[str]:
        self._waiting += 1
        try:
            for receipt in receipts:
                yield view.received(receipt, self.scheduler.timekeeper.clock, time.time())
                async for line in self._verdicts(receipt):
                    yield line
            if receipts:
                yield view.standing(self.contest.terms, self.scheduler.settled, receipts[0].team)
        finally:
            self._waiting -= 1
            # Whatever became of the push. What has been graded above is only looked up.
            for receipt in receipts:
                self.grade_later(receipt)

    async def _verdicts(self, receipt: Receipt) -> AsyncIterator[str]:
        began = time.monotonic()
        changes = await self._changes(receipt)
        width = max(map(len, changes.entries), default=0)
        running = self._start(receipt, changes, Urgency.PUSH)
        try:
            for patience in (NOTICE_SECONDS, WAIT_SECONDS * (self._waiting <= MOST_WAITING)):
                while running and (left := began + patience - time.monotonic()) > 0:
                    done, _ = await asyncio.wait(running, timeout=left, return_when=asyncio.FIRST_COMPLETED)
                    for task in sorted(done, key=running.__getitem__):
                        for line in view.verdict(running.pop(task), width, task.result(), time.monotonic() - began):
                            yield line
                if running:
                    for line in view.going_on(
                        list(running.values()), self.address(receipt), patience == NOTICE_SECONDS
                    ):
                        yield line
        finally:
            for task in running:
                task.cancel()
        for line in view.not_graded(bool(changes.entries), changes.ignored):
            yield line

    def grade_later(self, receipt: Receipt) -> None:
        """Behind everything that someone is waiting for."""

        async def grade() -> None:
            running = self._start(receipt, await self._changes(receipt), Urgency.LATER)
            outcomes = await asyncio.gather(*running)
            await self.store.save_outcomes(receipt, dict(zip(running.values(), outcomes, strict=True)))

        self.scheduler.rehearse_soon()
        self.tasks.start(persist("grade a push", grade))

    async def page(self, team: str, number: int) -> list[str] | None:
        """A receipt of that team's, as its push showed it."""
        found = await self.store.one(team, number)
        return view.receipt_page(*found) if found else None

    async def _changes(self, receipt: Receipt) -> Changes:
        return await asyncio.to_thread(self.entries.changes, receipt.team, receipt.base, receipt.commit)

    def _start(self, receipt: Receipt, changes: Changes, urgency: Urgency) -> dict[asyncio.Task[Outcome], str]:
        run = self.grader.runner(Want(urgency, receipt.team))
        kinds = self.contest.kinds
        return {
            asyncio.create_task(or_judge_error(partial(kinds[name].on_push, entry, run))): name
            for name, entry in changes.entries.items()
        }
