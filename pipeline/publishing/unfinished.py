"""Finds the pushes that an export would leave out, since their results are not in the standings yet."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pipeline import wording
from pipeline.model.outcomes import Verdict
from pipeline.model.overrules import Overrules
from pipeline.model.records import Receipt
from pipeline.model.spec import Challenge
from pipeline.publishing.boards import Boards
from pipeline.rounds.entries import Entries
from pipeline.rounds.plan import RoundPlan
from pipeline.rules.table import RULES
from pipeline.state.contest_state import ContestState
from pipeline.state.version_reader import VersionReader
from pipeline.views import freezes

_POLL_SECONDS = 0.2
# Returns the challenges whose entries a push changed.
_Changes = Callable[[Receipt], Awaitable[Collection[str]]]


class Gap(NamedTuple):
    """A result that the standings lack. An empty `team` means all teams, and an empty `challenge` any challenge."""

    team: str
    challenge: str
    cause: Literal["grading", "round", "thaw", "judge error"]
    receipt: int = 0
    # The round that gives the result, or that its push counts for.
    round: int = 0


@dataclass(frozen=True)
class Unfinished:
    """Tells what the standings lack of the pushes so far, and waits for what will come soon."""

    state: ContestState
    boards: Boards
    version_reader: VersionReader
    entries: Entries
    # Returns the pushes that have arrived and are not yet in the state.
    landing: Callable[[], Iterable[Receipt]]
    # Returns the attempts that have no outcome yet, each with its task, or with none if its push is unread.
    unjudged: Callable[[], Iterable[tuple[Receipt, str]]]
    # With no server, nothing more is graded.
    is_served: bool = True

    async def wait(self, seconds: float, is_public: bool) -> list[Gap]:
        """Returns what is lacking after at most that long. It returns at once if waiting would not mend it all.

        A push that arrives meanwhile is not waited for. Nor, for the public, is one that a freeze hides.
        """
        state, began, end = self.state, time.time(), time.monotonic() + (seconds if self.is_served else 0)
        pushes = (*self.landing(), *(own[-1] for team in state.deployment.teams if (own := state.pushes.of(team))))
        last = max((push.number for push in pushes), default=0)
        changed: dict[int, Collection[str]] = {}

        async def changes(push: Receipt) -> Collection[str]:
            if push.number not in changed:
                kinds = await self.version_reader.kinds(state.deployment)
                changed[push.number] = set((await asyncio.to_thread(self.entries.changes, push, kinds)).entries)
            return changed[push.number]

        while True:
            # In this order, a push that moves on meanwhile is found at one stage or the next.
            found = [*await self._being_graded(last, changes), *await self._before_their_round(last, changes)]
            found += [*self._final_tournaments(began), *self._judge_errors(), *self._overrules()]
            found += self._overrules_behind_the_freeze()
            gaps = [gap for gap in found if gap.receipt <= last and not (is_public and self._is_hidden(gap))]
            left = end - time.monotonic()
            if not gaps or left <= 0 or not all(self._may_end_within(gap, left) for gap in gaps):
                return sorted(set(gaps))
            await asyncio.sleep(_POLL_SECONDS)

    def describe(self, gap: Gap) -> str:
        """Returns a sentence that names the gap, for the jury."""
        clock = self.state.clock
        receipt = f"receipt {gap.receipt}" if gap.receipt else ""
        what = ", ".join(filter(None, (gap.team or "all teams", gap.challenge, receipt)))
        if gap.cause == "judge error":
            return f"{what}: it is pending on a judge error, which `dome status` shows."
        if gap.cause == "thaw":
            return f"{what}: an overrule reaches the rounds before the freeze only after `dome thaw`."
        if not self.is_served:
            return f"{what}: it waits for `dome serve` to run again."
        if gap.cause == "grading":
            return f"{what}: it is being graded."
        if not self.state.spec.schedule.speaks_of_rounds:
            return f"{what}: it waits for the next marking."
        if gap.round < clock.round or not clock.deadline:
            return f"{what}: it waits for round {gap.round}, which is closed but not yet judged."
        when = "is paused" if clock.paused else f"closes at {wording.moment(clock.deadline, self.state.spec.timezone)}"
        return f"{what}: it waits for round {gap.round}, which {when}. `dome round` closes it now."

    async def _being_graded(self, last: int, changes: _Changes) -> list[Gap]:
        """Returns the pushes up to receipt `last` that have not landed, and the attempts that have no outcome."""
        teams, tasks = self.state.deployment.teams, {each.name for each in self.state.spec.challenges if each.policy}
        found = [(push, "") for push in self.landing()]
        for first, name in list(self.unjudged()):
            if name:
                found.append((first, name))
                continue
            # Nothing after a push that is unread counts yet.
            for push in self.state.pushes.of(first.team):
                if first.number <= push.number <= last:
                    found += [(push, task) for task in tasks.intersection(await changes(push))]
        counted = ((push, name) for push, name in found if push.round and push.team in teams)
        return [Gap(push.team, name, "grading", push.number, push.round or 0) for push, name in counted]

    async def _before_their_round(self, last: int, changes: _Changes) -> list[Gap]:
        """Returns the pushes up to receipt `last` whose worth a round has yet to give, or to change."""
        state, settled = self.state, self.state.history.last
        if state.is_complete or not state.clock.round:
            return []
        now = RoundPlan.of(state, state.clock.latest_round)
        then = RoundPlan.of(state, settled.number, settled.seal.time)

        def uncounted(team: str, challenge: Challenge) -> Iterator[Receipt]:
            due, was = now.due(challenge, team), then.due(then.challenges.get(challenge.name, challenge), team)
            # An extension, or a new due date, changes the worth of the pushes between the two dates.
            earlier = state.pushes.between(team, 0, settled.number) if due != was else ()
            yield from (push for push in earlier if min(due, was) < push.time <= max(due, was))
            later = state.pushes.between(team, settled.number, now.round)
            yield from (push for push in later if push.time <= due or challenge.late_factor)

        by_rounds = [each for each in now.spec.challenges if not each.policy or RULES[now.spec.rules].adds_up_rounds]
        return [
            Gap(team, challenge.name, "round", push.number, max(push.round or 0, settled.number + 1))
            for challenge in by_rounds
            for team in now.teams
            for push in uncounted(team, challenge)
            if push.number <= last and challenge.name in await changes(push)
        ]

    def _final_tournaments(self, began: float) -> Iterator[Gap]:
        """Yields the challenges in which teams meet that were due by then, and have not had their last tournament."""
        state, settled = self.state, self.state.history.last
        plan = RoundPlan.of(state, state.clock.latest_round)
        for challenge in plan.spec.challenges if state.clock.round and not state.is_complete else ():
            due = plan.due(challenge, "") if challenge.has_rivals else math.inf
            if settled.seal.time < due <= began:
                yield Gap("", challenge.name, "round", round=settled.number + 1)

    def _judge_errors(self) -> Iterator[Gap]:
        results, teams = self.boards.results(), self.state.deployment.teams
        names = [challenge.name for challenge in self.state.spec.challenges]
        for status in (results.status((team, name)) for team in teams for name in names):
            if status and status.provisional:
                pending = {each.receipt for each in status.attempts if each.verdict is Verdict.JUDGE_ERROR}
                pushes = [each for each in self.state.pushes.of(status.team) if each.number in pending]
                for push in pushes:
                    yield Gap(status.team, status.challenge, "judge error", push.number, push.round or 0)
                if not pushes:
                    yield Gap(status.team, status.challenge, "judge error", round=status.round)

    def _overrules(self) -> Iterator[Gap]:
        for overrule, first in self.state.corrections_to_make():
            yield Gap(overrule.team, overrule.challenge, "grading", round=first)

    def _overrules_behind_the_freeze(self) -> Iterator[Gap]:
        """Yields the results that lack an overrule, since a freeze keeps that from the rounds on show."""
        state = self.state
        hidden = freezes.hidden_overrules(state.clock, state.events())
        challenges = {each.name: each for each in state.spec.challenges}
        for overrule in Overrules(hidden).latest():
            team, challenge = overrule.team, challenges.get(overrule.challenge)
            if not (challenge and team in state.deployment.teams) or overrule.round > (state.clock.freeze or 0):
                continue
            first = state.deployments.first_round(overrule)
            if challenge.has_rivals and not overrule.verdict:
                yield Gap("", challenge.name, "thaw", round=first)
            elif RULES[state.spec.rules].adds_up_rounds:
                yield Gap(team, challenge.name, "thaw", round=first)
            elif not challenge.policy and state.history.last.number < first and not state.is_complete:
                yield Gap(team, challenge.name, "round", round=first)

    def _is_hidden(self, gap: Gap) -> bool:
        """Tells whether the frozen board would stay the same with that result."""
        clock = self.state.clock
        if clock.frozen_after is None:
            return False
        if gap.cause == "round" or not gap.receipt:
            return gap.round > clock.frozen_after
        return freezes.hides(clock, gap.round, gap.receipt)

    def _may_end_within(self, gap: Gap, seconds: float) -> bool:
        clock = self.state.clock
        if gap.cause == "round" and gap.round == clock.round:
            return not clock.paused and (clock.left(time.time()) or 0) < seconds
        return gap.cause not in ("judge error", "thaw")
