"""Works out the verdicts in force from the statuses that the standings go by."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from operator import attrgetter

from pipeline.model.history import Key
from pipeline.model.overrules import overruled
from pipeline.model.records import Attempt, Receipt, Status
from pipeline.model.spec import Challenge
from pipeline.model.submissions import Counting
from pipeline.rounds.known_attempts import KnownAttempts, barred
from pipeline.rounds.plan import RoundPlan
from pipeline.rules import submissions as rules
from pipeline.rules.submissions import InForce, Pushed
from pipeline.state.contest_state import ContestState
from pipeline.submissions.index import Series

_NUMBER = attrgetter("number")
# Most submissions have the same in force as many others.
_shared: Callable[..., InForce] = lru_cache(4096)(InForce)


@dataclass(frozen=True)
class Verdicts:
    """The verdicts of one moment. Make a new one after anything has been awaited."""

    state: ContestState
    known: KnownAttempts
    # The statuses that attempts have changed since the last round.
    live: Mapping[Key, Status]

    def listed(self, key: Key, series: Series) -> Sequence[InForce]:
        """Returns what `in_force` does, and keeps that in the series for as long as it holds."""
        history, own = self.state.history, (self._events_by_team.get(key[0]), key[0] in self.state.deployment.teams)
        basis = history.statuses.get(key), self.live.get(key), self._common_basis, own
        # What waits can also be moved by a round, or by a verdict, that changes no status.
        while_waiting = basis, history.last.number, self.known.versions[key[0]]
        if series.basis not in (basis, while_waiting):
            series.in_force = found = [_shared(*each) for each in self.in_force(key, series)]
            series.basis = while_waiting if any(each.counting is Counting.WAITING for each in found) else basis
        return series.in_force

    def in_force(self, key: Key, series: Series) -> list[InForce]:
        """Returns what is in force for each submission of a series."""
        pushes = self.state.pushes.of(key[0])
        found: dict[int, InForce] = {}
        counting, overrules = [], self._plan.overrules.standing(key)
        for number, told in zip(series.receipts, series.told, strict=True):
            place = bisect_left(pushes, number, key=_NUMBER)
            if place == len(pushes) or pushes[place].number != number:
                found[number] = rules.of_public_tests(told, Counting.TRY)
            elif not pushes[place].round:
                found[number] = rules.of_public_tests(told, Counting.LATE)
            elif not (number in overrules and overrules[number].is_ignored):
                counting.append(Pushed(pushes[place], told))
        if counting:
            found.update(zip((each.push.number for each in counting), self._of_counting(key, counting), strict=True))
        found |= {number: rules.overruled(found.get(number), each) for number, each in overrules.items()}
        return [found[number] for number in series.receipts]

    def status(self, key: Key) -> Status | None:
        return self.live.get(key) or self.state.history.statuses.get(key)

    def _of_counting(self, key: Key, series: Sequence[Pushed]) -> Iterator[InForce]:
        (team, name), history = key, self.state.history
        challenge = self._challenges[name]
        if challenge.policy:
            attempts = status.attempts if (status := self.status(key)) else ()
            return rules.by_attempts(series, attempts, partial(self._why_no_attempt, name))
        rounds = rules.Rounds(
            history.status_changes.get(key, ()),
            self.state.pushes.of(team),
            history.last.number,
            history.last.seal.time,
            not self.state.is_complete and self._is_playing(team, name),
            partial(self._plan.extensions.due, challenge, team),
            bool(challenge.late_factor),
            dict(overruled(self._plan.overrules.standing(key))),
        )
        return rules.by_rounds(series, rounds)

    def _why_no_attempt(self, name: str, push: Receipt, earlier: list[Attempt]) -> Counting | None:
        if not self._is_playing(push.team, name):
            return Counting.BARRED
        challenge, source = self._plan.challenges[name], self.known.sources.get(push.number, {}).get(name, "")
        if not challenge.late_factor and push.time > self._plan.due(challenge, push.team):
            return Counting.LATE
        return Counting.BARRED if barred(self._plan, push, name, earlier, source) else None

    def _is_playing(self, team: str, name: str) -> bool:
        return name in self._plan.challenges and team in self.state.deployment.teams

    @cached_property
    def _plan(self) -> RoundPlan:
        return RoundPlan.of(self.state, self.state.clock.latest_round)

    @cached_property
    def _challenges(self) -> Mapping[str, Challenge]:
        """Each challenge that has ever been open, as it was last."""
        ever = {each.name: each for deployment in self.state.deployments.all for each in deployment.spec.challenges}
        return ever | dict(self._plan.challenges)

    @cached_property
    def _events_by_team(self) -> Mapping[str, int]:
        """How many events concern each team, and under "" how many outages there were. Those can move a due date."""
        return Counter(event.team for event in self.state.events() if event.team or event.type == "downtime")

    @cached_property
    def _common_basis(self) -> object:
        return self.state.deployments.judging, self._events_by_team.get("")
