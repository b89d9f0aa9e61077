"""Judges a whole round: when it closes, for a rejudge, and to verify it."""

import asyncio
from dataclasses import dataclass

from pipeline.grading.grader import Grader
from pipeline.grading.order import Want
from pipeline.model.exhibits import Exhibit
from pipeline.model.outcomes import Verdict
from pipeline.model.pushes import Pushes
from pipeline.model.records import Attempt, Status, Tally
from pipeline.repos.teams import TeamRepos
from pipeline.rounds.attempts import Attempts
from pipeline.rounds.entries import Entries
from pipeline.rounds.heats import Heats
from pipeline.rounds.library import Library
from pipeline.rounds.settlement import Played
from pipeline.rounds.sitting import Sitting
from pipeline.rules.attempts import tally


@dataclass(frozen=True)
class Judge:
    heats: Heats
    attempts: Attempts

    @staticmethod
    def of(library: Library, repos: TeamRepos, pushes: Pushes, grader: Grader, seed: str) -> "Judge":
        entries = Entries(repos)
        return Judge(Heats(library, entries, pushes, grader, seed), Attempts(library, entries, pushes, grader))

    async def play(self, sitting: Sitting, want: Want) -> Played:
        heats, attempts = await asyncio.gather(self.heats.play(sitting, want), self._attempts(sitting, want))
        statuses, failures = {}, {}
        for name, (result, entered) in heats.items():
            policy = sitting.challenges[name].policy
            for team, each in entered.items():
                where = team, name, sitting.round, each.commit, each.entry
                if policy and (made := attempts[team].get(name)) is not None:
                    counted = tally(policy, made, sitting.terms.schedule)
                    statuses[team, name] = Status(*where, counted, bool(counted.pending), tuple(made))
                elif outcome := each.outcome:
                    if failed := outcome.verdict is Verdict.JUDGE_ERROR:
                        failures[name] = outcome.reason
                    statuses[team, name] = Status(*where, Tally(outcome.verdict, outcome.fraction), failed)
            if result.failure:
                failures[name] = result.failure
        for (push, name), reason in self.attempts.failures(sitting.editions).items():
            if name in heats and (push.round or 0) <= sitting.round:
                failures[name] = reason
        states = {name: result.state for name, (result, _) in heats.items()}
        exhibits = [Exhibit(name, sitting.round, block) for name, (each, _) in heats.items() for block in each.exhibits]
        return Played(statuses, states, failures, exhibits)

    async def _attempts(self, sitting: Sitting, want: Want) -> dict[str, dict[str, list[Attempt]]]:
        teams = [team.id for team in sitting.terms.teams] * any(c.policy for c in sitting.terms.challenges)
        histories = await asyncio.gather(*(self.attempts.history(sitting, team, want) for team in teams))
        return dict(zip(teams, histories, strict=True))
