"""Notices edits to the working folder's `theme/`, which show without being committed."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.repos.folders import read_folder

log = logging.getLogger(__name__)
# An editor saves a file in several steps.
_SETTLING = 0.2
_CHANGES = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]


@asynccontextmanager
async def watching_theme(
    contest: Path, check: Callable[[Tree], None], edited: Callable[[Tree], None]
) -> AsyncIterator[None]:
    """Calls `edited` in the event loop, with each new state of the folder that passes `check`."""
    loop, stirred, observer = asyncio.get_running_loop(), asyncio.Event(), Observer()
    folder = contest.resolve() / "theme"

    class Handler(events.FileSystemEventHandler):
        def on_any_event(self, event: events.FileSystemEvent) -> None:
            if any(Path(str(path)).is_relative_to(folder) for path in (event.src_path, event.dest_path)):
                loop.call_soon_threadsafe(stirred.set)

    def look() -> Tree:
        """The folder may have been made or replaced, so it is watched anew."""
        observer.unschedule_all()
        # Not the whole contest folder: its state has thousands of folders.
        observer.schedule(Handler(), str(folder.parent), event_filter=_CHANGES)
        if not folder.is_dir():
            return Tree()
        observer.schedule(Handler(), str(folder), recursive=True, event_filter=_CHANGES)
        return read_folder(folder)

    def taken(tree: Tree) -> Tree:
        check(tree)
        # What is in use must not change with the next edit.
        return Tree({path: replace(File.of(file.read()), link=file.link) for path, file in tree.items()})

    async def follow(seen: str | None) -> None:
        while await stirred.wait():
            await asyncio.sleep(_SETTLING)
            stirred.clear()
            try:
                if (tree := await asyncio.to_thread(look)).id != seen:
                    edited(await asyncio.to_thread(taken, tree))
                    seen = tree.id
                    log.info("The site shows theme/ as it is in the working folder.")
            except (BadInput, OSError) as error:
                log.error("The edit to theme/ is not shown. %s", error)

    observer.start()
    first = None
    try:
        with suppress(BadInput):
            first = (await asyncio.to_thread(look)).id
    except OSError as error:
        log.info("theme/ is not watched (%s), so edits to it show only once they are deployed.", error)
    follower = asyncio.create_task(follow(first))
    try:
        yield
    finally:
        follower.cancel()
        observer.stop()
        observer.join()
