"""Keeps the ledger and the site in step with MongoDB. Both can be redone from it at any time."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pipeline.background import Signal, both
from pipeline.model.board import Board
from pipeline.model.files import Tree
from pipeline.publishing.boards import Boards, PublicResults
from pipeline.publishing.ledger_writer import LedgerWriter
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults

# A site with up to so many teams is written quickly enough to wait for.
FEW_TEAMS = 100
_SETTLING_SECONDS = 2
# The site looks for new verdicts on this fixed beat, so that no hidden verdict can shift the time of a build.
_BEAT_SECONDS = 0.1
# From the start of one build for verdicts to the next. It grows with the teams, as a build's cost does.
_LEAST_PACE, _PACE_A_TEAM = 0.3, 0.0019
log = logging.getLogger(__name__)


@dataclass
class Publisher:
    """Writes the ledger and the site whenever its signal tells of a change that they do not show yet.

    Between rounds it also writes the site for new verdicts. The ledger goes by rounds alone.
    """

    state: ContestState
    boards: Boards
    ledger_writer: LedgerWriter
    # This is `Website.write`, which blocks.
    write_site: Callable[[Board, Tree], None]
    on_published: Callable[[], None]
    faults: Faults
    changed: Signal = field(default_factory=Signal)
    # What the site and the ledger were last made from, and the last round in them.
    _shown: object = None
    _round: int = -1
    # How many publications have begun, and which was the last to end.
    _begun: int = 0
    _ended: int = 0
    # The attempts and the count of admissions that the site was last written with.
    _results: PublicResults | None = None
    _admissions: int = 0
    # Held while the site is written, so that its builds come in order.
    _building: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def run(self) -> None:
        while True:
            await self.changed.until(lambda: self._shown != self._inputs())
            # A round that was sealed just now should be published in a moment, together with the new deadline.
            with suppress(TimeoutError):
                async with asyncio.timeout(_SETTLING_SECONDS):
                    await self.changed.until(lambda: not self._is_settling())
            await self.faults.retry("publish the standings", self.publish)

    async def follow_verdicts(self) -> None:
        """Writes the site whenever attempts or sign-ups have changed the public board. A burst shares a build."""
        while True:
            await asyncio.sleep(_BEAT_SECONDS - time.monotonic() % _BEAT_SECONDS)
            if self._building.locked() or not (self._has_new_teams() or await self._has_new_verdicts()):
                continue
            began = time.monotonic()
            await self.faults.retry("publish the standings", self._write_site)
            took = time.monotonic() - began
            pace = max(_LEAST_PACE, _PACE_A_TEAM * len(self.state.deployment.teams))
            # On a host that is too slow for that pace, pushes still get their turn.
            await asyncio.sleep(max(pace - took, took / 4))

    def _has_new_teams(self) -> bool:
        return self._admissions != len(self.state.deployments.admissions)

    async def _has_new_verdicts(self) -> bool:
        with self.faults.containing("work out the standings"):
            now = await self.faults.retry("work out the standings", self.boards.public_results)
            was = self._results
            return was is not None and now != was and (now.hidden, now.shown.since) != (was.hidden, was.shown.since)
        return False

    async def until_published(self, number: int = 0) -> None:
        """Waits until that round, and all that has happened so far, is on the site and in the ledger."""
        begun = self._begun
        await self.changed.until(
            lambda: self._round >= number and (self._ended > begun or self._shown == self._inputs())
        )

    async def rebuild_when(self, stale: asyncio.Event) -> None:
        while await stale.wait():
            stale.clear()
            self.rebuild()

    def rebuild(self) -> None:
        self._shown = None
        self.changed.send()

    def _inputs(self) -> object:
        state = self.state
        # On a large site, teams that sign up are shown at the pace of verdicts.
        deployments = state.deployments if len(state.deployment.teams) <= FEW_TEAMS else state.deployments.judging
        return state.history, deployments, replace(state.clock, heartbeat=0, seals=())

    def _is_settling(self) -> bool:
        settled = self.state.history.last.number
        return self.state.clock.round > settled + 1 and self._round == settled

    async def publish(self) -> None:
        """Writes the ledger and the site. A lasting failure of either is shown to the jury, and holds up nothing."""
        self._begun += 1
        self._shown = basis = object()
        wanted, number = self._inputs(), self.state.history.last.number
        await both(self._write_ledger(), self._write_site())
        if 0 <= self._round < number and self.state.spec.schedule.speaks_of_rounds:
            log.info("Round %d of %d is published.", number, self.state.spec.schedule.rounds)
        # If a rebuild was asked for meanwhile, the site is out of date again.
        self._shown = wanted if self._shown is basis else None
        self._round, self._ended = number, self._begun
        self.changed.send()
        self.on_published()

    async def _write_ledger(self) -> None:
        with self.faults.containing("write the ledger"):
            await self.ledger_writer.catch_up()

    async def _write_site(self) -> None:
        with self.faults.containing("write the site"):
            async with self._building:
                self._admissions = len(self.state.deployments.admissions)
                board, self._results = await self.boards.public_board_and_results()
                await asyncio.to_thread(self.write_site, board, self.state.contest.theme)
