"""The collections `rounds`, `status`, `standings` and `exhibits`. Each round stores only what it has changed.

A round has settled once its document in `rounds` exists.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from pipeline.model.displays import Display, Ratings
from pipeline.model.documents import decode, encode
from pipeline.model.history import History, Key, Settled, Statuses
from pipeline.model.matches import Matches
from pipeline.model.on_show import with_recent_matches
from pipeline.model.records import Receipt, Round, Seal, Status
from pipeline.model.status_documents import decode_status, encode_status
from pipeline.model.timeline import Ranking, Timeline, row_of
from pipeline.store.database import UNJOURNALLED, Database, Document, batches
from pipeline.store.overflow import OVERFLOW, Overflow

# The displays that `prune` keeps: the ledger is redone from fixtures, ratings are shown over time, and matches stay
# until `prune_matches` deletes them.
_LASTING = ["ratings", "fixtures", "matches"]
# So many rows fit a document of `standings`, however long their numbers are.
_TEAMS_IN_A_DOCUMENT = 500


@dataclass(frozen=True)
class RoundStore:
    db: Database
    # Put before the name of each collection, for the drafts of a rejudge.
    prefix: str = ""

    @property
    def _overflow(self) -> Overflow:
        return Overflow(self.db.overflow)

    async def index(self) -> None:
        for name in ("status", "standings", "exhibits"):
            await self.db[name].create_index("round")
        await self.db.status.create_index([("challenge", 1), ("team", 1)])
        # With this index, finding what is on show reads none of the displays themselves, which may be large.
        await self.db.exhibits.create_index([("challenge", 1), ("round", -1)])
        await self.db.exhibits.create_index([("block.form", 1), ("round", 1)])

    async def save(self, settled: Settled, before: History | None = None) -> None:
        """Stores the round that follows a history, or round 0. It can be repeated after a failure at any point."""
        done, number = settled.round, settled.round.number
        old = before.statuses if before else {}
        statuses = (encode_status(each, old.get((each.team, each.challenge))) for each in settled.changed)
        if before and done.standings is before.last.standings:
            rows = {}
        elif before:
            rows = before.timeline.after(done.standings).changes(number)
        else:
            rows = {standing.team: row_of(standing) for standing in done.standings}
        await asyncio.gather(
            self._replace("status", number, statuses if settled.changed else None),
            self._replace("standings", number, standings_documents(number, rows) if rows else None),
        )
        await self.save_summary(settled)

    async def save_summary(self, settled: Settled) -> None:
        """Stores a round's displays, and then its own document."""
        number = settled.round.number
        await self._replace("exhibits", number, map(encode, settled.displays) if settled.displays else None)
        [document] = await self._overflow.fit(number, map(_document, [settled.round]))
        await self.db[f"{self.prefix}rounds"].replace_one({"_id": number}, document, upsert=True)

    async def _replace(self, name: str, number: int, documents: Iterable[Document] | None) -> None:
        # Each write is journalled: the database may be killed and come back between any two.
        await self.db[self.prefix + name].delete_many({"round": number})
        if documents is not None:
            await self.insert(name, number, documents)

    async def insert(self, name: str, number: int, documents: Iterable[Document]) -> None:
        if fitted := await self._overflow.fit(number, documents):
            await self.db[self.prefix + name].insert_many(fitted)

    async def prune(self, last: int, frozen: int | None) -> None:
        """Deletes the displays that were on show neither in the last two rounds nor in the frozen one."""
        shown = [each for number in {last, last - 1, frozen or last} for each in await self._on_show(number)]
        old = {"round": {"$lt": last - 1}, "block.form": {"$nin": _LASTING}, "$nor": shown or [{"round": last}]}
        await self.db.exhibits.with_options(write_concern=UNJOURNALLED).delete_many(old)

    async def prune_matches(self, shown: Iterable[Display], frozen: int | None) -> None:
        """Deletes the matches of the rounds that have none among those `shown`, but for what a freeze may show."""
        rounds: dict[str, set[int]] = {}
        for display in shown:
            if isinstance(display.block, Matches):
                rounds.setdefault(display.challenge, set()).add(display.round)
        for challenge, kept in rounds.items():
            old = {"block.form": "matches", "challenge": challenge, "round": {"$gt": frozen or 0, "$nin": list(kept)}}
            await self.db.exhibits.with_options(write_concern=UNJOURNALLED).delete_many(old)

    async def summaries(self, first: int, last: int) -> AsyncIterator[Settled]:
        """Yields these rounds with their own displays. Their standings and statuses are left to the history."""
        span = {"$gte": first, "$lte": last}
        with_displays = set(await self.db.exhibits.distinct("round", {"round": span}))
        # No cursor stays open meanwhile, since the reader may take longer than MongoDB keeps one.
        for start in range(first, last + 1, 20):
            for found in await self._find("rounds", {"_id": {"$gte": start, "$lte": min(start + 19, last)}}):
                shown = await self._find("exhibits", {"round": found["_id"]}) if found["_id"] in with_displays else []
                yield Settled(_round(found), (), decode(list[Display], shown))

    async def one(self, number: int) -> Settled:
        """Returns a round for `History.back_to`, with all the displays that were on show after it."""
        [done] = await self._find("rounds", {"_id": number})
        matches = {"block.form": "matches", "round": {"$lte": number}}
        shown = await self._find("exhibits", {"$or": [*await self._on_show(number), matches]})
        return Settled(_round(done), (), decode(list[Display], shown))

    async def _on_show(self, number: int) -> list[Document]:
        """Returns a query for each challenge's displays of the last round, up to that one, in which it had any."""
        stages: list[Document] = [
            {"$match": {"round": {"$lte": number}}},
            {"$sort": {"challenge": 1, "round": -1}},
            {"$group": {"_id": "$challenge", "round": {"$first": "$round"}}},
        ]
        latest = await self.db.exhibits.aggregate(stages)
        return [{"challenge": found["_id"], "round": found["round"]} async for found in latest]

    async def _find(self, name: str, query: Document) -> list[Document]:
        return [await self._overflow.whole(found) async for found in self.db[name].find(query).sort("_id")]

    async def history(self, ranking: Ranking, receipts: Iterable[Receipt] = ()) -> History:
        """Reads all the settled rounds. To save memory, their statuses share with these receipts what both have."""
        stored = self.db.rounds.find({}, ["seal", OVERFLOW]).sort("_id")
        seals = [decode(Seal, (await self._overflow.whole(found))["seal"]) async for found in stored]
        last = await self.one(len(seals) - 1)
        # Rows of a later round are what a crash left.
        settled = {"round": {"$lte": last.round.number}}
        timeline, changes = await self._timeline(ranking, len(seals)), await self._status_changes(settled, receipts)
        ratings = self.db.exhibits.find(settled | {"block.form": "ratings"}).sort("round")
        others = (display for display in last.displays if not isinstance(display.block, Ratings))
        return History(
            replace(last.round, standings=timeline.standings(last.round.number)),
            timeline,
            changes,
            Statuses.last_of(changes),
            with_recent_matches([*[decode(Display, found) async for found in ratings], *others]),
            tuple(seal.events for seal in seals),
            tuple(seal.time for seal in seals),
        )

    async def _timeline(self, ranking: Ranking, count: int) -> Timeline:
        timeline = Timeline(ranking)
        for start in range(0, count, 100):
            rounds: dict[int, dict[str, str]] = {number: {} for number in range(start, min(start + 100, count))}
            for found in await self._find("standings", {"round": {"$gte": start, "$lte": max(rounds)}}):
                rounds[found["round"]] |= found["rows"]
            timeline = timeline.extended(rounds.values())
        return timeline

    async def _status_changes(self, query: Document, receipts: Iterable[Receipt]) -> dict[Key, tuple[Status, ...]]:
        by_number = {receipt.number: receipt for receipt in receipts}
        changes: dict[Key, list[Status]] = {}
        async for batch in batches(self.db.status.find(query, {"_id": False}).sort("round")):
            for stored in batch:
                found = await self._overflow.whole(stored) if OVERFLOW in stored else stored
                _share(found, by_number)
                earlier = changes.setdefault((found["team"], found["challenge"]), [])
                earlier.append(decode_status(found, earlier[-1] if earlier else None))
        return {(each[0].team, each[0].challenge): tuple(each) for each in changes.values()}


def standings_documents(number: int, rows: Mapping[str, str]) -> Iterator[Document]:
    left = iter(rows.items())
    while part := dict(islice(left, _TEAMS_IN_A_DOCUMENT)):
        yield {"round": number, "rows": part}


def _share(status: Document, receipts: Mapping[int, Receipt]) -> None:
    """Puts the values of a status's receipts in place of its own equal ones."""
    for attempt in status.get("attempts", ()):
        if (push := receipts.get(attempt["receipt"])) and push.elapsed == attempt["elapsed"]:
            attempt["receipt"], attempt["elapsed"] = push.number, push.elapsed
            status["commit"] = push.commit if push.commit == status["commit"] else status["commit"]


def _document(done: Round) -> Document:
    document = {"_id": done.number, **encode(replace(done, standings=()))}
    del document["standings"]
    return document


def _round(document: Document) -> Round:
    return decode(Round, document | {"standings": ()})
