"""How far long work has come. The work says so here, and whoever waits for it watches: a terminal or the jury's page.

Each watcher has its own `Progress`, which follows the work into the tasks and threads that asyncio starts for it.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Report(NamedTuple):
    """How the work stands at one moment. With no `step`, it has nothing to show."""

    step: str
    # From 0 to 1, or None for a step that cannot tell.
    share: float | None
    jobs_done: int
    jobs_left: int


class Progress:
    """The work keeps this up to date, and another thread may ask for its report at any time."""

    def __init__(self) -> None:
        self.jobs_done = 0
        self.begin("")

    def begin(self, step: str, total: float = 0, count_jobs_left: Callable[[], int] = lambda: 0) -> None:
        """Starts a step that is over when `advance` has added up to `total`. With no total, it has no share."""
        self._step, self._done, self._total, self._count_jobs_left = step, 0.0, total, count_jobs_left

    def advance(self, amount: float = 1) -> None:
        self._done += amount

    def through(self, step: str, items: Collection[T]) -> Iterator[T]:
        """Starts a step, and yields the items that it consists of."""
        self.begin(step, len(items))
        for item in items:
            yield item
            self.advance()

    def report(self) -> Report:
        share = min(self._done / total, 1) if (total := self._total) else None
        return Report(self._step, share, self.jobs_done, self._count_jobs_left())

    def relay(self, report: Report) -> None:
        """Takes over the report of work that another process is doing."""
        self.begin(report.step, 0 if report.share is None else 1, lambda: report.jobs_left)
        self._done, self.jobs_done = report.share or 0, report.jobs_done


_UNWATCHED = Progress()
_current = ContextVar("progress", default=_UNWATCHED)


def current() -> Progress:
    """Returns the progress of the work that calls this."""
    return _current.get()


@contextmanager
def watched_by(progress: Progress) -> Iterator[None]:
    """Has the work within the block keep `progress` up to date."""
    token = _current.set(progress)
    try:
        yield
    finally:
        _current.reset(token)
