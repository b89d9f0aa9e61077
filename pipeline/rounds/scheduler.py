"""Settles sealed rounds, in order, and has the next one rehearsed meanwhile."""

import asyncio
import logging
from dataclasses import dataclass, field
from functools import partial

from pipeline.model.exhibits import Exhibit
from pipeline.model.records import Attempt, Round, Seal, Status
from pipeline.model.terms import Terms
from pipeline.rounds import clock as clocks
from pipeline.rounds import settlement
from pipeline.rounds.attempts import Attempts
from pipeline.rounds.entries import Entries
from pipeline.rounds.heats import SEALED, Heats, Lineup
from pipeline.rounds.loops import Signal, persist
from pipeline.rounds.registry import Registry
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.store.rounds import Rounds

log = logging.getLogger(__name__)


@dataclass
class Scheduler:
    terms: Terms
    store: Rounds
    timekeeper: Timekeeper
    registry: Registry
    entries: Entries
    heats: Heats
    attempts: Attempts
    changed: Signal
    settled: Round
    statuses: dict[tuple[str, str], Status]
    _stale: asyncio.Event = field(default_factory=asyncio.Event)

    async def run(self) -> None:
        while True:
            await self.changed.until(self._next_seal)
            await persist(f"settle round {self.settled.number + 1}", self._settle)

    def _next_seal(self) -> Seal | None:
        return next((seal for seal in self.timekeeper.clock.seals if seal.round > self.settled.number), None)

    async def _settle(self) -> None:
        if seal := self._next_seal():
            await self.registry.wait_for_stamps(seal.round)
            commits, lineup = await self._lineup(seal.round)
            results, attempts = await asyncio.gather(self.heats.play(self.settled, lineup), self._attempts(seal.round))
            failures = {name: reason for (_, name), reason in self.attempts.failures.items()}
            played = settlement.Played(seal, commits, lineup, attempts, results, failures)
            done, changed = settlement.settle(self.terms, self.settled, self.statuses, played)
            exhibits = [Exhibit(name, done.number, block) for name, each in results.items() for block in each.exhibits]
            await self.store.settle(done, list(changed.values()), exhibits)
            self.settled = done
            self.statuses |= changed
            self.changed.send()
            await self.timekeeper.change(lambda clock, *_: clocks.forget(clock, done.number))
            for name, reason in done.failures.items():
                log.error("Round %d: grading %s failed in part. %s", done.number, name, reason)

    async def _attempts(self, number: int) -> dict[str, dict[str, list[Attempt]]]:
        if number == self.terms.schedule.rounds:
            # No later round could publish what a retry finds.
            await asyncio.gather(*(self.attempts.retry(*pending, SEALED) for pending in list(self.attempts.failures)))
        teams = [team.id for team in self.terms.teams if self.attempts.policies]
        histories = (self.attempts.history(team, lambda push: (push.round or 0) <= number, SEALED) for team in teams)
        return dict(zip(teams, await asyncio.gather(*histories), strict=True))

    def rehearse_soon(self) -> None:
        self._stale.set()

    async def rehearse(self) -> None:
        while True:
            await self._stale.wait()
            # Pushes come in bursts, and each rehearsal looks at every team.
            await asyncio.sleep(0.05 + 0.002 * len(self.terms.teams))
            self._stale.clear()
            await persist("run ahead of the deadline", partial(self._rehearse, self.settled))

    async def _rehearse(self, last: Round) -> None:
        _, lineup = await self._lineup(last.number + 1)
        if self.timekeeper.clock.round <= last.number + 1 <= self.terms.schedule.rounds:
            self.heats.rehearse(last, lineup)

    async def _lineup(self, number: int) -> tuple[dict[str, str], Lineup]:
        commits = {team.id: self.registry.counted(team.id, number) for team in self.terms.teams}
        return commits, await asyncio.to_thread(lambda: {t: self.entries.at(t, c) for t, c in commits.items()})
