"""Judges the open round ahead of its deadline, so that little is left to do when it closes."""

import asyncio
import time
from collections.abc import Collection
from dataclasses import dataclass, field

from pipeline.background import BackgroundTasks, Signal, both
from pipeline.rounds.challenge_judge import ChallengeJudge
from pipeline.rounds.plan import RoundPlan
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults

# This is long enough for a verdict to reach its team before we use the cores again.
_PAUSE_SECONDS = 0.05


@dataclass
class Rehearser:
    """Rehearses whatever it is told may be out of date: all of the open round, or what one push changed."""

    state: ContestState
    challenges: ChallengeJudge
    tasks: BackgroundTasks
    faults: Faults
    # What is out of date: everything, challenges where teams meet, and single entries by challenge and team.
    _is_all_stale: bool = False
    _stale_fields: set[str] = field(default_factory=set)
    _stale_entries: set[tuple[str, str]] = field(default_factory=set)
    _changed: Signal = field(default_factory=Signal)
    # Held while entries are read, or a slow reading of all teams could replace a newer one of a single team.
    _reading: asyncio.Lock = field(default_factory=asyncio.Lock)

    def rehearse_soon(self) -> None:
        self._is_all_stale = True
        self._changed.send()

    def rehearse_push(self, team: str, names: Collection[str]) -> None:
        """Notes that a push has changed the team's entries for these challenges."""
        for challenge in self.state.spec.challenges:
            if challenge.name in names and challenge.has_rivals:
                self._stale_fields.add(challenge.name)
            elif challenge.name in names and not challenge.policy:
                self._stale_entries.add((challenge.name, team))
        self._changed.send()

    async def run(self) -> None:
        await both(self._follow_rounds(), self._follow_entries())

    async def _follow_rounds(self) -> None:
        while True:
            await self._changed.until(lambda: self._is_all_stale or self._stale_fields)
            # Changes come in bursts, and each of these rehearsals looks at every team.
            await asyncio.sleep(_PAUSE_SECONDS + 0.002 * len(self.state.deployment.teams))
            is_all, names = self._is_all_stale, self._stale_fields
            self._is_all_stale, self._stale_fields = False, set()
            async with self._reading:
                for name in [None] if is_all else names:
                    await self._rehearse(name)

    async def _follow_entries(self) -> None:
        while True:
            await self._changed.until(lambda: self._stale_entries)
            await asyncio.sleep(_PAUSE_SECONDS)
            async with self._reading:
                entries, self._stale_entries = self._stale_entries, set()
                await asyncio.gather(*(self._rehearse(name, team) for name, team in entries))

    async def _rehearse(self, name: str | None, team: str | None = None) -> None:
        """Rehearses the open round, or one challenge of it, or one team's entry for that."""

        async def rehearse() -> None:
            before, clock = self.state.history, self.state.clock
            if clock.round > before.last.number + 1 or clock.is_over:
                return
            closing = max(clock.deadline or 0, time.time())
            plan = RoundPlan.of(self.state, before.last.number + 1, closing)
            if not name:
                await self.challenges.rehearse(plan, self.tasks)
            elif name in plan.challenges and (not team or team in self.state.deployment.teams):
                await self.challenges.rehearse_challenge(plan, name, team, self.tasks)

        await self.faults.retry_or_record("run ahead of the deadline", rehearse)
