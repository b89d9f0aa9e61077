"""Runs the tiny tests of a quick program in sprints: several in one exchange with the sandbox, ahead of their turn."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import takewhile

from pipeline.kinds.task.model import Case
from pipeline.model.streams import SMALL
from pipeline.sandbox.pool import Sandbox
from pipeline.sandbox.runs import Command, Run

_QUICK_SECONDS = 0.005
_TINY = 16 << 10
_LONGEST = 64


class Sprinter:
    """Gives the run of each of a batch's tests, in their order.

    A sprint is at most twice as long as the streak of quick tests before it, so little is lost when a rejection ends
    the batch.
    """

    def __init__(self, sandbox: Sandbox, cases: Sequence[Case], command: Callable[[Case], Command]) -> None:
        """`command` gives a test's command, without its input among the files."""
        self._sandbox = sandbox
        self._cases = cases
        self._command = command
        self._done = 0
        self._ahead: deque[Run] = deque()
        # How many tests in a row have been quick, and how many must be. A sprint that is cut short doubles the latter.
        self._streak, self._needed = 0, 2

    def next_run(self, alone: Callable[[], Run]) -> Run:
        """Returns the next test's run, from a sprint or else by calling `alone`."""
        if not self._ahead and (length := self._length()):
            self._sprint(self._cases[self._done : self._done + length])
        run = self._ahead.popleft() if self._ahead else alone()
        self._done += 1
        self._streak = self._streak + 1 if run.seconds < _QUICK_SECONDS and not run.status else 0
        return run

    def _length(self) -> int:
        return min(2 * self._streak, _LONGEST) if self._streak >= self._needed else 0

    def _sprint(self, coming: Sequence[Case]) -> None:
        first = coming[0]

        def fits(case: Case) -> bool:
            is_alike = case.args == first.args and case.files.id == first.files.id
            return is_alike and max(case.input.size, case.answer.size) <= _TINY

        command = self._command(first)
        size = sum(file.size for file in command.files.values())
        # Each run's copy of the files stays in the sandbox's memory until the sprint ends.
        cases = list(takewhile(fits, coming[: self._sandbox.limits.memory // 4 // (size + _TINY)]))
        if len(cases) > 1 and size <= SMALL:
            done = self._sandbox.sprint(command, [b"".join(case.read_input().pieces()) for case in cases])
            self._ahead += done.runs
            if done.is_cut_short:
                self._streak, self._needed = 0, 2 * max(self._needed, len(done.runs))
