"""Tells who is behind an HTTP request: a program by its token, and a browser by its session alone."""

import hmac
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from aiohttp import BasicAuth, hdrs, web
from aiohttp_session import get_session

from pipeline.gateway.access import Access, is_loopback
from pipeline.model.records import JURY

SIGN_IN = "signin.html"


@dataclass(frozen=True)
class Visitor:
    user: str
    # A secret that only this visitor's own pages hold. Their forms and their script send it back.
    seal: str

    def has_seal(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self.seal.encode())


@dataclass(frozen=True)
class Visitors:
    """Identifies visitors. Each method raises the HTTP answer for one who is turned away."""

    access: Access
    # Whether it takes tokens, which it does not on a public address with no TLS.
    takes_tokens: bool
    # The site's address as it is handed out, ending in "/".
    url: str

    def is_safe_for_tokens(self, request: web.Request) -> bool:
        by_proxy = is_loopback(request.remote or "") and request.headers.get("X-Forwarded-Proto", "https") == "https"
        return self.takes_tokens and (request.secure or by_proxy)

    async def program(self, request: web.Request, owner: str | None = None) -> str:
        """Returns whose token a program has sent. Where there is an `owner`, that must be the owner or the jury."""
        # This is refused before git is asked to sign in, so that it never sends its token.
        if not self.is_safe_for_tokens(request):
            text = "Tokens are not taken over plain HTTP. Use the address that the organisers gave your team.\n"
            raise web.HTTPForbidden(text=text)
        # A browser remembers a token until it is closed, and would go on sending it for the next person.
        if is_browser(request):
            raise web.HTTPForbidden(text="This address is for git, and not for a browser.\n")
        try:
            login = BasicAuth.decode(request.headers.get(hdrs.AUTHORIZATION, ""))
        except ValueError:
            login = BasicAuth("")
        # In the address of a repository, the token alone says who it is.
        name = login.login.encode("latin-1").decode(errors="replace")
        user = self.access.members.user_id(name) if not owner or name == JURY else owner
        if not await self.access.admits(user, login.password, request.remote or ""):
            # After a 401, git would have its credential helper forget a token that is going to work.
            if reason := self.access.members.why_kept_out(login.password):
                raise web.HTTPForbidden(text=f"{reason}\n")
            raise web.HTTPUnauthorized(
                headers={hdrs.WWW_AUTHENTICATE: 'Basic realm="gitdome"'},
                text="That is not the right token. Use the id and the token that the organisers gave your team.\n",
            )
        return user

    def owner(self, request: web.Request) -> str:
        """Returns the id of the team whose repository an address names, by its id or by its name."""
        return self.access.members.user_id(request.match_info["team"])

    async def in_session(self, request: web.Request) -> Visitor | None:
        session = await get_session(request)
        if session.empty or not self.is_safe_for_tokens(request):
            return None
        return Visitor(session["user"], _seal(str(session.identity)))

    async def anyone(self, request: web.Request, owner: str | None = None) -> Visitor:
        """Returns who has come, by session or by token. A browser with no session is sent to the form.

        A program's token must be that of the `owner`, if there is one, or of the jury. A session may be anyone's.
        """
        if hdrs.AUTHORIZATION not in request.headers or is_browser(request):
            if visitor := await self.in_session(request):
                return visitor
            if is_browser(request):
                if not is_navigation(request):
                    raise web.HTTPUnauthorized(text="Sign in again.\n")
                raise web.HTTPSeeOther(f"{root(request)}{SIGN_IN}?{urlencode({'next': request.raw_path[1:]})}")
        user = await self.program(request, owner)
        return Visitor(user, _seal(self.access.members.token(user) or ""))

    def require_own_origin(self, request: web.Request) -> None:
        """Refuses a form that a page of another origin has sent."""
        if site := request.headers.get("Sec-Fetch-Site"):
            is_own = site in ("same-origin", "none")
        else:
            origin = request.headers.get(hdrs.ORIGIN)
            is_own = not origin or origin.partition("://")[2] in (request.host, urlsplit(self.url).netloc)
        if not is_own:
            raise web.HTTPForbidden(text="That form came from another site. Use the contest's own page.\n")


def is_browser(request: web.Request) -> bool:
    # Node sends Sec-Fetch-Mode too. The second header is for browsers that are older than the first.
    return "Sec-Fetch-Site" in request.headers or "Upgrade-Insecure-Requests" in request.headers


def is_navigation(request: web.Request) -> bool:
    """Tells whether the answer will fill a tab, and not go to a script or a frame. No script can set this header."""
    return request.headers.get("Sec-Fetch-Dest", "document") == "document"


def root(request: web.Request) -> str:
    """Returns the way from the request's address up to the site's. Relative addresses work under any prefix."""
    return "../" * (request.rel_url.raw_path.count("/") - 1) or "./"


def _seal(secret: str) -> str:
    return hmac.new(secret.encode(), b"forms", "sha256").hexdigest()
