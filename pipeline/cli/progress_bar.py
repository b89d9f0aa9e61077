"""Draws a command's progress on stderr, if that is a terminal. Quick work shows nothing, and never imports rich."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pipeline import wording
from pipeline.progress import Progress, Report, watched_by

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_DRAWINGS = 0.2
_BAR_WIDTH = 20


class _Line:
    """The terminal's last line, which has the bar until something else is to be printed."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._live: Live | None = None

    def draw(self, bar: "Table") -> None:
        from rich.console import Console
        from rich.live import Live

        with self._lock:
            if not self._live:
                console = Console(stderr=True)
                self._live = Live(
                    console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
                )
                self._live.start()
                # Ctrl-Z or a kill would leave it hidden.
                console.show_cursor()
            self._live.update(bar, refresh=True)

    @contextmanager
    def cleared(self) -> Iterator[None]:
        """Takes the bar away, and keeps it away until the block ends."""
        with self._lock:
            if self._live:
                self._live.stop()
                self._live = None
            yield


_line = _Line()
cleared = _line.cleared


@contextmanager
def shown() -> Iterator[None]:
    """Shows how far the work in the block has come, and leaves no trace of that."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    progress, is_over, began = Progress(), threading.Event(), time.monotonic()

    def follow() -> None:
        is_over.wait(_QUIET_SECONDS - _SECONDS_BETWEEN_DRAWINGS)
        while not is_over.wait(_SECONDS_BETWEEN_DRAWINGS):
            if (report := progress.report()).step:
                _line.draw(_bar(report, time.monotonic() - began))

    (thread := threading.Thread(target=follow)).start()
    try:
        with watched_by(progress):
            yield
    finally:
        is_over.set()
        thread.join()
        with cleared():
            pass


def _bar(report: Report, seconds: float) -> "Table":
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    figures = [] if report.share is None else [f"{int(100 * report.share)}%"]
    if report.jobs_done:
        figures.append(f"{wording.count(report.jobs_done, 'job')} done")
    if report.jobs_left:
        figures.append(f"{wording.count(report.jobs_left, 'job')} left")
    figures.append(wording.duration(seconds))
    step, rest = (Text(wording.printable(text), no_wrap=True) for text in (report.step, ", ".join(figures)))
    row = Table.grid(padding=(0, 1))
    row.add_row(step, ProgressBar(None if report.share is None else 1, report.share or 0, _BAR_WIDTH), rest)
    return row
