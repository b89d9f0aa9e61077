"""The referee's end of the bots' pipes: the protocol, and each bot's clock.

It runs in the design's sandbox, so it imports nothing of ours. A long match is spent in `Table`. A seat's command
imports it too, and `os` would add a tenth to that command's start.
"""

from __future__ import annotations

import mmap
import posix
import select
from time import monotonic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from pipeline.sdk import Agent

# The slots of the page that a bot's sandbox shares with us.
CPU, STARVED, STOP = range(3)
METER_SIZE = 24
UNREAD_LIMIT = 32 << 20
TURN_LIMIT = 1 << 20
# How often we look at the clocks of the bots that have not answered.
GLANCE_MS = 10
# So begins the reason of a bot that has ended by itself. The server adds how, which only it knows.
ENDED = "Its program ended"


class Seat:
    """One bot as the referee sees it: its pipes, its clock, and what it has printed."""

    def __init__(self, agent: Agent, fds: list[int], rules: dict[str, Any]) -> None:
        self.agent, self.id = agent, agent.id
        self.source, self.sink, page = fds
        for fd in (self.source, self.sink):
            posix.set_blocking(fd, False)
        self.meter = memoryview(mmap.mmap(page, METER_SIZE)).cast("d")
        # What its pipe has had no room for.
        self.unsent = bytearray()
        self.is_due = self.has_left = False
        # An unfinished line, and whether it began after the bot's turn had ended.
        self.tail, self.tail_is_late = b"", False
        # The lines of this turn, which become its commands when the turn ends.
        self.lines: list[bytes] = []
        self.commands: list[tuple[str, int]] = []
        # How many bytes the bot has printed in this turn, and in the whole match.
        self.received = self.printed = 0
        self.bank: float = rules["bank"]
        self.total = self.cpu = self.starved = 0.0
        self.verdict = ""


