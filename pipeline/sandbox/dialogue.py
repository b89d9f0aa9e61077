"""Runs two sandboxes that talk to each other, through pipes that do not pass through us."""

import fcntl
import os
import select
from collections.abc import Callable
from contextlib import ExitStack, suppress

from pipeline.model.errors import JudgeError
from pipeline.sandbox.pool import Sandbox
from pipeline.sandbox.runs import Breach, Command, Run


def converse(
    host: tuple[Sandbox, Command], guest: tuple[Sandbox, Command], may_go_on: Callable[[Run], bool]
) -> tuple[Run, Run]:
    """Runs two commands that each read the other's output, and returns the host's run and the guest's.

    Once the host has ended, the guest is stopped unless the host's run says that it `may_go_on`.
    Neither ever gets SIGPIPE or blocks on a peer that has ended: we read on in its place.
    A guest that runs out of time while a busy machine holds the host back is not blamed: that is a judge error.
    """
    with ExitStack() as stack:
        reads, writes = zip(os.pipe(), os.pipe(), strict=True)
        for fd in reads:
            stack.callback(os.close, fd)
            with suppress(OSError):
                fcntl.fcntl(fd, fcntl.F_SETPIPE_SZ, 1 << 20)
        sides = host, guest
        try:
            boxes = [
                sandbox.start(command, {0: reads[n], 1: writes[1 - n]}) for n, (sandbox, command) in enumerate(sides)
            ]
        finally:
            for fd in writes:
                os.close(fd)
        waiting = {box.fileno(): n for n, box in enumerate(boxes)}
        poll = select.poll()
        for fd in waiting:
            poll.register(fd, select.POLLIN)
        runs: dict[int, Run] = {}
        while waiting:
            for fd, _ in poll.poll():
                if fd in waiting:
                    poll.unregister(fd)
                    side = waiting.pop(fd)
                    runs[side] = sides[side][0].finish()
                    poll.register(reads[side], select.POLLIN)
                    if side == 0 and waiting and not may_go_on(runs[0]):
                        boxes[1].stop()
                elif not os.read(fd, 1 << 16):
                    poll.unregister(fd)
    if runs[1].breach is Breach.WALL and _time_kept_waiting(runs[0], runs[1]) > guest[0].limits.wall / 2:
        raise JudgeError("This machine was too busy to run the program that the entry talks to.")
    return runs[0], runs[1]


def _time_kept_waiting(host: Run, guest: Run) -> float:
    """Returns how long the guest may have waited because the host began later than it, or had no core."""
    lateness = (host.ended - host.wall) - (guest.ended - guest.wall)
    return max(lateness, 0) + host.starved
