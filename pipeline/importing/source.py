"""The folder or zip that is imported. It is only ever read, and no link in it is followed on disk."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from pipeline import progress, wording
from pipeline.kinds.archives import read_zip
from pipeline.model.errors import BadInput, located
from pipeline.model.files import File, Tree
from pipeline.model.limits import MIB
from pipeline.parsing.links import Resolver
from pipeline.repos import staging
from pipeline.repos.disk import hash_file
from pipeline.repos.folders import MAX_FILES, on_disk, only_pointers, read_folder
from pipeline.repos.lfs import pointer_in

# Of a file of settings or teams, which is read into memory.
MAX_TEXT = 16 * MIB
# Of all the zips in a source together.
MAX_UNZIPPED = 16 * 1024 * MIB
_LONGEST_LINK = 4096
# A repository within a challenge could have git run the programs that its config names. These are its spellings.
_NEVER_TAKEN = re.compile(r"(^|[/\\])((\.git|git~1)[. ]*([/\\:]|$)|\.(dome|gitmodules)(/|$))", re.IGNORECASE)


class Source:
    """The files of a source. It keeps track of those that are used, so that the rest can be listed."""

    def __init__(self, name: str, files: Tree, folder: Path | None = None) -> None:
        self.name = name
        self.files = files.where(lambda path: not _NEVER_TAKEN.search(path))
        self.notes: list[str] = []
        self._folder = folder
        self._unused = set(files)
        self._unzipped = 0
        self._room_for_links = MAX_FILES

    def first(self, *paths: str) -> str | None:
        return next((path for path in paths if path in self.files), None)

    def read(self, path: str) -> bytes:
        """Returns a file of settings or teams."""
        if (file := self._file(path)).size > MAX_TEXT:
            raise BadInput(f"{path} is over {wording.size(MAX_TEXT)}, the limit for settings or teams. Shrink it.")
        return file.read()

    def folder(self, path: str) -> Tree:
        """Returns all the files in a folder, or with "" in the source, even those that git ignores."""
        return self._taken(self.files.under(path) if path else self.files, path)

    def folder_as_committed(self, path: str) -> Tree:
        """Returns the files in a folder, less those that its repository ignores, such as what a build has left."""
        files = self.files.under(path)
        if self._folder and staging.work_tree_of(self._folder / path):
            files = files.where(read_folder(self._folder / path).__contains__)
        return self._taken(files, path)

    def inner_zip(self, path: str) -> "Source":
        inner = _of_zip(self._file(path), path)
        self._unzipped += sum(file.size for file in inner.files.values())
        if self._unzipped > MAX_UNZIPPED:
            raise BadInput(f"The zips hold over {wording.size(MAX_UNZIPPED)} together. Unpack them first.")
        return inner

    def unused(self) -> list[str]:
        """Returns the files that were not used. A folder stands for all in it, if none was."""
        in_use = {parent for path in self.files.keys() - self._unused for parent in _parents(path)}
        tops = (next((f"{up}/" for up in _parents(path) if up not in in_use), path) for path in self._unused)
        return sorted(set(tops))

    def _file(self, path: str) -> File:
        self._unused.discard(path)
        if (file := self.files[path]).link:
            with located(f"{path} is a link to {wording.clip(file.text())}, "):
                target, file = next(self._resolver.follow(path, path, 0))
                if target != path:
                    raise BadInput("which is a folder. Put a file in its place.")
        if pointer_in(file):
            raise only_pointers([path])
        return file

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self.files)

    def _taken(self, files: Tree, folder: str) -> Tree:
        """Puts a copy in place of each link that leads out of the folder, to somewhere else in the source.

        Links within the folder stay, since they show where a public file comes from. So do links that lead nowhere.
        """
        prefix = f"{folder}/" if folder else ""
        self._unused.difference_update(prefix + path for path in files)
        taken, within, copied = dict(files), Resolver(files), []
        for link in (path for path, file in files.items() if file.link):
            if not self._targets(within, link) and (copies := self._targets(self._resolver, prefix + link)):
                del taken[link]
                taken |= {path.removeprefix(prefix): replace(file, origin=None) for path, file in copies.items()}
                self._unused.difference_update(file.origin for file in copies.values())
                copied.append(f"{prefix}{link} (from {files[link].text()})")
        if copied:
            self.notes.append(f"Copies stand in place of links out of {folder}: {wording.some(copied, 10)}.")
        if pointers := [prefix + path for path, file in taken.items() if pointer_in(file)]:
            raise only_pointers(pointers)
        return Tree(taken)

    def _targets(self, resolver: Resolver, link: str) -> dict[str, File]:
        """Returns the files that a link stands for, or none if it does not hold."""
        found: dict[str, File] = {}
        try:
            for path, file in islice(resolver.follow(link, link, 0), self._room_for_links):
                found[path] = file
                self._room_for_links -= 1
        except BadInput:
            found = {}
        if not self._room_for_links:
            raise BadInput(f"With {link}, links stand for {MAX_FILES} files or more, which is the limit. Remove it.")
        return found


def list_folder(folder: Path, contest: Path) -> dict[str, os.DirEntry[str]]:
    """Returns the files and links in a folder by their paths, but for those of a contest that lies within it."""
    found: dict[str, os.DirEntry[str]] = {}
    waiting = [str(folder)]
    while waiting:
        for entry in list(os.scandir(waiting.pop())):
            if entry.name in (".git", ".dome") or entry.path == str(contest):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            elif entry.is_symlink() or entry.is_file():
                found[entry.path.removeprefix(str(folder)).lstrip("/")] = entry
        if len(found) > MAX_FILES:
            raise staging.too_many(folder, MAX_FILES)
    return found


def open_folder(folder: Path, entries: Mapping[str, os.DirEntry[str]]) -> Source:
    progress.current().begin("Reading", sum(entry.stat(follow_symlinks=False).st_size for entry in entries.values()))
    files = {}
    for path, entry in entries.items():
        if file := on_disk(entry):
            files[path] = file
            progress.current().advance(file.size)
    progress.current().begin("Checking")
    return Source(folder.name, Tree(files), folder)


def open_zip(path: Path) -> Source:
    return _of_zip(hash_file(str(path)), path.name)


def _of_zip(file: File, where: str) -> Source:
    progress.current().begin(f"Reading {where}")
    files = read_zip(file, where, with_modes=True)
    if faults := list(_unfit_members(files)):
        raise BadInput(*(f"{where} holds {fault}. Zip it again." for fault in faults[:10]))
    name = re.sub(r"(?i)\.zip$", "", posixpath.basename(where))
    # People often zip the folder, and not what is in it.
    folders = files.by_folder()
    if len(folders) == 1 and "data" not in folders and all("/" in path or path == ".DS_Store" for path in files):
        [(name, files)] = folders.items()
    progress.current().begin("Checking")
    return Source(name, files)


def _unfit_members(files: Tree) -> Iterator[str]:
    """Yields each member of a zip that no folder could hold, such as one that would be written through a link."""
    for path, file in files.items():
        parts = os.fsencode(path).split(b"/")
        if len(path) > 1000 or any(part in (b"", b".") or len(part) > 255 for part in parts):
            yield f'"{wording.clip(path)}", which cannot name a file'
        elif parent := next((parent for parent in _parents(path) if parent in files), None):
            yield f"{wording.clip(path)}, though {wording.clip(parent)} is a file or a link"
        elif file.link and (not 0 < file.size < _LONGEST_LINK or b"\0" in file.read()):
            yield f"{wording.clip(path)} as a link, and its target is no path"


def _parents(path: str) -> Iterator[str]:
    """Yields the folders that a path lies in, the outermost first."""
    return (path[: slash.start()] for slash in re.finditer("/", path))
