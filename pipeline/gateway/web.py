"""The HTTP server: the public site at /, git behind a token, and the signed-in pages behind a session or a token."""

import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import aiohttp_session
from aiohttp import web

from pipeline import wording
from pipeline.gateway import lfs_http
from pipeline.gateway.git_processes import RECEIVE, UPLOAD, GitProcesses, TooMany
from pipeline.gateway.jury_site import JurySite
from pipeline.gateway.page_frame import PageFrame
from pipeline.gateway.page_renderer import ISOLATED, PRIVATE
from pipeline.gateway.pages import Page
from pipeline.gateway.reception import Reception
from pipeline.gateway.sessions import Sessions
from pipeline.gateway.sign_in import SignInRoutes
from pipeline.gateway.sign_up import SignUpRoutes
from pipeline.gateway.smart_http import serve_git, serve_push
from pipeline.gateway.team_desk import TeamDesk
from pipeline.gateway.visitors import SIGN_IN, Visitors, is_navigation
from pipeline.model.errors import BadInput
from pipeline.model.records import JURY
from pipeline.repos.lfs import NOT_FOR_TEAMS, OID
from pipeline.repos.lfs_versions import store_of

_PUBLIC = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
_PATH = r"{path:(?:[A-Za-z0-9_][A-Za-z0-9_./-]{0,200})?}"


@dataclass(frozen=True)
class Web:
    """Answers each HTTP request."""

    site: Path
    sessions: Sessions
    visitors: Visitors
    sign_in: SignInRoutes
    sign_up: SignUpRoutes
    frame: PageFrame
    pages: Sequence[Page]
    git_processes: GitProcesses
    reception: Reception
    teams: TeamDesk
    jury_site: JurySite
    # The site's address as it is handed out, ending in "/".
    url: str

    def application(self) -> web.Application:
        app = web.Application()
        aiohttp_session.setup(app, self.sessions)
        repo = r"/git/{team:[^/]+}.git"
        app.router.add_get(repo, _to_own_page)
        app.router.add_get(f"{repo}/info/refs", self._git, allow_head=False)
        app.router.add_post(f"{repo}/{{service}}", self._git)
        app.router.add_post(f"{repo}/info/lfs/objects/batch", self._lfs)
        app.router.add_get(f"{repo}/info/lfs/objects/{{oid:{OID}}}", self._lfs)
        app.router.add_put(f"{repo}/info/lfs/objects/{{oid:{OID}}}", self._lfs)
        app.router.add_get(f"{repo}/receipts/{{number:[0-9]{{1,15}}}}", self._receipt)
        self.sign_in.add(app.router)
        self.sign_up.add(app.router)
        for page in self.pages:
            self.frame.add(app.router, page)
        app.router.add_get("/{name:me|jury}", _add_slash)
        app.router.add_get(f"/jury/{SIGN_IN}", _to_desk)
        app.router.add_get(f"/jury/{_PATH}", self._jury_site)
        app.router.add_get(f"/{_PATH}", self._public)
        app.router.add_get("/{path:.*}", self.frame.missing)
        return app

    async def _git(self, request: web.Request) -> web.StreamResponse:
        owner = self.visitors.owner(request)
        user = await self.visitors.program(request, owner)
        service = request.match_info.get("service") or request.query.get("service", "")
        if service not in (UPLOAD, RECEIVE):
            raise web.HTTPNotFound(text="Only git's smart protocol is served here. Use `git clone`.\n")
        if not self.git_processes.may(user, owner, service):
            raise web.HTTPForbidden(text="The jury may read the teams' repositories, and no more.\n")
        try:
            if service == RECEIVE and owner != JURY:
                return await serve_push(self.reception, request, owner)
            if request.method == "GET":
                await self.reception.catch_up(owner)
            return await serve_git(self.git_processes, request, user, owner, service)
        except TooMany as error:
            raise web.HTTPTooManyRequests(text=f"{error}\n") from None
        except BadInput as error:
            raise web.HTTPBadRequest(text=f"{error}\n") from None

    async def _lfs(self, request: web.Request) -> web.StreamResponse:
        await self.visitors.program(request, owner := self.visitors.owner(request))
        if owner != JURY:
            return lfs_http.refusal(422, NOT_FOR_TEAMS)
        store = store_of(self.git_processes.contest)
        if not (oid := request.match_info.get("oid")):
            return await lfs_http.batch(store, request, f"{self.url}git/{JURY}.git/info/lfs/objects/")
        if request.method == "PUT":
            return await lfs_http.upload(store, request, oid)
        return web.FileResponse(store.path(oid), headers=PRIVATE)

    async def _receipt(self, request: web.Request) -> web.Response:
        team = self.visitors.owner(request)
        await self.frame.require_owner(request, team)
        try:
            lines = await self.teams.log(team, int(request.match_info["number"]))
        except BadInput as error:
            raise web.HTTPNotFound(text=f"{error}\n") from None
        return web.Response(text="".join(f"{wording.printable(line)}\n" for line in lines), headers=ISOLATED)

    async def _jury_site(self, request: web.Request) -> web.Response:
        await self.frame.require_jury(request)
        name = request.match_info["path"]
        if not name or name.endswith("/"):
            name += "index.html"
        if (content := await self.jury_site.file(name, is_refresh=not is_navigation(request))) is None:
            if await self.jury_site.file(f"{name}/index.html") is not None:
                raise web.HTTPFound(f"{Path(name).name}/")
            return await self.frame.missing(request)
        return web.Response(body=content, content_type=mimetypes.guess_type(name)[0], headers=PRIVATE | _confined(name))

    async def _public(self, request: web.Request) -> web.StreamResponse:
        name = request.match_info["path"]
        if any(part in ("..", ".") for part in name.split("/")):
            return await self.frame.missing(request)
        path = self.site / name
        if path.is_dir():
            if not request.path.endswith("/"):
                raise web.HTTPFound(f"{path.name}/")
            path /= "index.html"
        if not path.is_file():
            return await self.frame.missing(request)
        return web.FileResponse(path, headers=_PUBLIC | _confined(name))


def _confined(name: str) -> dict[str, str]:
    """Returns the header that keeps a viewer from hinting at a connection, which no policy in its page can."""
    return {"Connection-Allowlist": "()"} if Path(name).match("challenge/*/viewer.html") else {}


async def _add_slash(request: web.Request) -> web.Response:
    raise web.HTTPFound(f"{request.match_info['name']}/")


async def _to_own_page(request: web.Request) -> web.Response:
    """Leads one who opens the address of a repository in a browser to their own page."""
    raise web.HTTPFound("../me/")


async def _to_desk(request: web.Request) -> web.Response:
    """Follows the link in the header of the jury's copy of the site."""
    raise web.HTTPFound("desk")
