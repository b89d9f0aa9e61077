"""Plays the challenges of a round, ahead of its deadline as far as possible."""

import asyncio
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from pipeline.grading.grader import Grader
from pipeline.grading.order import Urgency, Want
from pipeline.kinds.protocol import Heat, HeatResult, Kind, judge_error
from pipeline.model.draws import heat_seed
from pipeline.model.errors import JudgeError
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.pushes import Pushes
from pipeline.model.terms import Challenge
from pipeline.rounds.entries import Entries
from pipeline.rounds.library import Library
from pipeline.rounds.sitting import Sitting
from pipeline.rules.lateness import discounted


@dataclass(frozen=True)
class Entered:
    """What counts of a team's challenge. One that is scored by attempts has no outcome."""

    commit: str
    entry: str
    outcome: Outcome | None


@dataclass(frozen=True)
class _Part:
    """A challenge is played in several if a rejudge singles out a team, or if some entries are late."""

    challenge: Challenge
    kind: Kind
    salt: str
    is_late: bool
    commits: Mapping[str, str]
    heat: Heat

    @property
    def key(self) -> tuple[str, str, bool]:
        return self.challenge.name, self.salt, self.is_late

    @property
    def signature(self) -> object:
        entries = [(team, entry.id) for team, entry in self.heat.entries.items()]
        return self.kind, self.heat.seed, self.heat.state, entries


@dataclass
class Heats:
    library: Library
    entries: Entries
    pushes: Pushes
    grader: Grader
    seed: str
    # The latest rehearsal of each part, and what it was played with.
    _rehearsals: dict[tuple[str, str, bool], tuple[object, asyncio.Task[HeatResult]]] = field(default_factory=dict)

    async def rehearse(self, sitting: Sitting) -> None:
        """Plays it as if it closed now, in the background."""
        parts = await self._parts(sitting)
        wanted = {part.key: part.signature for part in parts}
        for key, (signature, task) in list(self._rehearsals.items()):
            if wanted.get(key) != signature:
                task.cancel()
                del self._rehearsals[key]
        for part in parts:
            if part.key not in self._rehearsals:
                task = asyncio.create_task(self._play(part, Want(Urgency.ROUND, f"/{part.challenge.name}")))
                self._rehearsals[part.key] = wanted[part.key], task

    async def play(self, sitting: Sitting, want: Want) -> dict[str, tuple[HeatResult, dict[str, Entered]]]:
        """By challenge: the result of its first part, and what counts for each team."""

        async def final(part: _Part) -> HeatResult:
            signature, task = (None, None) if sitting.only else self._rehearsals.pop(part.key, (None, None))
            if task and not task.cancel() and not task.exception() and signature == part.signature:
                outcomes = task.result().outcomes.values()
                if not task.result().failure and all(each.verdict is not Verdict.JUDGE_ERROR for each in outcomes):
                    return task.result()
            return await self._play(part, want)

        parts = await self._parts(sitting)
        found: dict[str, tuple[HeatResult, dict[str, Entered]]] = {}
        for part, result in zip(parts, await asyncio.gather(*map(final, parts)), strict=True):
            _, counted = found.setdefault(part.challenge.name, (result, {}))
            for team, commit in part.commits.items():
                entered = Entered(commit, part.heat.entries[team].id, result.outcomes.get(team))
                counted[team] = _better(counted[team], entered, part.challenge) if part.is_late else entered
        return found

    async def _parts(self, sitting: Sitting) -> list[_Part]:
        editions, number = sitting.editions, sitting.round
        edition, teams = editions.of_round(number).number, [team.id for team in sitting.terms.teams]

        def counted(team: str, due: float = math.inf) -> str:
            return self.pushes.counted(team, number, due) or editions.starter(team)

        latest = {team: counted(team) for team in teams}
        parts = []
        for challenge in sitting.terms.challenges:
            name = challenge.name
            # What holds for all teams comes first.
            groups: dict[tuple[int, str], list[str]] = {editions.ruling(number, None, name, edition): []}
            for team in teams:
                if sitting.wants(team, challenge):
                    groups.setdefault(editions.ruling(number, team, name, edition), []).append(team)
            for (by, salt), group in groups.items():
                if not group:
                    continue
                kind = (await self.library.of(editions.all[by])).opened[name].kind
                lineups = [{team: latest[team] for team in group}]
                if challenge.due and not challenge.policy:
                    in_time = {team: counted(team, sitting.due(challenge, team)) for team in group}
                    lineups = [in_time, *lineups * bool(challenge.late_factor and in_time != lineups[0])]
                for is_late, commits in enumerate(lineups):
                    entries = await asyncio.to_thread(self.entries.lineup, name, kind, commits, len(teams))
                    heat = Heat(heat_seed(self.seed, number, name), entries, sitting.states.get(name))
                    parts.append(_Part(challenge, kind, salt, bool(is_late), commits, heat))
        return parts

    async def _play(self, part: _Part, want: Want) -> HeatResult:
        try:
            return await part.kind.on_round(part.heat, self.grader.runner(want, part.salt))
        except JudgeError as error:
            return HeatResult(dict.fromkeys(part.heat.entries, judge_error(error)), part.heat.state)


def _better(in_time: Entered, late: Entered, challenge: Challenge) -> Entered:
    """A late push never costs what was earned in time."""
    if late.entry == in_time.entry or not (late.outcome and in_time.outcome):
        return in_time
    if Verdict.JUDGE_ERROR in (late.outcome.verdict, in_time.outcome.verdict):
        return in_time if in_time.outcome.fraction or in_time.outcome.verdict is Verdict.JUDGE_ERROR else late
    outcome = discounted(late.outcome, challenge.late_factor)
    return replace(late, outcome=outcome) if outcome.fraction > in_time.outcome.fraction else in_time
