"""Git LFS, in which a commit holds a small pointer in place of a large file, and the file is kept beside it."""

import asyncio
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree

OID = "[0-9a-f]{64}"
NOT_FOR_TEAMS = (
    "This server takes no Git LFS from teams. Commit the files themselves: `git lfs untrack` each pattern that "
    "`git lfs track` lists, run `git add --renormalize .`, commit, and push with --no-verify."
)
NOT_STORED = "The server could not store the file."
# The sizes that a pointer can have. git-lfs takes no larger file for one.
_SIZES = range(110, 1024)
# An editor may have added a byte-order mark, or changed the line ends.
_POINTER = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*version \S*(?:git-lfs|hawser|git-media)\S*\s+(?:ext-\S+ \S+\s+)*"
    rb"oid sha256:(%b)\s+size (\d+)\s*" % OID.encode()
)
_ATTRIBUTE = re.compile(rb"[ \t]+(?:(?:filter|diff|merge)=lfs|lockable)(?!\S)")


@dataclass(frozen=True)
class Pointer:
    # The SHA-256 of the file.
    oid: str
    size: int

    def is_met_by(self, path: Path) -> bool:
        """Tells whether the file at that path is the one that is pointed to."""
        return path.is_file() and path.stat().st_size == self.size and _has_hash(path, self.oid)


def _has_hash(path: Path, oid: str) -> bool:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == oid


def pointer_in(file: File) -> Pointer | None:
    """Returns the pointer that a file's content is, if any, even if it has lost its line in .gitattributes."""
    if file.size in _SIZES and not file.link and (found := _POINTER.fullmatch(file.read())):
        return Pointer(found[1].decode(), int(found[2]))
    return None


@dataclass(frozen=True)
class LfsStore:
    """A repository's `lfs` folder, laid out as git-lfs does it."""

    folder: Path

    def path(self, oid: str) -> Path:
        return self.folder / "objects" / oid[:2] / oid[2:4] / oid

    def has(self, pointer: Pointer) -> bool:
        """Tells whether the pointer's file is stored. It compares only the size, to be quick."""
        path = self.path(pointer.oid)
        return path.is_file() and path.stat().st_size == pointer.size

    def drop_if_damaged(self, oid: str) -> None:
        """Deletes a stored file that does not have its hash, since no client sends one that we seem to have."""
        if (path := self.path(oid)).exists() and not _has_hash(path, oid):
            path.unlink()

    def copy_in(self, oid: str, source: Path) -> None:
        with self.draft() as draft:
            shutil.copyfile(source, draft)
            self._adopt(oid, draft)

    async def receive(self, oid: str, read: Callable[[], Awaitable[bytes]]) -> None:
        """Stores what `read` gives until it gives nothing. Raises BadInput if that does not have the hash `oid`."""
        with self.draft() as draft:
            with draft.open("wb") as content:
                while piece := await read():
                    content.write(piece)
            await asyncio.to_thread(self._adopt, oid, draft)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Yields a path at which to write a file that is then renamed into the store."""
        (self.folder / "tmp").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder / "tmp") as scratch:
            yield Path(scratch, "draft")

    def _adopt(self, oid: str, draft: Path) -> None:
        if not _has_hash(draft, oid):
            raise BadInput(f"The Git LFS object {oid[:10]} arrived damaged. Check it with `git lfs fsck`.")
        self.path(oid).parent.mkdir(parents=True, exist_ok=True)
        draft.replace(self.path(oid))


def without_lfs(files: Tree) -> Tree:
    """Returns those files with nothing that would make a clone's git-lfs turn them into pointers again."""
    plain = {
        path: File.of(_ATTRIBUTE.sub(b"", file.read()))
        for path, file in files.items()
        if os.path.basename(path) == ".gitattributes"
    }
    return (files | plain).where(lambda path: os.path.basename(path) != ".lfsconfig")
