"""Why a sound version of the contest may still not replace the one that runs."""

import asyncio
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pipeline import wording
from pipeline.contest.clashes import roster_refusals
from pipeline.contest.contest import Contest
from pipeline.contest.departures import Act, Departure, departures, refusal, stated_in
from pipeline.model.deployments import Deployments
from pipeline.model.records import Clock
from pipeline.model.spec import Challenge, ContestSpec, Schedule
from pipeline.repos.teams import TeamRepos
from pipeline.repos.versions import messages_since
from pipeline.rules import icpc
from pipeline.rules.lateness import Extensions
from pipeline.state.contest_state import ContestState
from pipeline.state.version_reader import VersionReader

# A server may come up this late. Any later, the date is more likely a typo.
_LATEST_START = 24 * 3600
# The jury's decisions that a team would lose with its id.
_DECISIONS = ("grant", "overrule", "disqualification", "extension")


@dataclass(frozen=True)
class DeployRefusals:
    """Compares a version with the running contest, to find what deploying it would break or lose."""

    state: ContestState
    version_reader: VersionReader
    repos: TeamRepos
    # The repository that the organiser pushes to.
    contest_repo: Path

    async def of(self, contest: Contest, commit: str) -> list[str]:
        """Returns all the reasons why this commit cannot be deployed now."""
        state, clock = self.state, self.state.clock
        found = [*spec_refusals(contest.spec, state.deployments, clock), *roster_refusals(contest, state.signups)]
        if not clock.round:
            return found
        found += await self._changes_of_kind(contest)
        # After the end, the board keeps the challenges that were played, whatever is deployed.
        staying = contest.open_at(clock.round, time.time())
        closing = set() if clock.is_over else state.deployment.challenges.keys() - staying
        lowered = [Departure(Act.LOWER_MARKS, name) for name in await self._with_lower_marks(contest)]
        if (leaving := list(departures(state.contest, contest, closing))) or lowered:
            meant = stated_in(
                await asyncio.to_thread(messages_since, self.contest_repo, state.deployment.version, commit)
            )
            costly = await self._with_something_to_lose([each for each in leaving if each not in meant])
            if costly := [*costly, *(each for each in lowered if each not in meant)]:
                found += refusal(costly, state.contest, contest)
        return found

    async def _with_lower_marks(self, contest: Contest) -> list[str]:
        """Returns the challenges whose new points, due date or late factor give less for work that has been pushed."""
        state, found = self.state, []
        before = {each.name: each for each in state.contest.spec.challenges}
        for new in contest.spec.challenges:
            if not (old := before.get(new.name)):
                continue
            # Under rules that add up rounds, the points of earlier rounds stay.
            is_worth_less = new.points < old.points and not contest.config.adds_up_rounds
            has_other_lateness = new.late_factor < 1 and (new.due, new.late_factor) != (old.due, old.late_factor)
            if (is_worth_less and await self._is_worked_on(new.name)) or (
                has_other_lateness and await asyncio.to_thread(self._is_stricter_with_a_push, old, new)
            ):
                found.append(new.name)
        return found

    async def _is_worked_on(self, name: str) -> bool:
        return bool(await self._with_something_to_lose([Departure(Act.TAKE_OUT_CHALLENGE, name)]))

    def _is_stricter_with_a_push(self, old: Challenge, new: Challenge) -> bool:
        """Tells whether some team changed the challenge's folder at a time at which that would now earn less."""
        state, folder = self.state, f"{new.name}/"
        extensions, upstreams = Extensions(state.events()), {each.upstream for each in state.deployments.all}
        for team in state.deployment.teams:
            start = extensions.due(new, team)
            end = math.inf if new.late_factor < old.late_factor else extensions.due(old, team)
            pushes = [push for push in state.pushes.of(team) if push.round]
            if commits := [push.commit for push in pushes if start < push.time <= end]:
                last_in_time = [push.commit for push in pushes if push.time <= start][-1:]
                known = {self.repos.top(team, commit).get(folder) for commit in (*last_in_time, *upstreams)}
                if any(self.repos.top(team, commit).get(folder) not in {None, *known} for commit in commits):
                    return True
        return False

    async def _changes_of_kind(self, contest: Contest) -> list[str]:
        """Returns a refusal for each challenge whose name has been open to teams, and only ever as another kind.

        An earlier gitdome let some kinds replace each other. Such a challenge may stay as it is, or go back.
        """
        found = []
        for name, opened in contest.opened.items():
            earlier = None
            for deployment in (each for each in reversed(self.state.deployments.all) if name in each.challenges):
                earlier = (await self.version_reader.of(deployment)).opened[name].kind_name
                if earlier == opened.kind_name:
                    break
            if earlier not in (None, opened.kind_name):
                found.append(
                    f"challenges/{name}: It has results as another kind of challenge ({earlier}), "
                    f"so it cannot become this kind ({opened.kind_name}). Give the new one a new name."
                )
        return found

    async def _with_something_to_lose(self, leaving: list[Departure]) -> list[Departure]:
        """Returns those of the teams and challenges that have a mark, a push that counts, or a decision of the jury."""
        state, pushes = self.state, self.state.pushes
        marked = [
            key
            for key, statuses in state.history.status_changes.items()
            if any(status.tally.fraction or status.attempts for status in statuses)
        ]
        commits = {team: found for team in state.deployment.teams if (found := pushes.counted(team, state.clock.round))}
        decided = {event.team for event in state.events() if event.type in _DECISIONS}
        teams = {team for team, _ in marked} | commits.keys() | decided
        challenges = {name for _, name in marked}
        if any(each.act is Act.TAKE_OUT_CHALLENGE and each.name not in challenges for each in leaving):
            challenges |= await asyncio.to_thread(_folders_worked_on, self.repos, commits, state.deployments)
        return [each for each in leaving if each.name in (challenges if each.act is Act.TAKE_OUT_CHALLENGE else teams)]


