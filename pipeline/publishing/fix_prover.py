"""Tells a real fix from a lucky draw, for the star of the first. Nothing here changes a result."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pipeline.background import Signal
from pipeline.kinds.jobs import Runner
from pipeline.kinds.protocol import DrawsTests
from pipeline.model.board import Proofs
from pipeline.model.deployments import Deployment
from pipeline.model.errors import JudgeError, as_judge_error, describe
from pipeline.model.records import Status
from pipeline.model.results import Results
from pipeline.publishing.boards import Boards
from pipeline.rounds.entries import Entries, UnreadEntry
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.state.version_reader import VersionReader
from pipeline.views.firsts import can_be_first, claims, has_draw

# After a judge error, the search is made again this soon, even if the contest is over.
_RETRY_SECONDS = 120
log = logging.getLogger(__name__)


@dataclass
class FixProver:
    """Runs all of a challenge's tests on each entry that would be first, until one passes them.

    No round waits for it. It stores nothing, since after a restart its jobs meet their stored results. So it must keep
    no proof that it would not find again.
    """

    state: ContestState
    boards: Boards
    version_reader: VersionReader
    entries: Entries
    run: Runner
    faults: Faults
    until_published: Callable[[], Awaitable[None]]
    rewrite_site: Callable[[], None]
    changed: Signal = field(default_factory=Signal)
    # What the proofs were last worked out from, and whether that met a judge error.
    _basis: object = None
    _has_failed: bool = False
    # By challenge: the proofs that the public's results call for, and those that the results behind a freeze do.
    _shown: dict[str, Proofs] = field(default_factory=dict)
    _hidden: dict[str, Proofs] = field(default_factory=dict)
    # By deployment, challenge and entry.
    _known: dict[tuple[int, str, str], bool] = field(default_factory=dict)

    async def follow_rounds(self) -> None:
        while True:
            # A round's publication must not have to share the cores with us.
            await self.until_published()
            self._basis, self._has_failed = self._inputs(), False
            await self.faults.retry_or_record("find who is first", self._catch_up)
            with suppress(TimeoutError):
                async with asyncio.timeout(_RETRY_SECONDS if self._has_failed else None):
                    await self.changed.until(lambda: self._basis != self._inputs())

    def _inputs(self) -> object:
        """Returns all that can change who would be first. An idle round is none of that."""
        history, clock = self.state.history, self.state.clock
        contenders = sum(map(can_be_first, history.last.standings))
        return history.status_changes, contenders, self.state.deployment.number, len(clock.events), clock.frozen_after

    async def _catch_up(self) -> None:
        """Brings all proofs up to date.

        A frozen board gets only those that its own results call for, since any other would give away a hidden result.
        """
        # After a thaw, the reveal still begins with the stars of the frozen board.
        at_freeze = await self.boards.results_at_freeze()
        shown, latest = [at_freeze] if at_freeze else [], [self.boards.results()]
        is_frozen = self.state.clock.frozen_after is not None
        await self._renew(self._shown, shown if is_frozen else shown + latest)
        await self._renew(self._hidden, latest if is_frozen else [])

    async def _renew(self, by_challenge: dict[str, Proofs], all_results: Sequence[Results]) -> None:
        """Finds the proofs that these results call for. No challenge's star waits for that of another."""
        deployment, spec = self.state.deployment, self.state.spec

        async def renew(name: str) -> None:
            found = [await self._proofs(deployment, results, name) for results in all_results]
            by_challenge[name] = {key: is_fix for proofs in found for key, is_fix in proofs.items()}
            self._hand_to_boards()

        work = (renew(each.name) for each in spec.challenges if has_draw(spec, each))
        # Each runs to its end, so that none can overwrite what a later search finds.
        for failure in filter(None, await asyncio.gather(*work, return_exceptions=True)):
            raise failure

    def _hand_to_boards(self) -> None:
        """Gives the boards the proofs that have changed. Equal ones are left as they are, so no page is made again."""
        boards = self.boards
        shown = {key: is_fix for proofs in self._shown.values() for key, is_fix in proofs.items()}
        every = {key: is_fix for proofs in self._hidden.values() for key, is_fix in proofs.items()} | shown
        if shown != boards.shown_proofs:
            boards.shown_proofs = shown
            self.rewrite_site()
        if every != boards.proofs:
            boards.proofs = every
            if self.state.clock.frozen_after is None:
                self.rewrite_site()

    async def _proofs(self, deployment: Deployment, results: Results, name: str) -> Proofs:
        """Tries one entry at a time, round by round, up to the first round that has a fix or may have one."""
        proofs: dict[tuple[str, str], bool] = {}
        for tied in await asyncio.to_thread(claims, results, name):
            for status in tied:
                try:
                    proofs[name, status.entry] = await self._is_fix(deployment, status)
                except JudgeError as error:
                    self._has_failed = True
                    log.warning("Could not yet tell if %s is first in %s: %s", status.team, name, describe(error))
            if any(proofs.get((name, status.entry), True) for status in tied):
                break
        return proofs

    async def _is_fix(self, deployment: Deployment, status: Status) -> bool:
        name = status.challenge
        if (key := (deployment.number, name, status.entry)) not in self._known:
            kind = (await self.version_reader.kinds(deployment))[name]
            entry = await asyncio.to_thread(self.entries.at, status.team, status.commit, name, kind)
            if isinstance(entry, UnreadEntry):
                raise entry.error
            with as_judge_error():
                self._known[key] = not isinstance(kind, DrawsTests) or await kind.passes_all(entry, self.run)
        return self._known[key]
