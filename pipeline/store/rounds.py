"""The collections `rounds`, `status` and `exhibits`. A round has settled once its document in `rounds` exists."""

import asyncio
from dataclasses import dataclass

from pipeline.model.chronicle import Chronicle, Settled
from pipeline.model.documents import decode, encode
from pipeline.model.exhibits import Exhibit
from pipeline.model.records import Round, Status
from pipeline.store.database import HASTY, Database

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
        await self.db[f"{self.prefix}rounds"].replace_one({"_id": number}, encode(settled.round), upsert=True)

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
        chronicle = Chronicle.opened((await self.one(0)).round)
        for number in (await self.numbers())[1:]:
            chronicle = chronicle.after(await self.one(number))
        return chronicle

    async def take_over_drafts(self) -> None:
        """Those of a rejudge that has taken effect replace their rounds, and any others are dropped."""
        revision = await self.db.rejudges.count_documents({})
        for number in await self.drafts.numbers():
            if (draft := await self.drafts.one(number)).round.revision <= revision:
                await self.save(draft)
        # `rounds` first, so that a crash leaves no round without its rows.
        for name in _NAMES:
            await self.db[self.drafts.prefix + name].delete_many({})
