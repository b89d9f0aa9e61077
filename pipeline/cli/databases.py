"""Opens a contest's database."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from pipeline.cli import host
from pipeline.model.state import State
from pipeline.store import database, mongod, results


@asynccontextmanager
async def opened(state: State, url: str | None) -> AsyncIterator[database.Database]:
    """The organiser's own, or else the private one. Hold the state folder first."""
    async with AsyncExitStack() as stack:
        if not url:
            await asyncio.to_thread(host.fetch, mongod.PACKAGES)
            url = await stack.enter_async_context(mongod.private_server(state.database))
        db = await stack.enter_async_context(database.connect(url))
        await results.create(db)
        yield db
