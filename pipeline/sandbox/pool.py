"""Hands out sandboxes, each to one entry only, and keeps new ones ready."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from pipeline import bundled, conda
from pipeline.model.errors import JudgeError
from pipeline.model.limits import Limits
from pipeline.sandbox.box import Box
from pipeline.sandbox.cgroups import Cgroup
from pipeline.sandbox.runs import Breach, Command, Run


class Sandboxes:
    """Without a cgroup, limits are watched: sampled every 10 ms. No sandbox sees the `secrets` folders."""

    def __init__(self, cgroup: Cgroup | None, secrets: Iterable[Path] = ()) -> None:
        self.cgroup = cgroup
        self._secrets = [*secrets, bundled.CHALLENGES, Path("/usr/src")]
        self._lock = threading.Lock()
        self._spares: list[Box] = []
        self._busy: set[Box] = set()
        self._closed = False
        # Starting and ending a sandbox takes milliseconds that nobody should wait for.
        self._chores = ThreadPoolExecutor(1, "sandboxes")

    @contextmanager
    def open(self, limits: Limits, pinned: conda.Packages = ()) -> Iterator[Callable[[Command], Run]]:
        """Yields the way to run commands of one entry. Each run starts clean."""
        box: Box | None = None

        def run(command: Command) -> Run:
            nonlocal box
            box = box or self._take(pinned)
            result = box.run(command, limits)
            # Timing is noisy, so what finished just past its limit gets one more try.
            if not result.breach and result.cpu > limits.time:
                result = box.run(command, limits)
            if result.breach:
                self._discard(box)
                box = None
            elif result.cpu > limits.time:
                return replace(result, breach=Breach.TIME, files={})
            return result

        try:
            yield run
        finally:
            if box:
                self._discard(box)

    def keep_ready(self, count: int) -> None:
        """Starts spare sandboxes in the background. Call it when the cores are idle."""

        def fill() -> None:
            while len(self._spares) < count and not self._closed:
                self._spares.append(Box((), self._secrets, self.cgroup))

        if not self._closed:
            self._chores.submit(fill)

    def _take(self, pinned: conda.Packages) -> Box:
        with self._lock:
            if self._closed:
                raise JudgeError("Grading was stopped.")
            box = self._spares.pop(0) if self._spares and not pinned else Box(pinned, self._secrets, self.cgroup)
            self._busy.add(box)
        return box

    def _discard(self, box: Box) -> None:
        with self._lock:
            self._busy.discard(box)
            if self._closed:
                box.close()
            else:
                self._chores.submit(box.close)

    def close(self) -> None:
        """Also ends the runs that are under way."""
        with self._lock:
            self._closed = True
            for box in self._busy:
                with suppress(OSError):
                    box.interrupt()
        self._chores.shutdown()
        while self._spares:
            self._spares.pop().close()
