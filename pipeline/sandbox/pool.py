"""Hands out sandboxes, each to one entry only, and keeps new ones ready."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pipeline import bundled, conda
from pipeline.model.errors import JudgeError
from pipeline.model.limits import Limits
from pipeline.sandbox.box import Box
from pipeline.sandbox.cgroups import Cgroup
from pipeline.sandbox.runs import Breach, Command, Pipes, Run


class Pool:
    """Without a cgroup, limits are watched: sampled every 10 ms. No sandbox sees the `secrets` folders."""

    def __init__(self, cgroup: Cgroup | None, secrets: Iterable[Path] = ()) -> None:
        self.cgroup = cgroup
        self._secrets = [*secrets, bundled.CHALLENGES, Path("/usr/src")]
        self._lock = threading.Lock()
        self._spares: list[Box] = []
        self._closed = False
        # Starting and ending a sandbox takes milliseconds that nobody should wait for.
        self._chores = ThreadPoolExecutor(1, "sandboxes")

    def prove(self) -> None:
        """Raises JudgeError if no sandbox can start on this host."""
        box = Box((), self._secrets, self.cgroup)
        box.prove()
        self._spares.append(box)

    def keep_ready(self, count: int) -> None:
        """Starts spare sandboxes in the background. Call it when the cores are idle."""

        def fill() -> None:
            while len(self._spares) < count and not self._closed:
                self._spares.append(Box((), self._secrets, self.cgroup))

        if not self._closed:
            self._chores.submit(fill)

    def take(self, pinned: conda.Packages) -> Box:
        with self._lock:
            if self._spares and not pinned:
                return self._spares.pop(0)
        return Box(pinned, self._secrets, self.cgroup)

    def discard(self, box: Box) -> None:
        self._chores.submit(box.close)

    def close(self) -> None:
        """Call it once every sandbox has come back."""
        self._closed = True
        self._chores.shutdown()
        while self._spares:
            self._spares.pop().close()


class Sandboxes:
    """The sandboxes of one job. Another thread can end them all."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._boxes: set[Box] = set()
        self._interrupted = False

    @contextmanager
    def open(self, limits: Limits, pinned: conda.Packages = ()) -> Iterator["Sandbox"]:
        sandbox = Sandbox(self, limits, pinned)
        try:
            yield sandbox
        finally:
            sandbox.close()

    def interrupt(self) -> None:
        with self._lock:
            self._interrupted = True
            for box in self._boxes:
                box.interrupt()

    def take(self, pinned: conda.Packages) -> Box:
        with self._lock:
            if self._interrupted:
                raise JudgeError("The job was stopped.")
            self._boxes.add(box := self._pool.take(pinned))
        return box

    def discard(self, box: Box) -> None:
        with self._lock:
            self._boxes.discard(box)
        self._pool.discard(box)


class Sandbox:
    """Runs the commands of one entry, one at a time. Each starts clean."""

    def __init__(self, source: Sandboxes, limits: Limits, pinned: conda.Packages) -> None:
        self.limits = limits
        self._source = source
        self._pinned = pinned
        self._box: Box | None = None

    def run(self, command: Command) -> Run:
        self.start(command)
        run = self.finish()
        if run.is_near_miss:
            self.start(command)
            run = self.finish()
        return run

    def start(self, command: Command, pipes: Pipes | None = None) -> Box:
        """The box is readable once the run has ended."""
        self._box = self._box or self._source.take(self._pinned)
        self._box.start(command, self.limits, pipes or {})
        return self._box

    def finish(self) -> Run:
        assert self._box
        run = self._box.finish()
        if run.breach:
            self.close()
        elif run.cpu > self.limits.time:
            return replace(run, breach=Breach.TIME, is_near_miss=True, files={})
        return run

    def close(self) -> None:
        if self._box:
            self._source.discard(self._box)
            self._box = None
