"""Judges attempts, for the challenges that are scored by them, each team's in the order of their receipts."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from pipeline.grading.grader import Grader
from pipeline.grading.order import Urgency, Want
from pipeline.kinds.protocol import Kind, or_judge_error
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.records import Attempt, Receipt, Reply
from pipeline.model.terms import Policy
from pipeline.rounds.entries import Entries
from pipeline.rounds.loops import Tasks
from pipeline.rounds.registry import Registry
from pipeline.rules import attempts as rules
from pipeline.views import push as view

# A judge error is tried again after each of these pauses, and at the next start. Meanwhile it holds up nothing.
RETRY_SECONDS = (60, 300, 900)
log = logging.getLogger(__name__)


@dataclass
class Attempts:
    policies: Mapping[str, Policy]
    kinds: Mapping[str, Kind]
    registry: Registry
    entries: Entries
    grader: Grader
    tasks: Tasks
    # By receipt: the challenges whose entry it changed, each with its outcome once there is one.
    _known: dict[int, dict[str, Outcome | None]] = field(default_factory=dict)
    # By receipt and challenge: why an attempt is pending.
    failures: dict[tuple[int, str], str] = field(default_factory=dict)

    def recall(self, replies: Mapping[int, Mapping[str, Reply]]) -> None:
        for number, found in replies.items():
            self._known[number] = {name: reply.outcome for name, reply in found.items() if name in self.policies}

    async def reply(self, receipt: Receipt, name: str, want: Want) -> Reply:
        policy = self.policies[name]
        earlier = (await self.history(receipt.team, lambda push: push.number < receipt.number, want, name)).get(
            name, []
        )
        if reason := rules.barred(policy, earlier, receipt.elapsed):
            return Reply(None, reason)
        outcome = await self._judge(receipt, name, want)
        return Reply(outcome, view.attempt(outcome, len(rules.made(earlier)) + 1, rules.cap(policy)))

    async def history(
        self, team: str, wanted: Callable[[Receipt], bool], want: Want, only: str | None = None
    ) -> dict[str, list[Attempt]]:
        """By challenge, less the pushes that a cap or a cooldown barred."""
        found: dict[str, list[Attempt]] = {}
        for push in [push for push in self.registry.pushes(team) if push.round and wanted(push)]:
            for name, known in list((await self._touched(push)).items()):
                if only in (None, name) and not rules.barred(self.policies[name], found.get(name, []), push.elapsed):
                    outcome = known or await self._judge(push, name, want)
                    attempt = Attempt(push.number, push.elapsed, outcome.verdict, outcome.fraction, outcome.groups)
                    found.setdefault(name, []).append(attempt)
        return found

    async def _touched(self, push: Receipt) -> dict[str, Outcome | None]:
        if push.number not in self._known:
            changes = await asyncio.to_thread(self.entries.changes, push.team, push.base, push.commit)
            self._known.setdefault(push.number, {name: None for name in changes.entries if name in self.policies})
        return self._known[push.number]

    async def _judge(self, push: Receipt, name: str, want: Want) -> Outcome:
        known = await self._touched(push)
        changes = await asyncio.to_thread(self.entries.changes, push.team, push.base, push.commit)
        outcome = await or_judge_error(
            partial(self.kinds[name].on_push, changes.entries[name], self.grader.runner(want), True)
        )
        is_first = known[name] is None
        known[name] = replace(outcome, details=())
        if outcome.verdict is not Verdict.JUDGE_ERROR:
            self.failures.pop((push.number, name), None)
        elif is_first:
            self.failures[push.number, name] = outcome.reason
            log.error("Receipt %d of %s is pending on %s. %s", push.number, push.team, name, outcome.reason)
            self.tasks.start(self._retry(push, name))
        return outcome

    async def _retry(self, push: Receipt, name: str) -> None:
        for pause in RETRY_SECONDS:
            await asyncio.sleep(pause)
            if (push.number, name) in self.failures:
                await self._judge(push, name, Want(Urgency.LATER, push.team))
