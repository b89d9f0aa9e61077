"""Keeps a sandbox's file locks to that sandbox. It is a part of the runner.

The kernel keeps locks by file, and sandboxes share files: the toolchain's, the devices, and the one that lies behind
every eventfd. So no run's call for a lock reaches the kernel. Letting it through after a look would not do, since
another thread could put another file behind the descriptor in between.

A lock of flock's, or an OFD lock, belongs to an open file. We take it on a copy of the descriptor, if the file is the
run's own. On a shared file it is granted and not taken. A POSIX lock belongs to a process, so those are in a list here.
"""

from __future__ import annotations

import ctypes
import errno
import os

from pipeline.sandbox import callers
from pipeline.sandbox.callers import Borrowed, as_int
from pipeline.sandbox.kernel import checked, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pipeline.sandbox.callers import Attempt

_GETLK, _SETLK, _SETLKW, _OFD_GETLK, _OFD_SETLK, _OFD_SETLKW = COMMANDS = 5, 6, 7, 36, 37, 38
_GETFL, _SETSIG, _GETSIG = 3, 10, 11
_READ, _WRITE, _UNLOCK = 0, 1, 2
_NO_WAITING = 4
_TMPFS, _OVERLAY = 0x01021994, 0x794C7630
_END = 1 << 63
# An open file that has had a POSIX lock is marked by naming its default signal, SIGIO. One that is opened anew is not.
_MARK = 29
MOST_POSIX_LOCKS = 1000


class _Flock(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_short),
        ("whence", ctypes.c_short),
        ("start", ctypes.c_int64),
        ("length", ctypes.c_int64),
        ("process", ctypes.c_int),
    )


class _Lock:
    """A lock on the bytes from `start` up to `end`, which a process has or wants, through its descriptor `fd`."""

    def __init__(self, process: int, fd: int, file: tuple[int, int], kind: int, start: int, end: int) -> None:
        self.process, self.fd, self.file, self.kind, self.start, self.end = process, fd, file, kind, start, end

    def part(self, start: int, end: int) -> _Lock:
        return _Lock(self.process, self.fd, self.file, self.kind, start, end)

    def as_flock(self, process: int = 0) -> _Flock:
        return _Flock(self.kind, os.SEEK_SET, self.start, 0 if self.end == _END else self.end - self.start, process)

    def clashes(self, other: _Lock) -> bool:
        overlaps = self.file == other.file and self.start < other.end and other.start < self.end
        return overlaps and _WRITE in (self.kind, other.kind)


