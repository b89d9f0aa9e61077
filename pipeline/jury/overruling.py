"""The jury's decisions on single submissions."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from pipeline import wording
from pipeline.background import BackgroundTasks
from pipeline.jury.rejudging import Rejudging
from pipeline.model.errors import BadInput
from pipeline.model.outcomes import Verdict
from pipeline.model.overrules import VERDICTS
from pipeline.model.records import Event, Overrule
from pipeline.model.submissions import Counting, Submission, submission_id, verdict_named
from pipeline.rounds.pending import Pending
from pipeline.rounds.plan import RoundPlan
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.submissions.listing import Submissions

_WAIT_SECONDS = 20


@dataclass(frozen=True)
class Overruling:
    """Records an overrule, which is the one write by which it holds, and then has the earlier rounds corrected."""

    state: ContestState
    timekeeper: Timekeeper
    submissions: Submissions
    rejudging: Rejudging
    pending: Pending
    tasks: BackgroundTasks
    faults: Faults
    _correcting: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def record(self, typed: str, verdict: str | None, is_ignored: bool, reason: str) -> tuple[str, bool]:
        """Gives a submission that verdict, or ignores it, or with neither undoes the last such decision.

        It returns a sentence that says how things stand, and whether that is new.
        """
        given, submission = _verdict(verdict) if verdict else None, await self.submissions.find(typed)
        if given or is_ignored:
            self._check(submission, given)
        team, name, push = submission.team, submission.challenge, submission.push
        async with self.timekeeper.advance_and_hold() as now:
            overrules = self.state.overrules()
            standing = overrules.standing((team, name))
            overrule = Overrule(
                number=len(overrules.all) + 1,
                team=team,
                challenge=name,
                receipt=push.number,
                round=push.round or 0,
                made_in=self.state.clock.round,
                verdict=given,
                is_ignored=is_ignored,
                reason=reason,
            )
            if not (overrule.decision or push.number in standing):
                return f"Submission {submission.id} is not overruled.", False
            if (last := standing.get(push.number)) and last.decision == overrule.decision:
                return _sentence(last), False
            event = Event("overrule", now, _sentence(overrule), team, name, overrule=overrule)
            await self.timekeeper.record_while_held(event)
        return event.text, True

    async def wait_for_corrections(self) -> bool:
        """Has the corrections made, and tells whether they are done. If that takes long, they go on without it."""
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(self.tasks.start(self.make_corrections())), _WAIT_SECONDS)
        return not self.state.corrections_to_make()

    async def make_corrections(self) -> None:
        """Takes each overrule into the rounds that it has yet to reach. Call it at a launch and after a thaw too."""
        async with self._correcting:
            for overrule, first in self.state.corrections_to_make():
                doing = f"take the overrule of {submission_id(overrule.receipt, overrule.challenge)} into its rounds"
                await self.faults.retry_or_record(doing, partial(self._correct, overrule, first))

    async def _correct(self, overrule: Overrule, first: int) -> None:
        async with self.pending.amending(overrule.team, overrule.challenge):
            # The board may have been frozen again since, or an earlier try may have come this far.
            if (overrule, first) in self.state.corrections_to_make():
                await self.rejudging.take_in(overrule, first)
        self.tasks.start(self.pending.retry_of(overrule.team, overrule.challenge))

    def _check(self, submission: Submission, verdict: Verdict | None) -> None:
        """Raises BadInput if that verdict, or else ignoring the submission, could change nothing."""
        plan, name = RoundPlan.of(self.state, self.state.clock.latest_round), submission.challenge
        if not submission.push.round:
            why = "is a try" if submission.is_try else "came after the end"
            raise BadInput(f"Submission {submission.id} {why}, so it counts for nothing, whatever its verdict.")
        if name not in plan.challenges or submission.team not in self.state.deployment.teams:
            raise BadInput(f"The team or the challenge of {submission.id} is out of the contest. Bring it back first.")
        if not verdict:
            return
        challenge = plan.challenges[name]
        if not challenge.late_factor and submission.push.time > plan.due(challenge, submission.team):
            raise BadInput(
                f"Submission {submission.id} came after its due date, and no verdict would earn anything. "
                "Let it in with `dome extend --team`, or give points with `dome grant`."
            )
        if submission.counting is Counting.REPLACED:
            raise BadInput(
                f"A later push replaced {submission.id} before it was judged. Overrule that one, or ignore it."
            )
        is_barred = submission.counting is Counting.BARRED and not submission.overrule
        if is_barred and challenge.policy and challenge.policy.count == "once":
            raise BadInput(f"Only the first attempt at {name} counts. Ignore that one, and the next takes its place.")


def _verdict(typed: str) -> Verdict:
    found = verdict_named(typed)
    if isinstance(found, Verdict) and found in VERDICTS:
        return found
    advice = " For a part of the points, use `dome grant TEAM CHALLENGE=POINTS`." if found is Verdict.PARTIAL else ""
    raise BadInput(f"{wording.clip(typed, 40)} is no verdict to give. Choose from: {', '.join(VERDICTS)}.{advice}")


def _sentence(overrule: Overrule) -> str:
    if overrule.verdict:
        decision = f"has the verdict {overrule.verdict.words}"
    else:
        decision = "is ignored" if overrule.is_ignored else "is no longer overruled"
    submission = submission_id(overrule.receipt, overrule.challenge)
    return f"Submission {submission} of {overrule.team} {decision}: {overrule.reason}"
