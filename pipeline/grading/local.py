"""Runs jobs on this machine, no more at once than it has cores."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from pipeline.grading.cache import BuildCache
from pipeline.grading.machines import Machine, Toolchains
from pipeline.grading.preparer import Preparer
from pipeline.kinds.jobs import Job, JobTools
from pipeline.kinds.preparations import Preparation
from pipeline.sandbox.pool import Pool, Sandboxes

R = TypeVar("R")
# This is long enough for a verdict to reach its team before we use the cores again.
_REST_SECONDS = 0.05


class LocalExecutor:
    name = "server"
    note = ""

    def __init__(self, pool: Pool, builds: BuildCache, slots: int, spares: int = 0) -> None:
        """Makes an executor that, while it rests, starts `spares` sandboxes for the next push.

        Only a server or a worker keeps spares. Those run for long, so they also prepare toolchains in the background,
        and not within their jobs.
        """
        self.slots = slots
        self.pool = pool
        self.builds = builds
        self._spares = spares
        self._preparer = Preparer(pool)
        self._threads = ThreadPoolExecutor(slots, "job")
        self._lent: set[Sandboxes] = set()
        self._resting: asyncio.TimerHandle | None = None

    def machines(self) -> Sequence[Machine]:
        return [self]

    def watch(self, changed: Callable[[], None]) -> None:
        """Does nothing, since this machine's slots never change."""

    def takes(self, toolchains: Toolchains) -> bool:
        return True

    def prepare_soon(self, preparation: Preparation) -> None:
        self._preparer.prepare_soon(preparation)

    async def execute(self, job: Job[R]) -> R:
        return await self.execute_in(JobTools(Sandboxes(self.pool), self.builds), job)

    async def execute_in(self, tools: JobTools, job: Job[R]) -> R:
        self._wake()
        if self._spares:
            tools = replace(tools, prepare_soon=self.prepare_soon)
        self._lent.add(sandboxes := tools.sandboxes)
        try:
            return await asyncio.wrap_future(self._threads.submit(job.execute, tools))
        finally:
            sandboxes.interrupt()
            self._lent.discard(sandboxes)

    def rest(self) -> None:
        self._wake()
        self._resting = asyncio.get_running_loop().call_later(_REST_SECONDS, self.pool.keep_ready, self._spares)

    def _wake(self) -> None:
        if self._resting:
            self._resting.cancel()

    def close(self) -> None:
        for sandboxes in self._lent:
            sandboxes.interrupt()
        self._threads.shutdown(cancel_futures=True)
        self._preparer.close()
