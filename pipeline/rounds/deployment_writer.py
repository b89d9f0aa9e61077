"""Writes a deployment to git and the database, and hands its files to the teams."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pipeline.contest.contest import Contest
from pipeline.model.deployments import CheckResult, Deployment, Deployments
from pipeline.model.files import Tree
from pipeline.model.history import Settled
from pipeline.model.records import Clock, Login, Round, Seal
from pipeline.model.signups import Signup
from pipeline.model.spec import ContestSpec
from pipeline.repos.teams import TeamRepos
from pipeline.rules import fold
from pipeline.state.version_reader import VersionReader
from pipeline.store.contests import ContestStore
from pipeline.store.database import Database
from pipeline.store.logins import LoginStore
from pipeline.store.rounds import RoundStore
from pipeline.views import handout


class WrittenDeployment(NamedTuple):
    """A deployment that has been stored, with all that the state must take in with it."""

    deployment: Deployment
    contest: Contest
    logins: Mapping[str, Login]
    # Before the start: round 0, worked out anew.
    opening: Round | None


@dataclass
class DeploymentWriter:
    """Does the writes of a deployment. It changes no state: the timekeeper puts in force what it returns."""

    db: Database
    repos: TeamRepos
    version_reader: VersionReader
    # The commit that each team's `main` has before the start.
    welcome: str
    # Returns the files that make the statements of the open challenges readable in a repository.
    readable_statements: Callable[[Contest, ContestSpec, Mapping[str, CheckResult]], Awaitable[Tree]]
    _handed_out: Deployment | None = None

    async def make_repositories(self, teams: Iterable[str]) -> None:
        """Makes a repository for each new team. Call it before they are stored, and without holding the clock."""
        await asyncio.to_thread(self.repos.create, teams, self.welcome)

    async def write(
        self, earlier: Sequence[Deployment], version: str, proved: Mapping[str, CheckResult], clock: Clock, now: float
    ) -> WrittenDeployment:
        """Stores a deployment that holds from the open round on. Before the start, it replaces the `earlier` one."""
        contest = await self.version_reader.read(version, proved)
        earlier = earlier if clock.round else ()
        names = {*contest.open_at(clock.round, now), *(earlier[-1].challenges if clock.is_over else ())}
        spec = contest.spec_after([each.spec for each in earlier]).with_open(names)
        if clock.is_over:
            spec = spec.ending_with(clock.latest_round)
        files = contest.starter(c.name for c in spec.challenges) | handout.starter(spec, proved, contest.config.push)
        files = await self.readable_statements(contest, spec, proved) | files
        parent = earlier[-1].upstream if earlier else self.welcome
        message = "Update the challenges" if earlier else "Hand out the challenges"
        upstream = await asyncio.to_thread(self.repos.write_starter, files, parent, message)
        deployment = Deployment(len(earlier), version, clock.round, spec, upstream, proved)

        logins = await LoginStore(self.db).issue(deployment.teams)
        await asyncio.to_thread(self.repos.set_limits, contest.config.push)
        opening = None if earlier else Round(Seal(0, now, ()), version, fold.meanwhile(spec, (), ()), {}, {})
        if opening:
            await RoundStore(self.db).save(Settled(opening))
        await ContestStore(self.db).save_deployment(deployment)
        return WrittenDeployment(deployment, contest, logins, opening)

    async def write_last_round(self, latest: Deployment, number: int) -> Deployment:
        """Stores a deployment that differs from the latest only in having the round with that number as its last."""
        deployment = replace(latest, number=latest.number + 1, since=number, spec=latest.spec.ending_with(number))
        await ContestStore(self.db).save_deployment(deployment)
        return deployment

    async def hand_out(self, deployments: Deployments) -> None:
        """Gives the teams the files of the latest deployment, unless they have them already."""
        if self._handed_out is not deployments.all[-1]:
            starters = {team: deployments.starter(team) for team in deployments.latest.teams}
            await asyncio.to_thread(self.repos.release, self.welcome, starters, deployments.latest.upstream)
            self._handed_out = deployments.all[-1]

    async def hand_out_to(self, signups: Iterable[Signup], deployments: Deployments) -> None:
        """Gives those files to teams that are just being let in. If that fails, the next `hand_out` makes up for it."""
        handed_out, self._handed_out = self._handed_out, None
        starters = {each.id: deployments.all[each.admissions[0].deployment].upstream for each in signups}
        await asyncio.to_thread(self.repos.release, self.welcome, starters, deployments.latest.upstream)
        self._handed_out = handed_out
