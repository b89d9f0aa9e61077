"""Turns wanted jobs into results: stored ones if there are any, and each new one only once."""

import asyncio
import logging
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from pipeline.grading.order import Line, Want
from pipeline.kinds.jobs import Job, Runner
from pipeline.model.documents import decode, encode
from pipeline.model.errors import JudgeError

R = TypeVar("R")
TRIES = 3
_REMEMBERED = 50_000
log = logging.getLogger(__name__)


class Results(Protocol):
    """Results as JSON, by the key of their job."""

    async def get(self, key: str) -> Any | None: ...

    async def put(self, key: str, result: Any) -> None: ...


class Executor(Protocol):
    slots: int

    async def execute(self, job: Job[R]) -> R: ...

    def rest(self) -> None:
        """Says that there is nothing to do for now."""


@dataclass(eq=False)
class _Ticket:
    job: Job[Any]
    waiters: set[asyncio.Future[Any]] = field(default_factory=set)
    wants: set[Want] = field(default_factory=set)
    started: bool = False


class Grader:
    def __init__(self, executor: Executor, results: Results | None) -> None:
        """With no `results`, nothing is read from earlier runs or kept for later ones."""
        self._executor = executor
        self._results = results
        self._recent: dict[str, Any] = {}
        self._tickets: dict[str, _Ticket] = {}
        self._line: Line[_Ticket] = Line()
        self._running: set[asyncio.Task[None]] = set()

    @property
    def backlog(self) -> int:
        return len(self._tickets)

    def runner(self, want: Want) -> Runner:
        async def run(job: Job[R]) -> R:
            result: R = await self._result(job, want)
            return result

        return run

    async def _result(self, job: Job[Any], want: Want) -> Any:
        key = job.key
        unknown = key not in self._recent and key not in self._tickets
        if unknown and self._results and (stored := await self._results.get(key)) is not None:
            self._remember(key, decode(job.result, stored))
        if key in self._recent:
            return self._remember(key, self._recent.pop(key))

        ticket = self._tickets.setdefault(key, _Ticket(job))
        waiter = asyncio.get_running_loop().create_future()
        ticket.waiters.add(waiter)
        if want not in ticket.wants:
            ticket.wants.add(want)
            self._line.join(ticket, want)
        self._dispatch()
        try:
            return await waiter
        finally:
            ticket.waiters.discard(waiter)
            if not ticket.waiters and not ticket.started:
                del self._tickets[key]

    def _remember(self, key: str, result: Any) -> Any:
        self._recent[key] = result
        if len(self._recent) > _REMEMBERED:
            del self._recent[next(iter(self._recent))]
        return result

    def _dispatch(self) -> None:
        while len(self._running) < self._executor.slots:
            if not (taken := self._line.take(lambda ticket: bool(ticket.waiters) and not ticket.started)):
                break
            taken[0].started = True
            self._running.add(asyncio.create_task(self._work(*taken)))
        if not self._running:
            self._executor.rest()

    async def _work(self, ticket: _Ticket, owner: str) -> None:
        key = ticket.job.key
        try:
            result = await self._try(ticket.job)
            if self._results:
                await self._results.put(key, encode(result))
            self._remember(key, result)
        except Exception as error:
            result = error
        del self._tickets[key]
        for waiter in ticket.waiters:
            if not waiter.done():
                (waiter.set_exception if isinstance(result, Exception) else waiter.set_result)(result)
        self._line.finished(owner)
        self._running.discard(asyncio.current_task())
        # The waiters go first: the next job that one of them asks for may be the most urgent.
        asyncio.get_running_loop().call_soon(self._dispatch)

    async def _try(self, job: Job[R]) -> R:
        for attempt in range(1, TRIES + 1):
            try:
                return await self._executor.execute(job)
            except Exception as error:
                failure = str(error) if isinstance(error, JudgeError | OSError) else repr(error)
                log.warning("A %s job failed (try %d of %d): %s", type(job).__name__, attempt, TRIES, failure)
        raise JudgeError(failure)

    def close(self) -> None:
        self._line = Line()
        for task in self._running:
            task.cancel()
