"""Builds one program and takes it through a task's groups, running each distinct test at most once."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby

from pipeline.kinds.builds import Built
from pipeline.kinds.jobs import Runner
from pipeline.kinds.programs import Program
from pipeline.kinds.series import lanes, run_series
from pipeline.kinds.task import scoring
from pipeline.kinds.task.batch import Batch, Grading, Rig
from pipeline.kinds.task.building import Builder
from pipeline.kinds.task.model import CODES, Case, Group, Tested
from pipeline.kinds.task.scoring import Scored
from pipeline.model.excerpts import Excerpt
from pipeline.model.limits import Limits
from pipeline.model.outcomes import Verdict

_BY_CODE = {"AC": Verdict.ACCEPTED, "WA": Verdict.WRONG_ANSWER, "TLE": Verdict.TIME_LIMIT, "RTE": Verdict.RUNTIME_ERROR}


def _own_limits(group: Group) -> dict[str, float]:
    return {name: value for name, value in group.limits or () if value is not None}


def limits_for(builder: Builder, seconds: float, group: Group | None = None) -> Limits:
    """Returns the limits of a test, in a task whose time limit is `seconds`. A group's own limits come first."""
    given = builder.settings.limits
    own = _own_limits(group) if group else {}
    # Unless it is set, the output limit leaves room for the largest answer.
    output = given.output if "output" in given.model_fields_set else max(given.output, 2 * builder.largest_answer)
    return given.model_copy(
        update={"time": seconds, "output": output, "disk": max(given.disk, 2 * output), **own}
    ).for_tests()


@dataclass(frozen=True)
class Trial:
    """The result of building one program and judging it on a task."""

    verdict: Verdict
    score: Fraction = Fraction(0)
    fraction: Fraction = Fraction(0)
    # The root is None after a build error, which the notes explain, and after a calibration that timed out.
    root: Scored | None = None
    tests: dict[str, Tested] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    build_log: Excerpt = field(default_factory=Excerpt)

    @property
    def slowest(self) -> float:
        return max((test.seconds for test in self.tests.values()), default=0.0)


class TimedOut(Exception):
    """Ends a judging that was asked to stop at the first test that passes the time limit."""


