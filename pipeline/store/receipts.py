"""The collection `receipts`. A receipt is first stamped, then confirmed, then given its outcomes."""

from collections.abc import Mapping

from pipeline.model.documents import decode, encode
from pipeline.model.outcomes import Outcome
from pipeline.model.records import Receipt
from pipeline.store.database import HASTY, Database, Document


class Receipts:
    def __init__(self, db: Database) -> None:
        self._journalled = db.receipts
        # All but the stamp can be redone from the stamp and the repository.
        self._hasty = db.receipts.with_options(write_concern=HASTY)

    async def index(self) -> None:
        await self._journalled.create_index("round")

    async def stamp(self, receipt: Receipt) -> None:
        await self._journalled.insert_one({"_id": receipt.number, "confirmed": False, **encode(receipt)})

    async def confirm(self, receipt: Receipt) -> None:
        await self._hasty.update_one({"_id": receipt.number}, {"$set": {"confirmed": True}})

    async def void(self, receipt: Receipt) -> None:
        await self._hasty.delete_one({"_id": receipt.number})

    async def save_outcomes(self, receipt: Receipt, outcomes: Mapping[str, Outcome]) -> None:
        plain = {name: encode(outcome) for name, outcome in outcomes.items()}
        await self._hasty.update_one({"_id": receipt.number}, {"$set": {"outcomes": plain}})

    async def confirmed(self) -> list[Receipt]:
        return await self._find({"confirmed": True})

    async def unconfirmed(self) -> list[Receipt]:
        return await self._find({"confirmed": False})

    async def ungraded(self) -> list[Receipt]:
        return await self._find({"confirmed": True, "outcomes": None})

    async def of_round(self, number: int) -> list[Receipt]:
        return await self._find({"confirmed": True, "round": number})

    async def one(self, team: str, number: int) -> tuple[Receipt, dict[str, Outcome] | None] | None:
        """A team's receipt, and its outcomes once it has them."""
        if not (found := await self._journalled.find_one({"_id": number, "team": team, "confirmed": True})):
            return None
        return decode(Receipt, found), decode(dict[str, Outcome], found["outcomes"]) if "outcomes" in found else None

    async def _find(self, query: Document) -> list[Receipt]:
        return decode(list[Receipt], await self._journalled.find(query, {"outcomes": False}).sort("_id").to_list())
