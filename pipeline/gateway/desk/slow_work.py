"""Work that a form begins and that may take minutes. Its page then shows how it goes."""

import asyncio
from collections.abc import Coroutine
from typing import Any, Generic, TypeVar

from pipeline.background import BackgroundTasks
from pipeline.model.errors import BadInput, describe
from pipeline.progress import Progress, watched_by
from pipeline.views.desk import Work

T = TypeVar("T")
_PATIENCE_SECONDS = 2


class SlowWork(Generic[T]):
    """One piece of work in the background. `name` tells its page what the work is."""

    def __init__(self, name: str, tasks: BackgroundTasks, work: Coroutine[Any, Any, T]) -> None:
        self.name = name
        self._problems: tuple[str, ...] = ()
        self._result: T | None = None
        self._progress = Progress()
        self._task = tasks.start(self._run(work))

    @property
    def is_running(self) -> bool:
        return not self._task.done()

    def progress(self) -> Work:
        return Work(self.name, self.is_running, self._problems, self._result, self._progress.report())

    async def wait_briefly(self) -> bool:
        """Tells whether the work has ended within a moment. Raises BadInput if it has failed by then."""
        await asyncio.wait([self._task], timeout=_PATIENCE_SECONDS)
        if problems := self._problems:
            self._problems = ()  # The form tells of them, so the page need not.
            raise BadInput(*problems)
        return not self.is_running

    async def stop(self) -> None:
        self._task.cancel()
        await self.wait_briefly()

    async def _run(self, work: Coroutine[Any, Any, T]) -> None:
        try:
            with watched_by(self._progress):
                self._result = await work
        except BadInput as error:
            self._problems = error.problems
        except Exception as error:
            self._problems = (describe(error),)
            raise
