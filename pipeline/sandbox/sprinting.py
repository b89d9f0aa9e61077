"""Runs one command on several tiny inputs, in one exchange with the host. It is a part of the runner."""

from __future__ import annotations

import io
import os
import time

from pipeline.sandbox.executing import execute_in_work
from pipeline.sandbox.kernel import mount, slurp
from pipeline.sandbox.layout import SCRATCH
from pipeline.sandbox.messaging import receive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pipeline.sandbox.messaging import Order, Report

# A sprint starts no run after this long, or once it holds this many bytes of output.
SPRINT_SECONDS, SPRINT_OUTPUT = 0.1, 256 << 10


def sprint(order: Order, cpu_fd: int) -> Report:
    """Runs the command on each of the order's inputs, each time on a new tmpfs.

    It stops at a run that passes a limit, removes its stdout or prints too much, and leaves that run out of its report.
    """
    shared, deadline = order["files"], time.monotonic() + SPRINT_SECONDS
    size = sum(size for _, size, _ in shared)
    given = io.BytesIO(receive(size) if size else b"")
    reports, room = [], SPRINT_OUTPUT
    # An unmount waits for every core. So each used tmpfs is moved into this one, which the next run's tmpfs covers, and
    # all are unmounted together at the end.
    mount("tmpfs", SCRATCH, "tmpfs", 0, "")
    os.mkdir(f"{SCRATCH}/used")
    beneath, move = os.open(SCRATCH, os.O_PATH), 8192
    for stdin in order["inputs"]:
        given.seek(size)
        given.write(stdin)
        given.seek(0)
        order["files"] = [*shared, (order["stdin"], len(stdin), False)]
        report = execute_in_work(order, {}, cpu_fd, given.read)
        sizes = {path: size for path, size, _ in report.pop("files")}
        printed = sizes.get(order["stdout"], -1)
        room -= printed + len(report["log"]) + len(report.get("log_end", b""))
        is_usual = not report["breach"] and 0 <= printed <= order["output"] and room >= 0
        if is_usual:
            reports.append((report, slurp(order["stdout"], printed)))
        os.chdir(beneath)
        mount(SCRATCH, "used", "", move, "")
        if not is_usual or time.monotonic() > deadline:
            break
    os.close(beneath)
    return {"runs": reports, "is_cut_short": not is_usual, "files": []}
