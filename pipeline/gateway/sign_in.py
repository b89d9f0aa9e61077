"""The form that begins a browser's session, and the button that ends it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web
from aiohttp_session import get_session, new_session

from pipeline.gateway.access import Access
from pipeline.gateway.addresses import own_page
from pipeline.gateway.page_frame import read_form
from pipeline.gateway.page_renderer import PRIVATE, PageRenderer
from pipeline.gateway.pages import Shown
from pipeline.gateway.visitors import SIGN_IN, Visitors
from pipeline.model.deployments import plain_name
from pipeline.model.records import JURY
from pipeline.state.contest_state import ContestState

# A signed-in page, from the site's root. No part of its path starts with a dot, so it cannot lead out of the site.
_NEXT = re.compile(r"(me|jury|git)(/[\w-][\w.-]*)*/?(\?[!-~]*)?", re.ASCII)
# `dome credentials` and the sign-up page give a token as part of an address, so that is what people paste.
_TOKEN_IN_ADDRESS = re.compile(r"https?://[^:/@]+:(\w+)@")
_WRONG = "That team and that token do not go together. Check both against what the organisers gave you."


@dataclass(frozen=True)
class SignInRoutes:
    state: ContestState
    access: Access
    visitors: Visitors
    renderer: PageRenderer
    # This is `Signups.why_not_open`.
    why_no_signup: Callable[[], str]

    def add(self, router: web.UrlDispatcher) -> None:
        # The site's folder has files of these names too, which are what a copy of it shows.
        router.add_get("/account.css", self._link_style)
        router.add_get("/jury/account.css", self._link_style)
        router.add_get(f"/{SIGN_IN}", self._form)
        router.add_post(f"/{SIGN_IN}", self._sign_in)
        router.add_post("/signout", self._sign_out)

    async def _link_style(self, request: web.Request) -> web.Response:
        """Shows one of the links that the site's header hides, so that its files are the same for everyone."""
        style = ""
        if self.visitors.is_safe_for_tokens(request):
            link = "to-own-page" if await self.visitors.in_session(request) else "to-sign-in"
            style = f"nav a.{link} {{ display: block; }}\n"
            if link == "to-sign-in" and not self.why_no_signup():
                style += "nav a.to-sign-up { display: block; }\n"
        return web.Response(text=style, content_type="text/css", headers=PRIVATE)

    async def _form(self, request: web.Request) -> web.Response:
        if visitor := await self.visitors.in_session(request):
            raise web.HTTPSeeOther(_destination(request, visitor.user))
        return await self._show(request)

    async def _sign_in(self, request: web.Request) -> web.Response:
        if not self.visitors.is_safe_for_tokens(request):
            return await self._show(request)
        self.visitors.require_own_origin(request)
        form = await read_form(request)
        token = found[1] if (found := _TOKEN_IN_ADDRESS.match(form["token"].strip())) else form["token"]
        user = await self.access.owner_of(token, self._called(form["team"]), request.remote or "")
        if user is None:
            return await self._show(request, form["team"], self.state.why_kept_out(token) or _WRONG)
        (await new_session(request))["user"] = user
        raise web.HTTPSeeOther(_destination(request, user))

    async def _sign_out(self, request: web.Request) -> web.Response:
        self.visitors.require_own_origin(request)
        (await get_session(request)).invalidate()
        raise web.HTTPSeeOther(f"{SIGN_IN}?out")

    async def _show(self, request: web.Request, team: str = "", refusal: str = "") -> web.Response:
        is_safe = self.visitors.is_safe_for_tokens(request)
        values = {"is_safe": is_safe, "team": team, "refusal": refusal, "can_sign_up": not self.why_no_signup()}
        shown = Shown("sign_in_form.html", values)
        return await self.renderer.answer(request, None, shown, 200 if is_safe and not refusal else 403)

    def _called(self, typed: str) -> list[str]:
        """Returns all who have that id or name. One team's name may be another's id, and then the token decides."""
        teams = self.state.deployment.teams_by_name.get(wanted := plain_name(typed), ())
        return [*teams, JURY] if wanted in (JURY, "jury") else [*teams]


def _destination(request: web.Request, user: str) -> str:
    """Returns the page that was asked for before the form, or else the user's own."""
    wanted = request.query.get("next", "")
    is_allowed = _NEXT.fullmatch(wanted) and (user == JURY or not wanted.startswith("jury"))
    return wanted if is_allowed else own_page(user)
