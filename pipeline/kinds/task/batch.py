"""The jobs of a task: some tests of one entry, and a call to the task's own grader."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from pipeline import wording
from pipeline.kinds.evidence import Keeper, log_size
from pipeline.kinds.jobs import Job, JobTools
from pipeline.kinds.programs import Program
from pipeline.kinds.series import one_slice
from pipeline.kinds.task import checkers, tokens
from pipeline.kinds.task.checkers import Helper, Validation
from pipeline.kinds.task.model import Case, Tested
from pipeline.kinds.task.sprints import Sprinter
from pipeline.model.errors import JudgeError
from pipeline.model.limits import Limits
from pipeline.model.outcomes import Verdict
from pipeline.model.streams import Source
from pipeline.sandbox.dialogue import converse
from pipeline.sandbox.pool import Sandbox
from pipeline.sandbox.runs import Breach, Command, Contents, Run

_STDIN, _STDOUT = ".stdin", ".stdout"
# This many stages or passes keep their sandbox from test to test. Later ones get a new one each time.
_KEPT_SANDBOXES = 4


@dataclass(frozen=True)
class Rig:
    """How every test of a task is run and checked."""

    dialect: str
    stages: tuple[tuple[str, ...], ...]
    passes: int
    is_interactive: bool
    checkers: tuple[Program, ...]
    # Whether the scores that an output validator writes are read.
    checker_scores: bool
    between: Program | None
    checker_limits: Limits


@dataclass(frozen=True)
class BatchResult:
    tests: tuple[Tested, ...]


@dataclass(frozen=True)
class Batch(Job[BatchResult]):
    """The job that runs one program on some tests, and checks its outputs."""

    result = BatchResult
    semantics = 2

    program: Program
    rig: Rig
    limits: Limits
    cases: tuple[Case, ...]
    # Whether to leave the rest unrun after a rejection.
    breaks: bool
    # Whether the jury has asked for it, to see all that it prints.
    is_run_again: bool = False

    def execute(self, tools: JobTools) -> BatchResult:
        if (files := self.program.build.products(tools)) is None:
            return BatchResult((Tested(Verdict.BUILD_ERROR),))
        with ExitStack() as stack:
            batch_run = _BatchRun(self, files, tools, stack)
            return BatchResult(one_slice(self.cases, batch_run.judge, lambda test: self.breaks and test.is_rejected))


@dataclass(frozen=True)
class Graded:
    code: str
    score: Fraction


@dataclass(frozen=True)
class Grading(Job[Graded]):
    """The job that has the task's own grader make a group's verdict and score from its parts' results."""

    result = Graded
    semantics = 1

    grader: Program
    limits: Limits
    args: tuple[str, ...]
    results: str

    def execute(self, tools: JobTools) -> Graded:
        with ExitStack() as stack:
            helper = _helper("grader", self.grader, self.limits, tools, stack)
            return Graded(*checkers.call_grader(helper, self.args, self.results))


def _helper(role: str, program: Program, limits: Limits, tools: JobTools, stack: ExitStack) -> Helper:
    if (files := program.build.products(tools)) is None:
        raise JudgeError(f"The {role} no longer builds.")
    sandbox = stack.enter_context(tools.sandboxes.open(program.within(limits), program.build.toolchain.pinned))
    return Helper(role, program.command(limits), files, sandbox)


