"""Sign-ups, each within its team's document in `teams`, and the invitation code, which is in `contest`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pymongo import UpdateOne

from pipeline.model.documents import decode, encode
from pipeline.model.records import Login
from pipeline.model.signups import Signup
from pipeline.store.database import Database


@dataclass(frozen=True)
class SignupStore:
    db: Database

    async def all(self) -> dict[str, Signup]:
        """Returns them by id, the oldest first."""
        found = await self.db.teams.find({"signup": {"$exists": True}}).sort("signup.time").to_list()
        return {each["_id"]: decode(Signup, each["signup"]) for each in found}

    async def save(self, signups: Sequence[Signup], logins: Mapping[str, Login]) -> None:
        """Stores sign-ups in order, each with its login if it is new. This is the one write by which a change holds."""

        def update(signup: Signup) -> UpdateOne:
            change = {"$set": {"signup": encode(signup)}, "$setOnInsert": encode(logins[signup.id])}
            return UpdateOne({"_id": signup.id}, change, upsert=True)

        await self.db.teams.bulk_write(list(map(update, signups)))

    async def invitation(self) -> str:
        """Returns the invitation code, or "" if none has been made."""
        found = await self.db.contest.find_one({}, ["invitation"]) or {}
        return str(found.get("invitation", ""))

    async def save_invitation(self, code: str) -> None:
        await self.db.contest.update_one({}, {"$set": {"invitation": code}})
