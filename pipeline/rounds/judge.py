"""Judges a whole round: when it closes, for a rejudge, and to verify it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap

from pipeline.grading.order import JobRequest
from pipeline.model.displays import Display
from pipeline.model.errors import JudgeError, as_judge_error, describe
from pipeline.model.history import Key
from pipeline.model.outcomes import Verdict
from pipeline.model.overrules import overruled
from pipeline.model.records import Status, Tally
from pipeline.rounds.attempts import Attempts
from pipeline.rounds.challenge_judge import ChallengeJudge
from pipeline.rounds.plan import RoundPlan
from pipeline.rounds.settlement import JudgedRound


@dataclass(frozen=True)
class Judge:
    """Gives every team its status in every challenge of a round, from the kinds' outcomes and the attempts."""

    challenges: ChallengeJudge
    attempts: Attempts

    async def play(self, plan: RoundPlan, request: JobRequest) -> JudgedRound:
        challenges, tasks = await asyncio.gather(self.challenges.play(plan, request), self.play_tasks(plan, request))
        statuses = dict(tasks.statuses)
        for name, played in challenges.items():
            for team, each in played.counted.items():
                if outcome := each.outcome:
                    statuses[team, name] = Status(
                        team,
                        name,
                        plan.round,
                        each.commit,
                        each.entry,
                        Tally(outcome.verdict, outcome.fraction),
                        provisional=outcome.verdict is Verdict.JUDGE_ERROR,
                        kept=each.kept,
                        overruled=overruled(plan.overrules_of((team, name))),
                    )
        states = {**tasks.states, **{name: played.state for name, played in challenges.items()}}
        failures = {**tasks.failures, **{name: played.failure for name, played in challenges.items() if played.failure}}
        displays = [Display(name, plan.round, block) for name, each in challenges.items() for block in each.displays]
        finals = {name: played.final for name, played in challenges.items() if played.final}
        return JudgedRound(statuses, states, failures, displays, finals, tasks.unfinished)

    async def play_tasks(self, plan: RoundPlan, request: JobRequest) -> JudgedRound:
        """Returns what the tasks have come to. It looks only at those that may have changed since the round before."""
        known = self.attempts.known
        statuses: dict[Key, Status] = {}
        failures: dict[str, str] = {}
        unfinished: set[str] = set()

        async def judge(team: str, names: Sequence[str]) -> None:
            try:
                with as_judge_error():
                    found = await self.attempts.at(plan, team, names, request)
            except JudgeError as error:
                failures.update(dict.fromkeys(names, f"The pushes of {team} could not be read. {describe(error)}"))
                unfinished.update(names)
                return
            for name, made in found.items():
                if status := known.status(plan, (team, name), made):
                    statuses[team, name] = status
                    if status.provisional:
                        # The pending attempt's own reason replaces this below, unless it has got a verdict meanwhile.
                        failures.setdefault(name, "An attempt was pending when the results were recorded.")

        if open_tasks := known.open_tasks(plan):
            await asyncio.gather(*starmap(judge, open_tasks.items()))
        for (push, name), reason in self.attempts.failures(plan.deployments).items():
            is_played = push.team in plan.teams and name in plan.tasks_of(push.team) and (push.round or 0) <= plan.round
            if is_played and push.number not in plan.overrules_of((push.team, name)):
                failures[name] = reason
        names = [each.name for each in plan.spec.challenges if each.policy]
        states = dict.fromkeys(name for name in names if not plan.only or name in plan.only.scope)
        return JudgedRound(dict(sorted(statuses.items())), states, failures, (), {}, sorted(unfinished))
