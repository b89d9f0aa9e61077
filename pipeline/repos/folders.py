"""Reads a folder on disk as git would commit it, and writes one."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline import wording
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.model.streams import abridged
from pipeline.repos import staging
from pipeline.repos.disk import hash_file
from pipeline.repos.git import UPDATE_SUBMODULES
from pipeline.repos.lfs import Pointer, pointer_in
from pipeline.repos.lfs_versions import store_of_checkout

MAX_FILES = 200_000


@dataclass(frozen=True)
class WorkingFolder:
    """A folder as git would commit it."""

    files: Tree
    # The paths whose content on disk is not what git would commit, by more than line ends.
    altered: list[str]


def read_folder(folder: Path, is_trusted: bool = False) -> Tree:
    """Returns the files that the server would read if all that is in the folder were committed."""
    return read_working_folder(folder, is_trusted).files


def read_working_folder(folder: Path, is_trusted: bool = False) -> WorkingFolder:
    """Reads through git's ignore rules, attributes, modes and submodules. Its filters run only if it `is_trusted`."""
    reader = _Reader(folder.resolve(), is_trusted)
    reader.read(reader.top)
    if reader.lacking:
        raise only_pointers(sorted(reader.lacking))
    return WorkingFolder(Tree(reader.files), sorted(reader.altered))


def read_file(path: str) -> File:
    """Returns one file as it is on disk, unless it is a Git LFS pointer."""
    if pointer_in(file := hash_file(path)):
        raise only_pointers([path])
    return file


def write_folder(files: Tree, folder: Path) -> None:
    """Writes the files into `folder` as plain files, even those that are links or executable."""
    for path, file in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("wb") as target:
            target.writelines(file.pieces())


@dataclass
class _Reader:
    top: Path
    is_trusted: bool
    files: dict[str, File] = field(default_factory=dict)
    altered: list[str] = field(default_factory=list)
    # The Git LFS pointers whose files are not on this machine.
    lacking: list[str] = field(default_factory=list)

    def read(self, folder: Path) -> None:
        if root := staging.work_tree_of(folder):
            with staging.staged(root, folder, self.is_trusted, MAX_FILES - len(self.files)) as staged:
                self._read_staged(staged)
        else:
            self._read_plain(folder)

    def _read_plain(self, folder: Path) -> None:
        for path in list(os.scandir(folder)):
            if path.name in (".git", ".dome"):
                continue
            if len(self.files) == MAX_FILES:
                raise staging.too_many(self.top, MAX_FILES)
            if file := on_disk(path):
                self.files[self._name(path)] = file
                if pointer_in(file):
                    self.lacking.append(self._name(path))
            elif Path(path, ".git").exists():
                self.read(Path(path))
            elif path.is_dir():
                self._read_plain(Path(path))

    def _read_staged(self, staged: staging.Staged) -> None:
        entries = {
            staged.root / name: entry for name, entry in staged.entries.items() if ".dome" not in name.split("/")
        }
        for path in [path for path, entry in entries.items() if entry.mode == staging.SUBMODULE]:
            if not (path / ".git").exists():
                name = path.relative_to(staged.root)
                raise BadInput(f"{name} is a submodule that is not checked out. Run: {UPDATE_SUBMODULES}")
            self.read(path)
            del entries[path]
        pointers = {}
        for path, content in self._contents(staged, entries).items():
            mode = entries[path].mode
            file = replace(content, executable=mode == staging.EXECUTABLE, link=mode == staging.LINK)
            self.files[self._name(path)] = file
            if pointer := pointer_in(file):
                pointers[path] = pointer
        if pointers:
            self._follow(staged.root, pointers)

    def _contents(self, staged: staging.Staged, entries: dict[Path, staging.Entry]) -> dict[Path, File]:
        """Takes each file from the disk where that has the staged bytes, and else from git."""
        files = {path: file for path in entries if (file := on_disk(path))}
        differing = {path: each.id for path, each in entries.items() if path not in files or files[path].id != each.id}
        if differing:
            for path, file in zip(differing, staged.files(list(differing.values())), strict=True):
                if path in files and not pointer_in(file) and _but_line_ends(files[path]) != _but_line_ends(file):
                    self.altered.append(self._name(path))
                files[path] = file
        return files

    def _follow(self, root: Path, pointers: dict[Path, Pointer]) -> None:
        """Puts in each Git LFS pointer's place its file, from the work tree or from git-lfs's own store."""
        store = store_of_checkout(root)
        for path, pointer in pointers.items():
            name = self._name(path)
            if source := next(filter(pointer.is_met_by, [path, store.path(pointer.oid)]), None):
                self.files[name] = replace(hash_file(str(source)), executable=self.files[name].executable)
            else:
                self.lacking.append(name)

    def _name(self, path: Path | os.DirEntry[str]) -> str:
        return os.fspath(path).removeprefix(f"{self.top}/")


def on_disk(path: Path | os.DirEntry[str]) -> File | None:
    if path.is_symlink():
        return replace(File.of(os.fsencode(os.readlink(path))), link=True)
    return hash_file(os.fspath(path)) if path.is_file() else None


def _but_line_ends(file: File) -> bytes:
    return abridged(piece.translate(None, b"\r\n") for piece in file.pieces())


def only_pointers(paths: list[str]) -> BadInput:
    return BadInput(
        f"{wording.some(paths, 10)}: only a Git LFS pointer is here, and not the file. "
        "Install git-lfs, and run `git lfs install` and `git lfs pull` in a clone of the repository that holds it."
    )
