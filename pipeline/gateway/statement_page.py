"""An open challenge's statement, for a team that has signed in."""

import asyncio
import posixpath
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from aiohttp import hdrs, web
from aiohttp.helpers import content_disposition_header

from pipeline.gateway.pages import Page, Shown, Visit
from pipeline.model.errors import BadInput
from pipeline.model.spec import Publicity
from pipeline.model.statements import Statement
from pipeline.state.contest_state import ContestState
from pipeline.views.cells import system_of


@dataclass(frozen=True)
class StatementPage:
    state: ContestState
    # Returns the statements of the version in force, by challenge.
    statements: Callable[[], Awaitable[Mapping[str, Statement]]]
    publicity: Callable[[], Publicity]

    def page(self) -> Page:
        return Page("/me/statements/{challenge}", "teams", self._show, version=self._version)

    async def _show(self, visit: Visit) -> Shown | web.Response:
        statements = await self.statements()
        challenges = self.state.shown_challenges
        if not (challenge := next((each for each in challenges if each.name == visit.path["challenge"]), None)):
            raise BadInput("No open challenge has that name.")
        statement = statements.get(challenge.name, Statement())
        if "file" in visit.query:
            return await _download(statement, visit.query["file"])
        # A browser is let in only for a whole page, so a picture that the public site lacks must be within this one.
        is_public = self.publicity() == "all"
        locate = f"../../challenge/{challenge.name}/{{}}".format if is_public else _within_the_session(statement)
        return Shown("own_statement.html", {"system": system_of(challenge), "statement": statement, "locate": locate})

    async def _version(self, visit: Visit) -> object:
        statement = (await self.statements()).get(visit.path["challenge"], Statement())
        # A statement that was shown as typed may have been converted since.
        sizes = [len(translation.html) for translation in statement.translations]
        return self.state.deployment.number, bool(self.state.clock.round), sizes


def _within_the_session(statement: Statement) -> Callable[[str], str]:
    return lambda address: statement.embedded(address) or f"?file={address}"


async def _download(statement: Statement, address: str) -> web.Response:
    if address not in statement.files:
        raise BadInput("The statement has no such file.")
    # It is saved and never opened here, where an attachment in HTML could act in the session.
    saved = content_disposition_header("attachment", filename=posixpath.basename(statement.paths[address]))
    content = await asyncio.to_thread(statement.files[address].read)
    return web.Response(body=content, headers={hdrs.CONTENT_DISPOSITION: saved})
