"""Keeps browsers' sessions on the server, so that one that has ended is over for every copy of its cookie."""

import hashlib
import secrets
import time
from collections.abc import Collection
from functools import partial

from aiohttp import web
from aiohttp_session import AbstractStorage, Session

from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.store.sessions import SessionStore, SignIn

LIFETIME_SECONDS = 7 * 24 * 3600
# For one team, or for the jury. One more ends the oldest.
MOST_SESSIONS = 200


class Sessions(AbstractStorage):
    """The storage of `aiohttp_session`. A session holds only `user`. All are in memory too, so a page reads nothing."""

    def __init__(
        self, state: ContestState, store: SessionStore, stored: dict[str, SignIn], url: str, faults: Faults
    ) -> None:
        # Ports share their cookies, so each contest's has its own name. With no path, a cookie goes to the folder of
        # the page that set it, which is the site's under whatever prefix a proxy gives it.
        super().__init__(cookie_name=f"gitdome-{_hash(url)[:12]}", path="", samesite="Lax")
        self._state, self._store, self._open, self._faults = state, store, stored, faults
        self._is_https = url.startswith("https:")

    async def load_session(self, request: web.Request) -> Session:
        cookie = self.load_cookie(request)
        if cookie and (sign_in := self._open.get(_hash(cookie))) and self._holds(sign_in):
            return Session(cookie, data={"session": {"user": sign_in.user}}, new=False)
        return await self.new_session()

    async def save_session(self, request: web.Request, response: web.StreamResponse, session: Session) -> None:
        """Ends the session that the browser had, and begins another unless `session` is empty."""
        if old := self.load_cookie(request):
            await self._end([_hash(old)])
        cookie = "" if session.empty else await self._begin(session["user"])
        self.save_cookie(response, cookie)
        is_https = self._is_https or request.secure or request.headers.get("X-Forwarded-Proto") == "https"
        response.cookies[self.cookie_name]["secure"] = is_https

    async def end_those_of_removed_teams(self) -> None:
        """Deletes what no longer holds after each deploy, since a team that comes back has its old token again."""
        while True:
            deployment = self._state.deployment
            await self._end([key for key, sign_in in self._open.items() if not self._holds(sign_in)])
            await self._state.until_replaced(deployment)

    def _holds(self, sign_in: SignIn) -> bool:
        token = self._state.token(sign_in.user)
        return (
            token is not None and _hash(token) == sign_in.token_hash and time.time() < sign_in.time + LIFETIME_SECONDS
        )

    async def _begin(self, user: str) -> str:
        cookie, sign_in = secrets.token_hex(32), SignIn(user, _hash(self._state.token(user) or ""), time.time())
        await self._faults.retry("store a session", partial(self._store.add, _hash(cookie), sign_in))
        self._open[_hash(cookie)] = sign_in
        await self._end([key for key, each in self._open.items() if each.user == user][:-MOST_SESSIONS])
        return cookie

    async def _end(self, keys: Collection[str]) -> None:
        # Memory goes first, so that signing out takes effect even while the database is away.
        for key in keys:
            self._open.pop(key, None)
        if keys:
            await self._faults.retry("end a session", partial(self._store.remove, keys))


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
