"""Checks tokens, and slows down those who guess."""

import asyncio
import hmac
import ipaddress
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from cachetools import LRUCache

# Wrong tokens from one address: so many are answered at once, and the count halves after so long.
_FREE_TRIES = 5
_HALF_LIFE = 60
_LONGEST_WAIT = 10
log = logging.getLogger(__name__)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost"


class Members(Protocol):
    """The teams and the jury, as they are now."""

    @property
    def upload_size(self) -> int: ...

    def user_id(self, typed: str) -> str: ...

    def token(self, user: str) -> str | None: ...

    def ssh_keys(self, user: str) -> Sequence[str]: ...

    def why_kept_out(self, token: str) -> str: ...

    def why_key_is_kept_out(self, user: str, key: str) -> str: ...


@dataclass
class Access:
    """Tells who has the right token."""

    members: Members
    # By address: its count of wrong tokens, and when it was that.
    _wrong: LRUCache[str, tuple[float, float]] = field(default_factory=lambda: LRUCache(10_000))

    async def admits(self, user: str, token: str, address: str) -> bool:
        """Tells whether the token is right. Only a wrong one waits, so nobody can lock out a shared address."""
        return await self.owner_of(token, [user], address) is not None

    async def owner_of(self, token: str, users: Sequence[str], address: str) -> str | None:
        """Returns the one of these users whose token it is. If it is nobody's, that counts as one wrong try."""
        for user in users:
            right = self.members.token(user)
            if right and hmac.compare_digest(token.strip().encode(errors="replace"), right.encode()):
                return user
        if token:
            await asyncio.sleep(self._brake(address))
        return None

    def _brake(self, address: str) -> float:
        now = time.monotonic()
        count, since = self._wrong.get(address, (0, now))
        count = count * 0.5 ** ((now - since) / _HALF_LIFE) + 1
        self._wrong[address] = count, now
        if count - 1 <= _FREE_TRIES < count:
            log.warning("Wrong tokens keep coming from %s. Their answers are now slowed down.", address)
        return min(max(count - _FREE_TRIES, 0) / 2, _LONGEST_WAIT)
