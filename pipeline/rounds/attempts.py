"""Judges attempts, for the challenges that are scored by them, each team's in the order of their receipts."""

import asyncio
import hashlib
import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from pipeline.grading.grader import Grader
from pipeline.grading.order import Want
from pipeline.kinds.protocol import or_judge_error
from pipeline.model import wording
from pipeline.model.editions import Editions
from pipeline.model.files import Tree
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.pushes import Pushes
from pipeline.model.records import Attempt, Receipt, Reply
from pipeline.model.terms import Policy
from pipeline.rounds.entries import Entries
from pipeline.rounds.library import Library
from pipeline.rounds.sitting import Sitting
from pipeline.rules import attempts as rules
from pipeline.rules.lateness import discounted
from pipeline.views import push as view


@dataclass
class Attempts:
    library: Library
    entries: Entries
    pushes: Pushes
    grader: Grader
    # Told of each new judge error, and why.
    on_error: Callable[[Receipt, str, str], None] = lambda *_: None
    # By receipt: the source of each task that it changed.
    sources: dict[int, dict[str, str]] = field(default_factory=dict)
    # By receipt, challenge and salt.
    _outcomes: dict[tuple[int, str, str], Outcome] = field(default_factory=dict)
    _errors: dict[tuple[Receipt, str, str], str] = field(default_factory=dict)

    def recall(self, replies: Mapping[int, Mapping[str, Reply]]) -> None:
        for number, found in replies.items():
            self.sources[number] = {name: reply.source for name, reply in found.items() if reply.source}
            for name, reply in found.items():
                if reply.source and reply.outcome and reply.outcome.verdict is not Verdict.JUDGE_ERROR:
                    self._outcomes[number, name, reply.salt] = replace(reply.outcome, details=())

    def failures(self, editions: Editions) -> dict[tuple[Receipt, str], str]:
        """The attempts that are pending, and why."""
        errors = self._errors.items()
        return {(push, name): why for (push, name, salt), why in errors if _ruling(editions, push, name)[1] == salt}

    async def reply(self, sitting: Sitting, push: Receipt, name: str, want: Want) -> Reply:
        source = (await self.touched(sitting.editions, push))[name]
        earlier = (await self.history(sitting, push.team, want, name, push.number)).get(name, [])
        if reason := _barred(sitting, push, name, earlier, source):
            return Reply(None, reason, source)
        outcome = await self._judge(sitting.editions, push, name, want)
        note = view.attempt(outcome, len(rules.judged(earlier)) + 1, rules.cap(_policy(sitting.editions, push, name)))
        if push.time > (due := sitting.due(challenge := sitting.challenges[name], push.team)):
            note += f" {view.late(due, challenge.late_factor)}"
        return Reply(outcome, note, source, _ruling(sitting.editions, push, name)[1])

    async def history(
        self, sitting: Sitting, team: str, want: Want, only: str | None = None, before: int | None = None
    ) -> dict[str, list[Attempt]]:
        """By challenge, less the pushes that were barred, up to the round or to the receipt `before`."""
        found: dict[str, list[Attempt]] = {}
        for push in self.pushes.of(team):
            if not push.round or push.round > sitting.round or push.number == before:
                break
            for name, source in (await self.touched(sitting.editions, push)).items():
                challenge = sitting.challenges.get(name)
                if not challenge or only not in (None, name) or not sitting.wants(team, challenge):
                    continue
                earlier = found.setdefault(name, [])
                if not _barred(sitting, push, name, earlier, source):
                    known = self._outcomes.get((push.number, name, _ruling(sitting.editions, push, name)[1]))
                    got = known or await self._judge(sitting.editions, push, name, want)
                    if push.time > sitting.due(challenge, team):
                        got = discounted(got, challenge.late_factor)
                    earlier.append(Attempt(push.number, push.elapsed, got.verdict, got.fraction, got.groups, source))
        return found

    async def touched(self, editions: Editions, push: Receipt) -> dict[str, str]:
        if push.number not in self.sources:
            entries = await self._entries(editions, push)
            self.sources.setdefault(push.number, {name: _source(entry) for name, entry in entries.items()})
        return self.sources[push.number]

    async def _entries(self, editions: Editions, push: Receipt) -> Mapping[str, Tree]:
        """As they were read when it was received."""
        edition = editions.all[push.edition]
        kinds = {n: kind for n, kind in (await self.library.kinds(edition)).items() if edition.challenges[n].policy}
        return (await asyncio.to_thread(self.entries.changes, push, kinds)).entries if kinds else {}

    async def _judge(self, editions: Editions, push: Receipt, name: str, want: Want) -> Outcome:
        by, salt = _ruling(editions, push, name)
        kind, entry = (await self.library.kinds(editions.all[by]))[name], (await self._entries(editions, push))[name]
        run = self.grader.runner(replace(want, team=push.team, attempt=(push.number, name)), salt)
        outcome = await or_judge_error(partial(kind.on_push, entry, run, True))
        self._outcomes[push.number, name, salt] = replace(outcome, details=())
        if outcome.verdict is not Verdict.JUDGE_ERROR:
            self._errors.pop((push, name, salt), None)
        elif (push, name, salt) not in self._errors:
            self._errors[push, name, salt] = outcome.reason
            self.on_error(push, name, outcome.reason)
        return outcome


def _ruling(editions: Editions, push: Receipt, name: str) -> tuple[int, str]:
    return editions.ruling(push.round or 0, push.team, name, push.edition)


def _policy(editions: Editions, push: Receipt, name: str) -> Policy:
    """A cap or a cooldown that is deployed later does not reach back."""
    policy = editions.all[_ruling(editions, push, name)[0]].challenges[name].policy
    assert policy
    return policy


def _barred(sitting: Sitting, push: Receipt, name: str, earlier: list[Attempt], source: str) -> str | None:
    challenge = sitting.challenges[name]
    if not challenge.late_factor and push.time > (due := sitting.due(challenge, push.team)):
        return f"not judged: it was due at {wording.moment(due)}"
    return rules.barred(_policy(sitting.editions, push, name), earlier, push.elapsed, source)


def _source(entry: Tree) -> str:
    parts = sorted(file.id + posixpath.splitext(path)[1] for path, file in entry.items())
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
