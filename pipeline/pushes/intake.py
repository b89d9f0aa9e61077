"""Takes in pushes: what the two hooks ask of the server."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from pipeline import wording
from pipeline.background import BackgroundTasks
from pipeline.model.errors import BadInput
from pipeline.model.records import MAIN, TRY, Receipt, Update
from pipeline.parsing.limits import PushLimits
from pipeline.pushes.feedback import MOST_UNJUDGED, Feedback
from pipeline.pushes.news import News
from pipeline.pushes.receipts import Arrival, ReceiptIssuer
from pipeline.repos.inspection import inspect_push
from pipeline.repos.teams import TeamRepos
from pipeline.state.contest_state import ContestState
from pipeline.state.version_reader import VersionReader
from pipeline.views import push as view


@dataclass
class Intake:
    """Answers a team's push: `admit` for its pre-receive hook, and then `acknowledge` for its post-receive hook."""

    state: ContestState
    version_reader: VersionReader
    repos: TeamRepos
    issuer: ReceiptIssuer
    feedback: Feedback
    news: News
    tasks: BackgroundTasks
    # By the process id of their git: arrivals that wait for their first hook, and stamps that wait for their second.
    _expected: dict[int, Arrival] = field(default_factory=dict)
    _landing: dict[int, list[Receipt]] = field(default_factory=dict)
    # By team: when its pushes of the last minute arrived.
    _recent: dict[str, list[float]] = field(default_factory=dict)

    def expect(self, git_pid: int, arrival: Arrival) -> None:
        """Notes that this git has been given a push that arrived earlier."""
        self._expected[git_pid] = arrival

    def is_expecting(self, git_pid: int) -> bool:
        """Tells whether that git has yet to call its first hook."""
        return git_pid in self._expected

    def stop_expecting(self, git_pid: int) -> bool:
        """Forgets a git that has ended. Returns whether it ended without calling a hook, as for a damaged pack."""
        return self._expected.pop(git_pid, None) is not None

    async def admit(
        self, team: str, updates: Sequence[Update], quarantine: str, git_pid: int, ended: Callable[[], Awaitable[None]]
    ) -> None:
        """Inspects a push by what held when it arrived, and journals its stamps, or raises BadInput to refuse it."""
        # A push by local path has not come through the gateway, and arrives here.
        arrival = self._expected.pop(git_pid, None) or await self.issuer.arrive(team, updates)
        try:
            limits = await self._check_arrival(arrival, updates)
            await asyncio.to_thread(inspect_push, self.repos.path(team), quarantine, updates, limits)
        except Exception:
            self.issuer.withdraw(arrival)
            raise
        try:
            stamps = await self.issuer.journal(arrival)
        except Exception:
            for stamp in arrival.stamps:
                self.tasks.start(self.issuer.void(stamp))
            raise
        self._landing[git_pid] = stamps
        self.tasks.start(self._resolve_if_no_hook_calls(git_pid, stamps, ended))

    async def acknowledge(self, team: str, updates: Sequence[Update], git_pid: int) -> AsyncIterator[str]:
        """Confirms the refs that moved, and then yields the lines that the team sees."""
        moved = {(update.ref, update.new) for update in updates}
        came_before_start = self._landing.get(git_pid) == [] and any(ref == TRY and new for ref, new in moved)
        stamps = self._landing.pop(git_pid, [])
        receipts = [stamp for stamp in stamps if (stamp.ref, stamp.commit) in moved]
        for stamp in stamps:
            await (self.issuer.confirm(stamp) if stamp in receipts else self.issuer.void(stamp))
        # After a restart between the two hooks, the stamp has been confirmed already.
        receipts = receipts or [r for r in self.state.pushes.of(team)[-1:] if (r.ref, r.commit) in moved]
        for line in view.ungraded(updates, started=self.state.clock.round > 0):
            yield line
        if came_before_start and self.state.clock.round:
            yield view.EARLY_TRY
        # The news come right after the receipt, since a team may not wait for its verdicts.
        news = await self.news.take_unread(team)
        async for line in self.feedback.stream(receipts):
            yield line
            while news:
                yield news.pop(0)
        for line in news + await self.news.after_push(team, updates):
            yield line

    async def _resolve_if_no_hook_calls(
        self, git_pid: int, stamps: list[Receipt], ended: Callable[[], Awaitable[None]]
    ) -> None:
        """Waits for git to end. If its post-receive hook has not called, the refs tell what happened."""
        await ended()
        if self._landing.get(git_pid) is stamps:
            for stamp in self._landing.pop(git_pid):
                if await self.issuer.resolve(stamp):
                    self.feedback.grade_later(stamp)

    async def _check_arrival(self, arrival: Arrival, updates: Sequence[Update]) -> PushLimits:
        """Returns the limits that a push is held to, or raises BadInput if the team may not push at all."""
        deployment = self.state.deployments.all[arrival.deployment]
        if not self.state.deployments.has_team(arrival.team, arrival.deployment):
            raise BadInput("This team is not in the contest. Ask the organisers.")
        is_latest = deployment is self.state.deployments.all[-1]
        limits = (self.state.contest if is_latest else await self.version_reader.of(deployment)).config.push
        self._count_against_rate_limit(arrival, limits.per_minute)
        if self.feedback.is_swamped_by(arrival.team) and any(update.ref == MAIN for update in updates):
            raise BadInput(
                f"{MOST_UNJUDGED} of your attempts at one task are still being judged. Push again after a verdict."
            )
        if not arrival.stamps and any(update.ref == MAIN and update.new for update in updates):
            raise BadInput(*view.TOO_EARLY)
        return limits

    def _count_against_rate_limit(self, arrival: Arrival, most: int) -> None:
        # A time that lies ahead is from before the host's clock stepped back.
        recent = [earlier for earlier in self._recent.get(arrival.team, ()) if 0 <= arrival.time - earlier <= 60]
        if len(recent) >= most:
            wait = wording.duration(max(61 - (time.time() - recent[0]), 1))
            raise BadInput(f"The limit is {most} pushes a minute. Push again in {wait}.")
        self._recent[arrival.team] = [*recent, arrival.time]
