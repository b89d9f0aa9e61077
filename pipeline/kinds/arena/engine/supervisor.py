"""Plays one match with an engine: the program that starts it in its sandbox, and lends each seat to its command.

It reads its order as JSON from stdin, and leaves what `reporting.py` describes. Descriptor 3 is a socket with a message
for each seat, which holds the bot's output, its input, its meter and its control. The sandbox calls `prepare` once, and
`main` in a fork for each match.
"""

from __future__ import annotations

import json
import marshal
import mmap
import os
import select
import shlex
import signal
import socket
import sys
from contextlib import suppress
from time import monotonic

from pipeline.kinds.arena.attaching import attach_folder
from pipeline.kinds.arena.engine import seat_command
from pipeline.kinds.arena.engine.clock import AWAITED_AT, CHECKSUM, PAGE_SIZE, PAUSED_AT, SECONDS, TURN
from pipeline.kinds.arena.engine.processes import EngineProcesses, is_stopped, open_file
from pipeline.kinds.arena.engine.results import RESULTS, read_results, verdict_of
from pipeline.kinds.arena.reporting import leave_report
from pipeline.kinds.arena.wire import offer
from pipeline.sandbox.forking import MODULES
from pipeline.sandbox.kernel import pidfd_open

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from pipeline.kinds.arena.reporting import Fate

_COMMANDS, _ATTACHMENTS = "/tmp/seats", "attachments"
# How often we look whether a command has been stopped, and how often at the engine's own processes.
_GLANCE_SECONDS, _SAMPLE_SECONDS = 0.02, 0.1
_DEFAULT_SIGNALS = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}


class Seat:
    """One bot as the supervisor sees it. We hold its input open, so that it never dies of its command's end."""

    def __init__(self, fds: list[int]) -> None:
        self.fds = fds
        _, self._sink, page, self._control = fds
        self.page = memoryview(mmap.mmap(page, PAGE_SIZE)).cast("d")
        # The process of its command, once that has started, and the pipe on which the engine reads it.
        self.pid, self.output = 0, ""
        self._is_paused = False
        # How it ended, if that was before the engine was done with it.
        self._ending = self._reason = ""

    def hear(self, news: str, reason: str) -> None:
        if news == seat_command.INPUT_ENDED:
            os.close(self._sink)
        elif not self._ending:
            self._ending, self._reason = news, reason

    def follow_pauses(self) -> None:
        """Stops the bot while its command is stopped. No process can pass that signal on by itself."""
        while is_stopped(self.pid) != self._is_paused:
            self._is_paused = not self._is_paused
            self.send_signal(signal.SIGSTOP if self._is_paused else signal.SIGCONT)
        if self._is_paused:
            # The command may have gone on and been stopped again since the last glance.
            self.send_signal(signal.SIGSTOP)
            self.page[PAUSED_AT] = monotonic()

    def send_signal(self, number: int) -> None:
        offer(self._control, bytes([number]))

    def await_end(self) -> None:
        poll = select.poll()
        poll.register(self._control, select.POLLHUP)
        poll.poll()

    def fate(self, said: str) -> Fate:
        """Returns how the bot fared. What we saw comes before what the engine `said`, which may miss the cause."""
        verdict, reason = verdict_of(said), said[:1000]
        if self._ending == seat_command.LEFT:
            # To end with status 0 is no fault, unless the engine still wanted an answer.
            if verdict in ("runtime_error", "time_limit"):
                verdict, reason = "runtime_error", self._reason
        elif self._ending:
            verdict, reason = self._ending, self._reason
        return verdict, reason, self.page[SECONDS], ()


