"""The calls to Linux that the host and the parts of the runner share.

A Python that was built for an old C library, as conda-forge's is, lacks its own `memfd_create` and `pidfd_*`.
"""

import ctypes
import os

PAGE = os.sysconf("SC_PAGE_SIZE")
# The version of the structures that capget(2) and capset(2) take.
CAPABILITIES_VERSION = 0x20080522
SET_DUMPABLE = 4
# These calls have the same numbers on every architecture.
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN, _PIDFD_GETFD = 424, 434, 438
_MFD_CLOEXEC = 1

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    """Returns what a call to `libc` has returned, and raises OSError if that says that it failed."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def memfd_create(name: str) -> int:
    return checked(libc.memfd_create(name.encode(), _MFD_CLOEXEC))


def pidfd_open(pid: int, flags: int = 0) -> int:
    return checked(libc.syscall(_PIDFD_OPEN, pid, flags))


def pidfd_getfd(pidfd: int, fd: int) -> int:
    return checked(libc.syscall(_PIDFD_GETFD, pidfd, fd, 0))


def pidfd_send_signal(pidfd: int, number: int) -> None:
    checked(libc.syscall(_PIDFD_SEND_SIGNAL, pidfd, number, None, 0))


def mount(source: str, target: str, kind: str, flags: int, options: str) -> None:
    checked(libc.mount(source.encode(), target.encode(), kind.encode(), flags, options.encode()))


def descriptors_in(attached: list[tuple[int, int, bytes]]) -> list[int]:
    """Returns the descriptors that came with a message, from the ancillary data that `recvmsg` gives."""
    return [fd for *_, fds in attached for fd in memoryview(fds).cast("i")]


def slurp(path: str, size: int = 4096) -> bytes:
    """Returns the first `size` bytes of a file. It makes fewer system calls than `open` would."""
    fd = os.open(path, os.O_RDONLY)
    try:
        return os.read(fd, size)
    finally:
        os.close(fd)
