"""The statuses of tasks as they are now, ahead of their round."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pipeline.model.history import Key
from pipeline.model.overrules import Overrules
from pipeline.model.records import Attempt, Receipt, Status
from pipeline.rounds.known_attempts import KnownAttempts
from pipeline.rounds.plan import RoundPlan
from pipeline.rules.lateness import Extensions
from pipeline.state.contest_state import ContestState
from pipeline.views import freezes


@dataclass(frozen=True)
class _TeamNow:
    # What it was worked out from.
    basis: object
    statuses: Mapping[Key, Status]
    unjudged: Sequence[tuple[Receipt, str]]


@dataclass
class LiveStatuses:
    """Tells what the verdicts so far have changed since the last settled round. It never judges, reads or waits."""

    state: ContestState
    known: KnownAttempts
    _plan: tuple[object, RoundPlan] | None = None
    _teams: dict[str, _TeamNow] = field(default_factory=dict)
    _statuses: Mapping[Key, Status] = field(default_factory=dict)
    # Each team's version in `known` when it was last looked at.
    _versions: dict[str, int] = field(default_factory=dict)

    def now(self) -> Mapping[Key, Status]:
        """Returns the statuses that differ from the settled ones, each up to its first attempt that has no outcome.

        The mapping stays the same object for as long as it holds, and so does each status. Every push asks for it, so
        it looks only at the teams of which something new is known.
        """
        if not self._plan or self._plan[0] != self.state.basis:
            self._catch_up()
        elif news := self.known.versions.items() - self._versions.items():
            self._catch_up({team for team, _ in news if team in self.state.deployment.teams})
        return self._statuses

    def unjudged(self) -> list[tuple[Receipt, str]]:
        """Returns the first push that each team's task waits for. The task is "" if the push has not been read yet."""
        self._catch_up()
        return [each for team in self._teams.values() for each in team.unjudged]

    def before_hidden_overrules(self) -> dict[Key, Status | None]:
        """Returns the tasks on show that the jury has overruled during the freeze, as they would be if it had not."""
        state, clock, events = self.state, self.state.clock, self.state.events()
        hidden, number = freezes.hidden_overrules(clock, events), freezes.last_round_on_show(clock)
        if not (keys := {(o.team, o.challenge) for o in hidden if not freezes.hides(clock, o.round, o.receipt)}):
            return {}
        closed = state.history.closing_times[number] if number <= state.history.last.number else math.inf
        public = Overrules(each for each in Overrules.among(events).all if each not in hidden)
        plan = RoundPlan(state.deployments, number, closed, Extensions(events), overrules=public)
        found = {}
        for key in (key for key in keys if key[1] in plan.tasks_of(key[0])):
            next(self.known.walk(plan, key, made := list[Attempt]()), None)
            found[key] = self.known.status(plan, key, made)
        return found

    def _catch_up(self, teams: Collection[str] | None = None) -> None:
        """Looks at those teams again, or else at all."""
        state, basis = self.state, self.state.basis
        if not self._plan or self._plan[0] != basis:
            self._plan = basis, RoundPlan.of(state, state.clock.latest_round)
        plan, before = self._plan[1], self._teams
        # After the end, only a rejudge changes a result.
        open_tasks = self.known.open_tasks(plan, teams) if plan.round and not state.is_complete else {}
        fresh = {team: self._of_team(plan, basis, team, names) for team, names in open_tasks.items()}
        statuses = {key: status for team in fresh.values() for key, status in team.statuses.items()}
        if teams is not None:
            statuses = {**self._statuses, **statuses}
            for team in fresh.keys() & before.keys():
                for key in before[team].statuses.keys() - fresh[team].statuses.keys():
                    del statuses[key]
        self._teams, self._versions = fresh if teams is None else before | fresh, dict(self.known.versions)
        if statuses != self._statuses:
            self._statuses = statuses

    def _of_team(self, plan: RoundPlan, basis: object, team: str, names: Sequence[str]) -> _TeamNow:
        basis = basis, self.known.versions[team], len(self.state.pushes.of(team))
        if (was := self._teams.get(team)) and was.basis == basis:
            return was
        statuses, unjudged = {}, dict[tuple[Receipt, str], None]()
        for name in names:
            key, made = (team, name), list[Attempt]()
            if lacking := next(self.known.walk(plan, key, made), None):
                unjudged[lacking, name if lacking.number in self.known.sources else ""] = None
                if (lacking.round or 0) <= plan.settled_round:
                    continue  # Until that is judged, the settled status says more.
            if (status := self.known.status(plan, key, made)) and not status.says_the_same_as(plan.statuses.get(key)):
                # It is of the next round to settle, whether or not that one has closed.
                status, shown = replace(status, round=plan.settled_round + 1), self._statuses.get(key)
                is_same = shown and shown.round == status.round and shown.says_the_same_as(status)
                statuses[key] = shown if shown and is_same else status
        return _TeamNow(basis, statuses, list(unjudged))
