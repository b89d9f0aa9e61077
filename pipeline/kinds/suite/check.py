"""Proves that a suite is fair: the reference passes it every time, and the starter does not."""

import asyncio
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline import wording
from pipeline.kinds.jobs import Runner
from pipeline.kinds.protocol import Findings
from pipeline.kinds.suite.framework import SKIPPED, Results
from pipeline.kinds.suite.marks import mark_of, pattern_of
from pipeline.kinds.suite.names import HIDDEN
from pipeline.kinds.suite.settings import SuiteSettings
from pipeline.kinds.suite.trials import Trials, passed
from pipeline.model.errors import JudgeError
from pipeline.model.outcomes import CaseResult, Verdict

# A correct entry is no copy of the reference, and a busy machine is slower.
_SAFE_SHARE_OF_THE_LIMIT = 0.5
_MOST_RUN_ALONE = 20


async def check(trials: Trials, settings: SuiteSettings, run: Runner, thorough: bool) -> Findings:
    """The quick form runs the reference once. The thorough one runs it as an entry too, and then the starter."""
    layout, limits = trials.layout, settings.limits.for_tests()
    visible, hidden = await asyncio.gather(
        *(trials.of_reference(side, run) for side in (layout.visible, layout.hidden))
    )
    if failure := visible.failure or hidden.failure:
        return Findings((), ("\n  ".join(["The reference (PRIVATE/) does not build with the tests.", *failure]),))
    shown = {test.name for test in visible.tests}
    found = [*visible.tests, *(replace(test, name=HIDDEN + test.name) for test in hidden.tests)]
    names = [*passed(visible.tests), *(HIDDEN + name for name in passed(hidden.tests) if name not in shown)]
    problems = [*_leaks(trials), *_failures(found), *_of_weights(names, settings)]
    warnings = list(_warnings(trials, found, hidden, limits.time))
    if settings.run and "run_one" not in settings.model_fields_set:
        problems.append(
            "challenge.toml has no run_one, so a test that hangs or crashes would cost every test. "
            'Add the command that runs one test. If you do mean that, set run_one = "".'
        )
    if problems:
        return Findings((), tuple(problems), warnings=tuple(warnings))
    secret = sum(name.startswith(HIDDEN) for name in names)
    counts = f"{wording.count(len(names), 'test')} ({len(names) - secret} visible, {secret} hidden)"
    proved = [f"The reference passes all {counts} {'twice' if thorough else 'once'}."]
    if thorough:
        again, starter = await asyncio.gather(
            trials.of_entry(layout.reference, run), trials.of_entry(layout.starter, run)
        )
        if unsteady := [test for test in again.tests if test.verdict is not Verdict.ACCEPTED]:
            proved.clear()
            problems.append(
                _with_notes("The reference passed, and in a second run failed", unsteady)
                + "\n  A test's name and result must not depend on chance or on the time."
            )
        elif settings.run_one and (lost := await _failing_alone(trials, names, run)):
            warnings.append(_with_notes("With run_one, so after any test hangs or crashes, the reference fails", lost))
        if starter.failure:
            proved.append("The starter does not build, so it earns nothing.")
        elif (fraction := mark_of(starter.tests, settings.weights).fraction) == 1:
            problems.append("The starter (PUBLIC/) gets full marks. Take the solution out of it, or add a test.")
        else:
            earned, most = wording.number(fraction * settings.points), wording.number(settings.points)
            proved.append(f"The starter passes {len(passed(starter.tests))} of them, for {earned} of {most} points.")
    brief = wording.limits_of_a_test(limits).replace("each test", "each run" if settings.run else "each test")
    return Findings(tuple(proved), tuple(problems), brief, warnings=tuple(warnings))


async def _failing_alone(trials: Trials, names: Sequence[str], run: Runner) -> list[CaseResult]:
    """Runs some of the tests one at a time with the reference, and returns those that then fail."""
    some = names[:: math.ceil(len(names) / _MOST_RUN_ALONE)]
    results = await asyncio.gather(*(trials.one_test(trials.layout.reference, name, run) for name in some))
    return [test for test in results if test and test.verdict is not Verdict.ACCEPTED]


def _leaks(trials: Trials) -> Iterator[str]:
    for path, file in trials.layout.public.items():
        if (file.origin or "").startswith("PRIVATE/"):
            yield (
                f"PUBLIC/{path} is a link to {file.origin}, which would hand that to every team. "
                "If it is no secret, keep the file in PUBLIC/ and link the other way."
            )


def _failures(tests: Sequence[CaseResult]) -> Iterator[str]:
    if failed := [test for test in tests if test.verdict is not Verdict.ACCEPTED and SKIPPED not in test.notes]:
        yield _with_notes("The reference (PRIVATE/) fails", failed)
    elif not passed(tests):
        yield "No test was found in PUBLIC/tests/ or PRIVATE/tests/. Name each file and test as the framework expects."


def _with_notes(start: str, tests: Sequence[CaseResult]) -> str:
    names = [test.name if test.name not in ("", HIDDEN) else "before any test runs" for test in tests]
    return "\n  ".join([f"{start} {wording.some(names)}.", *tests[0].notes])


def _of_weights(names: Sequence[str], settings: SuiteSettings) -> Iterator[str]:
    used = {pattern_of(name, settings.weights) for name in names}
    if names and (idle := [pattern for pattern in settings.weights if pattern not in used]):
        yield (
            f"challenge.toml: no test gets its weight from {wording.some(idle)}. The first pattern that matches a test "
            f"gives its weight, and the tests have names such as {wording.some([names[0], names[-1]])}."
        )
    elif names:
        try:
            mark_of([CaseResult(name, Verdict.ACCEPTED) for name in names], settings.weights)
        except JudgeError:
            yield "challenge.toml: every test has the weight 0. Give some more."


def _warnings(trials: Trials, tests: Sequence[CaseResult], hidden: Results, limit: float) -> Iterator[str]:
    if skipped := [test.name for test in tests if SKIPPED in test.notes]:
        yield f"The reference skips {wording.some(skipped)}. Such tests count for nobody."
    if trials.layout.hidden.tests and not hidden.tests:
        yield "No test was found in PRIVATE/tests/. Name each file and test as the framework expects."
    slowest = max(tests, key=lambda test: test.seconds, default=None)
    if slowest and slowest.verdict is Verdict.ACCEPTED and slowest.seconds > _SAFE_SHARE_OF_THE_LIMIT * limit:
        yield (
            f"The reference takes {slowest.seconds:.2f} s of {limit:g} s on {slowest.name}, "
            "so a correct entry may run out of time. Raise limits.time."
        )
