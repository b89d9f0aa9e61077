"""Keeps each statement converted for a running server, which never waits long for one."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from pipeline.background import BackgroundTasks
from pipeline.kinds.jobs import Runner
from pipeline.kinds.statements import StatementFiles
from pipeline.model.errors import describe
from pipeline.model.statements import Statement
from pipeline.statements.converting import convert

# A stored conversion is read well within this time. One that takes longer has a program to fetch, or no free core.
_PATIENCE_SECONDS = 2
_RETRY_SECONDS = 300
log = logging.getLogger(__name__)


@dataclass
class _Entry:
    is_tried: asyncio.Event = field(default_factory=asyncio.Event)
    patient_until: float = field(default_factory=lambda: time.monotonic() + _PATIENCE_SECONDS)
    # Until it is converted, this is None, or the statement as it was typed.
    statement: Statement | None = None


class StatementLibrary:
    """Converts each statement once, and shares that among all versions in which its challenge is unchanged."""

    def __init__(self, run: Runner, tasks: BackgroundTasks) -> None:
        # This event is set when a statement that was given out as typed has been converted.
        self.has_caught_up = asyncio.Event()
        self._run, self._tasks = run, tasks
        self._entries: WeakKeyDictionary[StatementFiles, _Entry] = WeakKeyDictionary()

    async def of(self, challenges: Mapping[str, StatementFiles]) -> dict[str, Statement]:
        """Returns the statements by name. One that is not converted in time is given as it was typed."""
        for name, files in challenges.items():
            if files not in self._entries:
                self._entries[files] = entry = _Entry()
                self._tasks.start(self._convert(name, files, entry))
        return {name: await self._latest(name, files) for name, files in challenges.items()}

    async def _latest(self, name: str, files: StatementFiles) -> Statement:
        entry = self._entries[files]
        if entry.statement is None:
            with suppress(TimeoutError):
                await asyncio.wait_for(entry.is_tried.wait(), entry.patient_until - time.monotonic())
        if entry.statement is None:
            typed = await _as_typed(name, files)
            entry.statement = typed if entry.statement is None else entry.statement
        return entry.statement

    async def _convert(self, name: str, files: StatementFiles, entry: _Entry) -> None:
        while True:
            try:
                statement = await convert(files, self._run)
                break
            except Exception as error:
                log.warning("The statement of %s is shown as it was typed, for now. %s", name, describe(error))
            finally:
                entry.is_tried.set()
            await asyncio.sleep(_RETRY_SECONDS)
        if entry.statement is not None:
            self.has_caught_up.set()
        entry.statement = statement


async def _as_typed(name: str, files: StatementFiles) -> Statement:
    """Returns what can be shown with no program to convert it. A contest goes on whatever is wrong with a statement."""
    try:
        return await convert(files, None)
    except Exception as error:
        log.error("The statement of %s cannot be shown. %s", name, describe(error))
        return Statement()
