"""Reads a contest's record for `export` and `backup`: through its server if one is running, and else directly."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path
from typing import Any

from pipeline.cli import databases, lookup
from pipeline.cli.opening import stored_setup
from pipeline.gateway import desk
from pipeline.model.errors import BadInput
from pipeline.model.state import State
from pipeline.rounds import exports
from pipeline.rounds.live import Live
from pipeline.store import dumps, folder
from pipeline.store.database import Database
from pipeline.store.rounds import Rounds

DUMP = "dump"


def require_record(contest: Path) -> State:
    lookup.require_contest(contest)
    if not (state := State.of(contest)).ledger.exists():
        raise BadInput(f"{contest.resolve()} has no record yet. It begins with `dome serve`.")
    return state


def write(contest: Path, what: str, target: Path, mongo: str | None) -> None:
    """`what` is DUMP or a form of export, and `target` an empty folder."""
    state = require_record(contest)

    async def directly() -> None:
        with folder.hold(state) as contest_id:
            async with databases.opened(state, mongo) as db:
                await stored_setup(db, state, contest_id)
                if what == DUMP:
                    await _dump(db, target, nullcontext)
                else:
                    await exports.write(db, state, await Rounds(db).chronicle(), what, target)

    try:
        desk.ask(state.run, "archive", what=what, target=str(target.resolve()))
    except desk.NoServer:
        asyncio.run(directly())


async def while_serving(live: Live, state: State, what: str, target: str) -> None:
    db = live.situation.releases.db
    if what == DUMP:
        async with live.scheduler.settling:
            await _dump(db, Path(target), live.situation.timekeeper.now)
    else:
        await exports.write(db, state, live.situation.chronicle, what, Path(target))


async def _dump(db: Database, target: Path, hold_clock: Callable[[], AbstractAsyncContextManager[Any]]) -> None:
    """Receipts are issued under the clock, so they are dumped with it. No round settles meanwhile."""
    async with hold_clock():
        await dumps.dump(db, target, dumps.OF_THE_MOMENT)
    await dumps.dump(db, target, set(await db.list_collection_names()) - {*dumps.OF_THE_MOMENT})
