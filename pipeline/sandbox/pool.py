"""Hands out sandboxes, each to one entry only, and keeps new ones ready."""

import os
import socket
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from pipeline import bundled, conda
from pipeline.model.errors import JudgeError
from pipeline.model.limits import Limits
from pipeline.sandbox import images
from pipeline.sandbox.box import Box
from pipeline.sandbox.bubblewrap import View
from pipeline.sandbox.cgroups import Cgroup
from pipeline.sandbox.exposure import SOURCES
from pipeline.sandbox.nursery import Nurseries
from pipeline.sandbox.runs import Breach, Command, Pipes, Run, Sprint
from pipeline.sandbox.toolchains import image_in

# The seconds that one run of a sprint may take, not counting any wait for a core.
_LONGEST_IN_A_SPRINT = 0.02
_MOST_PARKED = 32 + 4 * len(os.sched_getaffinity(0))


class Pool:
    """Keeps spare sandboxes, which are new, and parked ones, which wait for the next job of the program that used them.

    No sandbox sees the `secrets`. Without a cgroup, limits are sampled every 10 ms.
    """

    def __init__(self, cgroup: Cgroup | None, secrets: Iterable[Path] = ()) -> None:
        self.cgroup = cgroup
        self._nurseries = Nurseries([*secrets, bundled.CHALLENGES, SOURCES])
        self._lock = threading.Lock()
        self._spares: list[Box] = []
        # The used sandboxes, oldest first, each with the only owner that may use it again.
        self._parked: dict[Box, object] = {}
        self._closed = False
        # Starting and ending a sandbox takes milliseconds that nobody should wait for.
        self._background = ThreadPoolExecutor(1, "sandboxes")

    def prove(self) -> None:
        """Raises JudgeError if no sandbox can start on this host."""
        box = Box(self._nurseries, View(), self.cgroup)
        box.prove()
        self._spares.append(box)

    def keep_ready(self, count: int) -> None:
        """Ends parked sandboxes and starts spare ones, in the background. Call it when the cores are idle."""

        def fill() -> None:
            with self._lock:
                parked, self._parked = self._parked, {}
            for box in parked:
                box.close()
            while len(self._spares) < count and not self._closed:
                self._spares.append(Box(self._nurseries, View(), self.cgroup))

        if not self._closed:
            self._background.submit(fill)

    def take(self, view: View, owner: object) -> Box:
        """Returns the sandbox that is parked for this owner, or else a spare one, or else starts one."""
        with self._lock:
            if own := next((box for box, whose in self._parked.items() if whose == owner), None):
                del self._parked[own]
                return own
            while self._spares and view == View():
                if not (spare := self._spares.pop(0)).has_ended():
                    return spare
                self._background.submit(spare.close)
        return Box(self._nurseries, view, self.cgroup)

    def give_back(self, box: Box, owner: object) -> None:
        """Parks a sandbox for its owner, or ends it if it has none."""
        with self._lock:
            if owner:
                self._parked[box] = owner
                if len(self._parked) <= _MOST_PARKED:
                    return
                del self._parked[box := next(iter(self._parked))]
        self._background.submit(box.close)

    def close(self) -> None:
        """Ends the spare and parked sandboxes. Call it once every sandbox has come back."""
        self._closed = True
        self._background.shutdown()
        for box in (*self._spares, *self._parked):
            box.close()
        self._nurseries.close()


