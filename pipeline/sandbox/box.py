"""Starts one sandbox, sends orders to the runner in it, and reads that runner's reports."""

import marshal
import os
import select
import signal
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from pipeline.model.errors import JudgeError
from pipeline.model.limits import MIB, Limits
from pipeline.model.streams import PIECE, Source, kept
from pipeline.sandbox import cgroups
from pipeline.sandbox.bubblewrap import View
from pipeline.sandbox.cgroups import Cgroup
from pipeline.sandbox.kernel import pidfd_send_signal
from pipeline.sandbox.nursery import Nurseries
from pipeline.sandbox.runs import Breach, Command, Content, Pipes, Run, Sources, Sprint

# What the runner takes of the cgroup's limits. Most of its memory is shared with the nursery, which pays for it.
_OWN_MEMORY = 2 * MIB
_OWN_PROCESSES = 8
_MILLISECONDS_TO_END = 2000


def _listing(files: Sources) -> list[tuple[str, int, bool]]:
    return [(path, file.size, file.executable) for path, file in files.items()]


def _exactly(file: Source) -> Iterator[bytes]:
    """Yields a file's pieces, and raises if they do not have its size: the runner would take any more for an order."""
    left = file.size
    for piece in file.pieces():
        if (left := left - len(piece)) < 0:
            break
        yield piece
    if left:
        raise JudgeError("A file changed while it was in use. Try again.")


