"""Reaches into a run's thread whose system call the filter has handed to the runner. It is a part of the runner."""

from __future__ import annotations

import ctypes
import errno
import os

from pipeline.sandbox.kernel import libc, pidfd_getfd, pidfd_open, slurp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    # One try at a call. It returns the call's result, or None if the caller must go on waiting, or raises OSError.
    Attempt = Callable[[], int | None]

_OF_A_THREAD = os.O_EXCL
_Span = ctypes.c_size_t * 2


def as_int(argument: int) -> int:
    """Returns an argument as the kernel reads one that is declared as an `int`."""
    return ctypes.c_int(argument).value


def read(thread: int, address: int, value: Any) -> Any:
    """Fills a ctypes value from the thread's memory, and returns it."""
    _copy(libc.process_vm_readv, thread, address, value)
    return value


def write(thread: int, address: int, value: Any) -> None:
    _copy(libc.process_vm_writev, thread, address, value)


def _copy(function: Any, thread: int, address: int, value: Any) -> None:
    size, one, no_flags = ctypes.sizeof(value), ctypes.c_ulong(1), ctypes.c_ulong(0)
    if function(thread, _Span(ctypes.addressof(value), size), one, _Span(address, size), one, no_flags) != size:
        raise OSError(errno.EFAULT, "The caller's memory is out of reach.")


def process_of(thread: int) -> int:
    """Returns the id of the process that a thread belongs to."""
    try:
        os.close(pidfd_open(thread))  # This takes only a process's first thread, and is far quicker than /proc.
    except OSError:
        return int(slurp(f"/proc/{thread}/status").partition(b"\nTgid:")[2].split(None, 1)[0])
    return thread


def _copy_of(fd: int, pidfd: int) -> int:
    """Returns a copy of a descriptor of the thread or process behind `pidfd`, and closes `pidfd`."""
    try:
        return pidfd_getfd(pidfd, fd)
    finally:
        os.close(pidfd)


class Borrowed:
    """Gives a `with` block a copy of a process's descriptor. The process cannot swap the file behind that copy."""

    def __init__(self, process: int, fd: int) -> None:
        try:
            self._copy = _copy_of(fd, pidfd_open(process))
        except ProcessLookupError:
            # The first thread may have ended before the others. From Linux 6.9 on, another can stand in for it.
            others = (int(name) for name in os.listdir(f"/proc/{process}/task") if int(name) != process)
            oldest = next(others, process)
            self._copy = _copy_of(fd, pidfd_open(oldest, _OF_A_THREAD))

    def __enter__(self) -> int:
        return self._copy

    def __exit__(self, *_: object) -> None:
        os.close(self._copy)
