"""Follows one start of a driver from outside the sandbox: keeps each test's clock, and blames the one that ends it."""

import os
import select
import struct
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from pipeline import wording
from pipeline.kinds.suite.framework import SKIPPED, notes_of
from pipeline.kinds.suite.names import groups_of
from pipeline.kinds.suite.steps import Step, StepReader
from pipeline.model.limits import MIB, Limits
from pipeline.model.outcomes import CaseResult, Verdict
from pipeline.sandbox.box import Box
from pipeline.sandbox.kernel import memfd_create
from pipeline.sandbox.pool import Sandbox
from pipeline.sandbox.runs import Breach, Command, Run

# The framework's own start may take so many seconds more than a test.
_START_SECONDS = 10.0
# A driver that has run for so long is stopped after its next result, so that no entry holds a core for long.
_SLICE_SECONDS = 15.0
_POLL_MS = 20
# The size of the meter that `Pipes` describes in sandbox/runs.py.
_METER_SIZE = 24
_MANY_TESTS, _PAUSE_SECONDS = 50, 0.002
# Only so many failures keep their message, so that the job's result stays small.
_MOST_MESSAGES = 200


@dataclass(frozen=True)
class Progress:
    """What one start of a driver has added. Unless it is done, the tests that are left need another."""

    tests: tuple[CaseResult, ...]
    is_done: bool


class _Clock(NamedTuple):
    cpu: float
    # The time spent waiting for a core is left out.
    wall: float


def whole_run(limits: Limits) -> Limits:
    """Returns the limits of a driver's sandbox. Its times are a backstop, since the supervisor times each test."""
    seconds = 60 + _SLICE_SECONDS + 10 * max(limits.time, limits.wall)
    return replace(limits, time=seconds, wall=seconds)


def early_end(name: str, run: Run, when: str) -> CaseResult:
    """Returns the failure of a test whose process ended within its limits, but without a result."""
    how = f"was killed by signal {-run.status}" if run.status < 0 else f"exited with status {run.status}"
    said = wording.ends((run.log_end or run.log).decode(errors="replace"), 3)
    return CaseResult(name, Verdict.RUNTIME_ERROR, notes=(f"The process {how} {when}.", *said))


class Supervisor:
    """Collects the results of one start of a driver. If `wanted` is None, it takes a result for any test."""

    def __init__(self, limits: Limits, wanted: Collection[str] | None, skipped: Collection[str]) -> None:
        self._limits = limits
        self._known = None if wanted is None else {group for name in wanted for group in groups_of(name)}
        self._skipped = frozenset(skipped)
        self._reader = StepReader()
        self._results: dict[str, CaseResult] = {}
        self._failures = 0
        # The test or group that is under way, and the clock when it began.
        self._current = ""
        # At first that lies in the future, by the time that the framework may take to start.
        self._began = _Clock(_START_SECONDS, _START_SECONDS)
        # Whether the driver has run all its tests, and whether it is being stopped because its slice of time is over.
        self._is_done = self._is_cut = False

    @contextmanager
    def started(self, sandbox: Sandbox, command: Command) -> Iterator[Callable[[], tuple[Progress, Run]]]:
        """Starts a driver, which then waits for its key. Yields a function that gives it that, and follows it."""
        with ExitStack() as stack:
            their_key, key = os.pipe()
            stack.callback(os.close, their_key)
            key_pipe = stack.enter_context(open(key, "wb", 0))
            steps, their_steps = os.pipe()
            stack.callback(os.close, steps)
            stack.callback(os.close, their_steps)
            stack.callback(os.close, meter := memfd_create("meter"))
            os.ftruncate(meter, _METER_SIZE)
            box = sandbox.start(command, {0: their_key, 3: their_steps, "meter": meter})

            def follow() -> tuple[Progress, Run]:
                with key_pipe:
                    key_pipe.write(self._reader.key + b"\n")
                breach = self._follow(box, steps, meter)
                box.stop()
                return self._conclude(breach, sandbox.finish())

            try:
                yield follow
            finally:
                # A driver that was never given its key must not take the end of that pipe for one.
                if not key_pipe.closed:
                    box.interrupt()
                    box.has_ended(wait=True)

    def _conclude(self, breach: Breach | None, run: Run) -> tuple[Progress, Run]:
        if not self._is_done and not self._is_cut:
            self._blame(breach or run.breach, run)
        return Progress(tuple(self._results.values()), self._is_done), run

    def _follow(self, box: Box, steps: int, meter: int) -> Breach | None:
        """Takes in steps until the driver ends or is to be stopped. Returns the limit that a test has passed."""
        poll, start = select.poll(), time.monotonic()
        poll.register(steps, select.POLLIN)
        poll.register(box.fileno(), select.POLLIN)
        while not self._is_done and not self._is_cut:
            ready = dict(poll.poll(_POLL_MS))
            cpu, starved = struct.unpack("dd", os.pread(meter, 16, 0))
            now = _Clock(cpu, time.monotonic() - start - starved)
            if steps in ready:
                for step in self._reader.read(os.read(steps, 1 << 16)):
                    self._take(step, now)
                # To be woken for each of thousands of tiny tests would slow them down.
                if len(self._results) > _MANY_TESTS:
                    time.sleep(_PAUSE_SECONDS)
            elif ready:
                break
            if self._reader.unsigned > MIB:
                return Breach.OUTPUT
            if now.cpu - self._began.cpu > self._limits.time:
                return Breach.TIME
            if now.wall - self._began.wall > self._limits.wall:
                return Breach.WALL
        return None

    def _take(self, step: Step, now: _Clock) -> None:
        if step.word == "done":
            self._is_done = True
        elif step.word == "begin":
            # A cut comes only here, since a test's result may still turn to a failure until the next one begins.
            self._is_cut = self._is_cut or (bool(self._results) and now.wall > _SLICE_SECONDS)
            self._current = step.name
        else:
            seconds = round(max(now.wall - self._began.wall, 0.0), 3)
            if step.word == "pass":
                self._record(CaseResult(step.name, Verdict.ACCEPTED, seconds))
            else:
                notes = (*([SKIPPED] if step.word == "skip" else []), *notes_of(step.message))
                self._record(CaseResult(step.name, Verdict.WRONG_ANSWER, seconds, notes))
            self._current = ""
        self._began = now

    def _record(self, result: CaseResult) -> None:
        """Keeps a result that was asked for. A second one of the same name can only turn a pass into a failure."""
        if result.name in self._skipped or (self._known is not None and result.name not in self._known):
            return
        if (earlier := self._results.get(result.name)) and earlier.verdict is not Verdict.ACCEPTED:
            return
        self._failures += result.verdict is not Verdict.ACCEPTED
        self._results[result.name] = (
            result if self._failures <= _MOST_MESSAGES else replace(result, notes=result.notes[:1])
        )

    def _blame(self, breach: Breach | None, run: Run) -> None:
        """Fails what was under way when the driver ended. If it got nowhere at all, that is every test."""
        is_slow = breach in (Breach.TIME, Breach.WALL)
        # An earlier test may have left the cause behind, so this one is first tried again in a new process.
        # A slow test after passes alone needs no such try. Only a failed test leaves a thread running, as when the
        # framework's own timeout has given it up.
        if self._results and (self._failures or not (is_slow and self._current)):
            return
        if breach:
            seconds = self._limits.time if is_slow else 0.0
            result = CaseResult(self._current, breach.verdict, seconds, (breach.explain(self._limits),))
        else:
            result = early_end(self._current, run, "before its tests were over")
        self._record(replace(result, memory=run.memory))
        if not self._results:
            self._record(replace(result, name=""))