class _BatchRun:
    """Judges the tests of one batch. The entry and each of the organiser's programs have sandboxes of their own."""

    def __init__(self, job: Batch, files: Contents, tools: JobTools, stack: ExitStack) -> None:
        self._job, self._rig, self._files = job, job.rig, files
        self._argv = job.program.command(job.limits)
        self._keeper, self._log_size = Keeper(job.is_run_again), log_size(job.is_run_again)
        limits = job.rig.checker_limits
        if job.rig.is_interactive:
            # An interactor must outlast an entry that keeps it waiting, and spends time on each of its messages.
            limits = replace(limits, wall=limits.wall + 10 * job.limits.wall, time=limits.time + 10 * job.limits.time)
        role = "checker" if job.rig.dialect == "kjudge" else "output validator"
        self._checkers = [_helper(role, program, limits, tools, stack) for program in job.rig.checkers]
        self._between = job.rig.between and _helper("program `between`", job.rig.between, limits, tools, stack)
        setup = job.program.within(job.limits), job.program.build.toolchain.pinned
        self._sandboxes = [stack.enter_context(tools.sandboxes.open(*setup)) for _ in range(_KEPT_SANDBOXES + 1)]
        self._sprinter = Sprinter(self._sandboxes[0], job.cases, lambda case: self._command(case, job.rig.stages[0]))

    def judge(self, case: Case) -> Tested:
        """Runs the batch's next test through its stages or passes. Each gives the next one's input, or the result."""
        rig = self._rig
        validations = [Validation(checker, case, rig.checker_scores) for checker in self._checkers]
        steps = max(len(rig.stages), rig.passes)
        given, seconds, memory = case.read_input(), 0.0, 0
        for step in range(1, steps + 1):
            sandbox = self._sandboxes[min(step - 1, _KEPT_SANDBOXES)]
            if step > _KEPT_SANDBOXES:
                sandbox.close()
            args = rig.stages[min(step, len(rig.stages)) - 1]
            if rig.is_interactive:
                run, after = self._interact(sandbox, self._command(case, args), validations[0], given)
            else:
                alone = partial(self._run, sandbox, case, args, given)
                run = self._sprinter.next_run(alone) if step == 1 else alone()
                after = self._failure(run) or self._check(case, step, given, run, validations)
            seconds, memory = max(seconds, run.cpu), max(memory, run.memory)
            if isinstance(after, Tested):
                if after.is_rejected:
                    after = self._explained(after, run, step if steps > 1 else 0)
                printed = self._keeper.printed(after.verdict, run, after.message)
                return replace(after, seconds=seconds, memory=memory, printed=printed)
            given = after
        raise JudgeError(f"The output validator asked for more than {steps} passes.")

    def _explained(self, rejected: Tested, run: Run, stage: int) -> Tested:
        """Returns a rejection with the stage that failed, and the start of what the entry wrote to stderr."""
        # A thread that dies of a full heap leaves the exit status at 0, and the output unfinished.
        if not run.breach and (breach := self._job.program.breach(run)):
            rejected = self._breached(breach)
        return replace(rejected, stage=stage, notes=(*rejected.notes, *wording.excerpt(run.log, 6)))

    def _run(self, sandbox: Sandbox, case: Case, args: Sequence[str], given: Source) -> Run:
        return sandbox.run(self._command(case, args, given))

    def _command(self, case: Case, args: Sequence[str], given: Source | None = None) -> Command:
        argv = (*self._argv, *args, *case.args)
        files: dict[str, Source] = {**self._files, **case.files}
        if self._rig.is_interactive:
            return Command(argv, files, deep_stack=True, log_size=self._log_size)
        if given:
            files[_STDIN] = given
        return Command(
            argv,
            files,
            _STDIN,
            _STDOUT,
            (_STDOUT,),
            deep_stack=True,
            answer_size=case.answer.size,
            log_size=self._log_size,
            may_be_late=self._job.is_run_again,
            output_file=_STDOUT,
        )

    def _failure(self, run: Run) -> Tested | None:
        """Returns the result of a run that passed a limit or crashed, or None if it ended well."""
        if run.breach:
            return self._breached(run.breach)
        if run.status:
            how = f"was killed by signal {-run.status}" if run.status < 0 else f"ended with status {run.status}"
            return Tested(Verdict.RUNTIME_ERROR, notes=(f"It {how}.",))
        return None

    def _breached(self, breach: Breach) -> Tested:
        return Tested(breach.verdict, notes=(breach.explain(self._job.limits),))

    def _check(self, case: Case, step: int, given: Source, run: Run, validations: list[Validation]) -> Source | Tested:
        """Takes the output of a stage or a pass. Returns the next one's input, or the test's result."""
        output = checkers.output_of(run)
        if step < len(self._rig.stages):
            return checkers.call_between(self._between, case, step, output) if self._between else output
        if not self._checkers:
            comparison = tokens.KJUDGE if self._rig.dialect == "kjudge" else tokens.from_flags(case.flags)
            wrong = tokens.compare(comparison, case.read_answer(), output)
            return Tested(Verdict.WRONG_ANSWER, notes=(wrong,)) if wrong else Tested(Verdict.ACCEPTED, run.cpu)
        if self._rig.dialect == "kjudge":
            return checkers.call_compare(self._checkers[0], case, output)
        for each in validations:
            after = each.read(each.validator.sandbox.run(each.command(given, output)))
            if not isinstance(after, Tested) or after.is_rejected:
                break
        return after

    def _interact(
        self, sandbox: Sandbox, command: Command, judge: Validation, given: Source
    ) -> tuple[Run, Source | Tested]:
        """Runs the entry against the interactor, twice after a near miss. Returns its run, and what `_check` would."""
        sides = (judge.validator.sandbox, judge.command(given, None)), (sandbox, command)
        for _ in range(2):
            theirs, ours = converse(*sides, may_go_on=lambda run: run.status == checkers.ACCEPT)
            if not ours.is_near_miss:
                break
        said = judge.read(theirs)
        # A rejection that came first is the cause of whatever happened to the entry afterwards.
        if theirs.status == checkers.REJECT and theirs.ended < ours.ended:
            return ours, said
        return ours, self._failure(ours) or said
