"""Tells a real fix from a lucky draw, for the star of the first. Nothing here changes a result."""

import asyncio
import logging
from collections.abc import Callable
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

log = logging.getLogger(__name__)


@dataclass
class FixProver:
    """Runs all of a challenge's tests on each entry that would be first, until one passes them.

    No round waits for it. It stores nothing, since after a restart its jobs meet their stored results.
    """

    state: ContestState
    boards: Boards
    version_reader: VersionReader
    entries: Entries
    run: Runner
    faults: Faults
    rewrite_site: Callable[[], None]
    changed: Signal = field(default_factory=Signal)
    # What the proofs were last worked out from.
    _basis: object = None
    # By deployment, challenge and entry.
    _known: dict[tuple[int, str, str], bool] = field(default_factory=dict)

    async def follow_rounds(self) -> None:
        while True:
            await self.changed.until(lambda: self._basis != self._inputs())
            self._basis = self._inputs()
            await self.faults.retry("find who is first", self._catch_up)

    def _inputs(self) -> object:
        """Returns all that can change who would be first. An idle round is none of that."""
        history, clock = self.state.history, self.state.clock
        contenders = sum(map(can_be_first, history.last.standings))
        return history.status_changes, contenders, self.state.deployment.number, len(clock.events), clock.frozen_after

    async def _catch_up(self) -> None:
        """A frozen board gets only the proofs that its own results call for, since others would tell of hidden ones."""
        with self.faults.containing("find who is first"):
            boards = self.boards
            shown = await self._proofs(await boards.shown_results())
            if shown != boards.shown_proofs:
                boards.shown_proofs, boards.proofs = shown, {**boards.proofs, **shown}
                self.rewrite_site()
            if self.state.clock.frozen_after is not None:
                boards.proofs = {**shown, **await self._proofs(boards.results())}

    async def _proofs(self, results: Results) -> Proofs:
        deployment, spec = self.state.deployment, self.state.spec
        proofs: dict[tuple[str, str], bool] = {}
        for name in (each.name for each in spec.challenges if has_draw(spec, each)):
            try:
                while claimed := claims(results, name, proofs):
                    found = await asyncio.gather(*(self._is_fix(deployment, each) for each in claimed))
                    proofs |= {(name, each.entry): is_fix for each, is_fix in zip(claimed, found, strict=True)}
            except JudgeError as error:
                log.warning("Nobody is first in %s until its tests can be run: %s", name, describe(error))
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
