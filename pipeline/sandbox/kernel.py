"""The calls to Linux that the parts of the runner share."""

import ctypes
import os

PAGE = os.sysconf("SC_PAGE_SIZE")

libc = ctypes.CDLL(None, use_errno=True)


def call(result: int) -> None:
    """Raises OSError if a call to `libc` has failed."""
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def mount(source: str, target: str, kind: str, flags: int, options: str) -> None:
    call(libc.mount(source.encode(), target.encode(), kind.encode(), flags, options.encode()))


def slurp(path: str, size: int = 4096) -> bytes:
    fd = os.open(path, os.O_RDONLY)
    try:
        return os.read(fd, size)
    finally:
        os.close(fd)
