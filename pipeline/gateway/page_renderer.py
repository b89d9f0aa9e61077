"""Turns a signed-in page's template and values into an HTTP answer that no other page can read or keep."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from pipeline.gateway.pages import Shown
from pipeline.gateway.visitors import Visitor, root
from pipeline.model.records import JURY

PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "SAMEORIGIN"}
# A theme's scripts run on the site's pages, in this same origin. They can reach these in no frame and no tab.
ISOLATED = PRIVATE | {
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
}


@dataclass(frozen=True)
class PageRenderer:
    # These are `Website.signed_in_page`, which blocks, and `Website.header_version`.
    render: Callable[[str, Mapping[str, Any]], str]
    header_version: Callable[[], object]

    async def answer(
        self, request: web.Request, visitor: Visitor | None, shown: Shown, status: int = 200, **more: object
    ) -> web.Response:
        user = visitor.user if visitor else ""
        values = {
            "root": root(request),
            "here": request.path[1:],
            "query": dict(request.query),
            "user": user,
            "is_jury": user == JURY,
            "seal": visitor.seal if visitor else "",
            "done": None,
            "refused": None,
        }
        text = await asyncio.to_thread(self.render, shown.template, {**values, **more, **shown.values})
        body = text.encode(errors="replace")
        return web.Response(body=body, status=status, content_type="text/html", charset="utf-8", headers=ISOLATED)

    async def problem(
        self, request: web.Request, visitor: Visitor | None, status: int, text: str, **more: object
    ) -> web.Response:
        return await self.answer(
            request, visitor, Shown("problem.html", {"status": status, "text": text}), status, **more
        )