class Supervisor:
    """Waits for the engine to end. Meanwhile it lends each seat to the command that the engine has started for it."""

    def __init__(self, seats: list[Seat], rules: dict[str, Any]) -> None:
        self._seats, self._rules = seats, rules
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.bind(seat_command.ADDRESS)
        self._listener.listen()
        # By descriptor: the line to each command that is running, and its seat.
        self._lines: dict[int, tuple[socket.socket, Seat]] = {}
        self._poll = select.poll()
        self._poll.register(self._listener, select.POLLIN)
        self._processes, self._sampled = EngineProcesses(), monotonic()

    def attend(self, engine: int) -> int:
        """Serves the commands until the engine has ended, and returns its status."""
        self._poll.register(ended := pidfd_open(engine), select.POLLIN)
        # What a command has said comes before the engine's end.
        while (ready := [fd for fd, _ in self._poll.poll(_GLANCE_SECONDS * 1000)]) != [ended]:
            for fd in ready:
                if fd == self._listener.fileno():
                    self._lend_seat(self._listener.accept()[0])
                elif fd in self._lines:
                    self._hear(*self._lines[fd])
            for _, seat in self._lines.values():
                seat.follow_pauses()
            if monotonic() - self._sampled > _SAMPLE_SECONDS:
                self._sample()
        return os.waitstatus_to_exitcode(os.waitpid(engine, 0)[1])

    def _lend_seat(self, line: socket.socket) -> None:
        if not (request := _receive(line)):
            return
        number, pid, has_arguments = marshal.loads(request)
        seat = self._seats[number]
        if seat.pid:
            sys.exit(f"It started the command of seat {number} twice. A bot runs once, for the whole match.")
        if has_arguments:
            sys.exit(f"It gave arguments to the command of seat {number}. Tell the bot by its input.")
        seat.pid, seat.output = pid, open_file(pid, 1)
        self._lines[line.fileno()] = line, seat
        self._poll.register(line, select.POLLIN)
        # If it has been killed already, we hear that next.
        with suppress(ConnectionError):
            socket.send_fds(line, [marshal.dumps(self._rules)], seat.fds)

    def _hear(self, line: socket.socket, seat: Seat) -> None:
        if message := _receive(line):
            seat.hear(*marshal.loads(message))
            return
        seat.send_signal(signal.SIGKILL)
        self._poll.unregister(line)
        del self._lines[line.fileno()]
        line.close()

    def _sample(self) -> None:
        """Holds the engine to its CPU time, and tells a command if the engine is waiting for it alone."""
        self._sampled = monotonic()
        self._processes.sample({1, os.getpid(), *(seat.pid for seat in self._seats)})
        if self._processes.cpu > self._rules["design"]:
            sys.exit(f"It used more than {self._rules['design']:g} s of CPU time. See limits.design_time.")
        # An engine with a thread for each bot reads them all at all times, which tells nothing.
        awaited = [seat for _, seat in self._lines.values() if seat.output in self._processes.awaited]
        if len(awaited) == 1:
            awaited[0].page[AWAITED_AT] = self._sampled


def _receive(line: socket.socket) -> bytes:
    try:
        return line.recv(4096)
    except ConnectionError:
        return b""


def _write_command(number: int) -> str:
    """Writes the command of a seat, and returns its path."""
    start = f"import sys; sys.path.insert(0, {os.path.abspath(MODULES)!r}); import {seat_command.__name__} as it"
    words = shlex.join([sys.executable, "-ISB", "-c", f"{start}; it.main()", str(number)])
    with open(path := f"{_COMMANDS}/{number}", "w") as file:
        file.write(f'#!/bin/sh\nexec {words} "$@"\n')
    os.chmod(path, 0o755)
    return path


def _start_engine(order: dict[str, Any]) -> int:
    rules = order["rules"]
    told = {"SEED": order["seed"], "NAMES": order["names"], "CONFIGS": order["configs"]}
    told |= {"TURN_SECONDS": rules["turn"], "STARTUP_SECONDS": rules["startup"]}
    environment = os.environ | {f"DOME_{name}": json.dumps(value) for name, value in told.items()}
    os.mkdir(_COMMANDS)
    os.makedirs(_ATTACHMENTS, exist_ok=True)
    if os.path.isfile(RESULTS):
        os.remove(RESULTS)  # It came with the source, from a try by hand.
    argv = [*order["command"], *map(_write_command, range(len(order["names"])))]
    no_input = (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)
    try:
        # In a process group of its own, a signal to its whole group spares us. conda-forge's Python has no `setsid`.
        return os.posix_spawnp(
            argv[0], argv, environment, file_actions=[no_input], setpgroup=0, setsigdef=_DEFAULT_SIGNALS
        )
    except OSError as error:
        sys.exit(f"{argv[0]} cannot be started: {error.strerror}.")


def prepare() -> None:
    """Imports what `socket` would otherwise import in each match, to pass descriptors."""
    __import__("array")


def main() -> None:
    order = json.loads(sys.stdin.buffer.read())
    with socket.socket(fileno=3) as host:
        seats = [Seat(socket.recv_fds(host, 1, 4)[1]) for _ in order["names"]]
    for fd in (fd for seat in seats for fd in seat.fds):
        os.set_inheritable(fd, False)
    supervisor = Supervisor(seats, order["rules"])
    try:
        status = supervisor.attend(_start_engine(order))
    finally:
        # Nothing that is left in this sandbox may change the results, or have the last word in the log.
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
    if status:
        sys.exit(f"It ended with status {status}." if status > 0 else f"It was ended by: {signal.strsignal(-status)}.")
    for seat in seats:
        seat.send_signal(signal.SIGKILL)
    for seat in seats:
        seat.await_end()
    results = read_results(len(seats))
    attach_folder(_ATTACHMENTS)
    fates = [
        seat.fate(said or "") for seat, said in zip(seats, results.get("reasons") or [""] * len(seats), strict=True)
    ]
    turns = results.get("turns", int(max(seat.page[TURN] for seat in seats)))
    # There are no steps to show. The checksums still tell whether two bots played alike.
    transcript = {"steps": [], "is_whole": True, "checksums": [int(seat.page[CHECKSUM]) for seat in seats]}
    leave_report(results, turns, fates, json.dumps(transcript))
