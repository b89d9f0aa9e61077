"""Runs a bot for one match. Whatever referees it needs only the seat's descriptors."""

import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from io import FileIO

from pipeline.kinds.arena.engine.clock import PAGE_SIZE
from pipeline.kinds.jobs import JobTools
from pipeline.kinds.programs import Program
from pipeline.model.limits import Limits
from pipeline.sandbox.box import Box
from pipeline.sandbox.kernel import memfd_create
from pipeline.sandbox.pool import Sandbox
from pipeline.sandbox.runs import Command, Run


@dataclass(frozen=True)
class OpenSeat:
    """A running bot. The seat of one that does not build has no sandbox, and its output has ended."""

    # The bot's output, its input and its meter.
    descriptors: tuple[int, int, int]
    # Our end of its input, for a referee that must be the last to hold it.
    input: FileIO
    # The socket on which its sandbox takes signals, and gives its status.
    control: int
    sandbox: Sandbox | None = None
    box: Box | None = None

    def stop(self) -> None:
        if self.box:
            self.box.stop()

    def finish(self) -> Run | None:
        return self.sandbox.finish() if self.sandbox else None


@contextmanager
def memory_file(content: bytes) -> Iterator[int]:
    """Yields the descriptor of a file with this content, which a sandbox's runner passes on unread."""
    with open(memfd_create("arena"), "r+b") as file:
        file.write(content)
        file.seek(0)
        yield file.fileno()


@contextmanager
def open_seat(bot: Program | None, limits: Limits, log_size: int, tools: JobTools) -> Iterator[OpenSeat]:
    """Starts a bot. Our ends of its pipes stay open, so that it does not die of the referee's end before we stop it."""
    with ExitStack() as stack:
        meter = stack.enter_context(memory_file(bytes(PAGE_SIZE)))
        with ExitStack() as its_ends:
            from_bot, stdout = os.pipe()
            stack.callback(os.close, from_bot)
            its_ends.callback(os.close, stdout)
            stdin, sink = os.pipe()
            to_bot = stack.enter_context(FileIO(sink, "w"))
            its_ends.callback(os.close, stdin)
            control, its_control = socket.socketpair()
            stack.enter_context(control)
            its_ends.enter_context(its_control)
            sandbox = box = None
            if bot and (built := bot.build.products(tools)) is not None:
                pinned = bot.build.toolchain.pinned
                sandbox = stack.enter_context(tools.sandboxes.open(bot.within(limits), pinned, bot.build.key))
                command = Command(bot.command(limits), built, deep_stack=True, log_size=log_size)
                box = sandbox.start(command, {0: stdin, 1: stdout, "meter": meter, "control": its_control.fileno()})
        yield OpenSeat((from_bot, sink, meter), to_bot, control.fileno(), sandbox, box)
