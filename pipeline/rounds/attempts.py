"""Judges attempts, for the challenges that are scored by them, each team's in the order of their receipts."""

import asyncio
import hashlib
import logging
import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from pipeline.grading.grader import Grader
from pipeline.grading.order import Urgency, Want
from pipeline.kinds.protocol import Kind, or_judge_error
from pipeline.model.files import Tree
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.records import Attempt, Receipt, Reply
from pipeline.model.terms import Policy
from pipeline.rounds.entries import Entries
from pipeline.rounds.loops import Tasks, persist
from pipeline.rounds.registry import Registry
from pipeline.rules import attempts as rules
from pipeline.store.receipts import Receipts
from pipeline.views import push as view

# A judge error is tried again after each of these pauses, before the last round settles, and at the next start.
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
    store: Receipts
    # By receipt: the challenges whose entry it changed, each with its source, and its outcome once there is one.
    _known: dict[int, dict[str, Reply]] = field(default_factory=dict)
    # The attempts that are pending, and why.
    failures: dict[tuple[Receipt, str], str] = field(default_factory=dict)

    async def recall(self) -> None:
        for number, found in (await self.store.replies() if self.policies else {}).items():
            self._known[number] = {name: reply for name, reply in found.items() if name in self.policies}

    async def reply(self, receipt: Receipt, name: str, want: Want) -> Reply:
        policy, source = self.policies[name], (await self._touched(receipt))[name].source
        history = await self.history(receipt.team, lambda push: push.number < receipt.number, want, name)
        earlier = history.get(name, [])
        if reason := rules.barred(policy, earlier, receipt.elapsed, source):
            return Reply(None, reason, source)
        outcome = await self._judge(receipt, name, want)
        return Reply(outcome, view.attempt(outcome, len(rules.judged(earlier)) + 1, rules.cap(policy)), source)

    async def history(
        self, team: str, wanted: Callable[[Receipt], bool], want: Want, only: str | None = None
    ) -> dict[str, list[Attempt]]:
        """By challenge, less the pushes that were barred."""
        found: dict[str, list[Attempt]] = {}
        for push in [push for push in self.registry.pushes(team) if push.round and wanted(push)]:
            for name, known in list((await self._touched(push)).items()):
                earlier = found.get(name, [])
                if only in (None, name) and not rules.barred(self.policies[name], earlier, push.elapsed, known.source):
                    result = known.outcome or await self._judge(push, name, want)
                    attempt = Attempt(
                        push.number, push.elapsed, result.verdict, result.fraction, result.groups, known.source
                    )
                    found[name] = [*earlier, attempt]
        return found

    async def retry(self, push: Receipt, name: str, want: Want) -> None:
        if (push, name) in self.failures:
            await self.store.amend(push, name, await self.reply(push, name, want))

    async def _touched(self, push: Receipt) -> dict[str, Reply]:
        if push.number not in self._known:
            changes = await asyncio.to_thread(self.entries.changes, push.team, push.base, push.commit)
            found = {
                name: Reply(None, source=_source(e)) for name, e in changes.entries.items() if name in self.policies
            }
            self._known.setdefault(push.number, found)
        return self._known[push.number]

    async def _judge(self, push: Receipt, name: str, want: Want) -> Outcome:
        known = await self._touched(push)
        changes = await asyncio.to_thread(self.entries.changes, push.team, push.base, push.commit)
        run = self.grader.runner(want)
        outcome = await or_judge_error(partial(self.kinds[name].on_push, changes.entries[name], run, True))
        known[name] = Reply(replace(outcome, details=()), source=known[name].source)
        if outcome.verdict is not Verdict.JUDGE_ERROR:
            self.failures.pop((push, name), None)
        elif (push, name) not in self.failures:
            self.failures[push, name] = outcome.reason
            log.error("Receipt %d of %s is pending on %s. %s", push.number, push.team, name, outcome.reason)
            self.tasks.start(self._retry_later(push, name))
        return outcome

    async def _retry_later(self, push: Receipt, name: str) -> None:
        for pause in RETRY_SECONDS:
            await asyncio.sleep(pause)
            await persist("judge an attempt again", partial(self.retry, push, name, Want(Urgency.LATER, push.team)))


def _source(entry: Tree) -> str:
    parts = sorted(file.id + posixpath.splitext(path)[1] for path, file in entry.items())
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
