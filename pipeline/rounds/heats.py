"""Plays the challenges of a round, ahead of its deadline as far as possible."""

import asyncio
import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field

from pipeline.grading.grader import Grader
from pipeline.grading.order import Urgency, Want
from pipeline.kinds.protocol import Heat, HeatResult, Kind, judge_error
from pipeline.model.errors import JudgeError
from pipeline.model.files import Tree
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Round

# A sealed round takes turns with the pushes, or a team that never stops would hold it up.
SEALED = Want(Urgency.PUSH, "/")
# By team, then by challenge.
Lineup = Mapping[str, Mapping[str, Tree]]


def heat_seed(seed: str, number: int, challenge: str) -> str:
    return hmac.new(seed.encode(), f"{number}/{challenge}".encode(), "sha256").hexdigest()


@dataclass
class Heats:
    kinds: Mapping[str, Kind]
    grader: Grader
    seed: str
    # By challenge: the latest rehearsal, and what it was played with.
    _rehearsals: dict[str, tuple[object, asyncio.Task[HeatResult]]] = field(default_factory=dict)

    def rehearse(self, last: Round, lineup: Lineup) -> None:
        """Plays the round after `last` as if it closed now, in the background."""
        for name in self.kinds:
            heat = self._heat(name, last, lineup)
            played, task = self._rehearsals.get(name, (None, None))
            if played != _signature(heat):
                if task:
                    task.cancel()
                want = Want(Urgency.ROUND, f"/{name}")
                self._rehearsals[name] = _signature(heat), asyncio.create_task(self._play(name, heat, want))

    async def play(self, last: Round, lineup: Lineup) -> dict[str, HeatResult]:
        async def final(name: str) -> HeatResult:
            heat = self._heat(name, last, lineup)
            played, task = self._rehearsals.pop(name, (None, None))
            if task and not task.cancel() and not task.exception() and played == _signature(heat):
                outcomes = task.result().outcomes.values()
                if not task.result().failure and all(each.verdict is not Verdict.JUDGE_ERROR for each in outcomes):
                    return task.result()
            return await self._play(name, heat, SEALED)

        return dict(zip(self.kinds, await asyncio.gather(*map(final, self.kinds)), strict=True))

    def _heat(self, name: str, last: Round, lineup: Lineup) -> Heat:
        entries = {team: entries[name] for team, entries in lineup.items()}
        return Heat(heat_seed(self.seed, last.number + 1, name), entries, last.states.get(name))

    async def _play(self, name: str, heat: Heat, want: Want) -> HeatResult:
        try:
            return await self.kinds[name].on_round(heat, self.grader.runner(want))
        except JudgeError as error:
            return HeatResult(dict.fromkeys(heat.entries, judge_error(error)), heat.state)


def _signature(heat: Heat) -> object:
    return heat.seed, [entry.id for entry in heat.entries.values()]
