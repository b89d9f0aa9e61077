"""What /proc tells of an engine's processes. It runs in the engine's sandbox."""

from __future__ import annotations

import os
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

_TICK = os.sysconf("SC_CLK_TCK")
# The number of the system call `read`. Newer architectures have the same.
_READ = b"0" if os.uname().machine == "x86_64" else b"63"


def _content(path: str) -> bytes:
    with open(path, "rb", 0) as file:
        return file.read(4096)


def _status(pid: int) -> list[bytes]:
    return _content(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def is_stopped(pid: int) -> bool:
    with suppress(OSError, IndexError):
        return _status(pid)[0] == b"T"
    return False


def open_file(pid: int, fd: int) -> str:
    """Returns the name of what a process has open, which is the same at both ends of a pipe."""
    with suppress(OSError):
        return os.readlink(f"/proc/{pid}/fd/{fd}")
    return ""


class EngineProcesses:
    """Samples the processes of this sandbox that are the engine's own."""

    def __init__(self) -> None:
        self._ticks: dict[int, int] = {}
        # The files that its threads are waiting to read. There are none while any thread is at work.
        self.awaited: set[str] = set()

    @property
    def cpu(self) -> float:
        return sum(self._ticks.values()) / _TICK

    def sample(self, ours: Container[int]) -> None:
        awaited, is_at_work = set(), False
        for pid in (int(name) for name in os.listdir("/proc") if name.isdigit() and int(name) not in ours):
            # It may end while we look.
            with suppress(OSError, IndexError):
                self._ticks[pid] = sum(map(int, _status(pid)[11:13]))
                for thread in os.listdir(f"/proc/{pid}/task"):
                    call = _content(f"/proc/{pid}/task/{thread}/syscall").split()
                    is_at_work |= call[0] == b"running"
                    if call[0] == _READ:
                        awaited.add(open_file(pid, int(call[1], 16)))
        self.awaited = set() if is_at_work else awaited - {""}
