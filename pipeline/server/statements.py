"""Gives the server's parts the statements of a version, each with the limits that its check found."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from pipeline.contest.contest import Contest
from pipeline.kinds.statements import readable_path
from pipeline.model.deployments import CheckResult
from pipeline.model.files import Tree
from pipeline.model.spec import ContestSpec, Publicity
from pipeline.model.statements import Statement
from pipeline.server.statement_documents import beside_the_sources
from pipeline.state.contest_state import ContestState
from pipeline.statements.library import StatementLibrary


@dataclass(frozen=True)
class Statements:
    library: StatementLibrary

    async def for_repositories(self, contest: Contest, spec: ContestSpec, proved: Mapping[str, CheckResult]) -> Tree:
        """Returns the files that make the LaTeX statements of the spec's challenges readable."""
        statements, files = await self.of(contest, proved), Tree()
        for challenge in spec.challenges:
            statement = statements[challenge.name]
            if any(each.path != readable_path(each.path) for each in statement.translations):
                files |= (await asyncio.to_thread(beside_the_sources, challenge.title, statement)).at(challenge.name)
        return files

    async def of(
        self, contest: Contest, proved: Mapping[str, CheckResult], shown: Publicity = "all"
    ) -> dict[str, Statement]:
        files = {name: challenge.statement for name, challenge in contest.opened.items() if shown != "none"}
        found = await self.library.of(
            {name: each if shown == "all" else each.readme_alone for name, each in files.items()}
        )
        return {name: each.with_limits(proved[name].brief) if name in proved else each for name, each in found.items()}


@dataclass(frozen=True)
class StatementsInForce:
    """Gives the statements of the version that is in force when a call returns, of closed challenges too."""

    statements: Statements
    state: ContestState
    public_by_default: Publicity

    def publicity(self) -> Publicity:
        config = self.state.contest.config
        # Courses and exams run under the points rules, and what the public has read cannot be taken back.
        is_withheld = config.rules == "points" and self.public_by_default == "all"
        return config.public_statements or ("none" if is_withheld else self.public_by_default)

    async def whole(self) -> Mapping[str, Statement]:
        return await self._latest(is_public=False)

    async def public(self) -> Mapping[str, Statement]:
        return await self._latest(is_public=True)

    async def _latest(self, is_public: bool) -> Mapping[str, Statement]:
        while True:
            # `state.deployment` also changes at each sign-up, so a stream of those would keep this from returning.
            deployment, shown = self.state.deployments.all[-1], self.publicity() if is_public else "all"
            statements = await self.statements.of(self.state.contest, deployment.proved, shown)
            if deployment is self.state.deployments.all[-1]:
                return statements
