"""Who may reach a team's repository, and at what address."""

import hmac
import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from aiohttp import BasicAuth, hdrs, web

from pipeline.model.records import Receipt


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access:
    # The site's address as teams see it, ending in "/".
    url: str
    tokens: Mapping[str, str]

    def clone_url(self, team: str) -> str:
        parts = urlsplit(self.url)
        return parts._replace(netloc=f"{team}:{self.tokens[team]}@{parts.netloc}").geturl() + f"git/{team}.git"

    def receipt_url(self, receipt: Receipt) -> str:
        return f"{self.url}git/{receipt.team}.git/receipts/{receipt.number}"

    def team_of(self, request: web.Request) -> str:
        """The team that the address names, if the request holds that team's token."""
        # Before any challenge, so that git never sends its token.
        if not request.secure and not is_loopback(request.remote or ""):
            raise web.HTTPForbidden(
                text="Tokens are not taken over plain HTTP. Ask the organisers for the https address.\n"
            )
        team = request.match_info["team"]
        try:
            given = BasicAuth.decode(request.headers.get(hdrs.AUTHORIZATION, "")).password
        except ValueError:
            given = ""
        if team not in self.tokens or not hmac.compare_digest(given.encode(), self.tokens[team].encode()):
            raise web.HTTPUnauthorized(
                headers={hdrs.WWW_AUTHENTICATE: 'Basic realm="gitdome"'},
                text="That is not this repository's token. Use the address that the organisers gave your team.\n",
            )
        return team
