"""The collection `evidence`: how each submission's build and tests went. Only the jury may read it."""

import asyncio
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass

from pymongo import UpdateOne

from pipeline.background import BackgroundTasks
from pipeline.model.documents import decode, encode
from pipeline.model.outcomes import Evidence, Outcome
from pipeline.store.database import UNJOURNALLED, Database

# Past this size the oldest evidence is dropped. Running the tests again restores it, as it does after a crash.
CAPACITY = 1 << 30
# What comes within this time shares one write, which no push waits for.
_GATHERING_SECONDS = 0.5


@dataclass(frozen=True)
class Judged:
    """Names one judging of a submission: on its push, or in a round."""

    receipt: int
    challenge: str
    # The salt of the rejudge which it was a part of, if any.
    salt: str = ""
    round: int = 0

    def key(self, is_of_later_run: bool) -> str:
        return f"{self.receipt}/{self.challenge}/{self.round}/{self.salt}{'/later' if is_of_later_run else ''}"


@dataclass(frozen=True)
class StoredEvidence:
    # The number of the deployment whose challenge was run.
    deployment: int
    evidence: Evidence
    # Whether it comes from a later run, which the jury asked for because the judging's own evidence was missing.
    is_of_later_run: bool = False


class EvidenceStore:
    def __init__(self, db: Database, tasks: BackgroundTasks) -> None:
        self._collection = db.evidence.with_options(write_concern=UNJOURNALLED)
        self._tasks = tasks
        self._unwritten: dict[str, StoredEvidence] = {}

    async def get(self, judged: Judged) -> StoredEvidence | None:
        """Returns the evidence of the judging itself, or else that of a later run, if there is any."""
        for key in (judged.key(False), judged.key(True)):
            if unwritten := self._unwritten.get(key):
                return unwritten
            if found := await self._collection.find_one({"_id": key}):
                return decode(StoredEvidence, json.loads(zlib.decompress(found["data"])))
        return None

    def keep(self, judged: Judged, stored: StoredEvidence) -> None:
        """Queues evidence for the next write, unless that judging has some already."""
        if not self._unwritten:
            self._tasks.start(self._write_soon(), may_fail=True)
        self._unwritten.setdefault(judged.key(stored.is_of_later_run), stored)

    def keep_of(self, judged: Judged, deployment: int, outcome: Outcome) -> None:
        """Keeps the evidence of an outcome that has just been judged. A judge error has none."""
        if outcome.evidence:
            self.keep(judged, StoredEvidence(deployment, outcome.evidence))

    async def _write_soon(self) -> None:
        await asyncio.sleep(_GATHERING_SECONDS)
        waiting, self._unwritten = self._unwritten, {}
        if writes := await asyncio.to_thread(_writes, waiting):
            await self._collection.bulk_write(writes)


def _writes(waiting: dict[str, StoredEvidence]) -> list[UpdateOne]:
    writes = []
    for key, stored in waiting.items():
        with suppress(ValueError):  # Evidence that cannot be encoded is skipped, so that the rest is stored.
            data = zlib.compress(json.dumps(encode(stored)).encode(), 1)
            writes.append(UpdateOne({"_id": key}, {"$setOnInsert": {"data": data}}, upsert=True))
    return writes
