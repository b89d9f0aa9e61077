"""Builds an entry and runs it on a list of tests."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pipeline.kinds.builds import Build
from pipeline.kinds.debug.batch import Batch
from pipeline.kinds.debug.layout import Case, DebugSettings, Layout
from pipeline.kinds.jobs import Runner
from pipeline.kinds.scripts import scripts_among
from pipeline.kinds.series import lanes, run_series
from pipeline.model.excerpts import Excerpt
from pipeline.model.files import Tree
from pipeline.model.outcomes import CaseResult, Verdict, first_failure
from pipeline.sandbox.toolchains import toolchain

# A push's tests end at a time limit, since each later test would take as long.
TOO_SLOW = (Verdict.TIME_LIMIT,)
ANY_FAILURE = tuple(verdict for verdict in Verdict if verdict is not Verdict.ACCEPTED)


@dataclass(frozen=True)
class Trial:
    """The result of building one entry and running it on some tests."""

    verdict: Verdict
    # There are no tests after a build error, and they are cut short where `ends_at` says.
    tests: tuple[CaseResult, ...]
    # Why the build failed, or else why the first failing test did.
    notes: tuple[str, ...]
    build_log: Excerpt = field(default_factory=Excerpt)

    @property
    def failed(self) -> list[str]:
        return [test.name for test in self.tests if test.verdict is not Verdict.ACCEPTED]

    @property
    def passed(self) -> int:
        return len(self.tests) - len(self.failed)


@dataclass(frozen=True)
class Suite:
    """Runs entries on the tests of one debug challenge."""

    layout: Layout
    settings: DebugSettings

    @cached_property
    def unseen(self) -> list[Case]:
        """The private tests whose input teams do not have."""
        known = {case.input_id for case in self.layout.public}
        return [case for case in self.layout.private if case.input_id not in known]

    @cached_property
    def everything(self) -> list[Case]:
        """Every test, the public ones first. A public test that the private suite holds again is listed once."""
        private = {case.name: case for case in self.layout.private}
        return [case for case in self.layout.public if case != private.get(case.name)] + list(private.values())

    @cached_property
    def by_name(self) -> dict[str, Case]:
        """Every test by a name of its own. A public test that shares its name with another is called public/NAME."""
        private = {case.name: case for case in self.layout.private}
        return {
            case.name if private.get(case.name, case) == case else f"public/{case.name}": case
            for case in self.everything
        }

    def scripts(self) -> dict[str, str]:
        """Returns the shell commands that build and run an entry, by the place where they are written."""
        settings, layout = self.settings, self.layout
        commands = "\n".join(filter(None, (shlex.join(self._build_command()), settings.run)))
        files = (layout.harness | layout.bugged).where(
            lambda path: path != "tests.sh" or not settings.run or path in commands
        )
        return {"challenge.toml": commands} | scripts_among(files.at("PUBLIC"))

    def of_public_tests(self, results: Iterable[CaseResult]) -> Iterator[CaseResult]:
        """Gives the results of public tests the names that those have in `by_name`."""
        for result in results:
            yield replace(result, name=name) if (name := f"public/{result.name}") in self.by_name else result

    async def trial(
        self,
        entry: Tree,
        cases: Sequence[Case],
        run: Runner,
        *,
        ends_at: tuple[Verdict, ...] = (),
        repeat: int = 0,
        is_run_again: bool = False,
    ) -> Trial:
        """Builds an entry and runs it on the cases. The last three arguments are the fields of that name in Batch."""
        if not entry:
            note = "There is no src/ folder in this challenge's folder, or that folder is gone."
            return Trial(Verdict.BUILD_ERROR, (), (note,))
        build = self._build(entry)
        if not (built := await build.through(run)).ok:
            return Trial(Verdict.BUILD_ERROR, (), built.notes, built.log)
        limits = self.settings.limits.for_tests()

        async def batch(part: tuple[Case, ...]) -> Sequence[CaseResult]:
            job = Batch(
                build, part, self.settings.run, limits, self.layout.ignores_spacing, ends_at, repeat, is_run_again
            )
            return (await run(job)).tests

        tests = tuple(await run_series(cases, batch, lambda test: test.verdict in ends_at, lanes(len(cases))))
        notes = next((test.notes for test in tests if test.verdict is not Verdict.ACCEPTED), ())
        return Trial(first_failure(test.verdict for test in tests), tests, notes, built.log)

    async def first_that_shows_a_bug(self, cases: Iterable[Case], run: Runner) -> Case | None:
        """Returns the first case that the bugged version fails and the fixed one passes, if there is one."""
        for case in cases:
            is_failed = not await self._passes(self.layout.bugged, case, run)
            if is_failed and await self._passes(self.layout.fixed, case, run):
                return case
        return None

    async def fair(self, cases: Sequence[Case], run: Runner) -> list[Case]:
        """Returns the cases that the fixed version passes. A wrong test must cost nobody, even if `check` never ran."""
        failed = set((await self.trial(self.layout.fixed, cases, run)).failed) if cases else set()
        return [case for case in cases if case.name not in failed]

    async def _passes(self, entry: Tree, case: Case, run: Runner) -> bool:
        return (await self.trial(entry, [case], run)).verdict is Verdict.ACCEPTED

    def _build_command(self) -> tuple[str, ...]:
        if self.settings.build:
            return "sh", "-c", self.settings.build
        return ("make", "--no-print-directory", "compile") if self.layout.has_compile_goal else ()

    def _build(self, entry: Tree) -> Build:
        # Windows loses the executable bit, so a file that came with one keeps it.
        executables = (path for path, file in self.layout.bugged.items() if file.executable and path in entry)
        files = self.layout.harness | entry | {path: replace(entry[path], executable=True) for path in executables}
        return Build(files, self._build_command(), self.settings.limits.for_builds(), toolchain(self.settings.pinned))
