"""Puts off deleting files. Where a disk is told of each block that is freed, that takes longer than writing a page."""

import os
import shutil
import tempfile
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_MAX_BACKLOG = 4


class Trash:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sweepers: deque[threading.Thread] = deque()
        for leftover in folder.glob("trash-*"):
            self._sweep(str(leftover))

    @contextmanager
    def holding(self, paths: Sequence[str]) -> Iterator[None]:
        """Keeps a link to each file while it is replaced or removed, and drops the links in the background."""
        bag = tempfile.mkdtemp(prefix="trash-", dir=self._folder)
        try:
            for number, path in enumerate(paths):
                with suppress(OSError):
                    os.link(path, f"{bag}/{number}")
            yield
        finally:
            self._sweep(bag)

    def _sweep(self, bag: str) -> None:
        if len(self._sweepers) == _MAX_BACKLOG:
            self._sweepers.popleft().join()
        self._sweepers.append(threading.Thread(target=shutil.rmtree, args=(bag, True), daemon=True))
        self._sweepers[-1].start()
