"""Reads submissions from the collection `receipts`, in which each reply of a push is one."""

from collections.abc import AsyncIterator, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.model.documents import decode
from pipeline.model.records import Receipt, Reply
from pipeline.model.submissions import LISTED_VERDICTS, ListedVerdict, NoVerdict
from pipeline.store.database import Database, Document, batches

# Of each reply: its challenge, and its verdict if it has one. MongoDB leaves out the rest, which is most of a receipt.
_TOLD: Document = {"$map": {"input": {"$objectToArray": "$replies"}, "in": ["$$this.k", "$$this.v.outcome.verdict"]}}


class Told(NamedTuple):
    """The verdicts that one push was told."""

    receipt: int
    team: str
    # By challenge. None while the push is being graded.
    verdicts: Mapping[str, ListedVerdict] | None
    # Whether its grading is over for good. A push that met a judge error is graded again at the next launch.
    is_graded: bool


@dataclass(frozen=True)
class SubmissionStore:
    db: Database

    async def told(self, span: range, also: Collection[int]) -> AsyncIterator[Told]:
        """Yields in order the confirmed pushes whose numbers lie in that span, or are among some others."""
        numbers = [{"_id": {"$gte": span.start, "$lt": span.stop}}, {"_id": {"$in": list(also)}}]
        fields: Document = {"team": True, "graded": True, "told": _TOLD}
        cursor = self.db.receipts.find({"confirmed": True, "$or": numbers}, fields).sort("_id")
        async for batch in batches(cursor):
            for each in batch:
                told = each.get("told")
                verdicts = {name: LISTED_VERDICTS.get(verdict, NoVerdict.NOT_JUDGED) for name, verdict in told or ()}
                yield Told(each["_id"], each["team"], None if told is None else verdicts, each.get("graded", False))

    async def pushes(self, numbers: Collection[int]) -> dict[int, tuple[Receipt, Mapping[str, Reply]]]:
        """Returns the confirmed pushes that have these numbers, each with the replies that it has got."""
        found = await self.db.receipts.find({"_id": {"$in": list(numbers)}, "confirmed": True}).to_list()
        return {
            each["_id"]: (decode(Receipt, each), decode(dict[str, Reply], each.get("replies", {}))) for each in found
        }
