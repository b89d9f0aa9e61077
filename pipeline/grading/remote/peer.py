"""One worker, as the server sees it: what it has proved, and so which jobs it takes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from pipeline import conda, wording
from pipeline.grading.machines import Declined, Lost, Toolchains
from pipeline.grading.packing import pack
from pipeline.grading.worker_toolchains import Offer, describe_gap
from pipeline.kinds.jobs import Job
from pipeline.model.documents import decode

R = TypeVar("R")
# After this many jobs in a row that gave no result, a worker sits out, or it would swallow the whole queue.
_MOST_FAILURES = 3
log = logging.getLogger(__name__)


class Peer:
    def __init__(self, give_order: Callable[..., Awaitable[Any]], changed: Callable[[], None]) -> None:
        self.name, self.slots, self.note = "a newcomer", 0, ""
        self._give_order, self._changed = give_order, changed
        self._offered = self._failures = 0
        self.is_gone = False
        # For each toolchain of the server, why the worker cannot take its jobs.
        self._gaps: dict[conda.Packages, str] = {}
        self._proven: Toolchains = frozenset()
        self._tasks: list[asyncio.Task[None]] = []

    def takes(self, toolchains: Toolchains) -> bool:
        return not self.is_gone and toolchains <= self._proven

    def prove(self, demands: Mapping[conda.Packages, asyncio.Task[str]]) -> None:
        for pinned, demand in demands.items():
            if demand.done() and pinned not in self._gaps:
                self._gaps[pinned] = "It is being proved."
                self._tasks.append(asyncio.create_task(self._prove(pinned, demand.result())))
                self._update()

    def leave(self) -> None:
        if self._offered:
            log.info("Worker %s has left. Its jobs run elsewhere.", self.name)
        for task in self._tasks:
            task.cancel()
        self._changed()

    async def execute(self, job: Job[R]) -> R:
        try:
            result: R = decode(job.result, await self._give_order("run", *pack(job)))
        except Lost:
            self.is_gone = True
            raise
        except Exception as error:
            log.warning("Worker %s gave no result, so the job runs elsewhere: %s", self.name, error)
            self._failures += 1
            if self._failures == _MOST_FAILURES:
                self._tasks.append(asyncio.create_task(self._sit_out()))
            raise Declined from error
        self._failures = 0
        return result

    async def _prove(self, pinned: conda.Packages, demand: str) -> None:
        while self._gaps[pinned]:
            try:
                offer = decode(Offer, await self._give_order("prove", demand, {}))
                self.name, self._offered, self._gaps[pinned] = wording.clip(offer.name, 60), offer.slots, offer.gap
            except Exception as error:
                self._gaps[pinned] = str(error) or "It gave no answer."
            self._update()
            await asyncio.sleep(60)

    async def _sit_out(self) -> None:
        self._update()
        await asyncio.sleep(30)
        self._failures = 0
        self._update()

    def _update(self) -> None:
        self._proven = frozenset(pinned for pinned, gap in self._gaps.items() if not gap)
        slots = self._offered if () in self._proven else 0
        note = " ".join(describe_gap(pinned, gap) for pinned, gap in self._gaps.items() if gap)
        if self._failures >= _MOST_FAILURES:
            slots, note = 0, f"It sits out, since its last {_MOST_FAILURES} jobs failed."
        if self._offered and (slots, note) != (self.slots, self.note):
            self.slots, self.note = slots, note
            log.info("%s", f"Worker {self.name} offers {wording.count(slots, 'slot')}. {note}".strip())
        self._changed()
