"""Gives the server's parts the statements of a version, each with the limits that its check found."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from pipeline.contest.contest import Contest
from pipeline.kinds.statements import readable_path
from pipeline.model.deployments import CheckResult
from pipeline.model.files import Tree
from pipeline.model.spec import ContestSpec
from pipeline.model.statements import Statement
from pipeline.server.statement_documents import beside_the_sources
from pipeline.state.contest_state import ContestState
from pipeline.statements.library import StatementLibrary


@dataclass(frozen=True)
class Statements:
    library: StatementLibrary

    async def in_force(self, state: ContestState) -> Mapping[str, Statement]:
        """Returns the statements of the version that is in force when it returns, of closed challenges too."""
        while True:
            deployment = state.deployment
            statements = await self._of(state.contest, deployment.proved)
            if deployment is state.deployment:
                return statements

    async def for_repositories(self, contest: Contest, spec: ContestSpec, proved: Mapping[str, CheckResult]) -> Tree:
        """Returns the files that make the LaTeX statements of the spec's challenges readable."""
        statements, files = await self._of(contest, proved), Tree()
        for challenge in spec.challenges:
            statement = statements[challenge.name]
            if any(each.path != readable_path(each.path) for each in statement.translations):
                files |= (await asyncio.to_thread(beside_the_sources, challenge.title, statement)).at(challenge.name)
        return files

    async def _of(self, contest: Contest, proved: Mapping[str, CheckResult]) -> dict[str, Statement]:
        found = await self.library.of({name: challenge.statement for name, challenge in contest.opened.items()})
        return {name: each.with_limits(proved[name].brief) if name in proved else each for name, each in found.items()}
