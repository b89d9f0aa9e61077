"""The collections `draft_*`: the rounds as a rejudge has changed them. They replace the old ones once it is stored."""

import asyncio
from dataclasses import dataclass

from pipeline.model.deployments import Reach, Rejudge
from pipeline.model.documents import decode, encode
from pipeline.model.history import History, Settled
from pipeline.model.status_documents import encode_status
from pipeline.store.database import Database, Document, batches
from pipeline.store.rounds import RoundStore, standings_documents

PREFIX = "draft_"


@dataclass(frozen=True)
class DraftStore:
    db: Database

    async def save_summary(self, settled: Settled) -> None:
        """Drafts a round's own document and its displays, for a round in which a rejudge changes them."""
        await RoundStore(self.db, PREFIX).save_summary(settled)

    async def complete(self, revision: int, rejudge: Rejudge, history: History) -> None:
        """Drafts the statuses and standings within a rejudge's reach, and then notes which rejudge they are for."""
        reach, last, drafts = Reach((rejudge,)), history.last.number, RoundStore(self.db, PREFIX)
        changes = history.changes_within(reach, last)
        rounds = ((number, history.timeline.changes(number, reach.teams)) for number in range(reach.first, last + 1))
        await drafts.insert("status", last, (encode_status(*change) for change in changes))
        await drafts.insert("standings", last, (each for pair in rounds for each in standings_documents(*pair)))
        await self.db.draft_rejudge.replace_one({"_id": revision}, encode(rejudge), upsert=True)

    async def take_over(self) -> None:
        """Puts in place the drafts of a rejudge that has taken effect, and drops any others. It can be repeated."""
        found = await self.db.draft_rejudge.find_one()
        if found and found["_id"] <= await self.db.rejudges.count_documents({}):
            await self._put_in_place(found["_id"], decode(Rejudge, found))
        # This goes first, so that a crash leaves no rejudge with only some of its drafts.
        await self.db.draft_rejudge.delete_many({})
        names = ("rounds", "status", "standings", "exhibits")
        await asyncio.gather(*(self.db[PREFIX + name].delete_many({}) for name in names))

    async def _put_in_place(self, revision: int, rejudge: Rejudge) -> None:
        since, teams = {"$gte": rejudge.first}, Reach((rejudge,)).teams
        scope = [{"challenge": name} | ({"team": team} if team else {}) for name, team in rejudge.scope.items()]
        if scope:
            await self.db.status.delete_many({"round": since, "$or": scope})
        for team in teams or ():
            row = f"rows.{team}"
            await self.db.standings.update_many({"round": since, row: {"$exists": True}}, {"$unset": {row: ""}})
        await self.db.standings.delete_many({"round": since} | ({} if teams is None else {"rows": {}}))
        numbers = await self.db.draft_rounds.distinct("_id")
        await self.db.exhibits.delete_many({"round": {"$in": numbers}})
        for name in ("status", "standings"):
            await self._copy(name, {})
        await self._copy("exhibits", {"round": {"$in": numbers}})
        async for done in self.db.draft_rounds.find():
            await self.db.rounds.replace_one({"_id": done["_id"]}, done)
        await self.db.rounds.update_many({"_id": since}, {"$set": {"revision": revision}})

    async def _copy(self, name: str, query: Document) -> None:
        async for batch in batches(self.db[PREFIX + name].find(query, {"_id": False}).sort("_id")):
            await self.db[name].insert_many(batch)
