"""The collections `rounds`, `status` and `exhibits`. A round has settled once its document in `rounds` exists."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.model.board import Board, Snapshot
from pipeline.model.documents import decode, encode
from pipeline.model.exhibits import Exhibit
from pipeline.model.records import Round, Status
from pipeline.store.contests import Contests
from pipeline.store.database import HASTY, Database


@dataclass(frozen=True)
class Rounds:
    db: Database

    async def index(self) -> None:
        await self.db.status.create_index("round")
        await self.db.exhibits.create_index("round")

    async def last(self) -> Round:
        return decode(Round, await self.db.rounds.find_one(sort=[("_id", -1)]))

    async def settle(self, done: Round, changed: Sequence[Status], exhibits: Sequence[Exhibit] = ()) -> None:
        """Can be repeated after a failure at any point."""
        # The journal is in order, so the last write also makes these safe.
        for name, rows in (("status", changed), ("exhibits", exhibits)):
            collection = self.db[name].with_options(write_concern=HASTY)
            await collection.delete_many({"round": done.number})
            if rows:
                await collection.insert_many(map(encode, rows))
        if exhibits:
            # Ratings are shown over time, and the ledger is redone from fixtures. Transcripts stay among the results.
            passing = {"$in": ["matrix", "replay"]}
            await collection.delete_many({"round": {"$lt": done.number - 1}, "block.form": passing})
        await self.db.rounds.replace_one({"_id": done.number}, encode(done), upsert=True)

    async def history(self, number: int) -> dict[tuple[str, str], list[Status]]:
        found = await self.db.status.find({"round": {"$lte": number}}, {"_id": False}).to_list()
        history: dict[tuple[str, str], list[Status]] = {}
        for status in sorted(decode(list[Status], found), key=lambda s: (s.team, s.challenge, s.round)):
            history.setdefault((status.team, status.challenge), []).append(status)
        return history

    async def _exhibits(self, number: int) -> list[Exhibit]:
        query = {"$or": [{"round": number}, {"round": {"$lt": number}, "block.form": "ratings"}]}
        return decode(list[Exhibit], await self.db.exhibits.find(query).sort("_id").to_list())

    async def board(self, number: int) -> Board:
        contest = Contests(self.db)
        terms, clock, done, history, shown = await asyncio.gather(
            contest.terms(),
            contest.clock(),
            self.db.rounds.find_one({"_id": number}),
            self.history(number),
            self._exhibits(number),
        )
        past = decode(list[Round], await self.db.rounds.find({"_id": {"$lte": number}}).sort("_id").to_list())
        timeline = [Snapshot.of(each.standings) for each in past]
        kept = {key: tuple(statuses) for key, statuses in history.items()}
        return Board(terms, clock, number, number, decode(Round, done).standings, timeline, kept, shown)

    async def one(self, number: int) -> Round:
        return decode(Round, await self.db.rounds.find_one({"_id": number}))
