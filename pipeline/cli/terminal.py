"""Prints to the terminal. Whatever came from a file or a team is shown as text, never as escapes."""

import json
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from pipeline.cli import progress_bar
from pipeline.wording import printable, table


def say(*texts: str, stream: TextIO | None = None) -> None:
    for text in texts:
        _write("\n".join(map(printable, text.split("\n"))), stream or sys.stdout)


def _write(text: str, stream: TextIO) -> None:
    with _writing_to(stream):
        print(text, file=stream, flush=True)


@contextmanager
def _writing_to(stream: TextIO) -> Iterator[None]:
    """Clears the progress bar meanwhile. If the reader has gone, as `head` does, the rest of the output is dropped."""
    try:
        with progress_bar.cleared():
            yield
    except BrokenPipeError:
        # What is still in the buffer would fail again at the exit, and change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def complain(*texts: str) -> None:
    say(*texts, stream=sys.stderr)


def say_json(value: object, compact: bool = False) -> None:
    _write(json.dumps(value, indent=None if compact else 2), sys.stdout)


def say_report(report: object, as_json: bool, *texts: str) -> None:
    """Prints a report as JSON, or else the texts that put it into words."""
    if as_json:
        say_json(report)
    else:
        say(*texts)


def say_file(content: bytes) -> None:
    with _writing_to(sys.stdout):
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


def say_table(rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    if lines := table(rows, indent):
        _write("\n".join(lines), sys.stdout)


def show_log() -> None:
    """Sends the server's log to stderr. Each line starts with its time, but for the notices of the launch."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            complain(record.getMessage() if record.name == "pipeline.notices" else self.format(record))

    logging.basicConfig(handlers=[Handler()], format="%(asctime)s  %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("pipeline").setLevel(logging.INFO)
    # On a full disk, a file fails a second time when it is thrown away. The first failure is in the log.
    sys.unraisablehook = lambda lost: None if isinstance(lost.exc_value, OSError) else sys.__unraisablehook__(lost)
