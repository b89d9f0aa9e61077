"""Keeps the products of preparations on disk, for all of a user's processes. A folder is there whole, or not at all."""

import errno
import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pipeline import wording
from pipeline.model.limits import MIB
from pipeline.sandbox.runs import Contents
from pipeline.sandbox.toolchains import make_shared_folder, shared_folder

CAPACITY = 2048 * MIB
# A folder that was used more recently is never removed, since a build may still be reading it.
_IN_USE_SECONDS = 600
# No link comes out of a sandbox. So a file NAME.link asks for a link NAME, to the path that it holds.
_LINK = ".link"


def _private(name: str) -> Path:
    """Returns a path that no sandbox sees. Each folder has a file there, which is its lock and tells its last use."""
    return shared_folder().with_name("preparing") / name


def has(key: str) -> bool:
    return (shared_folder() / key).exists()


def use(key: str) -> Path | None:
    """Returns the folder if it is there and holds anything, and keeps it from being removed for a while."""
    with suppress(OSError):
        _private(key).touch()
    with suppress(OSError):
        if os.listdir(shared_folder() / key):
            return shared_folder() / key
    return None


@contextmanager
def _locked(name: str, how: int) -> Iterator[None]:
    _private(name).parent.mkdir(parents=True, exist_ok=True)
    with _private(name).open("w") as lock:
        fcntl.flock(lock, how)
        yield


@contextmanager
def claim(key: str) -> Iterator[bool]:
    """Yields whether to prepare this folder: not if another is doing so, or if the cache cannot be written."""
    with ExitStack() as stack:
        is_ours = False
        with suppress(OSError):
            stack.enter_context(_locked(key, fcntl.LOCK_EX | fcntl.LOCK_NB))
            is_ours = True
        yield is_ours


def put(key: str, files: Contents) -> None:
    """Stores a folder, unless it is there already. Raises OSError if there is no room for it."""
    with _locked("lock", fcntl.LOCK_EX):
        if has(key):
            return
        make_shared_folder()
        draft = _private("draft")
        shutil.rmtree(draft, ignore_errors=True)
        _make_room(sum(len(file.data) for file in files.values()))
        try:
            _write(draft, files)
            _private(key).touch()
            draft.rename(shared_folder() / key)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _write(folder: Path, files: Contents) -> None:
    """Writes the files for a sandbox's user to read, and flushes them: a compiler would trust one that is torn."""
    folder.mkdir()
    for path in sorted(files):
        if path.endswith("/"):
            (folder / path).mkdir()
        else:
            (folder / path).write_bytes(files[path].data)
    for path, file in files.items():
        (folder / path).chmod(0o755 if file.executable or path.endswith("/") else 0o644)
    folder.chmod(0o755)
    for path in filter(lambda path: path.endswith(_LINK), files):
        (folder / path.removesuffix(_LINK)).symlink_to(os.fsdecode(files[path].data).strip())
    for path in (*files, "."):
        descriptor = os.open(folder / path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _make_room(wanted: int) -> None:
    """Removes the folders that were used longest ago, until `wanted` more bytes fit."""
    sizes = {folder: sum(path.lstat().st_size for path in folder.rglob("*")) for folder in shared_folder().iterdir()}
    for folder in sorted(sizes, key=_last_use):
        if sum(sizes.values()) + wanted > CAPACITY and time.time() - _last_use(folder) > _IN_USE_SECONDS:
            shutil.rmtree(folder.rename(_private("draft")))
            _private(folder.name).unlink(missing_ok=True)
            del sizes[folder]
    if sum(sizes.values()) + wanted > CAPACITY:
        raise OSError(errno.ENOSPC, f"Its {wording.size(CAPACITY)} are all in use", str(shared_folder()))


def _last_use(folder: Path) -> float:
    stamp = _private(folder.name)
    return stamp.stat().st_mtime if stamp.exists() else 0.0
