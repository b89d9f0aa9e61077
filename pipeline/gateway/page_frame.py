"""Serves each declared page: to its audience alone, with its forms, and again to the script that keeps it fresh."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from aiohttp import hdrs, web
from cachetools import TTLCache

from pipeline.gateway.page_renderer import ISOLATED, PageRenderer
from pipeline.gateway.pages import Done, Page, Shown, Visit, version_of
from pipeline.gateway.refresh_pace import RefreshPace
from pipeline.gateway.visitors import Visitor, Visitors, is_navigation, root
from pipeline.model.errors import BadInput
from pipeline.model.records import JURY
from pipeline.state.faults import is_temporary

_SEAL = "X-Seal"
_NOT_YOURS = "This page is not for your team."
_STALE_FORM = "This form is from an earlier sign-in, so nothing was done. Send it again if you still mean to."
_AWAY = "The server cannot reach its data just now. Load the page again in a moment."
_UNSURE = "This may not have been done. Check before you send it again."
# These are hidden, and so are not shown as typed.
_OWN_FIELDS = ("seal", "act", "form", "seen", "about")


@dataclass(frozen=True)
class Refused:
    """A form that was not carried out, to be shown again as it was typed."""

    form: str
    problems: tuple[str, ...]
    typed: Mapping[str, str]


@dataclass(frozen=True)
class PageFrame:
    visitors: Visitors
    renderer: PageRenderer
    # By seal: what its last form did, until the next page has said so.
    _done: TTLCache[str, Done] = field(default_factory=lambda: TTLCache(10_000, 60))
    # The jury's pages never wait for the teams'.
    _jury_pace: RefreshPace = field(default_factory=lambda: RefreshPace(shortest=1))
    _teams_pace: RefreshPace = field(default_factory=lambda: RefreshPace(shortest=2))

    def add(self, router: web.UrlDispatcher, page: Page) -> None:
        router.add_get(page.path, partial(self._serve, page))
        if page.actions:
            router.add_post(page.path, partial(self._serve, page))

    async def require_jury(self, request: web.Request) -> None:
        """Guards what is not a page of this frame, and is open to the jury's scripts."""
        await self._refuse_all_but(JURY, request, await self.visitors.anyone(request, JURY))

    async def require_owner(self, request: web.Request, owner: str | None) -> Visitor:
        """Returns the visitor, who is the jury, or `owner`, or any team if there is no owner."""
        visitor = await self.visitors.anyone(request, owner)
        # Any script of this origin could ask with the cookie, but only a signed-in page's own has the seal.
        if not (visitor.has_seal(request.headers[_SEAL]) if _SEAL in request.headers else is_navigation(request)):
            raise web.HTTPUnauthorized(text="Open this page in a tab of its own.\n")
        await self._refuse_all_but(owner or visitor.user, request, visitor)
        return visitor

    async def missing(self, request: web.Request) -> web.Response:
        """Answers for an address with no page. A browser would show an empty 404 as if the server were down."""
        return await self.renderer.answer(request, None, Shown("missing.html", {}), 404)

    async def _refuse_all_but(self, owner: str, request: web.Request, visitor: Visitor) -> None:
        if visitor.user not in (owner, JURY):
            # This page holds no seal, since a script may be what has asked for it.
            page = await self.renderer.problem(request, replace(visitor, seal=""), 403, _NOT_YOURS)
            raise web.HTTPForbidden(text=page.text, content_type="text/html", headers=ISOLATED)

    async def _serve(self, page: Page, request: web.Request) -> web.Response:
        visitor = await self.require_owner(request, JURY if page.audience == "jury" else None)
        visit = Visit(visitor.user, request.match_info, request.query, request.headers.get("X-Held", "").split())
        try:
            if request.method == hdrs.METH_POST:
                return await self._act(page, request, visitor, visit)
            if _SEAL in request.headers:
                return await self._refresh(page, request, visitor, visit)
            return await self._show(page, request, visitor, visit, done=self._done.pop(visitor.seal, None))
        except Exception as error:
            if not is_temporary(error):
                raise
            is_form = request.method == hdrs.METH_POST
            refused = Refused("", (_UNSURE,), _typed(await read_form(request))) if is_form else None
            return await self.renderer.problem(request, visitor, 503, _AWAY, refused=refused)

    async def _show(
        self, page: Page, request: web.Request, visitor: Visitor, visit: Visit, status: int = 200, **more: object
    ) -> web.Response:
        try:
            shown = await page.show(visit)
        except BadInput as error:
            return await self.renderer.problem(request, visitor, 404, str(error), **more)
        if isinstance(shown, Shown):
            return await self.renderer.answer(request, visitor, shown, status, **more)
        shown.headers.update(ISOLATED)
        return shown

    async def _act(self, page: Page, request: web.Request, visitor: Visitor, visit: Visit) -> web.Response:
        self.visitors.require_own_origin(request)
        form = await read_form(request)
        # A page with one form needs no name for it.
        name = form["act"] or (next(iter(page.actions)) if len(page.actions) == 1 else "")
        if name not in page.actions:
            raise web.HTTPBadRequest(text="This page has no such form. Load it again.\n")
        typed = _typed(form)
        if not visitor.has_seal(form["seal"]):
            return await self._show(page, request, visitor, visit, 403, refused=Refused("", (_STALE_FORM,), typed))
        try:
            done = await page.actions[name](visit, form)
        except BadInput as error:
            refused = Refused(form["form"] or name, tuple(error.problems), typed)
            return await self._show(page, request, visitor, visit, 400, refused=refused)
        self._done[visitor.seal] = done
        raise web.HTTPSeeOther(root(request) + (request.raw_path[1:] if done.then is None else done.then))

    async def _refresh(self, page: Page, request: web.Request, visitor: Visitor, visit: Visit) -> web.Response:
        """Answers with the page if it has changed, and says when to ask again."""
        began, known = time.process_time(), request.headers.get("X-Version")
        version = await self._version(page, visit)
        if version and version == known:
            response = web.Response(status=204, headers=ISOLATED)
        else:
            response = await self._show(page, request, visitor, visit)
            version = version or version_of(response.body)
            if version == known:
                response = web.Response(status=204, headers=ISOLATED)
        pace = self._jury_pace if visitor.user == JURY else self._teams_pace
        wait = pace.wait_after(time.process_time() - began, time.monotonic())
        response.headers.update({"X-Version": version, "X-Wait": f"{wait:.2f}"})
        return response

    async def _version(self, page: Page, visit: Visit) -> str:
        """Returns "" where only rendering can tell, as for a page whose subject has gone."""
        try:
            return version_of((await page.version(visit), self.renderer.header_version())) if page.version else ""
        except BadInput:
            return ""


async def read_form(request: web.Request) -> Mapping[str, str]:
    """Returns a form's fields, with "" for any that it lacks, and with plain line ends."""
    if request.content_type != "application/x-www-form-urlencoded":
        raise web.HTTPUnsupportedMediaType(text="Send the form as application/x-www-form-urlencoded.\n")
    try:
        fields = await request.post()
    except (UnicodeError, LookupError):
        raise web.HTTPBadRequest(text="Send the form in UTF-8.\n") from None
    return defaultdict(str, {name: str(text).replace("\r\n", "\n") for name, text in fields.items()})


def _typed(form: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in form.items() if name not in _OWN_FIELDS}
