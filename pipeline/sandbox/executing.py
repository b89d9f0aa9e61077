"""Carries out one run, from laying out its files to its report. It is a part of the runner."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import posix
import resource
import time

from pipeline.sandbox.kernel import PAGE
from pipeline.sandbox.layout import SCRATCH, WORK, find, make_room, write
from pipeline.sandbox.messaging import close_all, receive
from pipeline.sandbox.metering import LOG_END_SIZE, Meter, reap, watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from pipeline.sandbox.messaging import Listing, Order, Pipes, Report
    from pipeline.sandbox.rooting import RootFolder

# What a run leaves passes through the server's memory, and each run may add to a layer.
MOST_FILES_LEFT = 40_000
USUAL_STACK = 8 << 20
# A deep stack may pass the memory limit by this much, so that endless recursion meets that limit first.
STACK_MARGIN = 64 << 20
MEMORY = os.sysconf("SC_PHYS_PAGES") * PAGE
# A run starts with the default action for each of these. Python ignores two, and a child would inherit that.
SIGNALS = tuple(_signal.valid_signals() - {_signal.SIGKILL, _signal.SIGSTOP})


def execute_in_work(order: Order, pipes: Pipes, cpu_fd: int, receive: Callable[[int], bytes] = receive) -> Report:
    """Runs the command in a work folder that holds its files."""
    make_room(order["files"], 0, order["disk"], is_build="." in order["collect"])
    try:
        write(order["files"], receive)
    except (OSError, RecursionError) as error:
        return unwritable(error)
    return execute(order, pipes, cpu_fd)


def execute_in_root(order: Order, pipes: Pipes, cpu_fd: int) -> Report:
    """Runs the command in a root folder of its own."""
    from pipeline.sandbox.rooting import RootFolder, make_way

    given = order["root"]
    make_room(given["layer"] + order["files"], len(given["links"]), order["disk"], is_build=given["is_kept"])
    root = RootFolder(given, WORK)
    write(given["layer"], receive)
    root.assemble()
    try:
        root.add_files(lambda: write(order["files"], receive, make_way))
        report = execute(order, pipes, cpu_fd, root) if order["argv"] else empty_report()
        if given["is_kept"] and not report["status"] and not report["breach"]:
            report |= layer_report(*root.changes(), order["output"])
    except (OSError, RecursionError) as error:
        report = unwritable(error, "/")
    root.close()
    return report


def execute(order: Order, pipes: Pipes, cpu_fd: int, root: RootFolder | None = None) -> Report:
    """Runs the command among the files that are laid out, and ends every process that it leaves."""
    log = os.open(SCRATCH, os.O_TMPFILE | os.O_RDWR | os.O_APPEND, 0o600)
    add = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    streams: list[tuple[Any, ...]] = [
        (os.POSIX_SPAWN_OPEN, 0, order["stdin"] or "/dev/null", os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, order["stdout"], add, 0o644) if order["stdout"] else (os.POSIX_SPAWN_DUP2, log, 1),
        (os.POSIX_SPAWN_DUP2, log, 2),
    ]
    streams += [(os.POSIX_SPAWN_DUP2, pipe, fd) for fd, pipe in pipes.items() if isinstance(fd, int)]
    module = None
    if order["is_forked"]:
        from pipeline.sandbox import forking

        module = forking.warm(order["argv"][0])
    meter = Meter(cpu_fd)
    try:
        pid = forking.fork(module, streams) if module else spawn(order, streams, root)
    except OSError as error:
        os.write(log, f"{order['argv'][0]}: {error.strerror}\n".encode())
        status, breach = 127, ""
    except ValueError as error:
        os.write(log, f"The command cannot be started: {error}.\n".encode())
        status, breach = 127, ""
    else:
        status, breach = watch(pid, meter, order, pipes, log)
    # The pipes are closed only now, so that whatever the other end does about it comes later.
    ended = time.monotonic()
    close_all(pipes)
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.kill(-1, 9)
    except ProcessLookupError:
        pass
    reap(0, meter)
    if module and not status:
        # Later runs are forked from us, and must not find this one's words in their memory.
        os.ftruncate(log, 0)
    text = os.pread(log, order["log_size"], 0)
    logged = os.fstat(log).st_size if len(text) == order["log_size"] else 0
    end = os.pread(log, LOG_END_SIZE, max(logged - LOG_END_SIZE, len(text))) if logged else b""
    os.close(log)
    used = {"cpu": meter.cpu, "wall": meter.wall, "starved": meter.starved, "ended": ended, "memory": meter.peak}
    is_collected = not breach or (order["may_be_late"] and breach in ("time", "wall"))
    files = find(order["collect"]) if is_collected else []
    if len(files) > MOST_FILES_LEFT:
        breach, files = "disk", []
    return {"status": status, "breach": breach, "log": text, "log_end": end, "logged": logged, "files": files} | used


def set_limits(order: Order) -> None:
    """Sets the limits that the order's runs inherit from us."""
    # The margin lets the meter see that the limit was passed.
    resource.setrlimit(resource.RLIMIT_NPROC, (order["processes"] + 16,) * 2)
    # A stack is never "unlimited", for then glibc gives a thread only 2 MB.
    # Each new thread reserves this much, and the kernel refuses to reserve more at once than the machine has.
    deep = min(order["memory"] + STACK_MARGIN, MEMORY // PAGE // 2 * PAGE)
    size = deep if order["deep_stack"] else USUAL_STACK
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (size if hard == resource.RLIM_INFINITY else min(size, hard), hard))


def spawn(order: Order, streams: list[tuple[Any, ...]], root: RootFolder | None) -> int:
    # `os.environ` would decode each variable anew.
    environment: dict[Any, Any] = order["root"]["environment"] if root else posix.environ
    argv = order["argv"]
    # The command is looked for on our own PATH.
    os.putenv("PATH", environment["PATH" if root else b"PATH"])
    if root:
        root.enter()
    try:
        return os.posix_spawnp(argv[0], argv, environment, file_actions=streams, setsigdef=SIGNALS)
    finally:
        if root:
            root.leave()


def empty_report(status: int = 0, log: str = "") -> Report:
    return {"status": status, "breach": "", "log": os.fsencode(log), "files": [], "cpu": 0.0, "wall": 0.0}


def unwritable(error: OSError | RecursionError, top: str = "") -> Report:
    """Returns the report of a run whose files cannot be laid out.

    That is the entry's own failure. As a judge error, it would let the team keep the outcome of its entry before.
    """
    if isinstance(error, RecursionError):
        return empty_report(126, "A folder cannot be written: it lies too deep.")
    path = f"{top}{error.filename}".replace("//", "/")[:200]
    return empty_report(126, f"{path} cannot be written: {error.strerror}.")


def layer_report(files: Listing, links: dict[str, str], most: int) -> Report:
    """Returns the part of a report that brings back a root's layer, or a breach if it is over `most` bytes."""
    if len(files) + len(links) > MOST_FILES_LEFT:
        return {"breach": "disk"}
    if sum(len(path) + size for path, size, _ in files) + sum(map(len, (*links, *links.values()))) > most:
        return {"breach": "output"}
    return {"files": files, "links": links}
