"""Reads a folder on disk as git would commit it, and writes one."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.model import wording
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree, blob_id
from pipeline.repos.git import UPDATE_SUBMODULES

if TYPE_CHECKING:
    import pygit2

MAX_FILES = 200_000


def read_folder(folder: Path) -> Tree:
    """Without what git ignores, such as the leftovers of a build, which the server will never see."""
    folder = folder.resolve()
    repo = _work_tree(folder)
    files: dict[str, File] = {}
    for path, entry in _walk(folder, "", None if repo and _ignored(repo, str(folder), True) else repo):
        if len(files) == MAX_FILES:
            raise BadInput(f"{folder} holds more than {MAX_FILES} files. Is it the folder that you meant?")
        if entry.is_symlink():
            files[path] = replace(File.of(os.fsencode(os.readlink(entry))), link=True)
        elif entry.is_file():
            files[path] = read_file(entry.path)
    return Tree(files)


def read_file(path: str) -> File:
    try:
        with open(path, "rb", buffering=0) as file:
            info = os.fstat(file.fileno())
            digest = hashlib.sha1(b"blob %d\0" % info.st_size)
            while piece := file.read(1 << 16):
                digest.update(piece)
    except OSError as error:
        raise BadInput(f"{wording.printable(path)} cannot be read: {error.strerror}.") from None

    def read() -> bytes:
        with open(path, "rb", buffering=0) as file:
            content = file.readall()
        # A result is stored under the hash, so it must never come from other content.
        if blob_id(content) != digest.hexdigest():
            raise OSError(f"{path} changed while it was in use. Try again.")
        return content

    return File(digest.hexdigest(), info.st_size, read, bool(info.st_mode & 0o100))


def write_folder(files: Tree, folder: Path) -> None:
    """As plain files, whatever they were."""
    for path, file in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(file.read())


def _walk(folder: Path, prefix: str, repo: pygit2.Repository | None) -> Iterator[tuple[str, os.DirEntry[str]]]:
    for entry in os.scandir(folder):
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.name in (".git", ".dome") or (repo and _ignored(repo, entry.path, is_folder)):
            continue
        if not is_folder:
            yield prefix + entry.name, entry
        elif ((path := Path(entry)) / ".git").exists():
            yield from _walk(path, f"{prefix}{entry.name}/", _work_tree(path))
        elif repo and entry.path.isprintable() and str(path.relative_to(repo.workdir)) in repo.index:
            raise BadInput(f"{prefix}{entry.name} is a submodule that is not checked out. Run: {UPDATE_SUBMODULES}")
        else:
            yield from _walk(path, f"{prefix}{entry.name}/", repo)


def _work_tree(folder: Path) -> pygit2.Repository | None:
    if not any((path / ".git").exists() for path in (folder, *folder.parents)):
        return None
    import pygit2

    try:
        repo = pygit2.Repository(folder)
    except pygit2.GitError:
        return None
    return repo if repo.workdir and folder.is_relative_to(repo.workdir) else None


def _ignored(repo: pygit2.Repository, path: str, is_folder: bool) -> bool:
    inside = f"{path}/"[len(repo.workdir) : None if is_folder else -1]
    if not inside or not inside.isprintable() or not repo.path_is_ignored(inside):
        return False
    # What was added by force is committed all the same.
    return not any(entry.path.startswith(inside) for entry in repo.index) if is_folder else inside not in repo.index