class Locks:
    """Answers flock, and the commands of fcntl that are about locks."""

    def __init__(self) -> None:
        self._posix: list[_Lock] = []

    def flock(self, thread: int, arguments: list[int]) -> Attempt:
        process, fd, operation = callers.process_of(thread), as_int(arguments[0]), as_int(arguments[1])

        def attempt() -> int | None:
            with Borrowed(process, fd) as copy:
                try:
                    return checked(libc.flock(copy, operation | _NO_WAITING)) if _is_own(copy) else 0
                except BlockingIOError:
                    if operation & _NO_WAITING:
                        raise
                    return None

        return attempt

    def fcntl(self, thread: int, arguments: list[int]) -> Attempt:
        process, fd, (command, address) = callers.process_of(thread), as_int(arguments[0]), arguments[1:3]
        asked = callers.read(thread, address, _Flock())

        def attempt() -> int | None:
            with Borrowed(process, fd) as copy:
                wanted = _Lock(process, fd, _identity(copy), asked.kind, *_range(asked, copy))
                self._drop_closed(wanted.file)
                rival = self._rival(wanted, copy, is_posix=command < _OFD_GETLK)
                if command in (_GETLK, _OFD_GETLK):
                    asked.kind = _UNLOCK
                    callers.write(thread, address, rival or asked)
                    return 0
                _require_access(wanted, copy)
                if rival and command in (_SETLKW, _OFD_SETLKW):
                    return None
                if rival:
                    raise OSError(errno.EAGAIN, "Another has the lock.")
                if command < _OFD_GETLK:
                    self._set(wanted, copy)
                elif _is_own(copy):
                    checked(libc.fcntl(copy, _OFD_SETLK, ctypes.byref(wanted.as_flock())))
                return 0

        return attempt

    def _rival(self, wanted: _Lock, copy: int, is_posix: bool) -> _Flock | None:
        """Returns a lock that is in the way, whether it is a POSIX lock in our list or an OFD lock in the kernel's."""
        if wanted.kind == _UNLOCK:
            return None
        for held in self._posix:
            if held.clashes(wanted) and not (is_posix and held.process == wanted.process):
                return held.as_flock(held.process)
        if not _is_own(copy):
            return None
        checked(libc.fcntl(copy, _GETLK if is_posix else _OFD_GETLK, ctypes.byref(found := wanted.as_flock())))
        return None if found.kind == _UNLOCK else found

    def _set(self, wanted: _Lock, copy: int) -> None:
        """Puts a POSIX lock, or none, in the place of what its process had on those bytes."""
        if len(self._posix) >= MOST_POSIX_LOCKS:
            self._drop_closed(None)
        kept = []
        for held in self._posix:
            if (held.process, held.file) != (wanted.process, wanted.file):
                kept.append(held)
            elif held.kind == wanted.kind and held.start <= wanted.end and wanted.start <= held.end:
                wanted = wanted.part(min(held.start, wanted.start), max(held.end, wanted.end))
            else:
                parts = (held.start, min(held.end, wanted.start)), (max(held.start, wanted.end), held.end)
                kept += [held.part(start, end) for start, end in parts if start < end]
        if wanted.kind != _UNLOCK:
            kept.append(wanted)
        if len(kept) > MOST_POSIX_LOCKS:
            raise OSError(errno.ENOLCK, "There are too many locks.")
        checked(libc.fcntl(copy, _SETSIG, _MARK))
        self._posix = kept

    def _drop_closed(self, file: tuple[int, int] | None) -> None:
        """Drops the POSIX locks, on this file or on any, of each process that has since closed the file or ended."""
        holders = {(held.process, held.fd, held.file) for held in self._posix if file in (None, held.file)}
        if gone := {(process, file) for process, fd, file in holders if not _is_still_open(process, fd, file)}:
            self._posix = [held for held in self._posix if (held.process, held.file) not in gone]


def _is_own(fd: int) -> bool:
    """Tells whether a file lies on the run's tmpfs or its overlay. Each mount that sandboxes share is read-only."""
    checked(libc.fstatfs(fd, statfs := (ctypes.c_long * 16)()))
    return statfs[0] in (_TMPFS, _OVERLAY) and not os.fstatvfs(fd).f_flag & os.ST_RDONLY


def _identity(fd: int) -> tuple[int, int]:
    status = os.fstat(fd)
    return status.st_dev, status.st_ino


def _is_still_open(process: int, fd: int, file: tuple[int, int]) -> bool:
    try:
        with Borrowed(process, fd) as copy:
            return _identity(copy) == file and libc.fcntl(copy, _GETSIG) == _MARK
    except OSError:
        return False


def _range(asked: _Flock, fd: int) -> tuple[int, int]:
    """Returns the first byte that a request names, and the one after its last."""
    start = asked.start
    if asked.whence == os.SEEK_CUR:
        start += os.lseek(fd, 0, os.SEEK_CUR)
    elif asked.whence == os.SEEK_END:
        start += os.fstat(fd).st_size
    start, end = sorted((start, start + asked.length)) if asked.length else (start, _END)
    is_known = asked.kind in (_READ, _WRITE, _UNLOCK) and asked.whence in (os.SEEK_SET, os.SEEK_CUR, os.SEEK_END)
    if not (is_known and 0 <= start < end <= _END):
        raise OSError(errno.EINVAL, "That is no lock.")
    return start, end


def _require_access(wanted: _Lock, fd: int) -> None:
    if (wanted.kind, libc.fcntl(fd, _GETFL) & os.O_ACCMODE) in ((_READ, os.O_WRONLY), (_WRITE, os.O_RDONLY)):
        raise OSError(errno.EBADF, "The file is not open for that kind of lock.")
