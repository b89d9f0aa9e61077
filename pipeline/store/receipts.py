"""The collection `receipts`. A receipt is first stamped, then confirmed, then given its replies."""

from collections.abc import Mapping

from pipeline.model.documents import decode, encode
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Receipt, Reply
from pipeline.store.database import HASTY, Database, Document


class Receipts:
    def __init__(self, db: Database) -> None:
        self._journalled = db.receipts
        # All but the stamp can be redone from the stamp and the repository.
        self._hasty = db.receipts.with_options(write_concern=HASTY)

    async def index(self) -> None:
        for key in ("round", "team", "graded"):
            await self._journalled.create_index(key)

    async def stamp(self, receipt: Receipt) -> None:
        await self._journalled.insert_one({"_id": receipt.number, "confirmed": False, **encode(receipt)})

    async def confirm(self, receipt: Receipt) -> None:
        await self._hasty.update_one({"_id": receipt.number}, {"$set": {"confirmed": True}})

    async def void(self, receipt: Receipt) -> None:
        await self._hasty.delete_one({"_id": receipt.number})

    async def save_replies(self, receipt: Receipt, replies: Mapping[str, Reply]) -> None:
        """A judge error is kept for the team to read, and is graded again at the next start."""
        graded = all(not r.outcome or r.outcome.verdict is not Verdict.JUDGE_ERROR for r in replies.values())
        plain = {name: encode(reply) for name, reply in replies.items()}
        await self._hasty.update_one({"_id": receipt.number}, {"$set": {"replies": plain, "graded": graded}})

    async def amend(self, receipt: Receipt, challenge: str, reply: Reply) -> None:
        await self._hasty.update_one({"_id": receipt.number}, {"$set": {f"replies.{challenge}": encode(reply)}})

    async def confirmed(self) -> list[Receipt]:
        return await self._find({"confirmed": True})

    async def unconfirmed(self) -> list[Receipt]:
        return await self._find({"confirmed": False})

    async def ungraded(self) -> list[Receipt]:
        return await self._find({"confirmed": True, "graded": {"$ne": True}})

    async def failed(self) -> list[tuple[Receipt, dict[str, Reply]]]:
        """The pushes that were told of a judge error."""
        found = await self._journalled.find({"graded": False}).sort("_id").to_list()
        return [(decode(Receipt, each), decode(dict[str, Reply], each["replies"])) for each in found]

    async def replies(self) -> dict[int, dict[str, Reply]]:
        """Of the pushes that count and are graded, by receipt."""
        found = await self._journalled.find({"graded": True, "round": {"$ne": None}}, ["replies"]).to_list()
        return {each["_id"]: decode(dict[str, Reply], each["replies"]) for each in found}

    async def of_round(self, number: int) -> list[Receipt]:
        return await self._find({"confirmed": True, "round": number})

    async def of_team(self, team: str, number: int | None, most: int) -> list[tuple[Receipt, dict[str, Reply] | None]]:
        """The latest, or the one with that number, each with its replies once it has them."""
        query = {"team": team, "confirmed": True} | ({} if number is None else {"_id": number})
        return [
            (decode(Receipt, found), decode(dict[str, Reply], found["replies"]) if "replies" in found else None)
            for found in reversed(await self._journalled.find(query).sort("_id", -1).limit(most).to_list())
        ]

    async def _find(self, query: Document) -> list[Receipt]:
        return decode(list[Receipt], await self._journalled.find(query, {"replies": False}).sort("_id").to_list())
