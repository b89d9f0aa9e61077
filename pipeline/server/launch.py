"""Decides which version of the contest `serve` runs, and proves it fit to run."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pipeline import wording
from pipeline.contest.clashes import roster_refusals
from pipeline.contest.contest import Contest
from pipeline.grading.grader import Grader
from pipeline.kinds.preparations import Compiles
from pipeline.kinds.protocol import Findings
from pipeline.model.deployments import Deployments
from pipeline.model.errors import Problems
from pipeline.model.records import Clock, Setup
from pipeline.model.signups import Signup
from pipeline.model.state_folder import StateFolder
from pipeline.pushes import deploy_checks
from pipeline.pushes.deploy_refusals import spec_refusals
from pipeline.repos import lfs_versions, versions, workspace
from pipeline.repos.teams import TeamRepos
from pipeline.rounds.deployment_writer import DeploymentWriter
from pipeline.server import host, website
from pipeline.server.databases import stored_setup
from pipeline.server.statements import Statements
from pipeline.state.version_reader import VersionReader
from pipeline.store.contests import ContestStore
from pipeline.store.database import Database
from pipeline.store.receipts import ReceiptStore
from pipeline.store.rounds import RoundStore
from pipeline.store.signups import SignupStore
from pipeline.views import handout, reports


async def prepare(grader: Grader, contest: Contest, is_new: bool = True) -> None:
    """Fetches a version's toolchains, and has their preparations begun. Raises BadInput if its theme is broken."""
    # A theme that styles an unknown resource does no harm, so that must not keep a stored version from running on.
    website.check_theme(contest.theme, contest.spec.resources if is_new else None)
    await asyncio.to_thread(host.fetch_toolchains, contest.opened.values())
    for challenge in contest.opened.values():
        preparations = challenge.kind.preparations() if isinstance(challenge.kind, Compiles) else ()
        grader.expect(challenge.settings.pinned, preparations)


async def report_problems(grader: Grader, contest: Contest) -> None:
    """Checks a contest that has started, and logs what is found. The contest runs on regardless."""
    found = await deploy_checks.findings(contest, contest.opened, grader, thorough=False)
    host.tell(*deploy_checks.warnings(found), *deploy_checks.problems(found))


async def _check_before_start(
    grader: Grader, contest: Contest, deployments: Deployments, signups: Mapping[str, Signup]
) -> dict[str, Findings]:
    """Checks a contest that has not started, and returns what is found. Raises BadInput if it is not fit to run."""
    found = await deploy_checks.findings(contest, contest.opened, grader, thorough=False)
    host.tell(*deploy_checks.warnings(found))
    refused = spec_refusals(contest.spec, deployments, Clock(heartbeat=time.time()))
    Problems([*deploy_checks.problems(found), *refused, *roster_refusals(contest, signups)]).raise_any()
    return found


@dataclass
class Launch:
    """Chooses between the version that ran last and the HEAD of the contest's folder."""

    folder: Path
    paths: StateFolder
    contest_id: str
    version_reader: VersionReader

    @cached_property
    def _head(self) -> str:
        version = versions.head(self.folder)
        if changed := versions.uncommitted(self.folder):
            host.tell(f"Not committed, so not in use: {wording.some(changed, 5)}. {reports.DEPLOY}")
        return version

    async def read_head(self) -> Contest:
        versions.keep_head(self.paths.contest, self.folder, self._head)
        return await self.version_reader.read(self._head, {})

    def _is_newer(self, setup: Setup, running: str) -> bool:
        """Tells whether HEAD has moved since the last launch, and taking it would undo no deploy."""
        if self._head in (setup.head, running):
            return False
        versions.keep_head(self.paths.contest, self.folder, self._head)
        # `main` is ahead of what runs if a deploy was cut off.
        deployed = versions.running(self.paths.contest)
        return deployed in (setup.head, self._head) or versions.descends(self.paths.contest, self._head, deployed)

    def _deployed(self, setup: Setup, deployments: Deployments) -> set[str]:
        """Returns each version that has run, or whose deploy this launch will complete."""
        return {setup.head, versions.running(self.paths.contest), *(each.version for each in deployments.all)}

    async def choose_version(self, db: Database, grader: Grader, statements: Statements) -> tuple[Setup, bool]:
        """Deploys HEAD if the contest has not started and that is newer. Returns the set-up, and whether it did."""
        contests, repos, version_reader = ContestStore(db), TeamRepos(self.paths), self.version_reader
        setup, clock = await stored_setup(db, self.paths, self.contest_id), await contests.clock()
        deployments = await contests.deployments() if setup else Deployments(())
        takes_head = not setup or (not clock.round and self._is_newer(setup, deployments.latest.version))
        contest = await (self.read_head() if takes_head else version_reader.of(deployments.latest))
        await prepare(grader, contest, is_new=takes_head)
        host.tell(*lfs_versions.pointer_warnings(contest.files))
        if takes_head:
            host.tell(f"Checking {wording.some(list(contest.opened), 20)}.")
        # A contest that has started must go on at once. It is checked by `report_problems`, beside the server.
        signups = await SignupStore(db).all() if takes_head else {}
        found = {} if clock.round else await _check_before_start(grader, contest, deployments, signups)

        repos.equip()
        repos.set_limits(contest.config.push)
        workspace.keep_from_git_clean(self.paths.root)
        workspace.name_for_lfs(self.folder, self.paths.contest)
        await asyncio.gather(ReceiptStore(db).index(), RoundStore(db).index())
        if not setup:
            welcome = repos.write_starter(handout.welcome(), None, "Welcome")
            setup = Setup(self.contest_id, secrets.token_hex(32), welcome, self._head, public_statements="all")
        writer = DeploymentWriter(db, repos, version_reader, setup.welcome, statements.for_repositories)
        if takes_head:
            # `main` moves first, as in a push: a launch completes what it finds there.
            versions.set_main(self.paths.contest, self._head)
            await writer.make_repositories(contest.roster)
            proved = await deploy_checks.with_guides(contest, deploy_checks.proofs(contest, found), grader)
            await writer.write((), self._head, proved, clock, time.time())
            await contests.save_setup(replace(setup, head=self._head))
            return setup, True
        if not clock.round and (stored := deployments.latest).spec.schedule != contest.spec.schedule:
            # An earlier gitdome stored it. It has not begun, so it takes today's rules.
            await writer.write((), stored.version, stored.proved, clock, time.time())
        if (self.folder / ".git").exists() and self._head not in self._deployed(setup, deployments):
            host.tell(f"Version {deployments.latest.version[:7]} runs on, and HEAD is not in use. {reports.DEPLOY}")
        return setup, False
