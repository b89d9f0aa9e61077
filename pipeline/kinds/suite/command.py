"""The framework "command": any shell command that writes JUnit XML."""

import re
import shlex
import socket
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline import wording
from pipeline.kinds.at_home import AtHome, version_commands_in
from pipeline.kinds.builds import Build
from pipeline.kinds.evidence import Keeper, log_size
from pipeline.kinds.jobs import Job, JobTools, Runner
from pipeline.kinds.suite.framework import Project, Results
from pipeline.kinds.suite.settings import SuiteSettings
from pipeline.kinds.suite.supervisor import early_end
from pipeline.kinds.suite.xml_reports import read_reports
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.model.limits import Limits
from pipeline.model.outcomes import CaseResult, Verdict
from pipeline.sandbox.pool import Sandbox
from pipeline.sandbox.runs import Breach, Command, Content, Run
from pipeline.sandbox.toolchains import toolchain

_VOID = "The report is void: it shows no failure, yet it lacks a test or the command failed."
# As the setting `report`, this stands for the command's standard output.
_STDOUT = "-"
_NO_TEST = "::no such test"


@dataclass(frozen=True)
class Reported:
    # If the run left no report to believe, this is one failure with the empty name.
    tests: tuple[CaseResult, ...]


@dataclass(frozen=True)
class CommandRun(Job[Reported]):
    result = Reported
    semantics = 2

    build: Build
    command: str
    report: str
    limits: Limits
    # The tests that the report must hold, or None for the reference.
    wanted: tuple[str, ...] | None
    repeat: int
    is_run_again: bool

    def execute(self, tools: JobTools) -> Reported:
        if (built := self.build.products(tools)) is None:
            return Reported((CaseResult("", Verdict.BUILD_ERROR),))
        report = self.report
        # No entry can bring a report along.
        files = {path: file for path, file in built.items() if not f"{path}/".startswith(f"{report}/")}
        group, _, test = self.wanted[0].partition("::") if self.wanted and len(self.wanted) == 1 else ("", "", "")
        script = f'export REPORT="$PWD/$1" CLASS="$2" TEST="$3" PATTERN="$4"; set --\n{self.command}'
        argv = "sh", "-c", script, "run", report, group, test, _pattern(test)
        command = Command(argv, files, collect=(report,), log_size=log_size(self.is_run_again))
        with tools.sandboxes.open(self.limits, self.build.toolchain.pinned) as sandbox:
            run = _run_for_stdout(sandbox, command) if report == _STDOUT else sandbox.run(command)
        tests = self._believed(run, report)
        if self.is_run_again:
            tests = [replace(test, printed=Keeper(is_run_again=True).printed(test.verdict, run)) for test in tests]
        return Reported(tuple(tests))

    def _believed(self, run: Run, report: str) -> list[CaseResult]:
        if run.breach:
            return [CaseResult("", run.breach.verdict, run.cpu, (run.breach.explain(self.limits),))]
        found = read_reports([file.data for path, file in run.files.items() if path == report or path.endswith(".xml")])
        if not found:
            return [early_end("", run, "and printed no report" if report == _STDOUT else "and left no report")]
        is_lacking = not found.keys() >= set(self.wanted or ())
        if (is_lacking or run.status) and all(test.verdict is Verdict.ACCEPTED for test in found.values()):
            return [CaseResult("", Verdict.RUNTIME_ERROR, notes=(_VOID, *wording.excerpt(run.log, 6)))]
        if self.wanted is None:
            return list(found.values())
        tests = [found[name] for name in self.wanted if name in found]
        # A file that could not be loaded is reported under a name of its own, and explains the tests that are missing.
        others = (test for test in found.values() if test.verdict is not Verdict.ACCEPTED and test not in tests)
        return [*tests, replace(cause, name="")] if is_lacking and (cause := next(others, None)) else tests


