"""Holds a push to the contest's limits, before anything of it is kept."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pygit2
from cachetools import LRUCache
from pygit2.enums import FileMode, RepositoryOpenFlag

from pipeline import wording
from pipeline.model.errors import BadInput, Problems, located
from pipeline.model.files import File, Tree
from pipeline.model.limits import MIB
from pipeline.model.records import MAIN, UPSTREAM, Update
from pipeline.parsing.limits import PushLimits
from pipeline.parsing.links import without_links
from pipeline.repos import trees
from pipeline.repos.lfs import NOT_FOR_TEAMS, pointer_in

MAX_REFS = 20
MAX_LINKS = 100
# The most bytes in a commit's message or in one folder's listing, which we would have to hold in memory.
MAX_RECORD = 4 * MIB
MAX_PATH_BYTES = 1024
MAX_NAME_BYTES = 255
# The most bytes in a pointer that git-lfs writes. No longer file is read, to keep a push quick.
_LONGEST_POINTER = 150


@dataclass(frozen=True)
class _Usage:
    """What some of a commit takes of the limits."""

    # Its files and folders, and the links among them.
    names: int = 0
    links: int = 0
    # The rest counts copies in place of links. The largest file is its size and its path.
    files: int = 0
    size: int = 0
    largest: tuple[int, str] = (0, "")
    # The path and the id of each Git LFS pointer.
    pointers: tuple[tuple[str, str], ...] = ()

    def __add__(self, other: "_Usage") -> "_Usage":
        return _Usage(
            self.names + other.names,
            self.links + other.links,
            self.files + other.files,
            self.size + other.size,
            max(self.largest, other.largest),
            self.pointers + other.pointers,
        )


# The usage of each top-level folder that has passed, by its name, its id and the limits. A push changes few of them.
_passed: LRUCache[object, _Usage] = LRUCache(50_000, lambda usage: 1 + len(usage.pointers))
_passed_lock = threading.Lock()


def inspect_push(path: Path, quarantine: str, updates: Sequence[Update], limits: PushLimits) -> None:
    """Raises BadInput, with the reason and the remedy, if a team's push must be refused."""
    if len(updates) > MAX_REFS:
        raise BadInput(f"It moves {len(updates)} branches and tags, and the limit is {MAX_REFS}. Push fewer at once.")
    # The push gets a handle of its own: the shared ones must never see objects that may yet be thrown away.
    repo = pygit2.Repository(path, RepositoryOpenFlag.NO_SEARCH)
    if quarantine:
        repo.odb.add_disk_alternate(quarantine)
    for update in updates:
        if not update.ref.startswith(("refs/heads/", "refs/tags/")):
            raise BadInput(f"{wording.clip(update.ref)} is not a branch or a tag. Type: git push origin HEAD:main")
        if f"{update.ref}/".startswith(f"{UPSTREAM}/"):
            raise BadInput("The branch upstream is the organisers'. Type: git push origin HEAD:main")
        if update.ref == MAIN and not update.new:
            raise BadInput("The branch main is the one that is graded, and cannot be deleted.")
    for commit in {update.new for update in updates if update.new and update.ref.startswith("refs/heads/")}:
        problems = Problems()
        with problems.gather(f"In commit {commit[:7]}, "):
            try:
                _inspect_commit(repo, commit, limits)
            except (KeyError, pygit2.GitError):
                raise BadInput("something cannot be read, as when a push is broken off.") from None
        if problems:
            raise BadInput(*problems, "Then commit and push again. `git rm -r --cached PATH` takes a path out.")
    if (used := _disk_use(path / "objects")) > limits.repository_size:
        raise BadInput(
            f"It would bring your repository to {wording.size(used)}, and the limit is "
            f"{wording.size(limits.repository_size)}. Push less, or ask the organisers for more room."
        )


def _inspect_commit(repo: pygit2.Repository, commit: str, limits: PushLimits) -> None:
    """Raises BadInput unless the commit is within the limits."""
    _check_record(repo, pygit2.Oid(hex=commit))
    _check_record(repo, repo[commit].peel(pygit2.Commit).tree_id)
    total = _Usage()
    for top in repo[commit].peel(pygit2.Tree):
        key = top.raw_name, top.filemode, top.id, limits.file_size, limits.depth
        with _passed_lock:
            usage = _passed.get(key)
        # If a known folder takes the commit over a limit, it is read again to say where.
        if not usage or not _has_room(total + usage, limits):
            usage = _inspect_top(repo, top, total, limits)
            with _passed_lock, suppress(ValueError):  # It may be too large to keep.
                _passed[key] = usage
        total += usage
    if total.size > limits.tree_size:
        raise BadInput(
            f"the files add up to {wording.size(total.size)}, and the limit is {wording.size(limits.tree_size)}. "
            f"Remove the large ones, such as {wording.clip(total.largest[1])}."
        )
    # A pointer that was in the repository before this push may be one that we handed out.
    if total.pointers:
        before = pygit2.Repository(repo.path)
        if new := [path for path, blob in total.pointers if blob not in before]:
            raise BadInput(f"{wording.some(sorted(new))}: this is a Git LFS pointer, and not the file. {NOT_FOR_TEAMS}")


