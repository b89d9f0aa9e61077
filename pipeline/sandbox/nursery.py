"""Starts the nurseries, which are the processes that sandboxes are forked from. `cloning.py` runs inside them.

To start bubblewrap and a Python takes several times as long as a small test. So that is done once for each view, which
is a toolchain with some folders.
"""

import errno
import marshal
import os
import socket
import subprocess
import threading
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cache, partial
from importlib.util import MAGIC_NUMBER, find_spec
from pathlib import Path
from typing import Any

from pipeline import conda
from pipeline.model.errors import JudgeError
from pipeline.sandbox import bubblewrap, cloning, seccomp, toolchains
from pipeline.sandbox.bubblewrap import View
from pipeline.sandbox.kernel import memfd_create
from pipeline.sandbox.runs import Content

_PARTS_OF_RUNNER = tuple(
    f"pipeline.sandbox.{name}"
    for name in (
        *("answering", "callers", "cloning", "executing", "forking", "futexes", "kernel", "layout", "locks"),
        *("messaging", "metering", "rooting", "sprinting"),
    )
)
_PATIENCE_SECONDS = 60


@cache
def compiled(module: str) -> bytes:
    """Returns the marshalled code of a module of ours that runs inside, which saves each start a few milliseconds."""
    spec: Any = find_spec(module)
    return marshal.dumps(spec.loader.get_code(module))


@cache
def importable(*modules: str) -> dict[str, Content]:
    """Returns these modules of ours as files for a Python inside to import."""
    return {f"{name.replace('.', '/')}.pyc": Content(MAGIC_NUMBER + bytes(12) + compiled(name)) for name in modules}


@cache
def _filter() -> bytes:
    return seccomp.compile_filters(conda.prefix(bubblewrap.PACKAGES) / "lib/libseccomp.so.2")


class Nurseries:
    """Keeps a nursery for each view that has been asked for. None sees the `secrets`."""

    def __init__(self, secrets: Iterable[Path]) -> None:
        self._hidden = cache(partial(bubblewrap.in_sight, secrets=list(secrets)))
        self._lock = threading.Lock()
        self._started: dict[object, _Nursery] = {}

    def fork(self, view: View, descriptors: Sequence[int]) -> int:
        """Starts a sandbox with the descriptors that `cloning.py` names, and returns a descriptor of its process."""
        # A nursery goes on showing, or hiding, what has been replaced. So the new file or folder needs another.
        hidden = self._hidden(view)
        toolchains.make_shared_folder()
        key = view, *map(_inode, (*toolchains.folders(view.pinned), *view.mounts, *hidden))
        with self._lock:
            if key in self._started and self._started[key].has_ended():
                self._started.pop(key).close()
            if key not in self._started:
                self._started[key] = _Nursery(view, hidden)
            nursery = self._started[key]
        return nursery.fork(descriptors)

    def close(self) -> None:
        for nursery in self._started.values():
            nursery.close()


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None  # If it is needed, bubblewrap says what is wrong.


class _Nursery:
    """One nursery's process. It ends, and all its sandboxes with it, when it is closed or we die."""

    def __init__(self, view: View, hidden: set[Path]) -> None:
        # While we hold a folder open, one that replaces it cannot get its inode.
        self._held = [os.open(folder, os.O_PATH) for folder in hidden if folder.is_dir()]
        self._lock = threading.Lock()
        self._complaint: str | None = None
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(_PATIENCE_SECONDS)
        with theirs, ExitStack() as stack:

            def descriptor(content: bytes) -> int:
                fd = memfd_create("sandbox")
                stack.callback(os.close, fd)
                os.pwrite(fd, content, 0)
                return fd

            given = bubblewrap.own_files(view)
            given |= {"/runner": compiled("pipeline.sandbox.runner"), cloning.FILTER: _filter()}
            given |= {f"/{path}": file.data for path, file in importable(*_PARTS_OF_RUNNER).items()}
            files = {name: descriptor(data) for name, data in given.items()}
            self._process = subprocess.Popen(
                bubblewrap.command_line(view, hidden, files),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=list(files.values()),
                env={"PATH": "/usr/bin:/bin"},
                cwd="/",
                start_new_session=True,
            )

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def fork(self, descriptors: Sequence[int]) -> int:
        """Returns a descriptor of a new sandbox. Only a nursery that has stopped answering is closed for a failure."""
        with self._lock:
            try:
                socket.send_fds(self._socket, [b"?"], descriptors)
                answer, received, _, _ = socket.recv_fds(self._socket, 1, 1)
                if not answer:
                    raise ConnectionError("it gave no reason")
            except (ConnectionError, TimeoutError) as error:
                raise JudgeError(f"The sandbox does not start: {self.close() or error}") from error
            except OSError as error:
                raise JudgeError(f"The sandbox does not start: {self._complaint or error}") from error
        if not received:
            # The kernel drops a descriptor that we have no room for. That sandbox ends when its socket is closed.
            raise JudgeError(f"The sandbox does not start: {os.strerror(answer[0] or errno.EMFILE)}.")
        os.set_inheritable(received[0], False)
        return received[0]

    def close(self) -> str:
        """Ends the nursery, and returns what bubblewrap or Python complained of."""
        if self._complaint is None:
            self._socket.close()
            while self._held:
                os.close(self._held.pop())
            self._complaint = self._process.communicate()[1].decode(errors="replace").strip()
        return self._complaint
