"""Takes in the organiser's push: proves the new version, and puts it in force."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline import wording
from pipeline.background import BackgroundTasks
from pipeline.contest.contest import Contest
from pipeline.grading.grader import Grader
from pipeline.kinds.protocol import Findings
from pipeline.model.deployments import CheckResult
from pipeline.model.errors import BadInput, JudgeError, Problems
from pipeline.model.records import MAIN, TRY, Event, Update
from pipeline.model.signups import admitted
from pipeline.pushes import deploy_checks
from pipeline.pushes.deploy_refusals import DeployRefusals
from pipeline.repos import versions
from pipeline.rounds.attempts import Attempts
from pipeline.rounds.deployment_writer import DeploymentWriter
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.state.contest_state import ContestState
from pipeline.state.version_reader import VersionReader
from pipeline.views import deploys as view
from pipeline.views import hidden_tests

log = logging.getLogger(__name__)


@dataclass
class Deploying:
    """Answers the organiser's push: `admit` checks the commit, and `acknowledge` puts it in force."""

    state: ContestState
    timekeeper: Timekeeper
    writer: DeploymentWriter
    version_reader: VersionReader
    refusals: DeployRefusals
    attempts: Attempts
    grader: Grader
    # The contest's folder, and the repository that the organiser pushes to.
    folder: Path
    contest_repo: Path
    # Fetches a version's toolchains, and raises BadInput if its theme is broken.
    prepare: Callable[[Contest], Awaitable[None]]
    tasks: BackgroundTasks
    # What has been proved and waits for `main` to move, by the process id of its push.
    _landing: dict[int, tuple[str, dict[str, CheckResult]]] = field(default_factory=dict)
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def admit(
        self, updates: Sequence[Update], quarantine: str, git_pid: int, ended: Callable[[], Awaitable[None]]
    ) -> AsyncIterator[str]:
        """Checks the pushed commit, and raises BadInput to refuse it. A push to `try` deploys nothing."""
        moved = {update.ref: update.new for update in updates}
        if MAIN in moved and not moved[MAIN]:
            raise BadInput("The branch main is the one that runs, and cannot be deleted.")
        if not (commit := moved.get(MAIN) or moved.get(TRY)):
            if any(new and ref.startswith("refs/heads/") for ref, new in moved.items()):
                yield "That branch is kept, but NOT deployed: only main is. Push HEAD:main, or HEAD:try to check it."
            return
        contest = await self._take_in(commit, quarantine)
        same = self._still_proved(contest)
        if changed := [name for name in contest.opened if name not in same]:
            yield f"Checking {wording.some(changed, 20)}."
        found = await self._examine(contest, changed)
        for line in deploy_checks.warnings(found):
            yield line
        proved = same | deploy_checks.proofs(contest, found)
        if MAIN in moved:
            self._landing[git_pid] = commit, proved
            self.tasks.start(self._resolve_if_no_hook_calls(git_pid, ended))
        else:
            yield view.heading(commit, self.state.clock, contest.spec, is_real=False)
            contest = await self.version_reader.read(commit, proved)
            for line in self._consequences(contest, self.state.contest, self._changes(contest, proved)):
                yield line

    async def acknowledge(self, git_pid: int) -> AsyncIterator[str]:
        """Deploys what git has put on `main`, since git decides which of two pushes wins."""
        async with self._lock:
            checked, proved = self._landing.pop(git_pid, ("", {}))
            commit = await asyncio.to_thread(versions.running, self.contest_repo)
            lines = await (self._deploy(commit, proved) if commit == checked else self._finish_interrupted())
        for line in lines:
            yield line

    async def resume(self) -> list[str]:
        """Completes a deploy that had moved `main` when the server stopped. Returns what to tell the organiser."""
        async with self._lock:
            try:
                return await self._finish_interrupted()
            except (BadInput, JudgeError) as error:
                return ["A deploy was cut off when the server stopped, and is now refused:", str(error)]

    async def follow_the_host(self) -> None:
        """Hands out an update if the versions that teams were told are no longer the host's. Call it at each launch."""
        async with self._lock:
            version, known = self.state.deployment.version, self.state.deployment.proved
            told = {name: each.guide.versions for name, each in known.items() if each.guide}
            if not told or self.state.clock.is_over:
                return
            proved = await self._with_guides(version, known)
            if changed := [name for name in told if (guide := proved[name].guide) and guide.versions != told[name]]:
                async with self.timekeeper.advance_and_hold() as now:
                    await self.timekeeper.deploy(version, proved, self.state.clock, now)
                    text = f"This host has other versions for {wording.some(changed)} now. Teams' READMEs name them."
                    await self.timekeeper.record_while_held(Event("deploy", now, text))

    async def _with_guides(self, commit: str, proved: Mapping[str, CheckResult]) -> dict[str, CheckResult]:
        return await deploy_checks.with_guides(await self.version_reader.read(commit, {}), proved, self.grader)

    async def _finish_interrupted(self) -> list[str]:
        """Recovers from a broken-off push by deploying `main`, unless that runs or its own hook is about to call."""
        commit = await asyncio.to_thread(versions.running, self.contest_repo)
        return [] if any(commit == checked for checked, _ in self._landing.values()) else await self._deploy(commit)

    async def _deploy(self, commit: str, proved: Mapping[str, CheckResult] | None = None) -> list[str]:
        """Puts the commit on `main` in force, after checking it unless it is `proved`. Returns what has changed.

        If that fails, `main` goes back. If the server stops meanwhile, `main` stays, and the next launch goes on.
        """
        if commit == self.state.deployment.version:
            return []
        try:
            if proved is None:
                contest = await self._take_in(commit, "")
                same = self._still_proved(contest)
                found = await self._examine(contest, [name for name in contest.opened if name not in same])
                proved = same | deploy_checks.proofs(contest, found)
            proved = await self._with_guides(commit, proved)
            contest, old = await self.version_reader.read(commit, proved), self.state.contest
            changes, disclosed = self._changes(contest, proved), self.state.disclosures()
            await self.writer.make_repositories(contest.roster)
            async with self.timekeeper.advance_and_hold() as now:
                Problems(await self.refusals.of(contest, commit)).raise_any()
                await self.timekeeper.deploy(commit, proved, self.state.clock, now)
                text = " ".join([f"Deployed {commit[:7]}.", *changes[:20]])
                await self.timekeeper.record_while_held(Event("deploy", now, text))
        except Exception:
            if self.state.deployment.version != commit:
                await asyncio.to_thread(versions.set_main, self.contest_repo, self.state.deployment.version)
            raise
        return [
            view.heading(commit, self.state.clock, contest.spec, is_real=True),
            *self._consequences(contest, old, changes),
            *hidden_tests.withdrawn(disclosed, self.state.disclosures()),
        ]

    async def _take_in(self, commit: str, quarantine: str) -> Contest:
        """Stores and opens a version, and fetches what it needs. Raises BadInput if it cannot follow the last."""
        await asyncio.to_thread(versions.keep_pushed, self.contest_repo, quarantine, self.folder, commit)
        contest = await self.version_reader.read(commit, {})
        Problems(await self.refusals.of(contest, commit)).raise_any()
        await self.prepare(contest)
        return contest

    def _still_proved(self, contest: Contest) -> dict[str, CheckResult]:
        """Returns the running version's proofs of the challenges that `contest` leaves as they are."""
        known = self.state.deployment.proved
        return {n: known[n] for n in contest.opened if n in known and known[n].fingerprint == contest.fingerprint(n)}

    async def _resolve_if_no_hook_calls(self, git_pid: int, ended: Callable[[], Awaitable[None]]) -> None:
        """Waits for git to end, and finishes the deploy if its post-receive hook has not called."""
        await ended()
        if git_pid in self._landing:
            try:
                async for _ in self.acknowledge(git_pid):
                    pass
            except BadInput as error:
                log.warning("A deploy whose push was broken off is refused. %s", error)

    def _changes(self, contest: Contest, proved: Mapping[str, CheckResult]) -> list[str]:
        old, known = self.state.contest, self.state.deployment.proved
        return list(view.changes((old.files, contest.files), (old.spec, contest.spec), (known, proved)))

    def _consequences(self, contest: Contest, old: Contest, changes: list[str]) -> Iterator[str]:
        clock, zone = self.state.clock, contest.spec.timezone
        closed = sorted(contest.opened.keys() - contest.open_at(clock.round, time.time()))
        lines = [*changes, *(view.opens(name, contest.opened[name].settings.opens, zone) for name in closed)]
        yield from (f"  {line}" for line in lines or ["Nothing that the contest reads has changed."])
        yield from contest.warnings(clock.end(contest.spec.schedule) or math.inf)
        spec = replace(contest.spec, teams=(*contest.spec.teams, *admitted(self.state.deployments.admissions)))
        for name in (name for name in contest.opened if not contest.grades_like(old, name)):
            yield from view.touched(name, self.state.history, self.state.pushes, self.attempts.sources, spec)

    async def _examine(self, contest: Contest, names: list[str]) -> dict[str, Findings]:
        """Checks those challenges, and raises BadInput for their problems.

        A problem that the running version has too must not stand in the way of repairing another, so it is a warning.
        """
        running = self.state.deployment
        found = await deploy_checks.findings(contest, names, self.grader, thorough=True)
        doubtful = [name for name, each in found.items() if each.problems and name in self.state.contest.opened]
        # Where the same settings were worked out again, the running version is checked as it was written, without them.
        again = {name: found[name].settled for name in doubtful}
        others = {name: each for name, each in running.proved.items() if each.settled != again.get(name)}
        old = await self.version_reader.read(running.version, others)
        known = deploy_checks.problems(await deploy_checks.findings(old, doubtful, self.grader, thorough=True))
        Problems(text for text in deploy_checks.problems(found) if text not in known).raise_any()
        return {name: replace(each, warnings=(*each.warnings, *each.problems)) for name, each in found.items()}
