"""contest.git: what the organiser pushes to, and the server's own copy of each version, with its submodules."""

import os
import posixpath
import shutil
from contextlib import suppress
from pathlib import Path

from pygit2.enums import FileMode

from pipeline.model import wording
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import Tree
from pipeline.model.records import MAIN
from pipeline.repos import trees
from pipeline.repos.git import git
from pipeline.repos.locks import clear_locks

FIRST_COMMIT = 'git init && git add -A && git commit -m "First version"'
FETCH_SECONDS = 300
_CONFIG = """\
[core]
repositoryformatversion = 0
bare = true
hooksPath = {shared}/hooks
fsync = all
[receive]
unpackLimit = 1
autogc = false
shallowUpdate = true
hideRefs = refs/kept
[gc]
auto = 0
"""


def head(folder: Path) -> str:
    try:
        if (folder / ".git").exists():
            return git(folder, "rev-parse", "--verify", "--quiet", "HEAD").strip()
    except BadInput as error:
        if error.problems:
            raise
    raise BadInput(f"{folder} has no git commit, and a contest runs from one. Run there: {FIRST_COMMIT}")


def uncommitted(folder: Path) -> list[str]:
    return [line[3:] for line in git(folder, "-c", "core.quotePath=false", "status", "--porcelain").splitlines()]


def equip(store: Path, shared: Path) -> None:
    clear_locks(store, "*", "refs/**/*")
    for leftover in store.glob("objects/tmp_objdir-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    git(store, "init", "--quiet", "--bare", "--template=", "--initial-branch=main")
    # Relative, so that the state folder can move.
    (store / "config").write_text(_CONFIG.format(shared=os.path.relpath(shared, store)))


def running(store: Path) -> str:
    return str(trees.repository(store).references[MAIN].target)


def descends(store: Path, commit: str, ancestor: str) -> bool:
    return trees.repository(store).descendant_of(commit, ancestor)


def show_running(store: Path, commit: str) -> None:
    git(store, "update-ref", MAIN, commit)


def keep_head(store: Path, folder: Path, commit: str) -> None:
    """Copies a commit of `folder` into `store`."""
    _fetch(store, str(folder), commit)
    keep_submodules(store, folder, commit)


def keep_pushed(store: Path, quarantine: str, folder: Path, commit: str) -> None:
    """Takes in the objects of a push before git does, since they must be read to tell whether to refuse it."""

    def link(source: str, target: str) -> None:
        with suppress(FileExistsError):
            os.link(source, target)

    if quarantine:
        ignored = shutil.ignore_patterns("*.keep", "tmp_*")
        shutil.copytree(quarantine, store / "objects", copy_function=link, ignore=ignored, dirs_exist_ok=True)
    git(store, "update-ref", f"refs/kept/{commit}", commit)
    keep_submodules(store, folder, commit)


def keep_submodules(store: Path, folder: Path, commit: str, url: str | None = None) -> None:
    """Each comes from its checkout in `folder` if that has the pinned commit, and else from its URL."""
    problems = Problems()
    for path, entry in trees.walk(trees.root_of(trees.repository(store), commit)):
        if entry.filemode != FileMode.COMMIT:
            continue
        pinned, own = str(entry.id), _url(store, commit, path, url or _origin(folder))
        reason = "it has no URL in .gitmodules"
        for source in filter(None, [str(folder / path) * (folder / path / ".git").exists(), own]):
            try:
                if not _is_kept(store, pinned):
                    _fetch(store, source, pinned)
            except BadInput as error:
                reason = wording.clip(error.problems[0] if error.problems else "", 200)
        if _is_kept(store, pinned):
            with problems.gather(f"{path}/"):
                keep_submodules(store, folder / path, pinned, own)
        else:
            problems.append(
                f"{path} lacks its pinned commit {pinned[:7]} ({reason}). Push that commit to the submodule's own "
                f"repository, or from the submodule to this one: "
                f"git push ADDRESS {pinned[:7]}:refs/challenges/{pinned[:7]}"
            )
    problems.raise_any()


def read_version(store: Path, commit: str) -> Tree:
    return trees.read_tree(store, trees.root_of(trees.repository(store), commit), submodules=True)


def _fetch(store: Path, source: str, commit: str) -> None:
    fetch = [
        "-c",
        "protocol.version=2",
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-write-fetch-head",
        "--keep",
        "--update-shallow",
    ]
    git(store, *fetch, "--", source, f"{commit}:refs/kept/{commit}", unattended=FETCH_SECONDS)


def _is_kept(store: Path, commit: str) -> bool:
    """Under a ref, so that all of it is there and stays."""
    if (store / "refs/kept" / commit).exists():
        return True
    return commit in trees.repository(store) and bool(git(store, "for-each-ref", "--count=1", "--contains", commit))


def _origin(folder: Path) -> str:
    """What a relative URL is relative to."""
    with suppress(BadInput):
        return git(folder, "config", "remote.origin.url").strip()
    return str(folder)


def _url(store: Path, commit: str, path: str, base: str) -> str:
    try:
        listing = git(store, "config", "--blob", f"{commit}:.gitmodules", "--null", "--list")
    except BadInput:
        return ""
    values = dict(item.partition("\n")[::2] for item in listing.split("\0"))
    name = next(
        (key.removesuffix(".path") for key, value in values.items() if key.endswith(".path") and value == path), ""
    )
    url = values.get(f"{name}.url", "")
    if not url.startswith(("./", "../")):
        return url
    scheme, mark, rest = base.rpartition("://") if "://" in base else base.rpartition(":")
    return scheme + mark + posixpath.normpath(posixpath.join(rest, url))
