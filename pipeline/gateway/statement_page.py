"""An open challenge's statement, for a team that has signed in. Its pictures and files are the public site's."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from pipeline.gateway.pages import Page, Shown, Visit
from pipeline.model.errors import BadInput
from pipeline.model.statements import Statement
from pipeline.state.contest_state import ContestState
from pipeline.views.cells import system_of


@dataclass(frozen=True)
class StatementPage:
    state: ContestState
    # Returns the statements of the version in force, by challenge.
    statements: Callable[[], Awaitable[Mapping[str, Statement]]]

    def page(self) -> Page:
        return Page("/me/statements/{challenge}", "teams", self._show, version=self._version)

    async def _show(self, visit: Visit) -> Shown:
        statements = await self.statements()
        challenges = self.state.spec.challenges if self.state.clock.round else ()
        if not (challenge := next((each for each in challenges if each.name == visit.path["challenge"]), None)):
            raise BadInput("No open challenge has that name.")
        values = {"system": system_of(challenge), "statement": statements.get(challenge.name)}
        return Shown("own_statement.html", values)

    async def _version(self, visit: Visit) -> object:
        statement = (await self.statements()).get(visit.path["challenge"], Statement())
        # A statement that was shown as typed may have been converted since.
        sizes = [len(translation.html) for translation in statement.translations]
        return self.state.deployment.number, bool(self.state.clock.round), sizes
