"""Judges the attempts that have no verdict yet: those that met a judge error, or whose task was out of the contest."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from pipeline.background import BackgroundTasks
from pipeline.grading.order import JobRequest, Urgency
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Notice, Receipt, Reply
from pipeline.rounds.attempts import Attempts
from pipeline.rounds.known_attempts import ruling
from pipeline.rounds.plan import RoundPlan
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.state.mailbox import Mailbox
from pipeline.store.receipts import ReceiptStore
from pipeline.views import messages

# A pending attempt is tried again after each of these pauses, after a deploy, before the last round, and at a launch.
RETRY_SECONDS = (60, 300, 900)
_IN_THE_BACKGROUND = JobRequest(Urgency.ROUND, "/pending")
log = logging.getLogger(__name__)


@dataclass
class Pending:
    """Decides when an attempt with no verdict is judged again, and amends its receipt."""

    state: ContestState
    attempts: Attempts
    store: ReceiptStore
    tasks: BackgroundTasks
    faults: Faults
    mailbox: Mailbox

    def all(self) -> dict[tuple[Receipt, str], str]:
        """Returns the attempts that are pending and may still count, each with its reason."""
        failures = self.attempts.failures(self.state.deployments)
        teams, tasks = self.state.deployment.teams, {challenge.name for challenge in self.state.spec.challenges}
        standing = self.state.overrules().standing
        return {
            (push, name): why
            for (push, name), why in failures.items()
            if push.team in teams and name in tasks and push.number not in standing((push.team, name))
        }

    async def retry_on_timer(self) -> None:
        """Logs each attempt that becomes pending, and has it tried again after a while."""
        while True:
            push, name, reason = await self.attempts.new_errors.get()
            if push.number not in self.state.overrules().standing((push.team, name)):
                log.error("Receipt %d of %s is pending on %s. %s", push.number, push.team, name, reason)
            self.tasks.start(self._retry_later(push, name))

    async def retry_after_deploys(self) -> None:
        """At the launch, and after each deploy or opening, judges the attempts that may have a verdict by then."""

        async def judge_early_pushes(team: str) -> None:
            await self._reply_to(await self.attempts.unjudged_before_arrival(self.state.deployments, team))

        failed = [
            (push, name)
            for push, replies in await self.faults.retry("read the judge errors", self.store.failed)
            for name, reply in replies.items()
            if reply.source and reply.outcome and not _has_verdict(reply)
        ]
        # The receipt of a push that was barred at first, and let in later, does not say that it is pending.
        await self._reply_to({*failed, *self.state.pending_in_standings()})
        while True:
            deployment = self.state.deployment
            await self.retry_fixed(_IN_THE_BACKGROUND)
            for team in deployment.teams:
                await self.faults.retry_or_record(f"read the pushes of {team}", partial(judge_early_pushes, team))
            await self.state.until_replaced(deployment)

    async def judge_what_is_let_in(self) -> None:
        """Judges ahead of its round each push that an extension, or a new due date, has made an attempt."""

        def basis() -> object:
            """Returns what changes whenever a due date may have moved."""
            return self.state.deployments, self.state.clock.round, len(self.state.clock.events)

        async def judge(plan: RoundPlan, team: str, name: str) -> None:
            async with self.amending(team, name):
                await self.attempts.at(plan, team, [name], _IN_THE_BACKGROUND)

        while not self.state.is_complete:
            seen, plan = basis(), RoundPlan.of(self.state, self.state.clock.latest_round)
            for team, name in plan.outdated:
                await self.faults.retry_or_record(f"read the pushes of {team}", partial(judge, plan, team, name))
                await asyncio.sleep(0)  # There may be thousands, and most need no wait.
            await self.attempts.changed.until(lambda: basis() != seen)  # noqa: B023

    async def finish_rejudges(self) -> None:
        """Amends the receipts of the unsettled rounds that a stop kept a rejudge from amending. Call it at a launch.

        Until its round settles, only its receipt has an attempt's new verdict, so the board would lack that attempt.
        """
        state, known = self.state, self.attempts.known
        deployments, settled, latest = state.deployments, state.history.last.number, state.clock.latest_round
        if not any(rejudge.last > settled for rejudge in deployments.judged_anew):
            return
        unamended = [
            (push, name)
            for team in state.deployment.teams
            for push in state.pushes.between(team, settled, latest)
            for name in known.sources.get(push.number, ())
            if ruling(deployments, push, name)[1] and not known.outcome(deployments, push, name)
        ]
        for push, name in unamended:
            await self.faults.retry_or_record(
                "amend receipts", partial(self.reply_again, push, name, _IN_THE_BACKGROUND)
            )

    @asynccontextmanager
    async def amending(self, team: str, name: str) -> AsyncIterator[None]:
        """Amends the receipts of those of a team's pushes to a task that are first judged within the block.

        A receipt keeps the verdict, for the team and for an export while the server is stopped.
        """
        known = self.attempts.known
        changes = (push for push in self.state.pushes.of(team) if name in known.sources.get(push.number, ()))
        unjudged = [push for push in changes if not known.outcome(self.state.deployments, push, name)]
        yield
        await self._reply_to((push, name) for push in unjudged if known.outcome(self.state.deployments, push, name))

    async def retry_of(self, team: str, name: str) -> None:
        await self._reply_to([(push, task) for push, task in self.all() if (push.team, task) == (team, name)])

    async def retry_all(self, request: JobRequest) -> None:
        await self._reply_to(self.all(), request)

    async def retry_fixed(self, request: JobRequest) -> None:
        """Judges the pending attempts whose task has changed since they were last tried."""
        await self._reply_to(self.attempts.fixable(self.state.deployments), request)

    async def reply_again(self, push: Receipt, name: str, request: JobRequest) -> Reply | None:
        """Judges the attempt as things stand, amends what its receipt says, and returns that."""
        plan = RoundPlan.for_attempt(self.state, push, name)
        if name not in plan.challenges:
            return None
        await self.store.amend(push, name, reply := await self.attempts.reply(plan, push, name, request))
        return reply

    async def _reply_and_tell(self, push: Receipt, name: str, request: JobRequest) -> None:
        """Replies again to an attempt that has had no verdict, and tells its team if it now has one."""
        reply = await self.reply_again(push, name, request)
        if reply and _has_verdict(reply) and push.number not in self.state.overrules().standing((push.team, name)):
            await self.mailbox.post(Notice(push.team, name, time.time(), messages.late_verdict(push, name, reply)))

    async def _reply_to(
        self, attempts: Iterable[tuple[Receipt, str]], request: JobRequest = _IN_THE_BACKGROUND
    ) -> None:
        """Takes a team's attempts at a task in their order, since the verdict of one can bar the next."""

        async def reply(name: str, pushes: list[Receipt]) -> None:
            for push in sorted(pushes, key=lambda push: push.number):
                work = partial(self._reply_and_tell, push, name, request)
                await self.faults.retry_or_record(f"judge {name} of receipt {push.number} again", work)

        series: dict[tuple[str, str], list[Receipt]] = {}
        for push, name in attempts:
            series.setdefault((push.team, name), []).append(push)
        await asyncio.gather(*(reply(name, pushes) for (_, name), pushes in series.items()))

    async def _retry_later(self, push: Receipt, name: str) -> None:
        # Its fix may have been deployed while it was failing.
        await self._reply_to({(push, name)} & {*self.attempts.fixable(self.state.deployments)})
        for pause in RETRY_SECONDS:
            await asyncio.sleep(pause)
            if (push, name) in self.all():
                await self._reply_to([(push, name)], JobRequest(Urgency.LATER, push.team))


def _has_verdict(reply: Reply) -> bool:
    return reply.outcome is not None and reply.outcome.verdict is not Verdict.JUDGE_ERROR
