"""The collection `results`: each job's result, by its key."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pipeline.background import BackgroundTasks
from pipeline.model.errors import Unavailable
from pipeline.store.database import UNJOURNALLED, Database, is_outage

# Past this size the oldest results are dropped. Settled rounds do not need them, and a job without one runs again.
CAPACITY = 2 << 30
_MOST_KEYS = 100


class StoredResults:
    def __init__(self, db: Database, tasks: BackgroundTasks) -> None:
        self._results = db.results.with_options(write_concern=UNJOURNALLED)
        self._tasks = tasks
        # The query that has not yet been sent, and its keys.
        self._next: asyncio.Task[dict[str, Any]] | None = None
        self._keys: set[str] = set()

    async def get(self, key: str) -> Any | None:
        """Returns a result, if there is one. A round asks for thousands at once, and those share their queries."""
        if not self._next or len(self._keys) == _MOST_KEYS:
            self._keys = set()
            self._next = self._tasks.start(self._find(self._keys), may_fail=True)
        self._keys.add(key)
        return (await asyncio.shield(self._next)).get(key)

    async def _find(self, keys: set[str]) -> dict[str, Any]:
        if keys is self._keys:
            self._next = None
        with _outage_as_unavailable():
            return {found["_id"]: found["result"] async for found in self._results.find({"_id": {"$in": list(keys)}})}

    async def put(self, key: str, result: Any) -> None:
        """Stores a result, unless the key has one already."""
        with _outage_as_unavailable():
            await self._results.update_one({"_id": key}, {"$setOnInsert": {"result": result}}, upsert=True)


@contextmanager
def _outage_as_unavailable() -> Iterator[None]:
    """Raises Unavailable for an outage, since the kinds must tell one from a judge error and know no MongoDB."""
    try:
        yield
    except Exception as error:
        if is_outage(error):
            raise Unavailable(f"The database is away: {error}") from error
        raise
