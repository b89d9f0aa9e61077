"""Settles sealed rounds, in order."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from pipeline import wording
from pipeline.background import Signal
from pipeline.grading.order import SEALED
from pipeline.model.errors import describe
from pipeline.model.history import Settled
from pipeline.model.records import Seal
from pipeline.rounds import clock as clocks
from pipeline.rounds import settlement
from pipeline.rounds.judge import Judge
from pipeline.rounds.pending import Pending
from pipeline.rounds.plan import RoundPlan
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults, is_temporary
from pipeline.store.rounds import RoundStore

# A round that could not even be carried forward is tried again after a deploy, or after this long.
_STUCK_SECONDS = 60
log = logging.getLogger(__name__)


@dataclass
class Scheduler:
    """Waits for a round to be sealed, has it judged, and stores it. That one write settles the round."""

    state: ContestState
    timekeeper: Timekeeper
    judge: Judge
    pending: Pending
    rounds: RoundStore
    faults: Faults
    # Returns once every push that was stamped for a round has landed or failed.
    wait_for_stamps: Callable[[int], Awaitable[None]]
    # Held by whatever changes the settled rounds, or needs them to keep still.
    settling: asyncio.Lock
    changed: Signal = field(default_factory=Signal)

    async def run(self) -> None:
        while True:
            await self.changed.until(self._next_seal)
            deployment, number = self.state.deployment, self.state.history.last.number + 1
            if not await self.faults.retry_or_record(f"settle round {number}", self._settle):
                with suppress(TimeoutError):
                    async with asyncio.timeout(_STUCK_SECONDS):
                        await self.state.until_replaced(deployment)

    def _next_seal(self) -> Seal | None:
        last = self.state.history.last.number
        return next((seal for seal in self.state.clock.seals if seal.round > last), None)

    async def _settle(self) -> None:
        state = self.state
        if not (seal := self._next_seal()):
            return
        await self.wait_for_stamps(seal.round)
        async with self.settling:
            is_last = state.clock.ends_with(seal.round)
            await (self.pending.retry_all(SEALED) if is_last else self.pending.retry_fixed(SEALED))
            before = state.history
            plan = RoundPlan.of(self.state, seal.round, seal.time)
            try:
                settled = await self._store(plan, seal, await self.judge.play(plan, SEALED))
            except Exception as error:
                if is_temporary(error):
                    raise
                log.exception("Round %d could not be judged, so every result stays as it was.", seal.round)
                failures = dict.fromkeys(plan.challenges, f"The round could not be judged. {describe(error)}")
                settled = await self._store(plan, seal, settlement.JudgedRound({}, {}, failures, (), {}, [*failures]))
            state.add_round(settled)
            await self.timekeeper.change(lambda clock, *_: clocks.forget(clock, seal.round))
            if settled.displays:
                await self.rounds.prune(seal.round, state.clock.frozen_after)
                await self.rounds.prune_matches([*before.displays, *state.history.displays], state.clock.frozen_after)
        for name, reason in settled.round.failures.items():
            if reason != before.last.failures.get(name):
                log.error("Round %d: grading %s failed in part. %s", seal.round, name, reason)
        if is_last and (pending := len(self.pending.all())):
            log.error("The standings are not final: the contest has %s.", wording.count(pending, "pending attempt"))

    async def _store(self, plan: RoundPlan, seal: Seal, played: settlement.JudgedRound) -> Settled:
        settled = await asyncio.to_thread(settlement.settle, plan.deployments, self.state.history, seal, played)
        await self.rounds.save(settled, self.state.history)
        return settled
