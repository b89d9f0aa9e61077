"""The collections `rounds`, `status` and `exhibits`. A round has settled once its document in `rounds` exists."""

import asyncio
from array import array
from dataclasses import dataclass

from pipeline.model.board import Snapshot
from pipeline.model.chronicle import Chronicle, Key, Settled
from pipeline.model.documents import decode, encode
from pipeline.model.exhibits import Exhibit
from pipeline.model.records import Round, Seal, Status
from pipeline.store.database import HASTY, Database, Document

_NAMES = ("rounds", "status", "exhibits")
# The ledger is redone from fixtures, and ratings are shown over time. The rest is of use for one round.
_LASTING = ["ratings", "fixtures"]


@dataclass(frozen=True)
class Rounds:
    db: Database
    prefix: str = ""

    @property
    def drafts(self) -> "Rounds":
        """Where a rejudge puts its rounds before it takes effect."""
        return Rounds(self.db, "draft_")

    async def index(self) -> None:
        for name in _NAMES[1:]:
            await self.db[self.prefix + name].create_index("round")

    async def save(self, settled: Settled) -> None:
        """Can be repeated after a failure at any point."""
        number = settled.round.number
        # Each write is journalled: the database may be killed and come back between any two.
        for name, rows in (("status", settled.changed), ("exhibits", settled.exhibits)):
            collection = self.db[self.prefix + name]
            await collection.delete_many({"round": number})
            if rows:
                await collection.insert_many(await asyncio.to_thread(list, map(encode, rows)))
        document = encode(settled.round) | {"columns": _columns(Snapshot.of(settled.round.standings))}
        await self.db[f"{self.prefix}rounds"].replace_one({"_id": number}, document, upsert=True)

    async def prune(self, last: int, frozen: int | None) -> None:
        """The frozen round is still on show."""
        old = {"round": {"$lt": last - 1, "$ne": frozen}, "block.form": {"$nin": _LASTING}}
        await self.db.exhibits.with_options(write_concern=HASTY).delete_many(old)

    async def numbers(self) -> list[int]:
        return sorted(await self.db[f"{self.prefix}rounds"].distinct("_id"))

    async def one(self, number: int) -> Settled:
        rounds, status, exhibits = (self.db[self.prefix + name] for name in _NAMES)
        done, changed, shown = await asyncio.gather(
            rounds.find_one({"_id": number}),
            status.find({"round": number}).to_list(),
            exhibits.find({"round": number}).sort("_id").to_list(),
        )
        return Settled(decode(Round, done), decode(list[Status], changed), decode(list[Exhibit], shown))

    async def chronicle(self) -> Chronicle:
        await self.take_over_drafts()
        timeline: list[Snapshot] = []
        events = []
        async for found in self.db.rounds.find({}, ["columns", "seal"]).sort("_id"):
            timeline.append(_snapshot(found["columns"], timeline[-1] if timeline else None))
            events.append(decode(Seal, found["seal"]).events)
        last = await self.one(len(timeline) - 1)
        # Rows of a later round are what a crash left.
        history: dict[Key, list[Status]] = {}
        async for found in self.db.status.find({"round": {"$lte": last.round.number}}).sort("round"):
            history.setdefault((found["team"], found["challenge"]), []).append(decode(Status, found))
        ratings = self.db.exhibits.find({"round": {"$lt": last.round.number}, "block.form": "ratings"}).sort("round")
        exhibits = (*[decode(Exhibit, found) async for found in ratings], *last.exhibits)
        kept = {key: tuple(statuses) for key, statuses in history.items()}
        return Chronicle(last.round, tuple(timeline), kept, exhibits, tuple(events))

    async def take_over_drafts(self) -> None:
        """Those of a rejudge that has taken effect replace their rounds, and any others are dropped."""
        revision = await self.db.rejudges.count_documents({})
        for number in await self.drafts.numbers():
            if (draft := await self.drafts.one(number)).round.revision <= revision:
                await self.save(draft)
        # `rounds` first, so that a crash leaves no round without its rows.
        for name in _NAMES:
            await self.db[self.drafts.prefix + name].delete_many({})


def _columns(snapshot: Snapshot) -> Document:
    """The standings again, in a form that lets a launch read thousands of rounds in a moment."""
    figures = {"ranks": list(snapshot.ranks), "scores": list(snapshot.scores), "penalties": list(snapshot.penalties)}
    levels = {name: list(column) for name, column in snapshot.levels.items()}
    return {"teams": " ".join(snapshot.seats), **figures, "levels": levels}


def _snapshot(columns: Document, before: Snapshot | None) -> Snapshot:
    seats = {team: seat for seat, team in enumerate(columns["teams"].split())}
    return Snapshot(
        before.seats if before and before.seats == seats else seats,
        array("i", columns["ranks"]),
        array("d", columns["scores"]),
        array("i", columns["penalties"]),
        {name: array("f", column) for name, column in columns["levels"].items()},
    )