class Sandboxes:
    """The sandboxes of one job. Another thread can end them all."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._boxes: set[Box] = set()
        self._interrupted = False

    @contextmanager
    def open(
        self, limits: Limits, pinned: conda.Packages = (), owner: str = "", mounts: tuple[Path, ...] = ()
    ) -> Iterator["Sandbox"]:
        """Yields a sandbox. `owner` names the one program that will run in it, whose later jobs may get it again."""
        view, image = View(pinned, mounts), image_in(pinned)
        # A sandbox whose image is deleted runs on without its programs, and the entry would take the blame.
        copy = image and images.inode(image)
        sandbox = Sandbox(self, limits, view, (owner, limits, view, copy) if owner else None)
        try:
            yield sandbox
            if image and images.inode(image) != copy:
                raise JudgeError(f"The image {image} was replaced while it was in use. Try again.")
            sandbox.close(is_reusable=True)
        finally:
            sandbox.close()

    def interrupt(self) -> None:
        with self._lock:
            self._interrupted = True
            for box in self._boxes:
                box.interrupt()

    def take(self, view: View, owner: object) -> Box:
        # A nursery may have to start first, and the event loop must not wait for that to interrupt us.
        box = self._pool.take(view, owner)
        with self._lock:
            if self._interrupted:
                self._pool.give_back(box, None)
                raise JudgeError("The job was stopped.")
            self._boxes.add(box)
        return box

    def give_back(self, box: Box, owner: object) -> None:
        with self._lock:
            self._boxes.discard(box)
            self._pool.give_back(box, None if self._interrupted else owner)


class Sandbox:
    """Runs the commands of one entry, one at a time. Each starts clean."""

    def __init__(self, source: Sandboxes, limits: Limits, view: View, owner: object) -> None:
        self.limits = limits
        self._source = source
        self._view = view
        self._owner = owner
        self._box: Box | None = None
        self._may_be_late = False

    def run(self, command: Command) -> Run:
        """Runs a command to its end. One that finishes just past its CPU limit is run once more."""
        self.start(command)
        run = self.finish()
        if run.is_near_miss:
            self.start(command)
            run = replace(self.finish(), earlier=run.seconds)
        return run

    def sprint(self, command: Command, inputs: Sequence[bytes]) -> Sprint:
        """Runs a command with each input as its stdin, for as long as each run ends at once and within the limits.

        Each run starts as clean as any other, but all share one exchange with the sandbox, which for a tiny test costs
        as much as the run. The command must collect only its stdout. Use `run` for the input that it stops at.
        """
        limits = replace(self.limits, wall=min(self.limits.wall, _LONGEST_IN_A_SPRINT))
        try:
            done = self._take().sprint(command, limits, inputs)
        except Exception:
            self.close()  # It has had half an order.
            raise
        if done is None:
            self.close()
            return Sprint([], is_cut_short=True)
        in_time = list(takewhile(lambda run: run.cpu <= limits.time, done.runs))
        return Sprint(in_time, done.is_cut_short or len(in_time) < len(done.runs))

    def start(self, command: Command, pipes: Pipes | None = None) -> Box:
        """Starts a command, and returns its box, which is readable once the run has ended."""
        box = self._take()
        try:
            box.start(command, self.limits, pipes or {})
        except Exception:
            self.close()  # It has had half an order.
            raise
        self._may_be_late = command.may_be_late
        return box

    def _take(self) -> Box:
        self._box = self._box or self._source.take(self._view, self._owner)
        return self._box

    def connect_resident(self, command: Callable[[], Command]) -> socket.socket:
        """Returns a socket to descriptor 3 of a resident command, which stays running for the owner's later jobs."""
        if not (box := self._take()).line:
            box.line, theirs = socket.socketpair()
            with theirs:
                self.start(replace(command(), is_resident=True), {3: theirs.fileno()})
        return box.line

    def stop_resident(self) -> Run:
        """Ends the resident command and its sandbox, and returns its run."""
        self._take().stop()
        try:
            return self.finish()
        finally:
            self.close()

    def finish(self) -> Run:
        """Waits for the command that was started, and returns its run. A breached sandbox is never used again."""
        assert self._box
        run = self._box.finish()
        if run.breach:
            self.close()
        elif run.cpu > self.limits.time:
            run = run if self._may_be_late else replace(run, files={}, output=None)
            return replace(run, breach=Breach.TIME, is_near_miss=True)
        return run

    def close(self, is_reusable: bool = False) -> None:
        if self._box:
            self._source.give_back(self._box, self._owner if is_reusable else None)
            self._box = None
