"""Works out a time limit from trials of the jury's solutions."""

import asyncio
import math
from dataclasses import dataclass

from pipeline.kinds.jobs import Runner
from pipeline.kinds.programs import MissingToolchain, Program, Unbuildable
from pipeline.kinds.task.building import Builder
from pipeline.kinds.task.judging import Judging, Trial
from pipeline.kinds.task.model import Solution
from pipeline.kinds.task.solutions import matches
from pipeline.model.errors import JudgeError

# What a solution may take on one test while the limit is being worked out from it.
CALIBRATION_SECONDS = 30.0


class NoTimeLimit(JudgeError):
    """The task sets no time limit, and none of its solutions can give one."""


@dataclass
class Trials:
    """Times the jury's solutions of one task, and keeps its time limit once that is worked out."""

    builder: Builder
    _derived: float | None = None

    async def calibrate(self, program: Program, run: Runner) -> Trial:
        """Judges a correct solution with ample time, and stops if it exceeds even that on a test."""
        return await Judging(self.builder, program, CALIBRATION_SECONDS, run, stops_at_time_out=True).trial()

    @property
    def given_limit(self) -> float | None:
        """The time limit that the task or challenge.toml sets, or None if it is to be worked out."""
        limits = self.builder.settings.limits
        return limits.time if "time" in limits.model_fields_set else None

    async def time_limit(self, run: Runner) -> float:
        """Returns the limit that is set, or else works one out. Raises NoTimeLimit if no solution can give one."""
        if seconds := self.given_limit or self._derived:
            return seconds
        task = self.builder.task
        slowest = await asyncio.gather(*(self._slowest(each, run) for each in task.solutions if each.timed_on))
        if not (times := [seconds for seconds in slowest if seconds is not None]):
            raise NoTimeLimit(
                "No time limit is set, and no accepted solution passes here to give one. Set limits.time."
            )
        steps = max(math.ceil(max(times) * task.time_multiplier / task.time_step), 1)
        self._derived = steps * task.time_step
        return self._derived

    async def _slowest(self, solution: Solution, run: Runner) -> float | None:
        """Returns the solution's longest time on the tests where it may not time out, or None if it shows nothing."""
        try:
            program = self.builder.solution(solution.files, solution.language, solution.main)
        except (Unbuildable, MissingToolchain):
            return None
        if solution.must_pass and "*" in solution.timed_on:
            # One that fails early says nothing of how long the task takes.
            trial = await self.calibrate(program, run)
            is_sound = not trial.verdict.is_rejection or not any(test.is_rejected for test in trial.tests.values())
            return trial.slowest if trial.root and is_sound else None
        cases = self.builder.task.root.cases()
        timed = [case for case in cases if any(matches(scope, case.name) for scope in solution.timed_on)]
        # It may be wrong on some tests and slow on later ones. If it hangs, it holds up the start only once.
        return await Judging(self.builder, program, CALIBRATION_SECONDS, run, stops_at_time_out=True).slowest_on(timed)
