"""What is to be judged for one round, and by what."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pipeline.model.deployments import Deployments, Rejudge
from pipeline.model.history import History, Key, Statuses
from pipeline.model.overrules import Overrules, overruled
from pipeline.model.records import Final, Overrule, Receipt, Seal
from pipeline.model.spec import Challenge, ContestSpec
from pipeline.rules.lateness import Extensions
from pipeline.state.contest_state import ContestState


@dataclass(frozen=True)
class RoundPlan:
    """Says which round is to be judged, by which deployments and due dates, and what the round before left."""

    deployments: Deployments
    round: int
    # When the round closed.
    time: float
    extensions: Extensions
    # What the round before left. By challenge: what its kind remembered, and its final tournament.
    states: Mapping[str, Any] = field(default_factory=dict)
    finals: Mapping[str, Final] = field(default_factory=dict)
    statuses: Statuses = field(default_factory=Statuses)
    # If it is set, only what this rejudge touches is judged.
    only: Rejudge | None = None
    # The round that left `statuses`, and the tasks for which it could not go through all the attempts.
    settled: Seal | None = None
    unfinished: Collection[str] = ()
    overrules: Overrules = field(default_factory=Overrules)

    @staticmethod
    def of(state: ContestState, number: int, time: float = math.inf) -> "RoundPlan":
        """Returns the plan of a round that closes at that time, by the deployments and the jury's events so far."""
        events = state.events()
        plan = RoundPlan(state.deployments, number, time, Extensions(events), overrules=Overrules.among(events))
        return plan.following(state.history)

    @staticmethod
    def for_attempt(state: ContestState, push: Receipt, name: str) -> "RoundPlan":
        """Returns the latest round's plan, since the standings go by that. If it lacks the task, the push's own."""
        latest = RoundPlan.of(state, state.clock.latest_round)
        return latest if name in latest.challenges else RoundPlan.of(state, push.round or 0)

    def following(self, before: History) -> "RoundPlan":
        """Returns this plan with all that the round before it left."""
        last = before.last
        left = replace(self, states=last.states, finals=last.finals, statuses=before.statuses)
        # A plan of an earlier round cannot start from these statuses.
        return replace(left, settled=last.seal if last.number <= self.round else None, unfinished=last.unfinished)

    @cached_property
    def spec(self) -> ContestSpec:
        return self.deployments.spec(self.round)

    @property
    def timezone(self) -> str:
        return self.deployments.latest.spec.timezone

    @cached_property
    def challenges(self) -> Mapping[str, Challenge]:
        return {challenge.name: challenge for challenge in self.spec.challenges}

    @property
    def settled_round(self) -> int:
        return self.settled.round if self.settled else 0

    @cached_property
    def teams(self) -> Sequence[str]:
        """The teams that have anything to be judged."""
        playing = self.deployments.of_round(self.round).teams
        if not self.only or None in self.only.scope.values():
            return list(playing)
        return [team for team in dict.fromkeys(self.only.scope.values()) if team and team in playing]

    def tasks_of(self, team: str) -> list[str]:
        """Returns the names of a team's tasks that are to be judged."""
        return [each.name for each in self.spec.challenges if each.policy and self.wants(team, each)]

    @cached_property
    def outdated(self) -> Collection[Key]:
        """The teams' tasks whose settled attempts may hold no longer, so that all their pushes must be gone through."""
        tasks = [each for each in self.spec.challenges if each.policy]
        if not (tasks and self.settled_round and self.settled):
            return {}
        before = RoundPlan(self.deployments, self.settled.round, self.settled.time, self.extensions)
        had = self.deployments.of_round(before.round).teams
        new_teams = [team for team in self.teams if team not in had]
        extended = [team for team in self.extensions.teams if team in self.teams]
        found = [key for key in self.statuses.provisional if key[0] in self.teams]
        for key in self.overrules.concerned:
            was = self.statuses[key].overruled if key in self.statuses else ()
            if was != overruled(self.overrules_of(key)) and key[0] in self.teams:
                found.append(key)
        for task in tasks:
            if task.name in self.unfinished or before._terms(task.name) != self._terms(task.name):
                teams = self.teams
            else:
                teams = [*new_teams, *(team for team in extended if before.due(task, team) != self.due(task, team))]
            found += ((team, task.name) for team in teams)
        return dict.fromkeys((team, name) for team, name in found if name in self.tasks_of(team))

    def _terms(self, name: str) -> object:
        """Returns all of the spec that a status of that task depends on."""
        task = self.challenges.get(name)
        return task and (task.policy, task.due, task.late_factor, self.spec.schedule)

    def wants(self, team: str, challenge: Challenge) -> bool:
        """Tells whether a team's challenge is to be judged. Rejudged attempts count in every later round too."""
        if not self.only:
            return True
        return self.only.concerns(team, challenge.name) and bool(challenge.policy or self.round <= self.only.last)

    def overrules_of(self, key: Key) -> Mapping[int, Overrule]:
        """Returns by receipt the overrules that hold for a team's challenge in this round."""
        return self.overrules.in_round(key, self.round, self.deployments)

    def due(self, challenge: Challenge, team: str) -> float:
        """Returns a team's due date. A rejudge takes in the extensions that were given after the round."""
        rejudges = (
            r for r in self.deployments.judged_anew if r.first <= self.round and r.concerns(team, challenge.name)
        )
        as_of = max([self.time, *(rejudge.time for rejudge in rejudges)]) if challenge.due else self.time
        return self.extensions.due(challenge, team, as_of)
