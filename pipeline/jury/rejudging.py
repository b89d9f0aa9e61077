"""Judges settled rounds again: first as a preview, and then for good, in one write."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pipeline import progress, wording
from pipeline.background import BackgroundTasks
from pipeline.grading.order import SEALED, JobRequest, Urgency
from pipeline.model.deployments import Deployments, Reach, Rejudge
from pipeline.model.errors import BadInput
from pipeline.model.history import History, Key, Settled
from pipeline.model.records import Attempt, Overrule, Standing, Status
from pipeline.rounds.attempts import Attempts
from pipeline.rounds.judge import Judge
from pipeline.rounds.pending import Pending
from pipeline.rounds.plan import RoundPlan
from pipeline.rounds.replay import Replay
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.rules.lateness import Extensions
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.state.mailbox import Mailbox
from pipeline.store.contests import ContestStore
from pipeline.store.drafts import DraftStore
from pipeline.store.rounds import RoundStore
from pipeline.views import rejudges as view
from pipeline.views.interim import Interim

_IN_THE_BACKGROUND = JobRequest(Urgency.LATER, "/rejudge")
_FOR_AN_OVERRULE = JobRequest(Urgency.ROUND, "/overrule")


@dataclass(frozen=True)
class Rejudging:
    """Replays rounds for a rejudge, and replaces them in the database and the state when the jury applies it."""

    state: ContestState
    timekeeper: Timekeeper
    judge: Judge
    attempts: Attempts
    pending: Pending
    # Returns the statuses that attempts have changed since the last round.
    live_statuses: Callable[[], Mapping[Key, Status]]
    store: ContestStore
    rounds: RoundStore
    drafts: DraftStore
    tasks: BackgroundTasks
    faults: Faults
    mailbox: Mailbox
    # These keep the scheduler from settling a round, and the ledger's writer from reading one, meanwhile.
    settling: asyncio.Lock
    rounds_lock: asyncio.Lock
    # The report of the last preview, by its salt.
    _reports: dict[str, dict[str, Any]] = field(default_factory=dict)

    async def preview(self, challenge: str | None, team: str | None, first: int, last: int | None) -> dict[str, Any]:
        """Works out a rejudge and returns its report. It then waits to be applied, in place of any other."""
        latest, deployment = self.state.clock.latest_round, self.state.deployment
        if not latest:
            raise BadInput("The contest has not started, so there is nothing to rejudge.")
        if not 1 <= first <= (last := latest if last is None else last) <= latest:
            raise BadInput(f"The rounds should lie between 1 and {latest}, the earlier first.")
        # Where teams meet, no result can change alone.
        wanted = (each for each in deployment.spec.challenges if challenge in (None, each.name))
        scope = {each.name: None if each.has_rivals else team for each in wanted}
        rejudge = Rejudge(time.time(), deployment.number, secrets.token_hex(8), first, last, scope)
        _, report = await self._replay(rejudge, _IN_THE_BACKGROUND, None)
        await self.store.save_preview(rejudge)
        self._reports.clear()
        self._reports[rejudge.salt] = report
        return report

    async def waiting(self, salt: str | None = None) -> Rejudge | None:
        """Returns the preview that waits, if any does. With a salt, raises BadInput unless it is that preview."""
        stored = await self.store.preview()
        rejudge = None if stored in self.state.deployments.rejudges else stored
        if salt is not None and not (rejudge and rejudge.salt == salt):
            raise BadInput("That preview has been applied, dropped or replaced since, so nothing was done.")
        return rejudge

    def report_of(self, preview: Rejudge) -> dict[str, Any] | None:
        """Returns what the preview found, or None if it was made before this launch."""
        return self._reports.get(preview.salt)

    def is_outdated(self, preview: Rejudge) -> bool:
        return self.state.deployments.all[preview.deployment].version != self.state.deployment.version

    async def drop(self, salt: str | None = None) -> bool:
        waiting = await self.waiting(salt)
        await self.store.save_preview(None)
        self._reports.clear()
        return waiting is not None

    async def apply(self, salt: str | None = None) -> dict[str, Any] | None:
        """Puts the previewed rejudge in effect and returns its report, or returns None if there is none."""
        async with self.settling:
            if not (rejudge := await self.waiting(salt)):
                return None
            if self.is_outdated(rejudge):
                raise BadInput("There has been a deploy since the preview. Preview the rejudge again.")
            report = await self._put_in_effect(rejudge)
            self._reports.pop(rejudge.salt, None)
        self.tasks.start(self.faults.retry_or_record("amend receipts", partial(self._amend_receipts, rejudge)))
        await self.timekeeper.record("rejudge", view.summary(rejudge, report))
        return report

    async def take_in(self, overrule: Overrule, first: int) -> None:
        """Corrects the rounds from `first` on by an overrule. It judges only what that brings into play."""
        name, latest = overrule.challenge, self.state.clock.latest_round
        challenge = next(
            each.challenges[name] for each in reversed(self.state.deployments.all) if name in each.challenges
        )
        own = [
            each for each in self.state.overrules().all if (each.receipt, each.challenge) == (overrule.receipt, name)
        ]
        # A verdict changes one team's result. To take an entry out, or to put it back, changes whom the others meet.
        is_for_all = challenge.has_rivals and any(each.is_ignored for each in own)
        scope = {name: None if is_for_all else overrule.team}
        correction = Rejudge(time.time(), self.state.deployment.number, "", first, latest, scope, overrule=overrule)
        # No round can settle while it is put in effect, so a first replay runs its jobs and stores their results.
        await self._replay(correction, _FOR_AN_OVERRULE, None)
        async with self.settling:
            await self._put_in_effect(replace(correction, last=self.state.clock.latest_round))

    async def correct_final_standings(self) -> None:
        """Corrects the last round whenever an attempt that it left pending gets its verdict."""
        while True:
            await self.attempts.changed.until(self._decided_after_the_end)
            deployment = self.state.deployment
            if not await self.faults.retry_or_record("take pending attempts into the standings", self._take_in_pending):
                await self.state.until_replaced(deployment)

    def _decided_after_the_end(self) -> set[str]:
        """Returns the tasks of the attempts that are pending in the final standings, and have a verdict by now."""
        deployments = self.state.deployments
        # An overrule that is undone can leave an attempt pending that the last round knew nothing of.
        may_have_any = self.state.history.last.failures or any(each.overrule for each in deployments.rejudges)
        pending = self.state.pending_in_standings() if self.state.is_complete and may_have_any else ()
        return {name for push, name in pending if self.attempts.has_verdict(deployments, push, name)}

    async def _take_in_pending(self) -> None:
        async with self.settling:
            if not (names := sorted(self._decided_after_the_end())):
                return
            last, deployment = self.state.history.last.number, self.state.deployment.number
            await self._put_in_effect(Rejudge(time.time(), deployment, "", last, last, dict.fromkeys(names), True))
        text = f"Attempts at {wording.some(names, 20)} were pending at the end. They now count."
        await self.timekeeper.record("rejudge", text)

    async def _put_in_effect(self, rejudge: Rejudge) -> dict[str, Any]:
        """Replaces the rounds of a rejudge in one write, and returns its report. Hold `settling` meanwhile."""
        await self.drafts.take_over()
        history, report = await self._replay(rejudge, SEALED, self.drafts.save_summary)
        if not rejudge.overrule and (errors := report["judge_errors"]):
            raise BadInput("Not applied: it would put judge errors in place of verdicts.", *errors.values())
        revision, retry = len(self.state.deployments.rejudges) + 1, partial(self.faults.retry, "apply a rejudge")
        await self.drafts.complete(revision, rejudge, history)
        notices = view.notices(self.state.spec, rejudge, report, revision, time.time())
        await self.mailbox.draft(revision, notices)
        async with self.rounds_lock:
            await retry(partial(self.store.save_rejudge, revision, rejudge))
            await retry(self.drafts.take_over)
            self.state.add_rejudge(rejudge, history)
            self.mailbox.deliver(notices)
        return report

    async def _replay(
        self, rejudge: Rejudge, request: JobRequest, keep: Callable[[Settled], Awaitable[None]] | None
    ) -> tuple[History, dict[str, Any]]:
        """Returns the history that a rejudge would give, and its report. `keep` is as for `Replay.run`."""
        old, before = self.state.history, self.state.deployments
        deployments = replace(before, rejudges=(*before.rejudges, rejudge))
        extensions, overrules = Extensions(self.state.events()), self.state.overrules()
        replay = Replay(self.judge, self.rounds, deployments, extensions, old, request, overrules)
        new, failures = await replay.run(keep)
        was_made, is_made = [await self._attempts(each, rejudge, request) for each in (before, deployments)]
        failures |= {name: why for (_, name), why in self.attempts.failures(deployments).items()}
        standings = self._standings(before, rejudge, old, was_made), self._standings(deployments, rejudge, new, is_made)
        return new, view.report(self.state.spec, rejudge, (old, new), (was_made, is_made), standings, failures)

    def _standings(
        self, deployments: Deployments, rejudge: Rejudge, history: History, attempts: Mapping[Key, Sequence[Attempt]]
    ) -> Sequence[Standing]:
        """Returns the standings that the board would have now, with these attempts in the rejudge's scope."""
        interim = Interim.after(history, deployments, self.state.clock)
        if not self.state.is_complete:
            plan = self._plan(deployments, rejudge)
            outside = {key: status for key, status in self.live_statuses().items() if not rejudge.concerns(*key)}
            within = {key: self.attempts.known.status(plan, key, made) for key, made in attempts.items()}
            interim.follow(outside | {key: status for key, status in within.items() if status})
        return interim.results().standings

    def _plan(self, deployments: Deployments, rejudge: Rejudge) -> RoundPlan:
        """Returns the plan that goes through all the pushes in a rejudge's scope, up to the latest round."""
        latest = RoundPlan.of(self.state, self.state.clock.latest_round)
        return replace(latest, deployments=deployments, only=rejudge, settled=None)

    async def _attempts(
        self, deployments: Deployments, rejudge: Rejudge, request: JobRequest
    ) -> dict[Key, list[Attempt]]:
        """Returns the attempts in a rejudge's scope by these deployments, those of the open round too."""
        plan = self._plan(deployments, rejudge)

        async def of_team(team: str) -> dict[str, list[Attempt]]:
            made = await self.attempts.of_team(plan, team, request)
            progress.current().advance()
            return made

        progress.current().begin("Going through the teams' attempts", len(plan.teams))
        found = await asyncio.gather(*map(of_team, plan.teams))
        return {(team, name): made for team, each in zip(plan.teams, found, strict=True) for name, made in each.items()}

    async def _amend_receipts(self, rejudge: Rejudge) -> None:
        """Has the receipt of each rejudged attempt give its new verdict."""
        teams = Reach((rejudge,)).teams
        for team in self.state.deployment.teams if teams is None else teams:
            for push in self.state.pushes.of(team):
                for name in list(self.attempts.sources.get(push.number, ())):
                    if rejudge.concerns(team, name) and rejudge.first <= (push.round or 0) <= rejudge.last:
                        await self.pending.reply_again(push, name, _IN_THE_BACKGROUND)
