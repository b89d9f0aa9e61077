"""Trees of files named by their content, whether they lie in git or in a folder."""

import hashlib
import os
import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from pipeline.model import wording
from pipeline.model.errors import BadInput, Problems

MAX_LINK_HOPS = 16
MAX_LINKED_FILES = 100_000


def blob_id(content: bytes) -> str:
    """The name that git gives this content."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


@dataclass(frozen=True, slots=True)
class File:
    id: str
    size: int
    read: Callable[[], bytes] = field(compare=False, repr=False)
    executable: bool = False
    # The content of a link is its target.
    link: bool = False
    # For a file that was reached through a link: the path where it really is.
    origin: str | None = field(default=None, compare=False)

    @staticmethod
    def of(content: bytes, executable: bool = False) -> "File":
        return File(blob_id(content), len(content), lambda: content, executable)

    def text(self) -> str:
        return self.read().decode(errors="replace")


class Tree(Mapping[str, File]):
    """Files by relative path, in name order. Immutable."""

    def __init__(self, files: Mapping[str, File] | None = None) -> None:
        self._files = dict(sorted((files or {}).items()))

    def __getitem__(self, path: str) -> File:
        return self._files[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __repr__(self) -> str:
        return f"Tree({self.id})"

    def __or__(self, other: Mapping[str, File]) -> "Tree":
        return Tree({**self._files, **other})

    @cached_property
    def id(self) -> str:
        rows = "".join(f"{path}\0{file.id}{file.executable:d}{file.link:d}" for path, file in self.items())
        return hashlib.sha256(os.fsencode(rows)).hexdigest()

    def where(self, keep: Callable[[str], bool]) -> "Tree":
        return Tree({path: file for path, file in self._files.items() if keep(path)})

    def under(self, folder: str) -> "Tree":
        """What is in `folder`, by paths relative to it."""
        prefix = f"{folder}/"
        return Tree({path[len(prefix) :]: file for path, file in self._files.items() if path.startswith(prefix)})

    def at(self, folder: str) -> "Tree":
        """These files, moved into `folder`."""
        return Tree({f"{folder}/{path}": file for path, file in self._files.items()})

    def by_folder(self) -> dict[str, "Tree"]:
        """What is under each folder at the top."""
        folders: dict[str, dict[str, File]] = {}
        for path, file in self._files.items():
            folder, _, rest = path.partition("/")
            if rest:
                folders.setdefault(folder, {})[rest] = file
        return {folder: Tree(files) for folder, files in folders.items()}

    def changed_from(self, other: "Tree") -> list[str]:
        return sorted(path for path in {*self, *other} if self.get(path) != other.get(path))

    def without_links(self) -> "Tree":
        """Puts in each link's place a copy of what it points to, which must be in this tree."""
        links = [path for path, file in self._files.items() if file.link]
        if not links:
            return self
        files = {path: file for path, file in self._files.items() if not file.link}
        most = len(files) + MAX_LINKED_FILES
        problems = Problems()
        for link in links:
            with problems.gather(f"{link} is a link to {wording.clip(self[link].text())}, "):
                for path, file in self._follow(link, link, 0):
                    files[path] = file
                    if len(files) > most:
                        raise BadInput(f"and links may add {MAX_LINKED_FILES} files at most. Remove it.")
            if len(files) > most or len(problems) == 10:
                break
        problems.raise_any()
        return Tree(files)

    def _follow(self, path: str, link: str, hops: int) -> Iterator[tuple[str, File]]:
        real = self._real_path(link, hops)
        found = {"": self[real]} if real in self else self._contents.get(real)
        if not found:
            raise BadInput("which does not exist. Fix the link or remove it.")
        for suffix, file in found.items():
            if file.link:
                yield from self._follow(path + suffix, real + suffix, hops + 1)
            else:
                yield path + suffix, replace(file, origin=real + suffix)

    @cached_property
    def _contents(self) -> dict[str, dict[str, File]]:
        """For each folder, its files at any depth, by the rest of their path."""
        contents: dict[str, dict[str, File]] = {}
        for path, file in self._files.items():
            folder = path
            while folder := posixpath.dirname(folder):
                contents.setdefault(folder, {})[path[len(folder) :]] = file
        return contents

    def _real_path(self, path: str, hops: int) -> str:
        done: list[str] = []
        rest = path.split("/")
        while rest:
            part = rest.pop(0)
            if part == "..":
                if not done:
                    raise BadInput(_LEAVES)
                done.pop()
            elif (file := self.get("/".join([*done, part]))) and file.link:
                hops += 1
                if hops > MAX_LINK_HOPS or file.size > 4096:
                    raise BadInput(_CIRCLES)
                target = os.fsdecode(file.read())
                if target.startswith("/"):
                    raise BadInput(_LEAVES)
                rest[:0] = target.split("/")
            elif part not in ("", "."):
                done.append(part)
        if not done:
            raise BadInput(_CIRCLES)
        return "/".join(done)


_LEAVES = "which leaves the folder. Put a copy of the file in its place."
_CIRCLES = "which leads round in a circle. Remove the link."
