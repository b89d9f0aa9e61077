"""Background tasks that end together."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any


class Chores:
    def __init__(self) -> None:
        # Awaiting it raises the first exception of any task.
        self.failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Any], may_fail: bool = False) -> asyncio.Task[Any]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(partial(self._finish, may_fail))
        return task

    def _finish(self, may_fail: bool, task: asyncio.Task[Any]) -> None:
        self._tasks.remove(task)
        if not task.cancelled() and (error := task.exception()) and not may_fail:
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        if not self.failure.done():
            self.failure.set_exception(error)

    async def aclose(self) -> None:
        self.failure.cancel()
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks, timeout=0.1)
