"""Writes a dump or an export of a contest, whether or not its server is running."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pipeline import progress
from pipeline.background import BackgroundTasks
from pipeline.kinds.jobs import Job, Runner
from pipeline.model.documents import decode
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.state_folder import DUMP, StateFolder
from pipeline.model.statements import Statement
from pipeline.publishing.boards import Boards
from pipeline.publishing.exports import Exporter
from pipeline.publishing.package_writer import PackageWriter
from pipeline.publishing.unfinished import Unfinished
from pipeline.pushes.receipts import ReceiptIssuer
from pipeline.pushes.spool import Spool
from pipeline.repos.teams import TeamRepos
from pipeline.rounds.entries import Entries
from pipeline.rounds.known_attempts import KnownAttempts
from pipeline.rounds.live import LiveStatuses
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.server import databases
from pipeline.server.statement_documents import standalone
from pipeline.state.contest_state import ContestState
from pipeline.state.version_reader import VersionReader
from pipeline.store import dumps, folder
from pipeline.store.database import Database
from pipeline.store.receipts import ReceiptStore
from pipeline.store.results import StoredResults
from pipeline.store.rounds import RoundStore

R = TypeVar("R")


@dataclass(frozen=True)
class DumpWriter:
    """Writes dumps and exports for the commands that ask a running server."""

    db: Database
    exporter: Exporter
    timekeeper: Timekeeper
    issuer: ReceiptIssuer
    settling: asyncio.Lock

    async def write(self, what: str, target: str, wait: float | None = None, is_partial: bool = False) -> list[str]:
        """Returns the results that an export lacks."""
        try:
            if what != DUMP:
                return await self.exporter.write(what, Path(target), wait, is_partial)
            async with self.settling:
                await dumps.dump(self.db, Path(target), self._hold_clock())
            return []
        except OSError as error:
            raise BadInput(f"The server could not write {target}: {error.strerror or error}.") from None

    @asynccontextmanager
    async def _hold_clock(self) -> AsyncIterator[None]:
        """Holds the clock once all that has arrived has landed, so that a dump lacks no push of a closed round."""
        while True:
            await self.issuer.wait_for_arrivals()
            async with self.timekeeper.advance_and_hold():
                if not self.issuer.is_landing_for_a_closed_round():
                    yield
                    return


def while_stopped(
    paths: StateFolder, what: str, target: Path, mongo: str | None, wait: float | None, is_partial: bool
) -> list[str]:
    """Opens the database of a contest whose server is not running, and writes a dump or an export from it."""

    async def write(contest_id: str) -> list[str]:
        async with databases.opened(paths, mongo) as db, aclosing(BackgroundTasks()) as queries:
            progress.current().begin("Reading the database")
            await databases.stored_setup(db, paths, contest_id)
            if what == DUMP:
                await dumps.dump(db, target, nullcontext())
                return []
            return await (await _stopped_exporter(db, paths, queries)).write(what, target, wait, is_partial)

    with folder.hold(paths) as contest_id:
        return asyncio.run(write(contest_id))


async def _stopped_exporter(db: Database, paths: StateFolder, queries: BackgroundTasks) -> Exporter:
    """Returns an exporter that knows the stored verdicts, and judges nothing."""
    reader, entries, receipts = VersionReader(paths.contest), Entries(TeamRepos(paths)), ReceiptStore(db)
    state = await ContestState.load(db, reader)
    known = KnownAttempts(state.pushes)
    async for number, replies in receipts.replies():
        known.recall(number, replies)
    live = LiveStatuses(state, known)
    boards = Boards(
        state, RoundStore(db), live.now, known.sources, live.before_hidden_overrules, _no_statements, _no_statements
    )
    spooled = (stamp for arrival in Spool(paths.spool).waiting() for stamp in arrival.stamps)
    landing = {*spooled, *await receipts.unconfirmed()}
    unfinished = Unfinished(state, boards, reader, entries, lambda: landing, live.unjudged, is_served=False)
    package_writer = PackageWriter(state, boards, reader, entries, _recalling(StoredResults(db, queries)), standalone)
    return Exporter(state, boards, reader, entries, unfinished, package_writer)


async def _no_statements() -> Mapping[str, Statement]:
    """Stands in for the statements on the boards of a stopped contest, of which no site is made."""
    return {}


def _recalling(results: StoredResults) -> Runner:
    """Returns a runner that gives the results which the server stored, and runs nothing."""

    async def recall(job: Job[R]) -> R:
        if (stored := await results.get(job.key)) is None:
            raise JudgeError("The server has not run this job.")
        result: R = decode(job.result, stored)
        return result

    return recall
