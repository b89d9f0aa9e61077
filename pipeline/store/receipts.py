"""The collection `receipts`. A receipt is first stamped, then confirmed, then given its replies."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from sys import intern

from pipeline.model.documents import decode, encode
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.records import Receipt, Reply
from pipeline.model.status_documents import shared_number
from pipeline.store.database import Database, Document, batches


@dataclass(frozen=True)
class ReceiptStore:
    db: Database
    # One for each write of replies that is under way.
    _saving: set[asyncio.Event] = field(default_factory=set)

    async def index(self) -> None:
        for key in ("round", "team", "graded"):
            await self.db.receipts.create_index(key)

    async def stamp(self, receipt: Receipt) -> None:
        document = {"confirmed": False, **encode(receipt)}
        await self.db.receipts.replace_one({"_id": receipt.number}, document, upsert=True)

    async def confirm(self, receipt: Receipt) -> None:
        await self.db.receipts.update_one({"_id": receipt.number}, {"$set": {"confirmed": True}})

    async def void(self, receipt: Receipt) -> None:
        await self.db.receipts.delete_one({"_id": receipt.number})

    async def save_replies(self, receipt: Receipt, replies: Mapping[str, Reply]) -> None:
        """Stores a push's replies. A judge error is kept for the team to read, and graded again at the next start."""
        graded = all(not r.outcome or r.outcome.verdict is not Verdict.JUDGE_ERROR for r in replies.values())
        plain = {name: encode(reply) for name, reply in replies.items()}
        self._saving.add(done := asyncio.Event())
        try:
            await self.db.receipts.update_one({"_id": receipt.number}, {"$set": {"replies": plain, "graded": graded}})
        finally:
            self._saving.remove(done)
            done.set()

    async def wait_for_replies(self) -> None:
        """Waits for the replies that are being stored. A push does not wait for that, and may have ended already."""
        for done in list(self._saving):
            await done.wait()

    async def amend(self, receipt: Receipt, challenge: str, reply: Reply) -> None:
        """Replaces one reply of a push that has its replies, and notes whether any judge error is left."""
        replies = {"$mergeObjects": ["$replies", {"$literal": {challenge: encode(reply)}}]}
        verdicts = {"$map": {"input": {"$objectToArray": "$replies"}, "in": "$$this.v.outcome.verdict"}}
        graded = {"$not": {"$in": [Verdict.JUDGE_ERROR.value, verdicts]}}
        stages: list[Document] = [{"$set": {"replies": replies}}, {"$set": {"graded": graded}}]
        await self.db.receipts.update_one({"_id": receipt.number, "replies": {"$exists": True}}, stages)

    async def confirmed(self) -> list[Receipt]:
        found = self.db.receipts.find({"confirmed": True}, {"replies": False}).sort("_id")
        tips: dict[str, str] = {}
        return [_receipt(each, tips) async for batch in batches(found) for each in batch]

    async def newest(self) -> list[Receipt]:
        """Returns the last confirmed receipt of each branch of each team."""
        stages: list[Document] = [
            {"$match": {"confirmed": True}},
            {"$group": {"_id": ["$team", "$ref"], "number": {"$max": "$_id"}}},
        ]
        numbers = [found["number"] async for found in await self.db.receipts.aggregate(stages)]
        return await self._find({"_id": {"$in": numbers}})

    async def unconfirmed(self) -> list[Receipt]:
        return await self._find({"confirmed": False})

    async def ungraded(self) -> list[Receipt]:
        return await self._find({"confirmed": True, "graded": {"$ne": True}})

    async def failed(self) -> list[tuple[Receipt, dict[str, Reply]]]:
        """Returns the pushes that were told of a judge error, each with its replies."""
        found = await self.db.receipts.find({"graded": False}).sort("_id").to_list()
        return [(decode(Receipt, each), decode(dict[str, Reply], each["replies"])) for each in found]

    async def replies(self) -> AsyncIterator[tuple[int, dict[str, Reply]]]:
        """Yields each receipt that counts with its replies, without their notes and details."""
        found = self.db.receipts.find({"replies": {"$exists": True}, "round": {"$ne": None}}, ["replies"])
        async for batch in batches(found):
            for each in batch:
                yield each["_id"], {name: _brief_reply(reply) for name, reply in each["replies"].items()}

    async def of_round(self, number: int) -> list[Receipt]:
        return await self._find({"confirmed": True, "round": number})

    async def of_team(self, team: str, number: int | None, most: int) -> list[tuple[Receipt, dict[str, Reply] | None]]:
        """Returns a team's latest receipts, or the one with that number, each with its replies once it has them."""
        query = {"team": team, "confirmed": True} | ({} if number is None else {"_id": number})
        return [
            (decode(Receipt, found), decode(dict[str, Reply], found["replies"]) if "replies" in found else None)
            for found in reversed(await self.db.receipts.find(query).sort("_id", -1).limit(most).to_list())
        ]

    async def _find(self, query: Document) -> list[Receipt]:
        return decode(list[Receipt], await self.db.receipts.find(query, {"replies": False}).sort("_id").to_list())


# A launch reads every receipt that there has been, so these are written out for speed, and share what recurs.


def _receipt(found: Document, tips: dict[str, str]) -> Receipt:
    """Decodes a receipt. `tips` has each team's latest commit, so that the next receipt shares it as its base."""
    team, base = intern(found["team"]), found["base"]
    texts = team, intern(found["ref"]), found["commit"], tips[team] if tips.get(team) == base else base
    tips[team] = found["commit"]
    number = found["round"] and shared_number(found["round"])
    return Receipt(found["number"], *texts, found["time"], number, found["elapsed"], found["edition"])


def _brief_reply(found: Document) -> Reply:
    outcome = found["outcome"]
    if outcome:
        outcome = _outcome(outcome["verdict"], outcome["fraction"], outcome["summary"], *outcome["groups"].items())
    return Reply(outcome, "", found.get("source", ""), found.get("salt", ""))


@lru_cache(4096)
def _outcome(verdict: str, fraction: str, summary: str, *groups: tuple[str, str]) -> Outcome:
    return decode(Outcome, {"verdict": verdict, "fraction": fraction, "summary": summary, "groups": dict(groups)})
