"""The calls to Linux that the parts of the runner share."""

import ctypes
import os

PAGE = os.sysconf("SC_PAGE_SIZE")
# The version of the structures that capget(2) and capset(2) take.
CAPABILITIES_VERSION = 0x20080522
SET_DUMPABLE = 4

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    """Returns what a call to `libc` has returned, and raises OSError if that says that it failed."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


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
