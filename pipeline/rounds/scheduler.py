"""Settles sealed rounds, in order, and has the next one rehearsed meanwhile."""

import asyncio
import logging
from dataclasses import dataclass, field

from pipeline.grading.order import Urgency, Want
from pipeline.model.records import Seal
from pipeline.rounds import clock as clocks
from pipeline.rounds import settlement
from pipeline.rounds.judge import Judge
from pipeline.rounds.loops import Signal, persist
from pipeline.rounds.pending import Pending
from pipeline.rounds.registry import Registry
from pipeline.rounds.situation import Situation

# A sealed round takes turns with the pushes, or a team that never stops would hold it up.
SEALED = Want(Urgency.PUSH, "/")
log = logging.getLogger(__name__)


@dataclass
class Scheduler:
    situation: Situation
    registry: Registry
    judge: Judge
    pending: Pending
    changed: Signal
    # Held by whatever changes the settled rounds, or needs them to keep still.
    settling: asyncio.Lock = field(default_factory=asyncio.Lock)
    _stale: asyncio.Event = field(default_factory=asyncio.Event)

    async def run(self) -> None:
        while True:
            await self.changed.until(self._next_seal)
            await persist(f"settle round {self.situation.chronicle.last.number + 1}", self._settle)

    def _next_seal(self) -> Seal | None:
        last = self.situation.chronicle.last.number
        return next((seal for seal in self.situation.clock.seals if seal.round > last), None)

    async def _settle(self) -> None:
        situation = self.situation
        if not (seal := self._next_seal()):
            return
        await self.registry.wait_for_stamps(seal.round)
        async with self.settling:
            if situation.clock.is_over and seal.round + 1 == situation.clock.round:
                await self.pending.retry_all(SEALED)  # No later round could publish what a retry finds.
            before = situation.chronicle
            sitting = situation.sitting(seal.round, seal.time, before.last.states)
            played = await self.judge.play(sitting, SEALED)
            settled = await asyncio.to_thread(settlement.settle, sitting.editions, before, seal, played)
            await situation.store.save(settled)
            situation.chronicle = before.after(settled)
            await situation.timekeeper.change(lambda clock, *_: clocks.forget(clock, seal.round))
            if settled.exhibits:
                await situation.store.prune(seal.round, situation.clock.frozen_after)
        for name, reason in played.failures.items():
            log.error("Round %d: grading %s failed in part. %s", seal.round, name, reason)

    def rehearse_soon(self) -> None:
        self._stale.set()

    async def rehearse(self) -> None:
        while True:
            await self._stale.wait()
            # Pushes come in bursts, and each rehearsal looks at every team.
            await asyncio.sleep(0.05 + 0.002 * len(self.situation.releases.edition.teams))
            self._stale.clear()
            await persist("run ahead of the deadline", self._rehearse)

    async def _rehearse(self) -> None:
        last, clock = self.situation.chronicle.last, self.situation.clock
        if clock.round <= last.number + 1 and not clock.is_over:
            await self.judge.heats.rehearse(self.situation.sitting(last.number + 1, states=last.states))
