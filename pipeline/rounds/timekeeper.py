"""Moves the contest on as time passes. Nothing acts on a change to the clock before that change is journalled."""

import asyncio
import logging
import time
from bisect import insort
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple, TypeVar

from pipeline import wording
from pipeline.model.deployments import CheckResult
from pipeline.model.errors import JudgeError
from pipeline.model.records import Clock, Event, EventType
from pipeline.model.spec import Schedule
from pipeline.rounds import clock as clocks
from pipeline.rounds.deployment_writer import DeploymentWriter
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.store.contests import ContestStore

HEARTBEAT = 1.0
# The event loop needs up to so many turns to accept, read and mark a request that the kernel has received in full.
_TURNS_TO_READ = 12
Change = Callable[[Clock, Schedule, float], Clock]
T = TypeVar("T")
log = logging.getLogger(__name__)


class _Mark(NamedTuple):
    """A moment at which the clock must stop on its way, and the work to be done there."""

    time: float
    work: Callable[[float], Any]
    result: asyncio.Future[Any]


@dataclass
class Timekeeper:
    """Changes the running contest's clock and its deployment, but never past a push that waits to be timed."""

    state: ContestState
    store: ContestStore
    writer: DeploymentWriter
    faults: Faults
    # Returns the number of the last push that has been timed.
    last_receipt: Callable[[], int]
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    # In the order of their times.
    _marks: deque[_Mark] = field(default_factory=deque)
    _marked: asyncio.Event = field(default_factory=asyncio.Event)
    # The clock has been moved up to this time, so a mark that is earlier counts as of this time.
    _decided: float = 0

    @property
    def _schedule(self) -> Schedule:
        return self.state.deployment.spec.schedule

    async def count_downtime(self, has_new_version: bool) -> None:
        """Records the time since the last heartbeat as downtime, however short. Call it first, at each launch."""
        # A version that this launch has taken came after the downtime, so its due dates lost nothing.
        windows, now = () if has_new_version else self.state.contest.windows, time.time()
        self._decided = now
        await self._move_to(clocks.after_downtime(self.state.clock, self._schedule, now, windows), now)

    async def run(self) -> None:
        """Advances the contest at each heartbeat and each mark, and at the moment when a round or the start is due."""
        while True:
            self._marked.clear()
            if not await self.faults.retry_or_record("keep the clock", self._advance):
                while self._marks:
                    if not (result := self._marks.popleft().result).cancelled():
                        result.set_exception(JudgeError("The clock could not be kept."))
            clock = self.state.clock
            due = not clock.paused and (clock.deadline or (clock.round == 0 and self._schedule.start))
            with suppress(TimeoutError):
                async with asyncio.timeout(min(HEARTBEAT, due - time.time()) if due else HEARTBEAT):
                    await self._marked.wait()

    def mark(self, work: Callable[[float], T], at: float | None = None) -> asyncio.Future[T]:
        """Marks the present, or a moment ago. `work` is given that time while the clock and deployment are as of it.

        So it does not matter who holds the lock meanwhile, or for how long. Work is done in the order of the times.
        """
        insort(self._marks, mark := _Mark(at or time.time(), work, asyncio.Future()), key=lambda each: each.time)
        self._marked.set()
        return mark.result

    @asynccontextmanager
    async def advance_and_hold(self) -> AsyncIterator[float]:
        """Seals the rounds and opens the challenges that are due, and yields the time. Nothing moves in the block."""
        async with self._lock:
            now = time.time()
            # The host's clock may have stepped back.
            self._marks = deque(mark._replace(time=min(mark.time, now)) for mark in self._marks)
            self._decided = min(self._decided, now)
            # If the server has been busy, pushes that came before now are still unread.
            for _ in range(_TURNS_TO_READ):
                await asyncio.sleep(0)
            while self._marks and self._marks[0].time <= now:
                await self._pass_first_mark(now)
            self._decided = now
            await self._tick(now)
            yield now

    async def change(self, how: Change) -> Clock:
        """Applies one of the functions of `rounds/clock.py` as of now, and returns the new clock."""
        async with self.advance_and_hold() as now:
            await self._move_to(how(self.state.clock, self._schedule, now), now)
            return self.state.clock

    async def end(self) -> Clock:
        """Ends a contest that has a duration now, and returns the new clock."""
        async with self.advance_and_hold() as now:
            clock = clocks.end(self.state.clock, self._schedule, now)
            # All else knows the last round by the schedule. If the server stops between these two writes, the contest
            # goes on, and the open round lasts until its end.
            if clock.latest_round < self._schedule.rounds:
                deployment = await self.writer.write_last_round(self.state.deployments.all[-1], clock.latest_round)
                self.state.add_deployment(deployment, self.state.contest, None)
            await self._move_to(clock, now)
            return self.state.clock

    async def record(self, event_type: EventType, text: str, team: str = "") -> None:
        """Records an event as of now."""
        async with self.advance_and_hold() as now:
            await self.record_while_held(Event(event_type, now, text, team))

    async def record_while_held(self, *events: Event) -> None:
        """Records events in the open round, by one write. Call it within `advance_and_hold`."""
        if events:
            await self._move_to(reduce(clocks.note, events, self.state.clock), events[-1].time)

    async def deploy(self, version: str, proved: Mapping[str, CheckResult], clock: Clock, now: float) -> None:
        """Puts a version in force from that clock's open round on. Call it within `advance_and_hold`."""
        earlier = self.state.deployments.all
        deployment, contest, logins, opening = await self.writer.write(earlier, version, proved, clock, now)
        self.state.set_logins(logins)
        try:
            if clock.round:
                await self.writer.hand_out(replace(self.state.deployments, all=(*earlier, deployment)))
        finally:
            self.state.add_deployment(deployment, contest, opening)

    async def _advance(self) -> None:
        async with self.advance_and_hold():
            pass

    async def _pass_first_mark(self, now: float) -> None:
        mark = self._marks[0]
        self._decided = marked = max(mark.time, self._decided)
        if clocks.was_away(self.state.clock, now):
            await self._tick(now)
        elif marked > self.state.clock.heartbeat:
            await self._tick(marked)
        self._marks.remove(mark)
        if not mark.result.cancelled():
            try:
                mark.result.set_result(mark.work(marked))
            except Exception as error:
                mark.result.set_exception(error)

    async def _tick(self, now: float) -> None:
        clock = clocks.tick(self.state.clock, self._schedule, now, self.state.contest.windows, self.last_receipt())
        await self._move_to(clock, now)

    async def _move_to(self, clock: Clock, now: float) -> None:
        """Journals a new clock, opens the challenges that it brings, and only then lets others see it."""
        before = self.state.clock
        if clock.round and not before.round:
            await self._open_challenges(before, now)  # What opens at the very start belongs in each team's `main`.
        if replace(clock, heartbeat=before.heartbeat) != before:
            await self.store.save_clock(clock)
        elif abs(now - before.heartbeat) >= HEARTBEAT / 2:
            await self.store.save_heartbeat(clock.heartbeat)
        else:
            clock = before
        try:
            opened = await self._open_challenges(clock, now)
        finally:
            self.state.set_clock(clock)
            logged = len(before.events) if clock.round == before.round else 0
            for event in clock.events[logged:]:
                log.info("%s", "\n".join(wording.hanging(event.text)))
        if opened:
            await self.record_while_held(Event("opening", now, f"Opened: {', '.join(opened)}."))

    async def _open_challenges(self, clock: Clock, now: float) -> list[str]:
        """Opens the challenges whose time has come, and returns their names."""
        deployment = self.state.deployment
        due = [name for name in self.state.contest.open_at(clock.round, now) if name not in deployment.challenges]
        if due and not clock.is_over:
            await self.deploy(deployment.version, deployment.proved, clock, now)
            return due
        if clock.round:
            await self.writer.hand_out(self.state.deployments)
        return []
