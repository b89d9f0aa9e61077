"""What the server's long-running tasks have in common."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from pymongo.errors import PyMongoError

T = TypeVar("T")
log = logging.getLogger(__name__)


async def persist(what: str, attempt: Callable[[], Awaitable[T]]) -> T:
    """Tries until it works: a full disk or an absent database must delay the contest, not end it."""
    pause = 0.5
    while True:
        try:
            return await attempt()
        except Exception as error:
            expected = isinstance(error, OSError | PyMongoError)
            log.error("Could not %s, and will try again: %s", what, error, exc_info=not expected)
        await asyncio.sleep(pause)
        pause = min(2 * pause, 5)


async def both(first: Awaitable[object], second: Awaitable[object]) -> None:
    """Both run to their end even if one fails, so that a retry never meets a thread of this try."""
    for result in await asyncio.gather(first, second, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result


class Tasks:
    """Background work that ends with the server. What is cut short is found again at the next start."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self._closed = False

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        if self._closed:
            task.cancel()
        return task

    async def aclose(self) -> None:
        self._closed = True
        # More than once: `wait_for` can swallow a cancellation that comes just as its wait ends.
        while running := [task for task in self._running if task.cancel()]:
            ended = asyncio.gather(*running, return_exceptions=True)
            await asyncio.wait([ended], timeout=1)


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
