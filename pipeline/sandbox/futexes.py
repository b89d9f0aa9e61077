"""Keeps a sandbox's shared futexes to that sandbox. It is a part of the runner.

A futex that is not private to a process is known to the kernel by its file, so one in a toolchain's file would let one
sandbox wake another. So no run waits on a shared futex in the kernel. It waits here, until the futex's word changes.
Joining a thread waits in that way, and so does a semaphore between processes. The locks between a process's threads are
private futexes, which never come here.

A wake goes to the kernel, and finds nobody there. If it came here, a signal could interrupt it, and glibc aborts then.
"""

from __future__ import annotations

import ctypes
import errno
import time

from pipeline.sandbox import callers
from pipeline.sandbox.callers import as_int

_WAIT, _WAIT_BITSET = OPERATIONS = 0, 9
# These bits have the operation and whether it is private. The kernel keeps adding flags above them.
OPERATION_BITS, _BY_REAL_TIME = 0xFF, 0x100
# A program may wake a futex and leave its word as it was. So a wait ends after this long, which futex(2) allows.
_LONGEST_SECONDS = 1


class Wait:
    """One thread's wait on a futex. Calling it returns 0 once the wait is over, and None until then."""

    def __init__(self, thread: int, arguments: list[int]) -> None:
        self._address, operation, expected, timeout = arguments[:4]
        self._thread, self._expected, self._began = thread, as_int(expected), time.monotonic()
        # When the wait runs out, by the monotonic clock.
        self.deadline = _deadline(thread, as_int(operation), timeout) if timeout else float("inf")

    def __call__(self) -> int | None:
        if callers.read(self._thread, self._address, ctypes.c_int()).value != self._expected:
            return 0
        if (now := time.monotonic()) >= self.deadline:
            raise OSError(errno.ETIMEDOUT, "The wait has run out.")
        return 0 if now > self._began + _LONGEST_SECONDS else None


def _deadline(thread: int, operation: int, address: int) -> float:
    seconds, nanoseconds = callers.read(thread, address, (ctypes.c_int64 * 2)())
    if seconds < 0 or not 0 <= nanoseconds < 10**9:
        raise OSError(errno.EINVAL, "That is no time.")
    given: float = seconds + nanoseconds / 1e9
    if operation & OPERATION_BITS == _WAIT:
        return given + time.monotonic()
    return given - time.time() + time.monotonic() if operation & _BY_REAL_TIME else given
