"""What long-running asyncio work has in common: tasks that end together, and a signal to wait on."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")


async def both(first: Awaitable[object], second: Awaitable[object]) -> None:
    """Runs both to their end even if one fails, so that no thread of this try is still at work during a retry."""
    for result in await asyncio.gather(first, second, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result


class BackgroundTasks:
    """A group of tasks that are all cancelled when it is closed."""

    def __init__(self, on_failure: Callable[[BaseException], None] | None = None) -> None:
        """Without `on_failure`, the first exception of any task is raised by awaiting `failure`."""
        self.failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._on_failure = on_failure or self.fail
        self._running: set[asyncio.Task[Any]] = set()
        self._closed = False

    def start(self, work: Coroutine[Any, Any, T], may_fail: bool = False) -> asyncio.Task[T]:
        self._running.add(task := asyncio.create_task(work))
        task.add_done_callback(partial(self._end, may_fail))
        if self._closed:
            task.cancel()
        return task

    def fail(self, error: BaseException) -> None:
        if not self.failure.done():
            self.failure.set_exception(error)

    def _end(self, may_fail: bool, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()) and not may_fail:
            self._on_failure(error)

    async def aclose(self) -> None:
        self._closed = True
        self.failure.cancel()
        # More than once: `wait_for` can swallow a cancellation that comes just as its wait ends.
        while running := [task for task in self._running if task.cancel()]:
            await asyncio.wait(running, timeout=0.5)


class Signal:
    """Lets tasks wait for a condition on state that only the event loop changes."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def send(self) -> None:
        self._event.set()
        self._event.clear()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._event.wait()
