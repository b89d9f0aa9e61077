"""Turns requested jobs into results: stored ones if there are any, and each new one only once."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol, TypeVar
from weakref import WeakSet

from cachetools import LRUCache
from pydantic import ValidationError

from pipeline import conda, progress
from pipeline.grading.isolation import AttemptIsolation
from pipeline.grading.machines import Declined, Executor, Load, Lost, Machine, Toolchains, toolchains_of
from pipeline.grading.order import JobQueue, JobRequest, Sort, Urgency, to_displace
from pipeline.grading.separation import Separation
from pipeline.kinds.jobs import Job, Runner
from pipeline.kinds.preparations import Preparation
from pipeline.model.attachments import WithAttachments
from pipeline.model.documents import decode, encode
from pipeline.model.errors import JudgeError, as_judge_error

R = TypeVar("R")
TRIES = 3
# A job that this many workers have lost may be what ends them, and stays on the server.
_LOSSES = 2
# How long a push waits before a job gives way to it, and how long a job that nobody waits for runs on.
GRACE_SECONDS = 0.15
# The results that were used last are kept in memory, up to this length of their reprs.
_RECENT_CAPACITY = 20_000_000
log = logging.getLogger(__name__)


class Results(Protocol):
    """Results as JSON, by the key of their job."""

    async def get(self, key: str) -> Any | None: ...

    async def put(self, key: str, result: Any) -> None: ...


@dataclass(eq=False)
class _Ticket:
    """A job that has no result yet, with all who wait for it."""

    job: Job[Any]
    key: str
    waiters: dict[asyncio.Future[Any], JobRequest] = field(default_factory=dict)
    failures: int = 0
    losses: int = 0

    @cached_property
    def toolchains(self) -> Toolchains:
        return toolchains_of(self.job)

    @property
    def urgency(self) -> Urgency:
        return min((request.urgency for request in self.waiters.values()), default=Urgency.LATER)

    @property
    def sort(self) -> Sort:
        return min((request.sort for request in self.waiters.values()), default=Sort.HIDDEN)


class _Running(NamedTuple):
    # The request whose turn the job took.
    request: JobRequest
    machine: Machine
    task: asyncio.Task[Any]
    sort: Sort


def _size_in_memory(result: object) -> int:
    return min(len(repr(result)) + 64, _RECENT_CAPACITY)


class Grader:
    def __init__(
        self,
        executor: Executor,
        results: Results | None,
        store_attachments: Callable[[Mapping[str, bytes]], None] | None = None,
    ) -> None:
        """Makes a grader. With no `results`, nothing is read from earlier runs or kept for later ones.

        `store_attachments` may block. Without it, results go on carrying the content of their attachments.
        """
        self._store_attachments = store_attachments
        self._executor = executor
        self._server = executor.machines()[0]
        self._results = results
        self._recent: LRUCache[str, Any] = LRUCache(_RECENT_CAPACITY, _size_in_memory)
        self._tickets: dict[str, _Ticket] = {}
        self._queue: JobQueue[_Ticket] = JobQueue()
        self._isolation: AttemptIsolation[_Ticket] = AttemptIsolation()
        # Running jobs are kept in the order in which they started.
        self._running: dict[_Ticket, _Running] = {}
        # What waiting jobs may need of a machine, so that the queue is not searched for one that is of no use.
        self._needs: set[Toolchains] = set()
        self._server_only: WeakSet[_Ticket] = WeakSet()
        self._review: asyncio.TimerHandle | None = None
        self._closed = False
        executor.watch(self._dispatch)

    @property
    def backlog(self) -> int:
        return len(self._tickets)

    @property
    def executors(self) -> list[Load]:
        """Returns the load of this machine, and then of each worker."""
        busy = self._loads()
        return [Load(each.name, each.slots, busy[each], each.note) for each in self._executor.machines()]

    def expect(self, pinned: conda.Packages, preparations: Iterable[Preparation] = ()) -> None:
        """Names a fetched toolchain ahead of its first job, so that it is prepared, and workers get it in good time."""
        self._server.takes(frozenset([pinned]))
        for preparation in preparations:
            self._executor.prepare_soon(preparation)

    def runner(self, request: JobRequest, salt: str = "") -> Runner:
        """Returns a function that runs jobs for `request`. Under a new `salt`, it uses no earlier result."""

        async def run(job: Job[R]) -> R:
            result: R = await self._result(job, job.key + salt, request)
            return result

        return run

    async def recall(self, job: Job[R], salt: str) -> R | None:
        """Returns the result that a job has got under that salt, or None if there is none. It runs nothing."""
        result: R | None = await self._stored(job, job.key + salt)
        return result

    async def _stored(self, job: Job[Any], key: str) -> Any | None:
        unknown = key not in self._recent and key not in self._tickets
        if unknown and self._results and (stored := await self._results.get(key)) is not None:
            with suppress(ValidationError):  # A result that cannot be read is as good as none.
                self._recent.setdefault(key, decode(job.result, stored))
        return self._recent.get(key)

    async def _result(self, job: Job[Any], key: str, request: JobRequest) -> Any:
        if (stored := await self._stored(job, key)) is not None:
            return stored

        ticket = self._tickets.setdefault(key, _Ticket(job, key))
        waiter = asyncio.get_running_loop().create_future()
        if request not in ticket.waiters.values():
            self._queue.join(ticket, request)
        ticket.waiters[waiter] = request
        self._isolation.wait(request, +1)
        self._needs.add(ticket.toolchains)
        self._dispatch()
        try:
            result = await waiter
            progress.current().jobs_done += 1
            return result
        finally:
            del ticket.waiters[waiter]
            self._forget_if_unawaited(ticket)
            self._isolation.wait(request, -1)
            if self._release(request.team):
                asyncio.get_running_loop().call_soon(self._dispatch)

    def _release(self, team: str) -> bool:
        for held in (released := self._isolation.release(team)):
            self._queue.join(*held)
        return bool(released)

    def _forget_if_unawaited(self, ticket: _Ticket) -> None:
        if not ticket.waiters and ticket not in self._running and self._tickets.get(ticket.key) is ticket:
            del self._tickets[ticket.key]

    def _is_due(self, ticket: _Ticket, request: JobRequest) -> bool:
        """Tells whether a queued job is to start for this request. One that isolation holds back is queued later."""
        is_open = self._tickets.get(ticket.key) is ticket
        is_wanted = is_open and ticket not in self._running and request in ticket.waiters.values()
        return is_wanted and not self._isolation.holds(ticket, request)

    def _busy(self) -> Counter[str]:
        return Counter(running.request.owner for running in self._running.values())

    def _loads(self) -> Counter[Machine]:
        return Counter(running.machine for running in self._running.values())

    def _fits(self, ticket: _Ticket, machine: Machine) -> bool:
        return machine is self._server if ticket in self._server_only else machine.takes(ticket.toolchains)

    def _is_of_use(self, machine: Machine) -> bool:
        return any(map(machine.takes, self._needs)) or (bool(self._server_only) and machine is self._server)

    def _separation(self) -> Separation[_Ticket]:
        return Separation((running.machine, running.sort) for running in self._running.values())

    def _places(self, ticket: _Ticket, machines: Sequence[Machine], separation: Separation[_Ticket]) -> list[Machine]:
        able = [machine for machine in machines if machine.slots and self._fits(ticket, machine)]
        return separation.places(ticket, ticket.sort, able)

    def _dispatch(self) -> None:
        """Starts waiting jobs for as long as a machine has a free slot for one."""
        if self._closed:
            return
        machines, busy, separation = self._executor.machines(), self._busy(), self._separation()
        loads = separation.loads

        def places(ticket: _Ticket) -> list[Machine]:
            return [] if all(map(separation.is_claimed, free)) else self._places(ticket, machines, separation)

        while (free := [m for m in machines if loads[m] < m.slots and self._is_of_use(m)]) and (
            taken := self._queue.take(self._is_due, busy, lambda ticket: bool(places(ticket)))
        ):
            ticket, request = taken
            # A push is answered soonest here, so other work goes to the workers first.
            is_push = ticket.urgency is Urgency.PUSH
            machine = max(places(ticket), key=lambda m: ((m is self._server) == is_push, m.slots - loads[m]))
            task = asyncio.create_task(self._work(ticket, machine))
            self._running[ticket] = _Running(request, machine, task, ticket.sort)
            self._isolation.start(ticket, request)
            task.add_done_callback(partial(self._finish, ticket))
            separation.start(machine, ticket.sort)
            busy[request.owner] += 1
        if not loads[self._server]:
            self._executor.rest()
        if self._running and not self._review:
            self._review = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._preempt, None)

    def _preempt(self, waited_before: object) -> None:
        """Stops jobs that nobody waits for, and one that is in the way of a push. Any job can be run again."""
        for ticket, running in self._running.items():
            if not ticket.waiters:
                running.task.cancel()
        waiting = self._queue.first_left_out(self._is_due, self._busy())
        if waiting and waiting is waited_before:
            self._make_room(waiting)
        later = asyncio.get_running_loop().call_later
        self._review = later(GRACE_SECONDS, self._preempt, waiting) if self._running else None

    def _make_room(self, waiting: _Ticket) -> None:
        """Stops one job, or else all that may give way on the machine that `waiting` needs to find empty."""
        machines, separation = self._executor.machines(), self._separation()
        self._places(waiting, machines, separation)
        claimed = separation.claims.get(waiting)
        held = {
            ticket: JobRequest(ticket.urgency, running.request.owner)
            for ticket, running in self._running.items()
            if self._fits(waiting, running.machine)
        }
        victim = to_displace(list(held.items()))
        if victim and (not claimed or self._running[victim].sort == waiting.sort):
            self._running[victim].task.cancel()
            return
        # An owner's job on another machine lets all of its jobs on this one give way.
        for ticket in [ticket for ticket in reversed(held) if self._running[ticket].machine is claimed]:
            request = held.pop(ticket)
            if request.urgency is not Urgency.PUSH or request in held.values():
                self._running[ticket].task.cancel()

    async def _work(self, ticket: _Ticket, machine: Machine) -> Any:
        try:
            result = await machine.execute(ticket.job)
        except (Lost, Declined) as error:
            ticket.losses += 1 if isinstance(error, Lost) else _LOSSES
            if ticket.losses >= _LOSSES:
                self._server_only.add(ticket)
            raise
        except Exception as error:
            raise JudgeError(str(error) if isinstance(error, JudgeError | OSError) else repr(error)) from error
        with as_judge_error():
            if self._store_attachments and isinstance(result, WithAttachments) and result.carried:
                await asyncio.to_thread(self._store_attachments, result.compressed())
                result = replace(result, carried={})
            if self._results:
                await self._results.put(ticket.key, encode(result))
            self._recent.setdefault(ticket.key, result)
        return result

    def _finish(self, ticket: _Ticket, task: asyncio.Task[Any]) -> None:
        """Gives the waiters a job's result or its error, or queues it again if it was stopped or has tries left."""
        started_for = self._running.pop(ticket).request
        self._isolation.end(ticket, started_for)
        self._release(started_for.team)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, JudgeError) and not self._closed:
            ticket.failures += 1
            log.warning("A job failed (try %d of %d): %s", ticket.failures, TRIES, error)
        is_unfinished = task.cancelled() or isinstance(error, Lost | Declined)
        if is_unfinished or (isinstance(error, JudgeError) and ticket.failures < TRIES):
            # It joins the back of the queue, so that a job that keeps failing holds up nobody.
            for request in set(ticket.waiters.values()):
                self._queue.join(ticket, request)
            self._forget_if_unawaited(ticket)
        else:
            del self._tickets[ticket.key]
            self._server_only.discard(ticket)
            for waiter in ticket.waiters:
                if not waiter.done():
                    waiter.set_exception(error) if error else waiter.set_result(task.result())
        # The waiters go first: the next job that one of them asks for may be the most urgent.
        asyncio.get_running_loop().call_soon(self._dispatch)

    def close(self) -> None:
        self._closed = True
        for running in self._running.values():
            running.task.cancel()