@dataclass
class Judging:
    """One program's way through a task's groups, with the results of the tests that it has run so far."""

    builder: Builder
    program: Program
    seconds: float
    run: Runner
    # Whether to run also the tests that cannot change the result.
    is_exhaustive: bool = False
    # Whether to use several cores, at the risk of running tests that turn out not to matter.
    is_parallel: bool = False
    # Whether to raise TimedOut, and so spare every later group a wait as long as the limit.
    stops_at_time_out: bool = False
    _rig: Rig = field(init=False)
    # The results so far, by the limits that they were run under and then by the test's key.
    _seen: dict[Limits, dict[Hashable, Tested]] = field(default_factory=dict)
    # The names of the groups in which every test was accepted, which other groups may require.
    _passed: set[str] = field(default_factory=set)
    # Every test that was run, by name.
    _results: dict[str, Tested] = field(default_factory=dict)

    async def trial(self, only: Group | None = None) -> Trial:
        """Builds and judges the program. With `only`, the verdict is that group's, and there is no score."""
        task = self.builder.task
        if not (built := await self._build()).ok:
            return Trial(Verdict.BUILD_ERROR, task.worst, notes=built.notes, build_log=built.log)
        root = only or task.root
        if self.is_exhaustive:
            # The tests that have the usual limits run as one series, since each series costs a sandbox.
            usual = (item for group in root.walk() if not _own_limits(group) for item in group.items)
            cases = [item for item in usual if isinstance(item, Case)]
            await self._run_cases(cases, limits_for(self.builder, self.seconds), breaks=False)
        try:
            scored = await self._group(root)
        except TimedOut:
            return Trial(Verdict.TIME_LIMIT, task.worst, tests=self._results)
        result = (scored.verdict, Fraction(0), Fraction(0)) if only else scoring.conclude(task, scored)
        return Trial(*result, scored, self._results, build_log=built.log)

    async def again(self, group: Group, case: Case) -> Tested:
        """Runs one test of a group, and keeps what it prints."""
        if not (built := await self._build()).ok:
            return Tested(Verdict.BUILD_ERROR, notes=built.notes)
        limits = limits_for(self.builder, self.seconds, group)
        return (await self.run(Batch(self.program, self._rig, limits, (case,), False, is_run_again=True))).tests[0]

    async def slowest_on(self, cases: list[Case]) -> float | None:
        """Returns the program's longest time on the cases, or None if it does not build, times out or has none."""
        if not (await self._build()).ok:
            return None
        tests = (await self._run_cases(cases, limits_for(self.builder, self.seconds), breaks=False)).values()
        has_timed_out = any(test.verdict is Verdict.TIME_LIMIT for test in tests)
        return max(test.seconds for test in tests) if tests and not has_timed_out else None

    async def _build(self) -> Built:
        """Builds the program, and if that works, the organiser's programs that check it."""
        if (built := await self.program.build.through(self.run)).ok:
            self._rig = await self.builder.rig(self.run)
        return built

    async def _group(self, group: Group) -> Scored:
        """Runs and scores a group. It scores 0 if a group that it requires has not passed."""
        is_open = self._passed.issuperset(group.requires)
        parts: list[Scored] = []
        items = group.items if is_open or self.is_exhaustive else ()
        # Each inner group is one step, and so is each run of tests between them.
        for inner, step in groupby(items, lambda item: item if isinstance(item, Group) else None):
            if self._has_broken(group, parts) and not self.is_exhaustive:
                break
            if isinstance(inner, Group):
                parts.append(await self._group(inner))
            else:
                parts += await self._tests(group, [item for item in step if isinstance(item, Case)])
        if not is_open:
            return Scored(group, Verdict.WRONG_ANSWER, Fraction(0))
        end = next((n for n, part in enumerate(parts, 1) if self._has_broken(group, [part])), None)
        scored = await self._score(group, parts[:end])
        if all(part.verdict is Verdict.ACCEPTED for part in scored.walk()):
            self._passed.add(group.name)
        return scored

    @staticmethod
    def _has_broken(group: Group, parts: Sequence[Scored]) -> bool:
        """Tells whether one of these parts is a rejection at which the group stops."""
        return group.breaks and any(part.is_rejected and part.is_counted for part in parts)

    def _must_stop(self, test: Tested) -> bool:
        return self.stops_at_time_out and test.verdict is Verdict.TIME_LIMIT

    async def _tests(self, group: Group, cases: list[Case]) -> list[Scored]:
        limits = limits_for(self.builder, self.seconds, group)
        breaks = group.breaks and not self.is_exhaustive
        seen = await self._run_cases(cases, limits, breaks)
        scored = []
        for case in cases:
            self._results[case.name] = test = seen[case.key]
            if self._must_stop(test):
                raise TimedOut
            scored.append(scoring.score_test(group, case, test))
            if breaks and test.is_rejected:
                break
        return scored

    async def _run_cases(self, cases: list[Case], limits: Limits, breaks: bool) -> dict[Hashable, Tested]:
        """Runs the cases that no earlier group has run, and returns all results so far under these limits, by key.

        With `breaks`, nothing is run after a rejected test, even if it was an earlier group that ran that test.
        """
        seen = self._seen.setdefault(limits, {})
        new: dict[Hashable, Case] = {}
        for case in cases:
            if case.key not in seen:
                new.setdefault(case.key, case)
            elif breaks and seen[case.key].is_rejected:
                break

        async def batch(part: tuple[Case, ...]) -> Sequence[Tested]:
            return (await self.run(Batch(self.program, self._rig, limits, part, breaks))).tests

        def ends(test: Tested) -> bool:
            return (breaks and test.is_rejected) or self._must_stop(test)

        width = lanes(len(new)) if self.is_parallel else 1
        results = await run_series(list(new.values()), batch, ends, width)
        seen.update(zip(new, results, strict=False))
        return seen

    async def _score(self, group: Group, parts: Sequence[Scored]) -> Scored:
        """Makes a group's result of its parts' results, by the task's own grader if the group asks for that."""
        if group.grader is None:
            return scoring.score_group(group, parts)
        assert self.builder.task.grader
        grader = await self.builder.helper("grader", self.builder.task.grader, self.run)
        lines = "".join(f"{CODES.get(part.verdict, 'RTE')} {float(part.score)}\n" for part in parts)
        graded = await self.run(Grading(grader, self._rig.checker_limits, group.grader, lines))
        # The grader's codes are coarser than our verdicts.
        alike = (part.verdict for part in parts if CODES.get(part.verdict) == graded.code)
        return Scored(group, next(alike, _BY_CODE[graded.code]), graded.score, tuple(parts))
