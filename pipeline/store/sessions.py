"""The collection `sessions`: who is signed in, in which browsers."""

from collections.abc import Collection
from dataclasses import dataclass

from pipeline.model.documents import decode, encode
from pipeline.store.database import Database


@dataclass(frozen=True)
class SignIn:
    """One browser's session. It is stored under the hash of its cookie, so that the database holds no cookie."""

    user: str
    # The hash of the token that began it.
    token_hash: str
    time: float


@dataclass(frozen=True)
class SessionStore:
    db: Database

    async def all(self) -> dict[str, SignIn]:
        """Returns every session by the hash of its cookie, the oldest first."""
        return {found["_id"]: decode(SignIn, found) for found in await self.db.sessions.find().sort("time").to_list()}

    async def add(self, key: str, sign_in: SignIn) -> None:
        await self.db.sessions.replace_one({"_id": key}, encode(sign_in), upsert=True)

    async def remove(self, keys: Collection[str]) -> None:
        await self.db.sessions.delete_many({"_id": {"$in": list(keys)}})