class Table:
    """The seats of one match, which take each turn together: first `send`, and then `answers`.

    Every bot waits from the last answer to the next message, so what can be done later is left to `answers`.
    """

    def __init__(self, seats: list[Seat], rules: dict[str, Any]) -> None:
        self.seats = seats
        self._rules = rules
        self._most_lines: int = rules["lines"] or 1 << 62
        self._finish: bytes = rules["finish"].encode()
        self._delimiter: str = rules["delimiter"]
        self._most_printed: int = rules["output"]
        self._most_seconds: float = rules["match"] + rules["startup"]
        # The turn's number, the seconds that it gives, and how many bots have yet to answer.
        self._turn, self._allowed, self._due = 0, 0.0, 0
        # The seats by each descriptor that we watch: a source until its bot has left, and a sink that is full.
        self._watched: dict[int, Seat] = {}
        self._poll = select.poll()
        for seat in seats:
            self._watch(seat.source, seat, select.POLLIN)

    def send(self, number: int, messages: list[tuple[int, str]]) -> None:
        """Starts the turn of this number."""
        self._turn = number
        if number > 1 and (events := self._poll.poll(0)):
            self._attend(events, 0.0)
        texts = [""] * len(self.seats)
        for agent, text in messages:
            texts[agent] += f"{text}\n"
        for seat in self.seats:
            if seat.agent.terminated or seat.has_left:
                verdict = "wrong_answer" if seat.agent.terminated else "runtime_error"
                self._terminate(seat, verdict, f"{ENDED} before turn {number}.")
                self._leave(seat)
            elif data := texts[seat.id].encode("utf-8", "replace"):
                taken = 0 if seat.unsent else offer(seat.sink, data)
                if taken < len(data):
                    self._keep(seat, data[taken:])

    def answers(self) -> list[tuple[str, int]]:
        """Waits until every live bot has answered or been terminated, and returns their commands."""
        self._allowed = self._rules["turn"] + (self._rules["startup"] if self._turn == 1 else 0)
        for seat in self.seats:
            if not seat.verdict:
                seat.is_due, seat.lines, seat.commands = True, [], []
                seat.received, seat.starved = 0, seat.meter[STARVED]
                self._due += 1
        began, next_glance = monotonic(), GLANCE_MS / 1000
        while self._due:
            events = self._poll.poll(GLANCE_MS)
            waited = monotonic() - began
            self._attend(events, waited)
            if waited >= next_glance:
                next_glance = waited + GLANCE_MS / 1000
                for seat in self.seats:
                    if seat.is_due:
                        self._charge(seat, waited)
        commands = []
        for seat in self.seats:
            commands += seat.commands
        return commands

    def _keep(self, seat: Seat, data: bytes) -> None:
        """Keeps what a bot's pipe has no room for, until it has."""
        seat.unsent += data
        self._watch(seat.sink, seat, select.POLLOUT)
        if len(seat.unsent) > UNREAD_LIMIT:
            self._terminate(seat, "runtime_error", left_unread())

    def _attend(self, events: list[tuple[int, int]], waited: float) -> None:
        """Reads or writes each pipe that is ready."""
        for fd, _ in events:
            if not (seat := self._watched.get(fd)):
                continue  # Its bot has been terminated since the poll.
            if fd == seat.sink:
                del seat.unsent[: offer(fd, seat.unsent)]
                if not seat.unsent:
                    self._forget(fd)
                continue
            was_due = seat.is_due
            self._read(seat)
            if was_due and not seat.is_due:
                self._charge(seat, waited)

    def _read(self, seat: Seat) -> None:
        """Reads a bot's output, and ends its turn if that is whole. What it prints when nothing is due is dropped."""
        try:
            data = posix.read(seat.source, 65536)
        except BlockingIOError:
            return  # It has read its own output back.
        if not data or seat.verdict:
            # A bot that answers its last turn and ends at once has still answered.
            if seat.is_due:
                self._terminate(seat, "runtime_error", f"{ENDED} in turn {self._turn}.")
            self._leave(seat)
            return
        seat.received += len(data)
        seat.printed += len(data)
        # The cap on the whole keeps one bot from using up the design's time.
        if seat.received > TURN_LIMIT or seat.printed > self._most_printed:
            limits = f"{TURN_LIMIT} bytes in a turn, or {self._most_printed} in the match"
            self._terminate(seat, "output_limit", f"In turn {self._turn} it printed more than {limits}.")
            return
        lines = (seat.tail + data).replace(b"\r\n", b"\n").split(b"\n")
        seat.tail = lines.pop()
        if seat.tail_is_late and lines:
            del lines[0]
            seat.tail_is_late = False
        if seat.is_due:
            if is_finished := self._finish in lines:
                del lines[lines.index(self._finish) :]
            seat.lines += filter(None, lines)
            if is_finished or len(seat.lines) >= self._most_lines:
                self._end_turn(seat)
        if seat.tail and not seat.is_due:
            seat.tail, seat.tail_is_late = b"", True

    def _end_turn(self, seat: Seat) -> None:
        seat.is_due = False
        self._due -= 1
        try:
            text = b"\n".join(seat.lines[: self._most_lines]).decode()
        except UnicodeDecodeError:
            self._terminate(seat, "runtime_error", f"In turn {self._turn} it printed bytes that are not UTF-8 text.")
            return
        for piece in text.replace(self._delimiter, "\n").split("\n"):
            if piece:
                seat.commands.append((piece, seat.id))

    def _charge(self, seat: Seat, waited: float) -> None:
        """Terminates a bot that is out of time. If its turn has ended in time, it pays for the turn."""
        cpu, allowed = seat.meter[CPU], self._allowed
        used = waited - (seat.meter[STARVED] - seat.starved)
        # All CPU time since its last answer counts, even during a rival's turn.
        if cpu - seat.cpu > used:
            used = cpu - seat.cpu
        if used > allowed + seat.bank:
            self._terminate(seat, "time_limit", too_slow_in_turn(self._turn, used, allowed, seat.bank))
        elif (total := seat.total + used) > self._most_seconds:
            self._terminate(seat, "time_limit", too_slow_in_all(self._turn, total, self._rules))
        elif not seat.is_due:
            seat.total, seat.cpu = total, cpu
            if used > allowed:
                seat.bank -= used - allowed

    def _terminate(self, seat: Seat, verdict: str, reason: str) -> None:
        if seat.verdict:
            return
        seat.verdict = verdict
        seat.agent.terminated = seat.agent.terminated or reason
        seat.meter[STOP] = 1.0
        if seat.is_due:
            self._due -= 1
        seat.is_due, seat.lines, seat.commands, seat.unsent = False, [], [], bytearray()
        self._forget(seat.sink)

    def _leave(self, seat: Seat) -> None:
        seat.has_left = True
        self._forget(seat.source)

    def _watch(self, fd: int, seat: Seat, events: int) -> None:
        self._watched[fd] = seat
        self._poll.register(fd, events)

    def _forget(self, fd: int) -> None:
        if self._watched.pop(fd, None):
            self._poll.unregister(fd)


def too_slow_in_turn(turn: int, used: float, allowed: float, bank: float) -> str:
    return f"In turn {turn} it took {used:.2f} s, and the limit was {allowed:g} s, with {bank:.2f} s left in its bank."


def too_slow_in_all(turn: int, total: float, rules: dict[str, Any]) -> str:
    limit = f"{rules['match']:g} s and {rules['startup']:g} s to start"
    return f"By turn {turn} it took {total:.2f} s, and a match gives {limit}."


def left_unread() -> str:
    return f"It left more than {UNREAD_LIMIT >> 20} MiB of its input unread."


def offer(pipe: int, data: bytes | bytearray) -> int:
    """Returns how much of the data a pipe takes without blocking. One that nobody reads takes it all."""
    try:
        return posix.write(pipe, data)
    except BlockingIOError:
        return 0
    except BrokenPipeError:
        return len(data)