def _run_for_stdout(sandbox: Sandbox, command: Command) -> Run:
    """Returns a run whose one file is its output. That is a socket, which no other process can open through /proc."""
    ours, theirs = socket.socketpair()
    with ours, theirs, ours.makefile("rb") as stream:
        sandbox.start(replace(command, collect=()), {1: theirs.fileno()})
        theirs.close()
        output = stream.read(sandbox.limits.output + 1)
    run = sandbox.finish()
    breach = Breach.OUTPUT if len(output) > sandbox.limits.output else run.breach
    return replace(run, breach=breach, files={_STDOUT: Content(output)})


def _pattern(name: str) -> str:
    """Returns a regular expression for just this name, in any dialect. Node escapes a quote twice in its reports."""
    return "^" + re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", name).replace("&quot;", '(&quot;|")') + "$"


class AnyCommand:
    def __init__(self, settings: SuiteSettings, reference: Tree) -> None:
        if not settings.run:
            raise BadInput("challenge.toml: run is missing. Give the command that prints JUnit XML.")
        if settings.dependencies:
            raise BadInput('challenge.toml: framework = "command" has no dependencies. Name packages in toolchain.')
        if not settings.report and re.search(r"\$\{?REPORT\b", settings.run):
            raise BadInput(
                "challenge.toml: run uses $REPORT, and report names no file. An entry can forge a file, so have the "
                'command print its XML. If it cannot, set report = "report.xml".'
            )
        self._report = (settings.report or _STDOUT).removeprefix("./").rstrip("/")
        if settings.report and not {"", ".", ".."}.isdisjoint(self._report.split("/")):
            raise BadInput('challenge.toml: report should be a path within the project, such as "build/results".')
        self._settings = settings

    def home_files(self, public: Tree) -> Tree:
        return Tree()

    def commands(self) -> str:
        return "\n".join((self._settings.build, self._settings.run, self._settings.run_one))

    def at_home(self) -> AtHome:
        settings = self._settings
        run = f"REPORT={shlex.quote(self._report)}; {settings.run}" if "REPORT" in settings.run else settings.run
        run += " > report.xml" if self._report == _STDOUT else ""
        build = [("Build", settings.build)] if settings.build else []
        versions = version_commands_in((settings.build, settings.run), toolchain(settings.pinned))
        return AtHome(versions, (*build, ("Run the visible tests", run)))

    def reads(self, path: str) -> bool:
        return True

    def libraries(self) -> Mapping[str, Callable[[bool], bool]]:
        return {}

    async def run(self, project: Project, wanted: tuple[str, ...] | None, run: Runner) -> Results:
        settings = self._settings
        argv = ("sh", "-c", settings.build) if settings.build else ()
        build = Build(project.sources | project.given, argv, settings.limits.for_builds(), toolchain(settings.pinned))
        if not (built := await build.through(run)).ok:
            return Results(failure=built.notes, log=built.log)
        if wanted == ():
            return Results(log=built.log)
        limits = settings.limits.for_tests()
        command = settings.run_one if project.is_run_again and settings.run_one else settings.run
        job = CommandRun(build, command, self._report, limits, wanted, project.repeat, project.is_run_again)
        tests = {test.name: test for test in (await run(job)).tests}
        if settings.run_one and (missing := [name for name in wanted or () if name not in tests]):
            tests |= await _one_by_one(replace(job, command=settings.run_one), missing, run)
        return Results(tuple(tests.values()), log=built.log)


async def _one_by_one(job: CommandRun, names: Sequence[str], run: Runner) -> dict[str, CaseResult]:
    """Runs each test alone. It gives up if the command hangs even with no test, as it does on a loop at import."""

    async def alone(name: str) -> tuple[CaseResult, ...]:
        return (await run(replace(job, wanted=(name,)))).tests

    def hangs(tests: Sequence[CaseResult]) -> bool:
        return any(test.verdict is Verdict.TIME_LIMIT for test in tests)

    results: dict[str, CaseResult] = {}
    for name in names:
        tests = await alone(name)
        if not results and hangs(tests) and hangs(await alone(_NO_TEST)):
            return {each: replace(tests[0], name=each) for each in names}
        if tests:
            results[name] = replace(tests[-1], name=name)
    return results
