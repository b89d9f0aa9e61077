"""The HTTP server: the public site at /, and each team's repository and receipts under /git/."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web

from pipeline.gateway.smart_http import SmartHttp
from pipeline.model import wording

_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}


def application(
    site: Path, git: SmartHttp, receipt_page: Callable[[str, int], Awaitable[list[str] | None]]
) -> web.Application:
    async def receipt(request: web.Request) -> web.Response:
        lines = await receipt_page(git.access.team_of(request), int(request.match_info["number"]))
        if lines is None:
            raise web.HTTPNotFound(text="Your team has no receipt with that number.\n")
        text = "".join(f"{wording.printable(line)}\n" for line in lines)
        return web.Response(text=text, headers=_HEADERS | {"Cache-Control": "no-store"})

    async def page(request: web.Request) -> web.FileResponse:
        name = request.match_info["path"]
        if any(part in ("..", ".") for part in name.split("/")):
            raise web.HTTPNotFound
        path = site / name
        if path.is_dir():
            if not request.path.endswith("/"):
                raise web.HTTPFound(f"{path.name}/")
            path /= "index.html"
        return web.FileResponse(path, headers=_HEADERS)

    app = web.Application()
    repo = r"/git/{team:[A-Za-z0-9_-]+}.git"
    app.router.add_get(f"{repo}/info/refs", git.handle, allow_head=False)
    app.router.add_post(f"{repo}/{{service}}", git.handle)
    app.router.add_get(f"{repo}/receipts/{{number:[0-9]{{1,15}}}}", receipt)
    app.router.add_get(r"/{path:(?:[A-Za-z0-9_][A-Za-z0-9_./-]{0,200})?}", page)
    return app