def spec_refusals(spec: ContestSpec, deployments: Deployments, clock: Clock) -> Iterator[str]:
    """Yields why that spec cannot follow the deployments so far."""
    yield from icpc.head_start_refusals(spec, deployments.latest.spec if clock.round else None)
    schedule = spec.schedule
    if not clock.round:
        if schedule.start and (ago := clock.heartbeat - schedule.start) > _LATEST_START:
            yield (
                f"contest.toml: schedule.start was {wording.duration(ago)} ago, so the contest "
                "would start at once. Correct the date, or remove it and run `dome start`."
            )
        return
    if spec.rules != (rules := deployments.latest.spec.rules):
        yield f'contest.toml: the contest started under rules = "{rules}", and cannot change them.'
    running = deployments.latest.spec.schedule
    if schedule.speaks_of_rounds != running.speaks_of_rounds:
        had = "rounds and round_length" if running.speaks_of_rounds else "a duration"
        yield f"contest.toml: the contest started with {had} in [schedule], and must keep to that."
    elif schedule.duration:
        yield from _duration_refusals(schedule.continuing(running), running, clock)
    elif clock.is_over and schedule.rounds != clock.round - 1:
        yield f"contest.toml: the contest is over, so schedule.rounds must stay {clock.round - 1}."
    elif not clock.is_over and schedule.rounds < clock.round:
        yield f"contest.toml: round {clock.round} is open, so schedule.rounds must be at least that."


def _duration_refusals(schedule: Schedule, running: Schedule, clock: Clock) -> Iterator[str]:
    if schedule.duration == running.duration:
        return
    if clock.is_over:
        yield f"contest.toml: the contest is over, so schedule.duration must stay {wording.span(running.length)}."
        return
    played = (clock.paused or clock.heartbeat) - clock.origin
    least = max(played - clock.extension, (clock.round - 1) * running.round_length)
    if schedule.length <= least:
        yield f"contest.toml: schedule.duration must now be over {wording.span(least)}. `dome end` ends the contest."


def _folders_worked_on(repos: TeamRepos, commits: dict[str, str], deployments: Deployments) -> set[str]:
    """Returns the folders that some team's commit has in a form in which they were never handed out."""
    pushed = {entry for team, commit in commits.items() for entry in repos.top(team, commit).items()}
    if not pushed:
        return set()
    # Every team's repository can read all that was handed out.
    reader, upstreams = next(iter(commits)), {deployment.upstream for deployment in deployments.all}
    handed_out = {entry for upstream in upstreams for entry in repos.top(reader, upstream).items()}
    return {folder.removesuffix("/") for folder, _ in pushed - handed_out}
