"""The process that an engine starts for a seat. It stands in for the bot, which runs in a sandbox of its own.

It passes on input, output and signals, holds the bot to its limits, and ends as the bot did. The bot never gets a
descriptor of the engine's. It starts once for each bot in each match, so it imports as little as it can.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _socket
import _thread
import marshal
import mmap
import posix
import select
import sys
import zlib
from time import monotonic

from pipeline.kinds.arena.engine.clock import AWAITED_AT, CHECKSUM, PAGE_SIZE, Clock
from pipeline.kinds.arena.wire import ENDED, UNREAD_LIMIT, left_unread, offer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# Where the supervisor listens, in the network of the engine's sandbox.
ADDRESS = "\0seats"
# What we tell it, beside a verdict with its reason: the input has ended, or the bot has ended with status 0.
INPUT_ENDED, LEFT = "input_ended", "left"
_FAREWELLS = _signal.SIGHUP, _signal.SIGINT, _signal.SIGQUIT, _signal.SIGTERM
_PASSED_ON = *_FAREWELLS, _signal.SIGUSR1, _signal.SIGUSR2, _signal.SIGCONT
_GLANCE_MS = 20


class Relay:
    """Each direction has a thread. The one for the input also watches the clock, and never waits for the bot."""

    def __init__(self, supervisor: _socket.socket, fds: list[int], rules: dict[str, Any]) -> None:
        self._supervisor, self._rules = supervisor, rules
        self._source, self._sink, page, self._control = fds
        self._page = memoryview(mmap.mmap(page, PAGE_SIZE)).cast("d")
        self._clock, self._lock = Clock(self._page, rules), _thread.allocate_lock()
        self._printed = 0
        self._has_input_ended = self._was_told_to_end = False

    def run(self) -> NoReturn:
        for number in _PASSED_ON:
            _signal.signal(number, self._pass_signal)
        _signal.signal(_signal.SIGPIPE, lambda *_: None)
        for fd in (0, 1, self._sink):
            posix.set_blocking(fd, fd != self._sink)
        _thread.start_new_thread(self._pass_output, ())
        self._pass_input()

    def _pass_signal(self, number: int, _: object) -> None:
        self._was_told_to_end |= number in _FAREWELLS
        offer(self._control, bytes([number]))

    def _pass_input(self) -> NoReturn:
        poll, unsent = select.poll(), bytearray()
        poll.register(0, select.POLLIN)
        while True:
            # This is read before the poll, so that it cannot be about a message that we have not yet seen.
            awaited_at = monotonic() if self._has_input_ended or self._was_told_to_end else self._page[AWAITED_AT]
            ready, was_full = dict(poll.poll(_GLANCE_MS)), bool(unsent)
            data = _read(0) if 0 in ready else None
            with self._lock:
                if data:
                    self._clock.note_message()
                elif data is not None:
                    self._has_input_ended = True
                    self._clock.restart()
                    poll.unregister(0)
                elif reason := self._clock.overrun(awaited_at):
                    self._terminate("time_limit", reason)
            if was_full:
                unsent += data or b""
                del unsent[: offer(self._sink, unsent)]
            elif data:
                unsent += data[offer(self._sink, data) :]
            if len(unsent) > UNREAD_LIMIT:
                self._terminate("runtime_error", left_unread())
            if unsent and not was_full:
                poll.register(self._sink, select.POLLOUT)
            elif was_full and not unsent:
                poll.unregister(self._sink)
            if self._has_input_ended and not unsent and self._sink >= 0:
                posix.close(self._sink)
                self._sink = -1
                self._tell(INPUT_ENDED)

    def _pass_output(self) -> NoReturn:
        checksum, most = 0, self._rules["output"]
        while data := _read(self._source):
            with self._lock:
                if reason := self._clock.note_answer():
                    self._terminate("time_limit", reason)
            self._printed += len(data)
            if self._printed > most:
                self._terminate("output_limit", f"By turn {self._clock.turn} it printed more than {most} bytes.")
            self._page[CHECKSUM] = checksum = zlib.crc32(data, checksum)
            try:
                while data:
                    data = data[posix.write(1, data) :]
            except ConnectionError:
                _end_as(-_signal.SIGPIPE)
            # The engine may have been slow to read, which is not the bot's time.
            self._clock.restart()
        # A sandbox that the kernel has killed gives no status, and neither does a bot that does not build.
        status = int(_read(self._control) or -_signal.SIGKILL)
        if not self._has_input_ended and not self._was_told_to_end:
            self._tell("runtime_error" if status else LEFT, f"{ENDED} in turn {self._clock.turn}.")
        _end_as(status)

    def _terminate(self, verdict: str, reason: str) -> NoReturn:
        """Ends as if killed. The supervisor then kills the bot, which is at fault unless the engine was done."""
        if not self._was_told_to_end and not (self._has_input_ended and self._printed):
            self._tell(verdict, reason)
        _end_as(-_signal.SIGKILL)

    def _tell(self, news: str, reason: str = "") -> None:
        self._supervisor.send(marshal.dumps((news, reason)))


def _read(fd: int) -> bytes:
    try:
        return posix.read(fd, 65536)
    except ConnectionError:
        return b""


def _end_as(status: int) -> NoReturn:
    """Ends this process with an exit status, or by the signal that is minus the status."""
    if status < 0:
        # Only the main thread may take a handler away, but a new program has none.
        posix.execv("/bin/sh", ["sh", "-c", f"kill {status} $$; exit {128 - status}"])
    posix._exit(status)


def main() -> None:
    supervisor = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    supervisor.connect(ADDRESS)
    supervisor.send(marshal.dumps((int(sys.argv[1]), posix.getpid(), len(sys.argv) > 2)))
    rules, attached, _, _ = supervisor.recvmsg(4096, _socket.CMSG_SPACE(16))
    Relay(supervisor, [fd for *_, fds in attached for fd in memoryview(fds).cast("i")], marshal.loads(rules)).run()
