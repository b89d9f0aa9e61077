"""Measures what a run uses, and tells when it has passed a limit. It is a part of the runner."""

from __future__ import annotations

import ctypes
import os
import resource
import select
import time

from pipeline.sandbox.kernel import PAGE, checked, libc, pidfd_open, slurp
from pipeline.sandbox.layout import SCRATCH
from pipeline.sandbox.messaging import receive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pipeline.sandbox.messaging import Order, Pipes

TICK = os.sysconf("SC_CLK_TCK")
SAMPLE_MS, RESIDENT_SAMPLE_MS = 10, 100
# This many bytes of a log's end are kept, which is enough for the 1,024 lines of a Java stack trace.
LOG_END_SIZE = 128 << 10
# A run may go this far past its CPU limit, to tell a near miss from an endless loop.
OVERTIME = 1.2
# Time spent waiting for a core is not counted, up to this many times the wall limit.
PATIENCE = 10


class Meter:
    """What the run's processes have used so far. /proc shows them and nothing else."""

    def __init__(self, cpu_fd: int) -> None:
        self.cpu_fd = cpu_fd
        self.cpu = self.starved = self.wall = 0.0
        self.memory = self.threads = self.peak = 0
        self.pids: list[str] = []
        self.ticks: dict[str, int] = {}
        self.base = self.total_cpu(0)
        self.began = time.monotonic()

    def total_cpu(self, live_ticks: int) -> float:
        """Returns the CPU seconds of all runs so far: by the cgroup, or else of reaped and of living processes."""
        # Only this thread's time is taken off. The other, in `answering.py`, works for the run.
        own = time.thread_time()
        if self.cpu_fd < 0:
            reaped = resource.getrusage(resource.RUSAGE_CHILDREN)
            return reaped.ru_utime + reaped.ru_stime + live_ticks / TICK + time.process_time() - own
        words = os.pread(self.cpu_fd, 64, 0).split()
        return (int(words[1]) / 1e6 if words[0] == b"usage_usec" else int(words[0]) / 1e9) - own

    def sample(self, is_any_left: bool) -> None:
        """Brings all figures up to date. `is_any_left` is False once the run has no process, which spares /proc."""
        self.pids = [name for name in os.listdir("/proc") if name.isdigit() and name != "1"] if is_any_left else []
        # They are counted at once: in a fork storm, most will have ended before we get to them.
        self.threads = len(self.pids)
        live_ticks = self.memory = 0
        runnable = False
        for pid in self.pids:
            try:
                fields = slurp(f"/proc/{pid}/stat").rpartition(b")")[2].split()
                self.ticks[pid] = int(fields[11]) + int(fields[12])
                live_ticks += self.ticks[pid] + int(fields[13]) + int(fields[14])
                self.threads += int(fields[17]) - 1
                runnable = runnable or wants_a_core(pid)
                if self.cpu_fd < 0:
                    rows = slurp(f"/proc/{pid}/status").split(b"\n")
                    private = (row for row in rows if row.startswith((b"RssAnon:", b"RssShmem:")))
                    self.memory += sum(int(row.split()[1]) for row in private) * 1024
            except (OSError, IndexError):
                continue  # It ended while we looked.
        # The children of a program that ignores SIGCHLD are in nobody's total, only in what we saw.
        cpu = max(self.total_cpu(live_ticks) - self.base, sum(self.ticks.values()) / TICK)
        wall = time.monotonic() - self.began
        if runnable or (self.pids and wants_a_core("1")):
            self.starved += max(wall - self.wall - (cpu - self.cpu), 0)
        self.cpu, self.wall = cpu, wall

    def share(self, page: int) -> bool:
        """Tells a referee the CPU time used and the time spent starved. Returns whether it asks us to stop."""
        os.pwrite(page, bytes((ctypes.c_double * 2)(self.cpu, self.starved)), 0)
        return any(os.pread(page, 8, 16))

    def breach(self, order: Order, freed: int) -> str:
        """Names the limit that has been passed. The bytes just `freed` count as used, since a write may have failed."""
        disk = os.statvfs(SCRATCH)
        if self.threads > order["processes"]:
            return "processes"
        if self.memory > order["memory"]:
            return "memory"
        if any(size_of(path) > order["output"] for path in order["collect"]):
            return "output"
        if disk.f_bavail * PAGE <= freed or not disk.f_favail:
            return "disk"
        if self.cpu > order["time"] * OVERTIME:
            return "time"
        if self.wall - self.starved > order["wall"]:
            return "wall"
        return "starved" if self.wall > order["wall"] * PATIENCE else ""


