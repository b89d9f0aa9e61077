"""Opens a contest's database."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

from pymongo.errors import PyMongoError

from pipeline.model.errors import BadInput, JudgeError, Unavailable
from pipeline.model.records import Setup
from pipeline.model.state_folder import StateFolder
from pipeline.server import host
from pipeline.store import database, disk, evidence, migrations, mongod, results
from pipeline.store.contests import ContestStore


@asynccontextmanager
async def opened(paths: StateFolder, url: str | None) -> AsyncIterator[database.Database]:
    """Yields the organiser's own database, or else the private one. Hold the state folder first."""
    async with AsyncExitStack() as stack:
        stack.enter_context(_explaining_failures(paths))
        if not url:
            await asyncio.to_thread(host.fetch, mongod.PACKAGES)
            url = await stack.enter_async_context(mongod.private_server(paths.database))
        db = await stack.enter_async_context(database.connect(url))
        await database.create_capped(db, "results", results.CAPACITY)
        await database.create_capped(db, "evidence", evidence.CAPACITY)
        await migrations.migrate(db)
        yield db


@contextmanager
def _explaining_failures(paths: StateFolder) -> Iterator[None]:
    """Turns an error of git, of MongoDB or of a full disk into one that says what to do."""
    try:
        yield
    except Exception as error:
        disk.require_room(paths.root)
        if isinstance(error, PyMongoError | Unavailable):
            reason = database.reason_in(error)
            raise JudgeError(f"MongoDB failed: {reason}. Put that right, and run the command again.") from None
        raise


async def stored_setup(db: database.Database, paths: StateFolder, contest_id: str) -> Setup | None:
    """Returns the contest's set-up, or None if it has never been served. Refuses another contest's database."""
    setup = await ContestStore(db).setup()
    if setup and setup.id != contest_id:
        raise BadInput(f"The database {db.name} holds another contest. Name a new one at the end of the --mongo URL.")
    if not setup and paths.ledger.exists():
        raise BadInput(f"This contest's state is not in the database {db.name}. Give the same --mongo as before.")
    return setup
