"""Holds the one clock. Nothing acts on a change to it before that change is journalled."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace

from pipeline.model.records import Clock
from pipeline.model.terms import Schedule
from pipeline.rounds import clock as clocks
from pipeline.rounds.loops import Signal, persist
from pipeline.store.contests import Contests

HEARTBEAT = 1.0
log = logging.getLogger(__name__)


class Timekeeper:
    def __init__(
        self,
        store: Contests,
        clock: Clock,
        schedule: Schedule,
        changed: Signal,
        on_start: Callable[[], Awaitable[None]],
    ) -> None:
        self.clock = clock
        self._store = store
        self._schedule = schedule
        self._changed = changed
        self._on_start = on_start
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def now(self) -> AsyncIterator[float]:
        """Yields the time. Within the block, `clock` is right for that time and no round is sealed."""
        async with self._lock:
            now = time.time()
            await self._save(clocks.tick(self.clock, self._schedule, now), now)
            yield now

    async def change(self, how: Callable[[Clock, Schedule, float], Clock]) -> Clock:
        async with self.now() as now:
            await self._save(how(self.clock, self._schedule, now), now)
            return self.clock

    async def resume(self) -> None:
        """Call it first: the time since the last heartbeat was downtime, however short."""
        now = time.time()
        await self._save(clocks.resume(self.clock, now), now)

    async def run(self) -> None:
        while True:
            await persist("keep the clock", lambda: self.change(lambda clock, *_: clock))
            due = self.clock.deadline or (self.clock.round == 0 and self._schedule.start)
            await asyncio.sleep(min(HEARTBEAT, due - time.time()) if due else HEARTBEAT)

    async def _save(self, clock: Clock, now: float) -> None:
        before = self.clock
        moved = replace(clock, heartbeat=before.heartbeat) != before
        if not moved and abs(now - before.heartbeat) < HEARTBEAT / 2:
            return
        await self._store.save_clock(clock, journalled=moved)
        if clock.round and not before.round:
            await self._on_start()
        self.clock = clock
        if moved:
            for event in clock.events:
                if event not in before.events:
                    log.info("%s", event.text)
            self._changed.send()
