"""The collection `teams`: each team's token and alias, and the jury's token. None is ever deleted."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass

from pymongo import UpdateOne

from pipeline.model.aliases import new_alias
from pipeline.model.documents import decode, encode
from pipeline.model.records import JURY, Login
from pipeline.store.database import Database


@dataclass(frozen=True)
class LoginStore:
    db: Database

    async def all(self) -> dict[str, Login]:
        return {found["_id"]: decode(Login, found) for found in await self.db.teams.find().to_list()}

    async def issue(self, teams: Iterable[str]) -> dict[str, Login]:
        """Returns every login, and first makes one for the jury and for each of these teams that has none."""
        known = await self.all()
        taken = {each.alias for each in known.values()}
        new = {team: new_login(taken) for team in (JURY, *teams) if team not in known}
        if new:
            await self.db.teams.insert_many({"_id": team, **encode(each)} for team, each in new.items())
        return known | new

    async def reset(self, teams: Iterable[str]) -> dict[str, Login]:
        """Gives each of these teams a new token, and returns every login."""
        if changes := [UpdateOne({"_id": team}, {"$set": {"token": _token()}}) for team in teams]:
            await self.db.teams.bulk_write(changes)
        return await self.all()


def new_login(aliases: set[str]) -> Login:
    """Returns a login whose alias is none of these, and adds it to them."""
    return Login(_token(), new_alias(aliases))


def _token() -> str:
    return secrets.token_hex(16)
