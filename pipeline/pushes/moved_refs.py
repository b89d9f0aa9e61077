"""Notices a team's `main` that was moved without a push, as by hand on the server."""

import asyncio
import logging
from dataclasses import dataclass, field
from functools import partial

from pipeline.background import BackgroundTasks
from pipeline.model.errors import BadInput
from pipeline.model.records import MAIN, Update
from pipeline.pushes.feedback import Feedback
from pipeline.pushes.receipts import ReceiptIssuer
from pipeline.repos.inspection import inspect_push
from pipeline.repos.teams import TeamRepos
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults

RESCAN_SECONDS = 30
log = logging.getLogger(__name__)


@dataclass
class MovedRefs:
    """Gives a receipt, as of now, to each `main` that differs from its team's last receipt."""

    state: ContestState
    timekeeper: Timekeeper
    repos: TeamRepos
    issuer: ReceiptIssuer
    feedback: Feedback
    tasks: BackgroundTasks
    faults: Faults
    # The teams whose moved `main` is getting its receipt, and by team, the commit that has been refused.
    _adopting: set[str] = field(default_factory=set)
    _refused: dict[str, str] = field(default_factory=dict)

    async def run(self) -> None:
        """Checks every team from time to time, in case the watcher of their refs has missed a change."""
        while True:
            for team in list(self.state.deployment.teams):
                await self.check(team)
                await asyncio.sleep(0)
            await asyncio.sleep(RESCAN_SECONDS)

    def check_soon(self, team: str) -> None:
        self.tasks.start(self.check(team))

    async def check(self, team: str) -> None:
        await self.faults.retry_or_record(f"read the main of {team}", partial(self._check, team))

    async def _check(self, team: str) -> None:
        if team not in self.state.deployment.teams or not self.state.clock.round or self._is_busy(team):
            return
        known = self.issuer.tip(team)
        tip = await asyncio.to_thread(self.repos.tip, team, MAIN)
        has_changed_meanwhile = self._is_busy(team) or self.issuer.tip(team) != known
        if tip and tip not in (known, self._refused.get(team)) and not has_changed_meanwhile:
            self._adopting.add(team)
            self.tasks.start(self._adopt_or_refuse(team, tip))

    def _is_busy(self, team: str) -> bool:
        return team in self._adopting or self.issuer.is_landing(team)

    async def _adopt_or_refuse(self, team: str, tip: str) -> None:
        if not await self.faults.retry_or_record(
            f"look into the moved main of {team}", partial(self._adopt, team, tip)
        ):
            self._refused[team] = tip
        self._adopting.discard(team)

    async def _adopt(self, team: str, tip: str) -> None:
        update, text = Update(MAIN, tip), f"The branch main of {team} was moved to {tip[:7]} without a push."
        try:
            await asyncio.to_thread(inspect_push, self.repos.path(team), "", [update], self.state.contest.config.push)
        except (BadInput, ValueError) as error:
            self._refused[team] = tip
            log.warning("%s It does not count: %s", text, error)
            return
        await self.timekeeper.record("moved_ref", text, team)
        arrival = await self.issuer.arrive(team, [update])
        try:
            [stamp] = await self.issuer.journal(arrival)
        except Exception:
            self.issuer.withdraw(arrival)
            raise
        if await self.issuer.resolve(stamp):
            self.feedback.grade_later(stamp)
