"""Judges attempts, for the challenges that are scored by them, each team's in the order of their receipts."""

import asyncio
import hashlib
import posixpath
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile

from pipeline.background import Signal
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest
from pipeline.kinds.protocol import or_judge_error
from pipeline.model.deployments import Deployment, Deployments
from pipeline.model.files import Tree
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.records import Attempt, Receipt, Reply
from pipeline.rounds.containment import judge_push
from pipeline.rounds.entries import Entries
from pipeline.rounds.known_attempts import KnownAttempts, barred, gist, policy_of, ruling
from pipeline.rounds.plan import RoundPlan
from pipeline.rules import attempts as rules
from pipeline.state.version_reader import VersionReader
from pipeline.store.evidence import EvidenceStore, Judged
from pipeline.views import push as view


@dataclass
class Attempts:
    """Judges each attempt once, and remembers its outcome or why it is pending."""

    version_reader: VersionReader
    entries: Entries
    known: KnownAttempts
    grader: Grader
    # Without it, as in `verify`, no evidence is kept.
    evidence: EvidenceStore | None = None
    # Sent whenever a push has been read, and whenever an attempt gets a verdict or a judge error.
    changed: Signal = field(default_factory=Signal)
    # Each attempt that has become pending, with its task and the reason.
    new_errors: asyncio.Queue[tuple[Receipt, str, str]] = field(default_factory=asyncio.Queue)
    # By receipt, challenge and salt: why an attempt is pending, and the last deployment that it was tried by.
    _errors: dict[tuple[Receipt, str, str], tuple[str, int]] = field(default_factory=dict)
    # What `_find_early_solutions` has looked at: a team's last receipt before a task was opened, and that task.
    _searched: set[tuple[int, str]] = field(default_factory=set)

    @property
    def sources(self) -> Mapping[int, Mapping[str, str]]:
        """By receipt: the source of each task that it changed."""
        return self.known.sources

    def failures(self, deployments: Deployments) -> dict[tuple[Receipt, str], str]:
        """Returns the attempts that are pending, each with its reason."""
        errors = self._errors.items()
        return {(push, name): why for (push, name, salt), (why, _) in errors if _holds(deployments, push, name, salt)}

    def fixable(self, deployments: Deployments) -> list[tuple[Receipt, str]]:
        """Returns the pending attempts whose task has been deployed with a change since they were last tried."""
        return [
            (push, name)
            for (push, name, salt), (_, tried) in self._errors.items()
            if _holds(deployments, push, name, salt) and len(deployments.versions_of(name, tried)) > 1
        ]

    def has_verdict(self, deployments: Deployments, push: Receipt, name: str) -> bool:
        """Tells whether an attempt has been judged, and is not pending."""
        outcome = self.known.outcome(deployments, push, name)
        return outcome is not None and outcome.verdict is not Verdict.JUDGE_ERROR

    async def reply(self, plan: RoundPlan, push: Receipt, name: str, request: JobRequest) -> Reply:
        """Judges an attempt unless it is barred, and returns what its team is told."""
        source = (await self.changed_sources(plan.deployments, push))[name]
        if name not in plan.challenges:
            return Reply(None, "not judged yet: the task is out of the contest for now", source)
        earlier = (await self.of_team(plan, push.team, request, name, push.number)).get(name, [])
        if reason := barred(plan, push, name, earlier, source):
            self._drop_if_pending(plan.deployments, push, name)
            return Reply(None, reason, source)
        outcome = await self._judge(plan.deployments, push, name, request)
        note = view.attempt(outcome, len(rules.judged(earlier)) + 1, rules.cap(policy_of(plan.deployments, push, name)))
        if push.time > (due := plan.due(challenge := plan.challenges[name], push.team)):
            note += f" {view.late(due, challenge.late_factor, plan.timezone)}"
        return Reply(outcome, note, source, ruling(plan.deployments, push, name)[1])

    async def of_team(
        self, plan: RoundPlan, team: str, request: JobRequest, only: str | None = None, before: int | None = None
    ) -> dict[str, list[Attempt]]:
        """Returns a team's attempts by task, up to the plan's round or to the receipt `before`."""
        names = [name for name in plan.tasks_of(team) if only in (None, name)]
        return {name: made for name, made in (await self.at(plan, team, names, request, before)).items() if made}

    async def at(
        self, plan: RoundPlan, team: str, names: Sequence[str], request: JobRequest, before: int | None = None
    ) -> dict[str, list[Attempt]]:
        """Returns a team's attempts at each of these tasks, and judges those that have no outcome yet."""
        await self._find_early_solutions(plan.deployments, team)
        found: dict[str, list[Attempt]] = {name: [] for name in names}
        for name, made in found.items():
            for push in self.known.walk(plan, (team, name), made, before):
                if push.number in self.sources:
                    await self._judge(plan.deployments, push, name, request)
                else:
                    await self.changed_sources(plan.deployments, push)
        return found

    async def changed_sources(self, deployments: Deployments, push: Receipt) -> Mapping[str, str]:
        """Returns the source of each task that a push changed."""
        if push.number not in self.sources:
            tasks = [name for name, each in deployments.all[push.deployment].challenges.items() if each.policy]
            self._add_sources(push, await self._changed(deployments, push, tasks))
        return self.sources[push.number]

    async def unjudged_before_arrival(self, deployments: Deployments, team: str) -> list[tuple[Receipt, str]]:
        """Returns a team's attempts that have no verdict and were pushed before their task arrived, or came back."""
        await self._find_early_solutions(deployments, team)
        last_arrival = dict(deployments.arrivals)
        latest = max(last_arrival.values(), default=0)
        return [
            (push, name)
            for push in takewhile(lambda each: each.deployment < latest, self.known.pushes.of(team))
            for name in self.sources.get(push.number, ())
            if push.deployment < last_arrival.get(name, 0) and not self.known.outcome(deployments, push, name)
        ]

    async def _find_early_solutions(self, deployments: Deployments, team: str) -> None:
        """Makes an attempt of each solution that a team pushed while its task was out of the contest.

        Only the solution that is there when the task arrives counts, since the team saw no verdict of those before it.
        """
        pushes = self.known.pushes.of(team)
        for name, arrival in deployments.arrivals:
            count = bisect_left(pushes, arrival, key=lambda push: push.deployment)
            is_task = deployments.all[arrival].challenges[name].policy
            if count and is_task and (key := (pushes[count - 1].number, name)) not in self._searched:
                if await asyncio.to_thread(self.entries.has_folder, pushes[count - 1], name):
                    await self._take_last_change(deployments, pushes[:count], name)
                self._searched.add(key)

    async def _take_last_change(self, deployments: Deployments, pushes: Sequence[Receipt], name: str) -> None:
        for push in takewhile(lambda each: name not in deployments.all[each.deployment].challenges, reversed(pushes)):
            if push.round and name in (changed := await self._changed(deployments, push, [name])):
                await self.changed_sources(deployments, push)
                self._add_sources(push, changed)
                self.known.early_solutions.append((push, name))
                return

    async def _changed(self, deployments: Deployments, push: Receipt, names: Sequence[str]) -> Mapping[str, Tree]:
        """Returns the entries that a push changed, as they are read by the first deployment to have their task."""
        firsts = {name: deployments.first_with(name, push.deployment) for name in names}
        kinds = {name: (await self.version_reader.kinds(first))[name] for name, first in firsts.items()}
        return (await asyncio.to_thread(self.entries.changes, push, kinds)).entries if kinds else {}

    def _drop_if_pending(self, deployments: Deployments, push: Receipt, name: str) -> None:
        """Forgets the judge error of a push that is no attempt after all, as when an earlier one used up the cap."""
        salt = ruling(deployments, push, name)[1]
        if self._errors.pop((push, name, salt), None):
            self.known.forget_outcome(push, name, salt)
            self.changed.send()

    def _add_sources(self, push: Receipt, entries: Mapping[str, Tree]) -> None:
        self.known.add_sources(push, {name: _source(entry) for name, entry in entries.items()})
        self.changed.send()

    async def _judge(self, deployments: Deployments, push: Receipt, name: str, request: JobRequest) -> Outcome:
        """Judges an attempt by its own version of the task, and after a judge error by each later version in turn."""
        by, salt = ruling(deployments, push, name)
        run = self.grader.runner(replace(request, team=push.team, attempt=(push.number, name)), salt)

        async def judge(deployment: Deployment) -> Outcome:
            entry = (await self._changed(deployments, push, [name])).get(name, Tree())
            return await judge_push((await self.version_reader.kinds(deployment))[name], entry, run, True)

        for deployment in deployments.versions_of(name, by):
            if (outcome := await or_judge_error(partial(judge, deployment))).verdict is not Verdict.JUDGE_ERROR:
                break
        key, known = (push, name, salt), self.known.outcome(deployments, push, name)
        if known and known.verdict is not Verdict.JUDGE_ERROR:
            # The first verdict stands. It is kept without its details, which a run that agrees with it can supply.
            return outcome if gist(outcome) == known else known
        self.known.add_outcome(push, name, salt, outcome)
        if self.evidence:
            self.evidence.keep_of(Judged(push.number, name, salt), deployment.number, outcome)
        was_pending = self._errors.pop(key, None) is not None
        if outcome.verdict is Verdict.JUDGE_ERROR:
            self._errors[key] = outcome.reason, deployment.number
            if not was_pending:
                self.new_errors.put_nowait((push, name, outcome.reason))
        self.changed.send()
        return outcome


def _holds(deployments: Deployments, push: Receipt, name: str, salt: str) -> bool:
    """Tells whether these deployments judge the attempt with that salt. They may be older than the attempt."""
    is_known = any(name in deployment.challenges for deployment in deployments.all[push.deployment :])
    return is_known and ruling(deployments, push, name)[1] == salt


def _source(entry: Tree) -> str:
    parts = sorted(file.id + posixpath.splitext(path)[1] for path, file in entry.items())
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
