"""Writes the site in place, so that any web server can go on serving its folder."""

import gzip
import os
import re
import time
from collections.abc import Collection, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.views.scoreboard import Scoreboard
from site_generator.pages import (
    NOT_FOUND,
    PULSE,
    SIGNATURE,
    STANDINGS,
    ReadAttachment,
    Section,
    Sitemap,
    Source,
    content,
)
from site_generator.rendering import Renderer
from site_generator.trash import Trash

# The folders whose every file is ours. Elsewhere, an organiser may keep files of their own.
_FOLDERS = ("team", "challenge", "theme")
# A page of this many bytes gets a compressed copy beside it, which aiohttp and nginx send in its place.
_LARGE, _PACKED = 64 * 1024, ".gz"
_OF_A_STATEMENT = re.compile(r"challenge/[^/]+/files/")


@dataclass
class _Build:
    """What one build is to change in the folder."""

    # The hash of each file as the build will leave it, or None for one that has not been read.
    hashes: dict[str, int | None]
    # The files to remove.
    stale: set[str]
    # Each draft with the path that it is to take, and the files that those replace.
    moves: list[tuple[str, str]] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)


class Site:
    """The site's folder. Files are drafted in `staging`, a private folder on the same file system."""

    def __init__(self, folder: Path, staging: Path, read_attachment: ReadAttachment) -> None:
        self._read_attachment = read_attachment
        self._folder = folder
        self._staging = staging
        self._trash = Trash(staging)
        self._time = 0
        self._renderer: Renderer | None = None
        self._sitemap = Sitemap()
        self._sections: Sequence[Section] = ()
        # The hash of each file in the folder, or None for one that has not been read.
        self._hashes: dict[str, int | None] = {}

    def write(self, view: Scoreboard, renderer: Renderer) -> bool:
        """Writes the changed files, and tells whether any were. All are finished before the first is moved in."""
        # Until this build ends well, nothing is known of the folder.
        before, hashes, self._sections, self._hashes = self._sections, self._hashes, (), {}
        if not hashes or not (self._folder / STANDINGS).exists():
            before, hashes = (), dict.fromkeys(self._found())
        elif renderer is not self._renderer:
            before = ()
        self._advance_time()
        # Most sections are those of the last build, and their files are not even looked at.
        now = self._sitemap.sections(view, renderer)
        wanted, sources = _files_apart(now, before), _files_apart(before, now)
        known = (
            {name for path in sources for name in (path, path + _PACKED) if name in hashes} if before else hashes.keys()
        )
        build = _Build(hashes, stale={path for path in known - wanted.keys() if _is_stale(path, wanted)})
        for path, source in wanted.items():
            # A new time on the pulse tells open pages to look for changes.
            is_signal = path == PULSE and bool(build.moves)
            if path == NOT_FOUND and self._is_organisers(path):
                hashes.pop(path, None)
            elif is_signal or sources.get(path) != source or path not in hashes:
                files = _files(path, content(source, renderer, self._read_attachment))
                if (packed := path + _PACKED) in hashes and packed not in files and packed not in wanted:
                    build.stale.add(packed)
                for name, data in files.items():
                    self._add(build, name, data, even_if_same=is_signal)
        self._carry_out(build)
        self._sections, self._hashes, self._renderer = now, hashes, renderer
        return bool(build.moves or build.stale)

    def _advance_time(self) -> None:
        """Picks the time of this build's files. Web servers compare whole seconds, so no two builds may share one."""
        with suppress(FileNotFoundError):
            self._time = int((self._folder / PULSE).stat().st_mtime)
        self._time = max(int(time.time()), self._time + 1)

    def _add(self, build: _Build, name: str, data: bytes, even_if_same: bool) -> None:
        """Drafts a file, unless the folder has it already with that content."""
        hashes, target = build.hashes, f"{self._folder}/{name}"
        if name in hashes and hashes[name] is None:
            hashes[name] = hash(Path(target).read_bytes())
        if even_if_same or hashes.get(name) != hash(data):
            build.moves.append((self._draft(len(build.moves), data), target))
            if name in hashes:
                build.replaced.append(name)
            hashes[name] = hash(data)

    def _carry_out(self, build: _Build) -> None:
        # Stale files go first: a stale copy would hide its page, and a theme's file may be in the way of a new folder.
        with self._trash.holding([f"{self._folder}/{path}" for path in (*build.stale, *build.replaced)]):
            self._remove(build.stale)
            for path in build.stale:
                del build.hashes[path]
            for draft, target in build.moves:
                _move(draft, target)

    def _is_organisers(self, path: str) -> bool:
        file = self._folder / path
        return file.is_file() and SIGNATURE.strip() not in file.read_bytes()

    def _draft(self, number: int, data: bytes) -> str:
        path = f"{self._staging}/{number}"
        # With a size for the buffer, Python makes fewer system calls.
        with open(path, "wb", buffering=1 << 13) as file:
            file.write(data)
            file.flush()
            os.fchmod(file.fileno(), 0o644)
            os.utime(file.fileno(), (self._time, self._time))
        return path

    def _found(self) -> Iterator[str]:
        for top in _FOLDERS:
            for folder, _, names in os.walk(self._folder / top):
                inside = folder.removeprefix(f"{self._folder}/")
                yield from (f"{inside}/{name}" for name in names)
        yield from (path.name for path in self._folder.glob("*.*") if path.is_file())

    def _remove(self, paths: Collection[str]) -> None:
        """Removes these files, and each folder that this leaves empty."""
        for path in paths:
            with suppress(FileNotFoundError):
                os.unlink(f"{self._folder}/{path}")
        for folder in set(map(os.path.dirname, paths)):
            with suppress(OSError):
                os.removedirs(self._folder / folder)


def _files_apart(ours: Sequence[Section], others: Sequence[Section]) -> dict[str, Source]:
    """Returns the files of the sections that are not also among the others."""
    shared = set(map(id, others))
    return {path: source for section in ours if id(section) not in shared for path, source in section.items()}


def _files(path: str, data: bytes) -> dict[str, bytes]:
    """Returns a file by its path, with a compressed copy if it is large. An author's files are copied as they are."""
    if len(data) < _LARGE or path.endswith(".bin") or path.startswith("theme/") or _OF_A_STATEMENT.match(path):
        return {path: data}
    return {path + _PACKED: gzip.compress(data, 6, mtime=0), path: data}


def _is_stale(path: str, wanted: Container[str]) -> bool:
    """Tells whether a file must go: an old replay, a page of a team or challenge that is gone, or a refrozen reveal."""
    page = path if path.startswith("theme/") else path.removesuffix(_PACKED)
    return page not in wanted and ("/" in page or page == "reveal.html")


def _move(draft: str, target: str) -> None:
    try:
        os.replace(draft, target)
    except FileNotFoundError:
        _make_folder(os.path.dirname(target))
        os.replace(draft, target)


def _make_folder(folder: str) -> None:
    try:
        os.mkdir(folder)
    except FileNotFoundError:
        _make_folder(os.path.dirname(folder))
        os.mkdir(folder)
    os.chmod(folder, 0o755)