class Box:
    """A sandbox's process. It starts at once, and ends when it is closed or we die. Its runs have the same limits."""

    def __init__(self, nurseries: Nurseries, view: View, parent: Cgroup | None) -> None:
        self._memory = 0
        self._output_file: str | None = None
        # Our end of the line to a command that stays running between jobs.
        self.line: socket.socket | None = None
        self._cgroup = parent.child() if parent else None
        # Any step may fail for want of a descriptor, and must then leave none open.
        with ExitStack() as ours, ExitStack() as theirs:
            if self._cgroup:
                ours.callback(self._cgroup.remove)
            events = self._cgroup.event_files() if self._cgroup else ()
            self._event_fds = [ours.enter_context(path.open("rb", 0)).fileno() for path in events]
            self._socket, their_socket = map(ours.enter_context, socket.socketpair())
            self._errors, their_errors = map(ours.enter_context, socket.socketpair())
            given = [theirs.enter_context(each).fileno() for each in (their_socket, their_errors)]
            if self._cgroup:
                given.append(theirs.enter_context(self._cgroup.cpu_counter().open("rb", 0)).fileno())
                given += [theirs.enter_context(path.open("wb", 0)).fileno() for path in self._cgroup.join_files()]
            self._process = nurseries.fork(view, given)
            self._held = ours.pop_all()
        self._orders = self._socket.makefile("wb", 1 << 16)
        self._replies = self._socket.makefile("rb")

    def prove(self) -> None:
        """Waits until the sandbox has started, and leaves it unused."""
        try:
            self._socket.sendall(bytes(3) + b"\1")
            self._read(1)
        except (OSError, EOFError) as error:
            raise JudgeError(f"The sandbox does not start: {self.close() or error}") from error

    def has_ended(self, wait: bool = False) -> bool:
        return self._ends_within(None if wait else 0)

    def _ends_within(self, milliseconds: int | None) -> bool:
        ended = select.poll()
        ended.register(self._process, select.POLLIN)
        return bool(ended.poll(milliseconds))

    def fileno(self) -> int:
        return self._socket.fileno()

    def start(self, command: Command, limits: Limits, pipes: Pipes, **more: object) -> None:
        """Sends the order for a run, with its files and with `more` among its keys. It does not wait for the run."""
        root = command.root
        given = [*(root.layer.values() if root else ()), *command.files.values()]
        # The files that we give are in memory too, a page and an inode at least, and are not the team's cost.
        memory = limits.memory + _OWN_MEMORY + command.answer_size + sum(file.size + 5000 for file in given)
        if self._cgroup and memory > self._memory:
            self._memory = memory + MIB // 4
            self._cgroup.limit(self._memory, limits.processes + _OWN_PROCESSES)
        order = vars(limits) | vars(command) | {"files": _listing(command.files), "pipes": list(pipes)} | more
        header = marshal.dumps(order | {"root": root and vars(root) | {"layer": _listing(root.layer)}})
        self._socket.settimeout(12 * limits.wall + 30)
        # Under root the run is another user, and must still be able to open /dev/stdin.
        for fd in pipes.values():
            os.fchmod(fd, 0o666)
        self._output_file = command.output_file
        # If the sandbox has stopped, `finish` says why. A file that cannot be read raises another error.
        with suppress(ConnectionError, TimeoutError):
            if pipes:
                socket.send_fds(self._socket, [len(header).to_bytes(4)], list(pipes.values()))
            self._orders.write(header if pipes else len(header).to_bytes(4) + header)
            for file in given:
                self._orders.writelines(_exactly(file))
            self._orders.flush()

    def sprint(self, command: Command, limits: Limits, inputs: Sequence[bytes]) -> Sprint | None:
        """Runs the command on each input in turn. Returns None if the cgroup was breached, in whichever run."""
        self.start(command, limits, {}, inputs=list(inputs))
        try:
            reply = self._reply()
        except (OSError, EOFError):
            return None
        runs = [
            Run(**report | {"breach": None, "files": {}, "output": Content(data)}) for report, data in reply["runs"]
        ]
        return None if self._breach() else Sprint(runs, reply["is_cut_short"])

    def stop(self) -> None:
        """Ends the run that is under way, as if by a signal."""
        with suppress(OSError):
            self._socket.sendall(bytes(4))

    def finish(self) -> Run:
        """Waits for the run that is under way, and returns it. Raises JudgeError if the sandbox has failed."""
        try:
            run = self._report()
        except (OSError, EOFError) as error:
            # The kernel may pick the runner itself to free memory.
            if not self._breach():
                raise JudgeError(f"The sandbox stopped: {self.close() or error}") from error
            run = Run(None, -9, 0.0, 0.0, b"", {})
        if breach := self._breach():
            return replace(run, breach=breach, files={}, output=None)
        return run

    def _breach(self) -> Breach | None:
        return cgroups.breach(*(os.pread(fd, 512, 0) for fd in self._event_fds)) if self._event_fds else None

    def _reply(self) -> Any:
        return marshal.loads(self._read(int.from_bytes(self._read(4))))

    def _report(self) -> Run:
        report = self._reply()
        files: dict[str, Content] = {}
        for path, size, executable in report["files"]:
            if path == self._output_file:
                report["output"] = kept((self._read(min(PIECE, left)) for left in range(size, 0, -PIECE)), size)
            else:
                files[path] = Content(self._read(size), executable)
        if report["breach"] == "starved":
            raise JudgeError("The host was too busy to give the run its CPU time.")
        return Run(**report | {"breach": Breach(report["breach"]) if report["breach"] else None, "files": files})

    def _read(self, size: int) -> bytes:
        data = self._replies.read(size)
        if len(data) < size:
            raise EOFError("it gave no reason")
        return data

    def interrupt(self) -> None:
        """Ends the sandbox, even while another thread is waiting for it."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> str:
        """Ends the sandbox, and returns what the runner complained of."""
        if self._replies.closed:
            return ""
        self.interrupt()
        with suppress(OSError):
            self._orders.close()
        self._replies.close()
        if self.line:
            self.line.close()
        # The runner ends once it finds its socket closed. If a run has found a way to hold it up, it never would.
        if not self._ends_within(_MILLISECONDS_TO_END):
            with suppress(ProcessLookupError):
                pidfd_send_signal(self._process, signal.SIGKILL)
        complaint = self._errors.recv(1 << 16, socket.MSG_WAITALL)
        self.has_ended(wait=True)
        os.close(self._process)
        self._event_fds = []
        self._held.close()
        return complaint.decode(errors="replace").strip()
