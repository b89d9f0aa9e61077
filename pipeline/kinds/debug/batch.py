"""The job that runs some tests of one entry."""

from dataclasses import dataclass, replace
from functools import partial

from pipeline import wording
from pipeline.kinds.builds import Build
from pipeline.kinds.debug.compare import differences
from pipeline.kinds.debug.layout import Case
from pipeline.kinds.evidence import Keeper, log_size
from pipeline.kinds.jobs import Job, JobTools
from pipeline.kinds.missing import complaints, lacks_in
from pipeline.kinds.series import one_slice
from pipeline.model.limits import Limits
from pipeline.model.outcomes import CaseResult, Verdict
from pipeline.model.streams import start_of
from pipeline.sandbox.runs import Command, Content, Contents, Run, Sources, contents

NO_OUTPUT = "There is no output."
# tests.sh calls `make compile` for every test. make reads this file in place of the Makefile.
_ALREADY_COMPILED = b"""\
ifeq ($(MAKECMDGOALS),compile)
MAKEFLAGS += --no-builtin-rules
compile: ;
else
include Makefile
endif
"""


@dataclass(frozen=True)
class BatchResult:
    tests: tuple[CaseResult, ...]


@dataclass(frozen=True)
class Batch(Job[BatchResult]):
    """The job that runs one build on some tests, and compares each output with the expected one."""

    result = BatchResult
    semantics = 2

    build: Build
    cases: tuple[Case, ...]
    # The challenge's own `run` command, in place of tests.sh.
    command: str | None
    limits: Limits
    ignores_spacing: bool
    # The verdicts after which the rest is left unrun.
    ends_at: tuple[Verdict, ...]
    # This number gives its own key to a run that `check` repeats on purpose.
    repeat: int = 0
    # Whether the jury has asked for it, to see all that it prints.
    is_run_again: bool = False

    def execute(self, tools: JobTools) -> BatchResult:
        if (built := self.build.products(tools)) is None:
            return BatchResult(tuple(CaseResult(case.name, Verdict.BUILD_ERROR) for case in self.cases[:1]))
        program, keeper = self._program(built), Keeper(self.is_run_again)
        with tools.sandboxes.open(self.limits, self.build.toolchain.pinned) as sandbox:

            def judge(case: Case) -> CaseResult:
                run = sandbox.run(self._command(case, program))
                result = self._judge(case, run)
                return replace(result, memory=run.memory, printed=keeper.printed(result.verdict, run))

            return BatchResult(one_slice(self.cases, judge, lambda test: test.verdict in self.ends_at))

    def _program(self, built: Contents) -> Contents:
        """Returns what the build left, less anything that stands where a test's files go."""
        ours = ("tests", "out", "tests.sh", "GNUmakefile")
        program = {p: file for p, file in built.items() if p.partition("/")[0] not in ours}
        if self.build.argv and "Makefile" in program:
            program["GNUmakefile"] = Content(_ALREADY_COMPILED)
        program |= contents(self.build.files.where(lambda path: path.partition("/")[0] in ours))
        return program | {"out/": Content(b"")}

    def _command(self, case: Case, program: Contents) -> Command:
        given, output = f"tests/{case.name}.in", _output(case)
        files: Sources = {**program, **case.given, f"tests/{case.name}.res": Content(b"")}
        command = partial(
            Command,
            collect=(output,),
            log_size=log_size(self.is_run_again),
            may_be_late=self.is_run_again,
            output_file=output,
        )
        if self.command:
            return command(("sh", "-c", self.command, "run", given), files, given if given in files else None, output)
        return command(("./tests.sh", case.name), files, stdout="/dev/null")

    def _judge(self, case: Case, run: Run) -> CaseResult:
        if run.breach:
            return CaseResult(case.name, run.breach.verdict, run.cpu, (run.breach.explain(self.limits),))
        if (output := run.output) is None:
            notes: tuple[str, ...] = (f"{_output(case)} was not written, or is not a plain file.",)
        elif not (notes := differences(case.expected, output, self.ignores_spacing)):
            return CaseResult(case.name, Verdict.ACCEPTED, run.cpu)
        if not (printed := start_of(output, 4096) if output else b"").strip():
            notes += (NO_OUTPUT,)
        notes += wording.excerpt(run.log, 6)
        if not lacks_in(notes):
            notes += tuple(complaints(b"\n".join((printed, run.log)).decode(errors="replace")))
        return CaseResult(case.name, Verdict.WRONG_ANSWER, run.cpu, notes)


def _output(case: Case) -> str:
    return f"out/{case.name}.out"
