"""Answers the system calls that the filter hands to the runner in place of the kernel. It is a part of the runner.

These are the calls by which sandboxes could signal through a file that they share: see `locks.py` and `futexes.py`.
A thread of the runner answers them, as seccomp_unotify(2) describes. That thread starts before the filter is loaded, so
it alone is not filtered. It sleeps while no run makes such a call, and its CPU time counts as the run's.
"""

from __future__ import annotations

import _thread
import ctypes
import os
import select
import sys
import time

from pipeline.sandbox import futexes
from pipeline.sandbox.kernel import libc
from pipeline.sandbox.locks import Locks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from pipeline.sandbox.callers import Attempt

_RECEIVE, _SEND, _IS_WAITING, _SET_FLAGS = map(ctypes.c_ulong, (0xC0502100, 0xC0182101, 0x40082102, 0x40082104))
_LET_THROUGH = _ON_THE_SAME_CORE = 1
# Nothing tells us when a file is closed or a futex changes, so a call that waits is tried again after a pause. That is
# a share of the time since the last call, within these bounds in seconds.
_SHARE_OF_QUIET, _SHORTEST_PAUSE, _LONGEST_PAUSE = 0.25, 0.00005, 0.02
# New calls are taken before those that wait are tried again, but for at most this many seconds.
_LONGEST_RUSH = 0.002


class _Notice(ctypes.Structure):
    _fields_ = (
        ("id", ctypes.c_uint64),
        ("thread", ctypes.c_uint32),
        ("flags", ctypes.c_uint32),
        ("number", ctypes.c_int),
        ("architecture", ctypes.c_uint32),
        ("instruction", ctypes.c_uint64),
        ("arguments", ctypes.c_uint64 * 6),
    )


class _Answer(ctypes.Structure):
    _fields_ = (("id", ctypes.c_uint64), ("value", ctypes.c_int64), ("error", ctypes.c_int), ("flags", ctypes.c_uint32))


def start(names: dict[int, str], load_filter: Callable[[], int]) -> bool:
    """Starts the thread and then loads the filter, which gives the descriptor to listen on. Tells whether that worked.

    `names` has the name of each call that the filter hands over, by its number.
    """
    is_loaded = _thread.allocate_lock()
    is_loaded.acquire()

    def answer() -> None:
        is_loaded.acquire()
        try:
            if listener >= 0:
                _Answerer(listener, names).serve()
        except BaseException as error:
            # A run would wait for us for ever, and be blamed for it.
            sys.excepthook(type(error), error, error.__traceback__)
            os._exit(1)

    _thread.start_new_thread(answer, ())
    listener = load_filter()
    is_loaded.release()
    return listener >= 0


class _Answerer:
    """Takes each call as it comes, and keeps those that must wait, oldest first."""

    def __init__(self, listener: int, names: dict[int, str]) -> None:
        self._listener, self._names = listener, names
        self._locks = Locks()
        self._waiting: dict[int, Attempt] = {}
        self._last_call = 0.0

    def serve(self) -> None:
        # A caller and we then take turns on one core, which is quicker. Linux before 6.6 refuses, and does without.
        libc.ioctl(self._listener, _SET_FLAGS, ctypes.c_ulong(_ON_THE_SAME_CORE))
        while True:
            if self._has_call(self._pause()):
                self._take_call()
            # New calls go first, or each would cost a try of every one that waits. A flood holds none up for long.
            rush_ends = time.monotonic() + _LONGEST_RUSH
            while len(self._waiting) > 1 and time.monotonic() < rush_ends and self._has_call(0):
                self._take_call()
            for call, attempt in list(self._waiting.items()):
                # A signal may have ended the wait, or the caller.
                is_gone = libc.ioctl(self._listener, _IS_WAITING, ctypes.byref(ctypes.c_uint64(call)))
                if is_gone or self._try(call, attempt):
                    del self._waiting[call]

    def _has_call(self, seconds: float | None) -> bool:
        return bool(select.select([self._listener], [], [], seconds)[0])

    def _pause(self) -> float | None:
        """Returns the seconds until the calls that wait are tried again, or None if no call waits."""
        if not self._waiting:
            return None
        now = time.monotonic()
        left = (wait.deadline - now for wait in self._waiting.values() if isinstance(wait, futexes.Wait))
        return max(min((now - self._last_call) * _SHARE_OF_QUIET, _LONGEST_PAUSE, *left), _SHORTEST_PAUSE)

    def _take_call(self) -> None:
        if libc.ioctl(self._listener, _RECEIVE, ctypes.byref(notice := _Notice())):
            return  # The caller has gone.
        self._last_call = time.monotonic()
        name, thread, arguments = self._names[notice.number], notice.thread, list(notice.arguments)
        try:
            if name == "exit":
                # This only shortens the pause: another thread may be waiting to join this one.
                self._send(_Answer(notice.id, flags=_LET_THROUGH))
            elif name == "futex":
                self._waiting[notice.id] = futexes.Wait(thread, arguments)
            elif name == "flock":
                self._waiting[notice.id] = self._locks.flock(thread, arguments)
            else:
                self._waiting[notice.id] = self._locks.fcntl(thread, arguments)
        except OSError as error:
            self._fail(notice.id, error)
        # An unlock is carried out first, so that those who wait for it get the lock at once.
        if notice.id in self._waiting and self._try(notice.id, self._waiting[notice.id]):
            del self._waiting[notice.id]

    def _try(self, call: int, attempt: Attempt) -> bool:
        """Makes an attempt at a call, and tells whether the call has had its answer."""
        try:
            if (result := attempt()) is None:
                return False
            self._send(_Answer(call, result))
        except OSError as error:
            self._fail(call, error)
        return True

    def _fail(self, call: int, error: OSError) -> None:
        self._send(_Answer(call, error=-(error.errno or 1)))

    def _send(self, answer: _Answer) -> None:
        # This fails only if the caller has gone.
        libc.ioctl(self._listener, _SEND, ctypes.byref(answer))
