"""Counts what each address has done in the last minute."""

import ipaddress
import time
from collections import deque
from dataclasses import dataclass, field

from aiohttp import hdrs, web
from cachetools import LRUCache

from pipeline.gateway.access import is_loopback


@dataclass(frozen=True)
class RateLimit:
    # By key: the times of the tries that were allowed, the oldest first.
    _tries: LRUCache[str, deque[float]] = field(default_factory=lambda: LRUCache(10_000))

    def allows(self, key: str, most: int) -> bool:
        """Counts a try and returns True, unless that key has had so many in the last minute."""
        tries, now = self._tries.setdefault(key, deque()), time.monotonic()
        while tries and tries[0] <= now - 60:
            tries.popleft()
        if is_allowed := len(tries) < most:
            tries.append(now)
        return is_allowed


def client_of(request: web.Request) -> str:
    """Returns the address that a request came from, by the word of a proxy on this host if there is one."""
    given = request.remote or ""
    if is_loopback(given):
        # A proxy adds its own client last. What stands before that is the client's to forge.
        given = ",".join(request.headers.getall(hdrs.X_FORWARDED_FOR, [given])).rpartition(",")[2].strip()
    try:
        address = ipaddress.ip_address(given.removeprefix("::ffff:"))
    except ValueError:
        return ""
    # One machine commonly has a whole /64.
    return str(address) if address.version == 4 else address.packed[:8].hex()
