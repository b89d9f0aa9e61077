"""Runs jobs on this machine, no more at once than it has cores."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from pipeline.kinds.jobs import BuildStore, Job, Workshop
from pipeline.sandbox.pool import Pool, Sandboxes

R = TypeVar("R")
# Long enough for a verdict to reach its team before we use the cores again.
_REST_SECONDS = 0.05


class LocalExecutor:
    def __init__(self, pool: Pool, builds: BuildStore, slots: int, spares: int = 0) -> None:
        """While resting, it starts `spares` sandboxes for the next push."""
        self.slots = slots
        self._pool = pool
        self._builds = builds
        self._spares = spares
        self._threads = ThreadPoolExecutor(slots, "job")
        self._lent: set[Sandboxes] = set()
        self._resting: asyncio.TimerHandle | None = None

    async def execute(self, job: Job[R]) -> R:
        self._wake()
        self._lent.add(sandboxes := Sandboxes(self._pool))
        try:
            return await asyncio.wrap_future(self._threads.submit(job.execute, Workshop(sandboxes, self._builds)))
        finally:
            sandboxes.interrupt()
            self._lent.discard(sandboxes)

    def rest(self) -> None:
        self._wake()
        self._resting = asyncio.get_running_loop().call_later(_REST_SECONDS, self._pool.keep_ready, self._spares)

    def _wake(self) -> None:
        if self._resting:
            self._resting.cancel()

    def close(self) -> None:
        for sandboxes in self._lent:
            sandboxes.interrupt()
        self._threads.shutdown(cancel_futures=True)
