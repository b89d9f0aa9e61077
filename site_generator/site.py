"""Writes the site in place, so that any web server can go on serving its folder."""

import os
import time
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path

from pipeline.views.public import PublicView
from site_generator.pages import Source, pages


class Site:
    def __init__(self, folder: Path, staging: Path) -> None:
        """`staging` is a private folder on the same file system."""
        self._folder = folder
        self._staging = staging
        self._time = 0
        self._written: dict[str, Source] = {}

    def write(self, view: PublicView) -> None:
        """Every changed file is finished before the first is moved in, and each move is atomic."""
        # Web servers compare times in whole seconds, so two builds must never share one.
        self._time = max(int(time.time()), self._time + 1)
        wanted = dict(pages(view))
        moves: list[tuple[str, str]] = []
        for path, page in wanted.items():
            if self._written.get(path) != page:
                draft = f"{self._staging}/{len(moves)}"
                with open(draft, "wb") as file:
                    os.fchmod(file.fileno(), 0o644)
                    file.write(page if isinstance(page, bytes) else page.render())
                os.utime(draft, (self._time, self._time))
                moves.append((draft, f"{self._folder}/{path}"))
        before, self._written = self._written, {}
        for draft, target in moves:
            try:
                os.replace(draft, target)
            except FileNotFoundError:
                self._make_folder(Path(target).parent)
                os.replace(draft, target)
        self._remove_stale(before.keys() or self._found(), wanted)
        self._written = wanted

    def _make_folder(self, folder: Path) -> None:
        if not folder.exists():
            self._make_folder(folder.parent)
            folder.mkdir()
            folder.chmod(0o755)

    def _found(self) -> list[str]:
        ours = (*self._folder.glob("team/**/index.html"), *self._folder.glob("challenge/*/replays/*.json"))
        return [str(path.relative_to(self._folder)) for path in ours]

    def _remove_stale(self, paths: Iterable[str], wanted: Container[str]) -> None:
        """Old replays, and the pages of teams that were taken out before the start."""
        for path in sorted((path for path in paths if path not in wanted), key=lambda path: -path.count("/")):
            (self._folder / path).unlink(missing_ok=True)
            with suppress(OSError):
                (self._folder / path).parent.rmdir()