def watch(pid: int, meter: Meter, order: Order, pipes: Pipes, log: int) -> tuple[int, str]:
    """Waits for the command to end, to breach a limit, or to be stopped by the host."""
    pidfd = pidfd_open(pid)
    poll = select.poll()
    poll.register(pidfd, select.POLLIN)
    poll.register(0, select.POLLIN)
    if (control := pipes.get("control")) is not None:
        poll.register(control, select.POLLIN)
    status, breach, closed, hole = None, "", 0, 0
    while status is None and not breach:
        events = poll.poll(RESIDENT_SAMPLE_MS if order["is_resident"] else SAMPLE_MS)
        # The host has sent a stop, unless it is gone.
        if any(fd == 0 for fd, _ in events) and receive(4):
            break
        if control is not None and any(fd == control for fd, _ in events):
            for number in os.read(control, 64):
                libc.kill(-1, number)
        ended, is_any_left = reap(os.WNOHANG, meter)
        status = ended.get(pid)
        meter.sample(is_any_left)
        # The disk is checked last, or it could fill after the check and be emptied before the next.
        earlier_hole, hole = hole, drop_middle(log, order["log_size"]) if status is None else hole
        breach = meter.breach(order, freed=max(hole - earlier_hole, 0))
        if "meter" in pipes and meter.share(pipes["meter"]):
            break
        # A run that is merely ending, and has not closed its stdout to go on, has ended by the next sample.
        if order["may_close_early"] and 1 in pipes and status is None:
            closed = 0 if is_open(pipes[1], meter.pids) else closed + 1
            if closed == 2:
                os.close(pipes.pop(1))
    os.close(pidfd)
    status = -9 if status is None else status
    if control is not None:
        os.write(control, b"%d" % status)
    return status, breach


def reap(options: int, meter: Meter | None = None) -> tuple[dict[int, int], bool]:
    """Returns the status of each child that has ended, and whether any is left. Every orphan is our child."""
    ended = {}
    try:
        while (child := os.wait4(-1, options))[0]:
            ended[child[0]] = os.waitstatus_to_exitcode(child[1])
            if meter:
                meter.peak = max(meter.peak, child[2].ru_maxrss * 1024)
    except ChildProcessError:
        return ended, False
    return ended, True


def wants_a_core(pid: str) -> bool:
    """Tells whether a thread of the process is running or ready to. In process 1, the one that asks does not count."""
    threads = (thread for thread in os.listdir(f"/proc/{pid}/task") if thread != "1")
    return any(slurp(f"/proc/{pid}/task/{thread}/stat").rpartition(b")")[2][1:2] == b"R" for thread in threads)


def size_of(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0


def is_open(pipe: int, pids: list[str]) -> bool:
    """Tells whether any of these processes has the pipe open. If that cannot be told, it counts as open."""
    name = f"pipe:[{os.fstat(pipe).st_ino}]"
    try:
        return any(os.readlink(f"/proc/{pid}/fd/{fd}") == name for pid in pids for fd in os.listdir(f"/proc/{pid}/fd"))
    except OSError:
        return True


def drop_middle(log: int, kept: int) -> int:
    """Frees the pages of a log between its first `kept` bytes and its end, and returns the size of that hole."""
    punch_hole_keep_size, start = 2 | 1, -(-kept // PAGE) * PAGE
    if size := max(os.fstat(log).st_size - start - LOG_END_SIZE, 0) // PAGE * PAGE:
        checked(libc.fallocate(log, punch_hole_keep_size, ctypes.c_int64(start), ctypes.c_int64(size)))
    return size
