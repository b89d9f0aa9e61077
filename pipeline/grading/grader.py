"""Turns wanted jobs into results: stored ones if there are any, and each new one only once."""

import asyncio
import logging
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, TypeVar

from pipeline.grading.order import Line, Urgency, Want, to_displace
from pipeline.kinds.jobs import Job, Runner
from pipeline.model.documents import decode, encode
from pipeline.model.errors import JudgeError

R = TypeVar("R")
TRIES = 3
# How long a push waits before a job gives way to it, and how long a job that nobody wants runs on.
GRACE_SECONDS = 0.15
# Results kept in memory, by the length of their repr.
_REMEMBERED = 20_000_000
log = logging.getLogger(__name__)


class Results(Protocol):
    """Results as JSON, by the key of their job."""

    async def get(self, key: str) -> Any | None: ...

    async def put(self, key: str, result: Any) -> None: ...


class Executor(Protocol):
    slots: int

    async def execute(self, job: Job[R]) -> R:
        """Cancelling it stops the job."""

    def rest(self) -> None:
        """Says that there is nothing to do for now."""


@dataclass(eq=False)
class _Ticket:
    job: Job[Any]
    key: str
    waiters: dict[asyncio.Future[Any], Want] = field(default_factory=dict)
    failures: int = 0


class Grader:
    def __init__(self, executor: Executor, results: Results | None) -> None:
        """With no `results`, nothing is read from earlier runs or kept for later ones."""
        self._executor = executor
        self._results = results
        self._recent: dict[str, tuple[Any, int]] = {}
        self._remembered = 0
        self._tickets: dict[str, _Ticket] = {}
        self._line: Line[_Ticket] = Line()
        # In the order in which they started, each with the owner whose turn it took.
        self._running: dict[_Ticket, tuple[str, asyncio.Task[Any]]] = {}
        self._review: asyncio.TimerHandle | None = None
        self._closed = False

    @property
    def backlog(self) -> int:
        return len(self._tickets)

    def runner(self, want: Want, salt: str = "") -> Runner:
        """Under a new `salt`, as for a rejudge, no earlier result is used."""

        async def run(job: Job[R]) -> R:
            result: R = await self._result(job, job.key + salt, want)
            return result

        return run

    async def _result(self, job: Job[Any], key: str, want: Want) -> Any:
        unknown = key not in self._recent and key not in self._tickets
        if unknown and self._results and (stored := await self._results.get(key)) is not None:
            self._remember(key, decode(job.result, stored))
        if key in self._recent:
            self._recent[key] = self._recent.pop(key)
            return self._recent[key][0]

        ticket = self._tickets.setdefault(key, _Ticket(job, key))
        waiter = asyncio.get_running_loop().create_future()
        if want not in ticket.waiters.values():
            self._line.join(ticket, want)
        ticket.waiters[waiter] = want
        self._dispatch()
        try:
            return await waiter
        finally:
            del ticket.waiters[waiter]
            self._forget_if_unwanted(ticket)

    def _remember(self, key: str, result: Any) -> Any:
        if key not in self._recent:
            self._recent[key] = result, len(repr(result)) + len(key)
            self._remembered += self._recent[key][1]
        while self._remembered > _REMEMBERED and len(self._recent) > 1:
            self._remembered -= self._recent.pop(next(iter(self._recent)))[1]
        return result

    def _forget_if_unwanted(self, ticket: _Ticket) -> None:
        if not ticket.waiters and ticket not in self._running and self._tickets.get(ticket.key) is ticket:
            del self._tickets[ticket.key]

    def _is_due(self, ticket: _Ticket, want: Want) -> bool:
        is_open = self._tickets.get(ticket.key) is ticket
        return is_open and ticket not in self._running and want in ticket.waiters.values()

    def _busy(self) -> Counter[str]:
        return Counter(owner for owner, _ in self._running.values())

    def _dispatch(self) -> None:
        if self._closed:
            return
        while len(self._running) < self._executor.slots and (taken := self._line.take(self._is_due, self._busy())):
            ticket, owner = taken
            task = asyncio.create_task(self._work(ticket))
            self._running[ticket] = owner, task
            task.add_done_callback(partial(self._finish, ticket))
        if not self._running:
            self._executor.rest()
        elif not self._review:
            self._review = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._make_way, None)

    def _make_way(self, waited_before: object) -> None:
        """Stops jobs that nobody wants, and one that is in the way of a push. Any job can be run again."""
        for ticket, (_, task) in self._running.items():
            if not ticket.waiters:
                task.cancel()
        waiting = self._line.first_left_out(self._is_due, self._busy())
        if waiting and waiting is waited_before:
            held = [
                (ticket, Want(min((w.urgency for w in ticket.waiters.values()), default=Urgency.LATER), owner))
                for ticket, (owner, _) in self._running.items()
            ]
            if victim := to_displace(held):
                self._running[victim][1].cancel()
        later = asyncio.get_running_loop().call_later
        self._review = later(GRACE_SECONDS, self._make_way, waiting) if self._running else None

    async def _work(self, ticket: _Ticket) -> Any:
        try:
            result = await self._executor.execute(ticket.job)
        except Exception as error:
            raise JudgeError(str(error) if isinstance(error, JudgeError | OSError) else repr(error)) from error
        if self._results:
            await self._results.put(ticket.key, encode(result))
        return self._remember(ticket.key, result)

    def _finish(self, ticket: _Ticket, task: asyncio.Task[Any]) -> None:
        del self._running[ticket]
        error = None if task.cancelled() else task.exception()
        if isinstance(error, JudgeError) and not self._closed:
            ticket.failures += 1
            log.warning("A job failed (try %d of %d): %s", ticket.failures, TRIES, error)
        if task.cancelled() or (isinstance(error, JudgeError) and ticket.failures < TRIES):
            # At the back, so that a job that keeps failing holds up nobody.
            for want in set(ticket.waiters.values()):
                self._line.join(ticket, want)
            self._forget_if_unwanted(ticket)
        else:
            del self._tickets[ticket.key]
            for waiter in ticket.waiters:
                if not waiter.done():
                    waiter.set_exception(error) if error else waiter.set_result(task.result())
        # The waiters go first: the next job that one of them asks for may be the most urgent.
        asyncio.get_running_loop().call_soon(self._dispatch)

    def close(self) -> None:
        self._closed = True
        for _, task in self._running.values():
            task.cancel()
