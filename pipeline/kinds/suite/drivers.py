"""Runs a driver, and starts it again after each test that hangs or crashes it.

A driver is our program that runs a framework's tests in the sandbox, in one process with the entry. Before it loads the
entry, it reads the file ORDERS, whose lines are "run NAME" and "skip NAME". With no "run" line, it runs every test.
It reports each step as steps.py describes.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from pipeline.kinds.evidence import Keeper, log_size
from pipeline.kinds.jobs import Job, JobTools, Runner
from pipeline.kinds.suite.names import groups_of
from pipeline.kinds.suite.supervisor import Progress, Supervisor, whole_run
from pipeline.model.limits import Limits
from pipeline.model.outcomes import CaseResult
from pipeline.sandbox.runs import Command, Content, Run, Sources
from pipeline.sandbox.toolchains import Toolchain

ORDERS = ".orders"


class Launch(NamedTuple):
    argv: tuple[str, ...]
    files: Sources
    # The host's folders that it may read, each at its `bubblewrap.mount_point`.
    mounts: tuple[Path, ...] = ()


@dataclass(frozen=True, kw_only=True)
class DriverRun(Job[Progress]):
    """The job that starts a driver once. A framework subclasses it, and adds the fields that `launch` reads."""

    result = Progress

    # The tests to run, or None for all.
    wanted: tuple[str, ...] | None
    # The times are those of each test.
    limits: Limits
    toolchain: Toolchain
    repeat: int = 0
    is_run_again: bool = False
    # The tests and groups that earlier starts have dealt with.
    skipped: tuple[str, ...] = ()

    @abstractmethod
    def launch(self, tools: JobTools) -> Launch:
        """Returns how to start the driver. It may block, to fetch or build what that needs."""

    def execute(self, tools: JobTools) -> Progress:
        with self.started(tools) as finish:
            return finish()

    @contextmanager
    def started(self, tools: JobTools) -> Iterator[Callable[[], Progress]]:
        """Starts the driver. It loads the entry only when the function that is yielded is called."""
        launch = self.launch(tools)
        orders = [*(f"run {name}\n" for name in self.wanted or ()), *(f"skip {name}\n" for name in self.skipped)]
        files = {**launch.files, ORDERS: Content("".join(orders).encode())}
        command = Command(launch.argv, files, log_size=log_size(self.is_run_again))
        with (
            tools.sandboxes.open(whole_run(self.limits), self.toolchain.pinned, mounts=launch.mounts) as sandbox,
            Supervisor(self.limits, self.wanted, self.skipped).started(sandbox, command) as follow,
        ):
            yield lambda: self._with_log(*follow())

    def _with_log(self, progress: Progress, run: Run) -> Progress:
        # The log is that of the whole process, so it belongs to a test only if that ran alone.
        if self.is_run_again:
            keeper = Keeper(is_run_again=True)
            tests = (replace(test, printed=keeper.printed(test.verdict, run)) for test in progress.tests)
            return replace(progress, tests=tuple(tests))
        return progress


async def run_to_the_end(job: DriverRun, run: Runner) -> tuple[CaseResult, ...]:
    """Returns the results of the job's tests, however many starts of its driver they take."""
    results: dict[str, CaseResult] = {}
    while job.wanted != ():
        progress = await run(job)
        results |= {test.name: test for test in progress.tests}
        if progress.is_done or not progress.tests or "" in results:
            break
        left = job.wanted and tuple(name for name in job.wanted if results.keys().isdisjoint(groups_of(name)))
        job = replace(job, wanted=left, skipped=tuple(results))
    return tuple(results.values())
