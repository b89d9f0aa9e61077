"""The collections `contest`, `teams` and `challenges`: the set-up, the terms and the clock."""

import secrets
from dataclasses import dataclass

from pymongo import UpdateOne

from pipeline.model.documents import decode, encode
from pipeline.model.records import Clock, Setup
from pipeline.model.state import FORMAT
from pipeline.model.terms import Terms
from pipeline.store.database import HASTY, Database


@dataclass(frozen=True)
class Contests:
    db: Database

    async def setup(self) -> Setup | None:
        found = await self.db.contest.find_one()
        return decode(Setup, found["setup"]) if found else None

    async def adopt(self, setup: Setup, terms: Terms) -> None:
        """A team keeps its token, even if it is left out for a while."""
        plain = encode(terms)
        teams, challenges = plain["teams"], plain["challenges"]
        await self.db.teams.bulk_write(
            [
                UpdateOne({"_id": t["id"]}, {"$set": t, "$setOnInsert": {"token": secrets.token_hex(16)}}, upsert=True)
                for t in teams
            ]
        )
        await self.db.challenges.bulk_write(
            [UpdateOne({"_id": c["name"]}, {"$set": c}, upsert=True) for c in challenges]
        )
        plain |= {"teams": [team["id"] for team in teams], "challenges": [c["name"] for c in challenges]}
        fields = {"format": FORMAT, "setup": encode(setup), "terms": plain}
        await self.db.contest.update_one({}, {"$set": fields, "$setOnInsert": {"clock": encode(Clock())}}, upsert=True)

    async def terms(self) -> Terms:
        [contest] = await self.db.contest.find().to_list()
        plain = contest["terms"]
        for name in ("teams", "challenges"):
            by_id = {found["_id"]: found for found in await self.db[name].find().to_list()}
            plain[name] = [by_id[key] for key in plain[name]]
        return decode(Terms, plain)

    async def tokens(self, terms: Terms) -> dict[str, str]:
        found = {team["_id"]: team["token"] for team in await self.db.teams.find().to_list()}
        return {team.id: found[team.id] for team in terms.teams}

    async def clock(self) -> Clock:
        found = await self.db.contest.find_one({}, ["clock"])
        return decode(Clock, found["clock"]) if found else Clock()

    async def save_clock(self, clock: Clock, journalled: bool) -> None:
        contest = self.db.contest if journalled else self.db.contest.with_options(write_concern=HASTY)
        await contest.update_one({}, {"$set": {"clock": encode(clock)}})
