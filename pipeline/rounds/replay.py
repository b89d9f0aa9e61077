"""Goes through the settled rounds again, for a rejudge."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pipeline import progress
from pipeline.grading.order import JobRequest
from pipeline.model.deployments import Deployments, Reach, Rejudge
from pipeline.model.history import History, Settled
from pipeline.model.overrules import Overrules
from pipeline.model.records import Round, Seal, Status
from pipeline.rounds import settlement
from pipeline.rounds.judge import Judge
from pipeline.rounds.plan import RoundPlan
from pipeline.rounds.settlement import JudgedRound
from pipeline.rules.lateness import Extensions
from pipeline.store.rounds import RoundStore

_ROUNDS_AT_A_TIME = 20


@dataclass(frozen=True)
class Replay:
    """Works out the history that the last rejudge of `deployments` gives. For one team, it looks at no other."""

    judge: Judge
    rounds: RoundStore
    deployments: Deployments
    extensions: Extensions
    old: History
    request: JobRequest
    overrules: Overrules = field(default_factory=Overrules)

    @property
    def _rejudge(self) -> Rejudge:
        return self.deployments.rejudges[-1]

    async def run(self, keep: Callable[[Settled], Awaitable[None]] | None) -> tuple[History, dict[str, str]]:
        """Returns the new history, and by challenge what failed. `keep` gets each round whose summary changes."""
        rejudge, teams, failures = self._rejudge, Reach((self._rejudge,)).teams, dict[str, str]()
        if rejudge.first > self.old.last.number:
            return self.old, failures
        new = self.old.back_to(await self.rounds.one(rejudge.first - 1))
        new = new if teams is None else new.only(teams)
        tasks = self._tasks()
        has_only_tasks = rejudge.scope.keys() <= tasks
        play = self.judge.play_tasks if has_only_tasks else self.judge.play
        standing, unfinished = self._standing_statuses(teams, tasks), [*rejudge.scope]
        progress.current().begin("Judging again", self.old.last.number + 1 - rejudge.first)
        async for was in self._summaries(teams is None or not has_only_tasks):
            seal = was.round.seal
            played = await play(self._plan(seal, new, unfinished), self.request)
            failures |= played.failures
            unfinished = [*played.unfinished]
            merged = self._merged(was, standing.get(seal.round, ()), played)
            settle = partial(settlement.settle, self.deployments, new, seal, merged, teams)
            # One team's round takes less time than handing it to a thread would.
            settled = await asyncio.to_thread(settle) if teams is None else settle()
            if keep and teams is None and _summary(settled) != _summary(was):
                await keep(settled)
            new = new.after(settled)
            progress.current().advance()
            if seal.round % _ROUNDS_AT_A_TIME == 0:
                await asyncio.sleep(0)  # Pushes are served meanwhile.
        return new if teams is None else self.old.with_part(new, teams, rejudge.first), failures

    def _tasks(self) -> set[str]:
        """Returns the challenges that every deployment with them scores by attempts."""
        challenges = [each for deployment in self.deployments.all for each in deployment.spec.challenges]
        return {each.name for each in challenges} - {each.name for each in challenges if not each.policy}

    def _plan(self, seal: Seal, before: History, unfinished: Sequence[str]) -> RoundPlan:
        """Returns the plan that judges the rejudge's part of a round, after the rounds that have been replayed."""
        return RoundPlan(
            self.deployments,
            seal.round,
            seal.time,
            self.extensions,
            states=before.last.states,
            finals=before.last.finals,
            statuses=before.statuses,
            only=self._rejudge,
            settled=before.last.seal,
            unfinished=unfinished,
            overrules=self.overrules,
        )

    async def _summaries(self, are_needed: bool) -> AsyncIterator[Settled]:
        """Yields the rounds as they were. One team's attempts need no more of them than their seals."""
        first, last = self._rejudge.first, self.old.last.number
        if are_needed:
            async for was in self.rounds.summaries(first, last):
                yield was
        else:
            for number in range(first, last + 1):
                yield Settled(Round(self.old.seal(number), "", (), {}, {}))

    def _standing_statuses(self, teams: Sequence[str] | None, tasks: set[str]) -> dict[int, list[Status]]:
        """Returns by round the old statuses that stand, unless a new one takes their place."""
        rejudge, old = self._rejudge, self.old
        keys = [key for key in old.statuses if teams is None or key[0] in teams]
        keys = [key for key in keys if not (key[1] in tasks and rejudge.concerns(*key))]
        found = defaultdict(list)
        for status, _ in old.changes(rejudge.first, old.last.number, keys):
            found[status.round].append(status)
        # After the rejudged rounds, a result is again what it was.
        for key in keys:
            if rejudge.concerns(*key) and (resumed := old.as_of(key, rejudge.last + 1)):
                found[rejudge.last + 1].append(replace(resumed, round=rejudge.last + 1))
        return found

    def _merged(self, was: Settled, standing: Sequence[Status], played: JudgedRound) -> JudgedRound:
        """Returns a round with what was judged again, and all else as it was."""
        done, whole = was.round, {name for name in played.states if self._rejudge.scope[name] is None}
        return JudgedRound(
            {(status.team, status.challenge): status for status in standing} | dict(played.statuses),
            {**done.states, **{name: played.states[name] for name in whole}},
            {**{name: why for name, why in done.failures.items() if name not in whole}, **played.failures},
            [each for each in was.displays if each.challenge not in whole]
            + [each for each in played.displays if each.challenge in whole],
            {name: final for name, final in done.finals.items() if name not in whole}
            | {name: final for name, final in played.finals.items() if name in whole},
            sorted({*done.unfinished, *played.unfinished}),
        )


def _summary(settled: Settled) -> object:
    done = settled.round
    return done.states, done.failures, done.finals, done.unfinished, [*settled.displays]
