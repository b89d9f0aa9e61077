"""Runs `dome` with a real terminal as its stderr."""

import os
import pty
import re
import select
import subprocess
import termios
from contextlib import contextmanager, suppress

from tests.support.commands import DOME, ENV, until


class Terminal:
    def __init__(self, process, screen):
        self.process, self._screen = process, screen
        self._received = b""

    def read(self):
        """All that has been written to it so far, with its escapes."""
        # Reading fails once the command has ended.
        with suppress(OSError):
            while select.select([self._screen], [], [], 0)[0]:
                self._received += os.read(self._screen, 65536)
        return self._received.decode(errors="replace")

    def until(self, pattern):
        until(lambda: re.search(pattern, _without_escapes(self.read())))

    def left_on_screen(self):
        """Waits for the command to end, and returns the lines that it has not erased."""
        until(lambda: self.read() and self.process.poll() is not None)
        lines = [""]
        for piece in re.split(r"(\n|\x1b\[1A|\x1b\[2K)", self.read()):
            if piece == "\n":
                lines.append("")
            elif piece == "\x1b[1A":
                assert not lines.pop()
            else:
                lines[-1] = "" if piece == "\x1b[2K" else lines[-1] + _without_escapes(piece).replace("\r", "")
        return [line for line in lines if line]


def _without_escapes(text):
    return re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", text)


@contextmanager
def dome_on_a_terminal(folder, *argv, stdout=None):
    """Its stdout is the terminal too, unless another is given. The command is killed at the end of the block."""
    screen, line = pty.openpty()
    termios.tcsetwinsize(line, (24, 80))
    command, env = [*DOME, "-C", folder, *argv], ENV | {"TERM": "xterm"}
    with subprocess.Popen(command, env=env, stdin=line, stdout=stdout or line, stderr=line) as process:
        os.close(line)
        try:
            yield Terminal(process, screen)
        finally:
            process.kill()
            os.close(screen)
