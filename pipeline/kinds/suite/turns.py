"""Keeps an entry from running with the visible tests and with the hidden ones at the same time.

Two sandboxes that run at once can signal through the kernel, and so put a hidden test into a visible message.
What does overlap is the start of the two drivers, since each loads the entry only once it has its key.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pipeline.kinds.jobs import Job, JobTools, Runner
from pipeline.kinds.suite.drivers import DriverRun
from pipeline.kinds.suite.supervisor import Progress

T = TypeVar("T")


class RunsNoEntry:
    """Marks a job that runs none of the entry's code, as a compiler does. It need not wait for its turn."""


@dataclass(frozen=True)
class BothSides:
    visible: Progress
    # None if the visible tests took more than one start, and so could have kept this driver waiting for long.
    hidden: Progress | None


@dataclass(frozen=True)
class BothDrivers(Job[BothSides]):
    """The job that starts two drivers at once, and lets the second go on when the first has ended."""

    result = BothSides
    semantics = 1

    visible: DriverRun
    hidden: DriverRun
    # The semantics of those two, which their own text does not show.
    versions: tuple[int, int]

    def execute(self, tools: JobTools) -> BothSides:
        with self.visible.started(tools) as finish_visible, self.hidden.started(tools) as finish_hidden:
            visible = finish_visible()
            return BothSides(visible, finish_hidden() if visible.is_done else None)


class Turns:
    """Runs the two sides of one entry."""

    def __init__(self, run: Runner) -> None:
        self._run = run
        self._turn = asyncio.Lock()
        # The hidden side's first driver, and what came of it beside the visible side's. None where there is none.
        self._offer: asyncio.Future[DriverRun | None] = asyncio.Future()
        self._answer: asyncio.Future[Progress | None] = asyncio.Future()

    async def both(
        self, visible: Callable[[Runner], Awaitable[T]], hidden: Callable[[Runner], Awaitable[T]]
    ) -> list[T]:
        """Returns what the work of each side gives. Each gets a runner that makes its jobs wait for their turn."""

        async def side(work: Awaitable[T], owed: asyncio.Future[Any]) -> T:
            try:
                return await work
            finally:
                if not owed.done():
                    owed.set_result(None)

        sides = side(visible(self._of_visible), self._answer), side(hidden(self._of_hidden), self._offer)
        results: list[T] = []
        for result in await asyncio.gather(*sides, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            results.append(result)
        return results

    async def _of_visible(self, job: Job[T]) -> Any:
        if isinstance(job, DriverRun) and not self._answer.done() and (hidden := await self._offer):
            sides = await self._in_turn(BothDrivers(job, hidden, (job.semantics, hidden.semantics)))
            self._answer.set_result(sides.hidden)
            return sides.visible
        return await self._in_turn(job)

    async def _of_hidden(self, job: Job[T]) -> Any:
        if isinstance(job, DriverRun) and not self._offer.done():
            self._offer.set_result(job)
            if progress := await self._answer:
                return progress
        return await self._in_turn(job)

    async def _in_turn(self, job: Job[T]) -> T:
        if isinstance(job, RunsNoEntry):
            return await self._run(job)
        async with self._turn:
            return await self._run(job)