def _has_room(usage: _Usage, limits: PushLimits) -> bool:
    return max(usage.names, usage.files) <= limits.files and usage.links <= MAX_LINKS


def _inspect_top(repo: pygit2.Repository, top: pygit2.Object, earlier: _Usage, limits: PushLimits) -> _Usage:
    """Returns the usage of a file or folder at the top of a commit, unless with `earlier` it passes a limit."""
    files = {}
    for names, (path, entry) in enumerate(_walk_from(top), 1):
        if earlier.names + names > limits.files:
            raise BadInput(
                f"there are more than {limits.files} files and folders, the limit. "
                f"Remove some, such as {wording.clip(os.path.dirname(path) or path)}."
            )
        if problem := _problem_with(path, entry, limits):
            raise BadInput(f"{wording.clip(path)} {problem}")
        if entry.filemode == FileMode.TREE:
            _check_record(repo, entry.id)
            continue
        size = repo.odb.read_header(entry.id)[1]
        if size > limits.file_size:
            limit = wording.size(limits.file_size)
            raise BadInput(
                f"{wording.clip(path)} is {wording.size(size)}, and the limit for a file is {limit}. Remove it."
            )
        files[path] = File(str(entry.id), size, partial(_in_one_piece, entry), link=entry.filemode == FileMode.LINK)
    links = sum(file.link for file in files.values())
    if earlier.links + links > MAX_LINKS:
        raise BadInput(f"there are {earlier.links + links} links or more, and the limit is {MAX_LINKS}. Remove some.")
    if links:
        files = _without_links(Tree(files), limits)
    if earlier.files + len(files) > limits.files:
        raise BadInput(f"the links add up to more than {limits.files} files, the limit. Remove them.")
    sizes = [(file.size, path) for path, file in files.items()]
    pointers = tuple((path, f.id) for path, f in files.items() if f.size <= _LONGEST_POINTER and pointer_in(f))
    return _Usage(names, links, len(files), sum(size for size, _ in sizes), max(sizes, default=(0, "")), pointers)


def _walk_from(top: pygit2.Object) -> Iterator[tuple[str, pygit2.Object]]:
    yield (name := os.fsdecode(top.raw_name or b"")), top
    if isinstance(top, pygit2.Tree):
        yield from ((f"{name}/{path}", entry) for path, entry in trees.walk(top))


def _check_record(repo: pygit2.Repository, name: pygit2.Oid) -> None:
    if repo.odb.read_header(name)[1] > MAX_RECORD:
        raise BadInput(f"the message, or a folder's list of files, is over {wording.size(MAX_RECORD)}. Shorten it.")


def _problem_with(path: str, entry: pygit2.Object | None, limits: PushLimits) -> str | None:
    if path.count("/") >= limits.depth:
        return f"is more than {limits.depth} levels deep, the limit. Move it up."
    if not path.isprintable() and wording.printable(path) != path:
        return "has a name that is not printable UTF-8. Rename it."
    if len(path.encode()) > MAX_PATH_BYTES or len(os.path.basename(path).encode()) > MAX_NAME_BYTES:
        return f"is too long: a name may be {MAX_NAME_BYTES} bytes, and a path {MAX_PATH_BYTES}. Rename it."
    if entry is not None and entry.filemode == FileMode.COMMIT:
        return "is a submodule, or a folder with a .git of its own. Take it out, delete its .git, and add its files."
    return None


def _without_links(tree: Tree, limits: PushLimits) -> dict[str, File]:
    """Returns the files as grading will see them: each challenge's folder alone, with copies in place of links."""
    files = {path: replace(file, link=False) for path, file in tree.items() if "/" not in path}
    for name, folder in tree.by_folder().items():
        with located(f"{wording.clip(name)}/"):
            files |= without_links(folder, most=limits.files).at(name)
    for path in files.keys() - tree.keys():
        if problem := _problem_with(path, None, limits):
            raise BadInput(f"{wording.clip(path)}, reached through a link, {problem}")
    return files


def _disk_use(folder: Path | os.DirEntry[str]) -> int:
    try:
        return sum(_disk_use(entry) if entry.is_dir() else entry.stat().st_size for entry in os.scandir(folder))
    except FileNotFoundError:
        return 0  # The quarantine of another push has just gone.


def _in_one_piece(blob: pygit2.Object) -> tuple[bytes]:
    return (blob.read_raw(),)
