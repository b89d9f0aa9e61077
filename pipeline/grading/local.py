"""Runs jobs on this machine, no more at once than it has cores."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from pipeline.kinds.jobs import Job, Workshop

R = TypeVar("R")
# Long enough for a verdict to reach its team before we use the cores again.
_REST_SECONDS = 0.05


def cores() -> int:
    return len(os.sched_getaffinity(0))


class LocalExecutor:
    def __init__(self, workshop: Workshop, slots: int, spares: int = 0) -> None:
        """While resting, it starts `spares` sandboxes for the next push."""
        self.slots = slots
        self._workshop = workshop
        self._spares = spares
        self._threads = ThreadPoolExecutor(slots, "job")
        self._resting: asyncio.TimerHandle | None = None

    async def execute(self, job: Job[R]) -> R:
        self._wake()
        return await asyncio.get_running_loop().run_in_executor(self._threads, job.execute, self._workshop)

    def rest(self) -> None:
        self._wake()
        prepare = self._workshop.sandboxes.keep_ready
        self._resting = asyncio.get_running_loop().call_later(_REST_SECONDS, prepare, self._spares)

    def _wake(self) -> None:
        if self._resting:
            self._resting.cancel()

    def close(self) -> None:
        self._workshop.sandboxes.close()
        self._threads.shutdown(cancel_futures=True)
