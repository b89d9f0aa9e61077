"""The task kind: an attempt is judged whole when it is pushed, and a try runs the samples."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from pipeline import wording
from pipeline.kinds.evidence import TestData, evidence_of
from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import Language
from pipeline.kinds.preparations import Preparation
from pipeline.kinds.programs import Compiler, MissingToolchain, Unbuildable
from pipeline.kinds.protocol import Findings, RoundInput, RoundResult, build_error
from pipeline.kinds.task import kjudge, package, report
from pipeline.kinds.task.building import Builder
from pipeline.kinds.task.judging import Judging, Trial
from pipeline.kinds.task.model import Case, Group, Task
from pipeline.kinds.task.settings import PROBLEM, TaskSettings
from pipeline.kinds.task.tidying import Tidying, as_unix_text, like_samples
from pipeline.kinds.task.trials import Trials
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.model.outcomes import CaseResult, Grade, Outcome, Verdict
from pipeline.model.task_facts import TaskFacts

if TYPE_CHECKING:
    from pipeline.kinds.at_home import AtHome

# What lies beside a source and is plainly not one.
_NOT_SOURCES = (".md", ".txt", ".in", ".out", ".ans", ".pdf", ".html", ".h", ".hpp", ".exe", ".class", ".o", ".pyc")


class JudgedTask:
    def __init__(self, files: Tree, settings: TaskSettings, languages: Mapping[str, Language]) -> None:
        task = package.read(files, settings) if PROBLEM in files else kjudge.read(files, settings)
        self._as_written = task
        self._task = task = _tidied(task, settings.raw_tests)
        compiler = Compiler(languages, settings.pinned, settings.limits.for_builds())
        self._builder = Builder(task, settings, compiler)
        self._trials = Trials(self._builder)
        self._starter = task.public | {"README.md": report.readme(self._builder)}

    def starter(self) -> Tree:
        return self._starter

    def preparations(self) -> Iterable[Preparation]:
        return self._builder.compiler.preparations(self._builder.allowed)

    def secrets(self) -> Tree:
        """Returns the accepted solutions that are one file. Larger ones may share a file with the teams."""
        single = (each for each in self._task.solutions if each.must_pass and len(each.files) == 1)
        sources = (each for each in single if self._builder.is_source(each.name))
        return Tree({each.name: file for each in sources for file in each.files.values()})

    def public_test_data(self) -> Container[str]:
        """Returns the files that challenge.toml lists as public, which teams get whatever they are called."""
        return {f"attachments/{path}" for path in self._builder.settings.public}

    def entry(self, folder: Tree) -> Tree:
        """Returns the sources at the top. With none, returns files that may be meant as one, to say what is wrong."""
        own = folder.where(lambda path: "/" not in path and not path.startswith(".") and path not in self._starter)
        found = own.where(self._builder.is_source) or own.where(lambda path: not path.endswith(_NOT_SOURCES))
        return Tree({path: replace(file, executable=False) for path, file in found.items()})

    async def check(self, run: Runner, thorough: bool) -> Findings:
        from pipeline.kinds.task.check import check  # `dome grade` starts sooner without it.

        return await check(self._trials, run, thorough)

    async def grade(self, source: Tree, single_file: bool, run: Runner) -> Grade:
        if self._task.faults:
            raise BadInput(*self._task.faults)
        try:
            program = self._builder.entry(source if single_file else self.entry(source))
        except (Unbuildable, MissingToolchain) as error:
            raise BadInput(str(error)) from None

        async def within(seconds: float) -> Trial:
            return await Judging(self._builder, program, seconds, run, is_exhaustive=True, is_parallel=True).trial()

        # A limit that is worked out is at least one step, so a program that stays within a step needs no exact limit.
        seconds = self._trials.given_limit or self._task.time_step
        trial = await within(seconds)
        was_slow = any(test.verdict is Verdict.TIME_LIMIT for test in trial.tests.values())
        if was_slow and (exact := await self._trials.time_limit(run)) > seconds:
            trial = await within(exact)
        tests = []
        for name, test in trial.tests.items():
            result = test.as_case(name, self._task)
            tests.append(replace(result, notes=(*result.notes, *wording.excerpt(test.message.encode(), 3))))
        tests = tests or [CaseResult(case.name, trial.verdict) for case in self._task.root.cases()]
        return Grade(trial.verdict, trial.score, self._task.best, tuple(tests), trial.notes)

    async def on_push(self, entry: Tree, run: Runner, counts: bool) -> Outcome:
        try:
            program = self._builder.entry(entry)
        except Unbuildable as error:
            return build_error((str(error),))
        samples = None if counts else Group("", tuple(self._samples()))
        seconds = await self._trials.time_limit(run)
        trial = await Judging(self._builder, program, seconds, run, is_parallel=True).trial(samples)
        if not trial.root:
            return build_error(trial.notes, trial.build_log)
        of_attempt = report.of_whole_attempt if self._builder.settings.is_all_or_nothing else report.of_attempt
        outcome = of_attempt(self._task, trial) if counts else report.of_samples(self._task, trial)
        tests = (test.as_case(name, self._task) for name, test in trial.tests.items())
        return replace(outcome, evidence=evidence_of(trial.build_log, tests))

    async def on_round(self, round_input: RoundInput, run: Runner) -> RoundResult:
        """Returns no outcomes, since a round adds nothing to what the attempts have earned."""
        return RoundResult({})

    async def run_again(self, entry: Tree, test: str, run: Runner) -> CaseResult | None:
        if not (found := self._find(test)):
            return None
        try:
            program = self._builder.entry(entry)
        except Unbuildable as error:
            return CaseResult(test, Verdict.BUILD_ERROR, notes=error.args)
        judging = Judging(self._builder, program, await self._trials.time_limit(run), run)
        return (await judging.again(*found)).as_case(test, self._task)

    def test_data(self, test: str) -> TestData | None:
        found = self._find(test)
        return TestData(found[1].read_input(), found[1].read_answer()) if found else None

    def test_names(self) -> list[str]:
        return list(dict.fromkeys(case.name for case in self._task.root.cases()))

    def at_home(self) -> "AtHome":
        from pipeline.kinds.task.at_home import at_home  # `dome grade` starts sooner without it.

        return at_home(self._builder, self._as_written)

    def is_hidden(self, test: str) -> bool:
        return test in self._hidden

    @cached_property
    def _hidden(self) -> set[str]:
        """The names of the tests that `feedback` may show: neither samples, nor in a group that teams never hear of."""
        root = self._task.root
        unheard_of = (case for group in root.walk() if group.is_hidden for case in group.cases())
        return set(self.test_names()) - {case.name for case in (*root.samples(), *unheard_of)}

    def facts(self) -> TaskFacts:
        builder, limits = self._builder, self._builder.settings.limits
        languages = {builder.code(name): builder.compiler.languages[name].extensions for name in builder.allowed}
        tests = len(self.test_names())
        return TaskFacts(tests, self._trials.given_limit, limits.memory, limits.output, limits.source, languages)

    def language_of(self, entry: Tree) -> str | None:
        builder = self._builder
        names = (builder.compiler.language_of(path, file, builder.allowed) for path, file in entry.items())
        return next((builder.code(name) for name in names if name), None)

    def _find(self, test: str) -> tuple[Group, Case] | None:
        items = ((group, item) for group in self._task.root.walk() for item in group.items)
        return next(((group, item) for group, item in items if isinstance(item, Case) and item.name == test), None)

    def _samples(self) -> list[Group]:
        found = (item for item in self._task.root.items if isinstance(item, Group) and item.is_sample)
        return [Group(group.name, tuple(group.cases()), limits=group.limits, is_sample=True) for group in found]


def _tidied(task: Task, is_raw: bool) -> Task:
    """Returns the task with its tests, and the samples that teams get, read as Unix text unless they are raw."""
    inputs = answers = Tidying(is_raw)
    public = task.public
    if not is_raw:
        samples = list(task.root.samples())
        inputs, answers = like_samples(case.input for case in samples), like_samples(case.answer for case in samples)
        given = public.where(lambda path: path.startswith("samples/") and ".files/" not in path)
        public |= {path: as_unix_text(file) for path, file in given.items()}
    root = task.root.with_each_case(lambda case: replace(case, input_tidying=inputs, answer_tidying=answers))
    return replace(task, root=root, public=public)
