"""Builds a program and judges it whole, and works out a time limit from the jury's solutions."""

import asyncio
import math
from dataclasses import dataclass, field
from fractions import Fraction

from pipeline.kinds.jobs import Runner
from pipeline.kinds.programs import MissingToolchain, Program, Unbuildable
from pipeline.kinds.task import scoring
from pipeline.kinds.task.building import Builder
from pipeline.kinds.task.judging import Judging
from pipeline.kinds.task.model import CODES, Group, Solution, Tested
from pipeline.kinds.task.scoring import Scored
from pipeline.kinds.task.solutions import matches
from pipeline.model.errors import JudgeError
from pipeline.model.outcomes import Verdict

# What a solution may take on one test while the limit is being worked out from it.
CALIBRATION_SECONDS = 30.0


@dataclass(frozen=True)
class Trial:
    verdict: Verdict
    score: Fraction = Fraction(0)
    fraction: Fraction = Fraction(0)
    # None after a build error, which the notes explain.
    root: Scored | None = None
    tests: dict[str, Tested] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def slowest(self) -> float:
        return max((test.seconds for test in self.tests.values()), default=0.0)


@dataclass
class Trials:
    builder: Builder
    _derived: float | None = None

    async def run(
        self,
        program: Program,
        seconds: float,
        run: Runner,
        only: Group | None = None,
        *,
        is_exhaustive: bool = False,
        is_hurried: bool = False,
    ) -> Trial:
        """With `only`, the verdict is that group's, and there is no score."""
        task = self.builder.task
        if not (built := await program.build.through(run)).ok:
            return Trial(Verdict.BUILD_ERROR, task.worst, notes=built.notes)
        judging = Judging(self.builder, program, await self.builder.rig(run), seconds, run, is_exhaustive, is_hurried)
        root = await judging.judge(only or task.root)
        result = (root.verdict, Fraction(0), Fraction(0)) if only else scoring.conclude(task, root)
        return Trial(*result, root, judging.tests)

    @property
    def given_limit(self) -> float | None:
        limits = self.builder.settings.limits
        return limits.time if "time" in limits.model_fields_set else None

    async def time_limit(self, run: Runner) -> float:
        if seconds := self.given_limit or self._derived:
            return seconds
        task = self.builder.task
        solutions = [solution for solution in task.solutions if solution.timed_on]
        trials = zip(solutions, await asyncio.gather(*(self.calibrate(each, run) for each in solutions)), strict=True)
        if not (times := [trial.slowest for solution, trial in trials if trial and _is_sound(solution, trial)]):
            raise JudgeError("No time limit is set, and no accepted solution passes here to give one. Set limits.time.")
        self._derived = max(math.ceil(max(times) * task.time_multiplier / task.time_step), 1) * task.time_step
        return self._derived

    async def calibrate(self, solution: Solution, run: Runner) -> Trial | None:
        try:
            program = self.builder.solution(solution.files, solution.language, solution.main)
        except (Unbuildable, MissingToolchain):
            return None
        cases = (
            c for c in self.builder.task.root.cases() if any(matches(scope, c.name) for scope in solution.timed_on)
        )
        only = None if "*" in solution.timed_on else Group("", tuple(cases))
        return await self.run(program, CALIBRATION_SECONDS, run, only)


def _is_sound(solution: Solution, trial: Trial) -> bool:
    """A solution that failed early says nothing of how long the task takes, unless it was meant to fail."""
    is_meant = solution.expectations and all(
        CODES.get(trial.verdict) in rule.permitted for rule in solution.expectations
    )
    return bool(is_meant) or trial.verdict in (Verdict.ACCEPTED, Verdict.PARTIAL)
