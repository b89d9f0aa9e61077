"""Runs an entry on the tests that count, which are those that the reference passes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pipeline import wording
from pipeline.kinds.jobs import Runner
from pipeline.kinds.suite.framework import Framework, Project, Results
from pipeline.kinds.suite.layout import Layout, Side
from pipeline.kinds.suite.names import HIDDEN, groups_of
from pipeline.kinds.suite.turns import Turns
from pipeline.model.errors import JudgeError
from pipeline.model.excerpts import Excerpt
from pipeline.model.files import Tree
from pipeline.model.outcomes import CaseResult, Verdict

_MISSING = "It did not run."
_FAILS_IN_PRIVATE = "It passes here, and fails when it runs with the hidden tests."


@dataclass(frozen=True)
class Trial:
    """A result for each test that counts, the visible ones first. There are none if the entry does not build."""

    tests: tuple[CaseResult, ...] = ()
    # Why it does not build with the visible tests.
    failure: tuple[str, ...] = ()
    build_log: Excerpt = field(default_factory=Excerpt)


def passed(tests: Sequence[CaseResult]) -> tuple[str, ...]:
    return tuple(test.name for test in tests if test.verdict is Verdict.ACCEPTED)


@dataclass(frozen=True)
class Trials:
    """Runs a suite's reference, or an entry, on its tests."""

    layout: Layout
    framework: Framework

    async def of_reference(self, side: Side, run: Runner) -> Results:
        """Runs every test that the framework finds."""
        if not side.tests:
            return Results()
        project = Project(self.layout.reference, side.given, side.tests)
        results = await self.framework.run(project, None, run)
        # Results are stored, so a test that a busy machine had slowed would otherwise never count.
        if any(test.verdict is Verdict.TIME_LIMIT for test in results.tests):
            return await self.framework.run(replace(project, repeat=1), None, run)
        return results

    async def of_entry(self, entry: Tree, run: Runner, with_hidden: bool = True) -> Trial:
        """Runs the two sides in sandboxes of their own, so that no visible test's message can hold a secret."""
        if not entry:
            return Trial(failure=("This challenge's folder has none of the sources, or that folder is gone.",))
        shown = await self._expected(self.layout.visible, run)
        secret = await self._expected(self.layout.hidden, run) if with_hidden else ()
        visible, hidden = await Turns(run).both(
            partial(self._on_side, entry, self.layout.visible, shown),
            partial(self._on_side, entry, self.layout.hidden, secret),
        )
        if visible.failure:
            return Trial(failure=visible.failure, build_log=visible.log)
        tests = _joined(visible.tests, hidden.tests)
        if with_hidden and not tests:
            raise JudgeError("The reference passes no test. Run `dome check`.")
        return Trial(tests, build_log=hidden.log if hidden.failure else visible.log)

    async def one_test(self, entry: Tree, test: str, run: Runner) -> CaseResult | None:
        """Runs one test alone, and keeps what it prints. Returns None if no such test counts."""
        name = test.removeprefix(HIDDEN)
        found = None
        for side in (self.layout.visible, self.layout.hidden) if name == test else (self.layout.hidden,):
            expected = await self._expected(side, run)
            if name in passed(expected) and (not found or found.verdict is Verdict.ACCEPTED):
                project = Project(entry, side.given, side.tests, _names(expected), is_run_again=True)
                [found] = _for_each((name,), await self.framework.run(project, (name,), run))
        return found and replace(found, name=test)

    async def _on_side(self, entry: Tree, side: Side, expected: Sequence[CaseResult], run: Runner) -> Results:
        """Runs an entry on those of one side's tests that the reference has passed, by its results in `expected`."""
        wanted = passed(expected)
        # With no visible tests, an entry is still built there, so that its team can read the compiler's messages.
        if not wanted and side is self.layout.hidden:
            return Results()
        results = await self.framework.run(Project(entry, side.given, side.tests, _names(expected)), wanted, run)
        return replace(results, tests=_for_each(wanted, results))

    async def _expected(self, side: Side, run: Runner) -> tuple[CaseResult, ...]:
        """Returns the reference's results. The tests that count are those that it passes."""
        results = await self.of_reference(side, run)
        if results.failure:
            raise JudgeError(f"The reference does not build: {wording.some(results.failure)} Run `dome check`.")
        return results.tests


def _names(tests: Sequence[CaseResult]) -> tuple[str, ...]:
    return tuple(test.name for test in tests)


def _for_each(wanted: Sequence[str], results: Results) -> tuple[CaseResult, ...]:
    """Returns a result for each wanted test. One that has none of its own has failed, as its group did if that has."""
    found = {test.name: test for test in results.tests}
    verdict = Verdict.BUILD_ERROR if results.failure else Verdict.WRONG_ANSWER

    def missing(name: str) -> CaseResult:
        groups = (found[group] for group in groups_of(name) if group in found)
        failed = next((group for group in groups if group.verdict is not Verdict.ACCEPTED), None)
        return replace(failed, name=name) if failed else CaseResult(name, verdict, notes=results.failure or (_MISSING,))

    return tuple(found.get(name) or missing(name) for name in wanted)


def _joined(visible: Sequence[CaseResult], hidden: Sequence[CaseResult]) -> tuple[CaseResult, ...]:
    """Returns one list of both. A test with the same name on both sides is one visible test, and must pass twice."""
    tests = {test.name: test for test in visible}
    for test in hidden:
        if test.name not in tests:
            tests[HIDDEN + test.name] = replace(test, name=HIDDEN + test.name)
        elif test.verdict is not Verdict.ACCEPTED and tests[test.name].verdict is Verdict.ACCEPTED:
            tests[test.name] = CaseResult(test.name, Verdict.WRONG_ANSWER, notes=(_FAILS_IN_PRIVATE,))
    return tuple(tests.values())
