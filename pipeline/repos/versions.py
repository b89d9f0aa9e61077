"""contest.git: what the organiser pushes to, and the server's own copy of each version, with its submodules."""

import os
import posixpath
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

from pygit2.enums import FileMode

from pipeline import wording
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import Tree
from pipeline.model.records import MAIN
from pipeline.repos import lfs_versions, trees
from pipeline.repos.checkouts import require_sha1
from pipeline.repos.git import STREAMING, STREAMING_CONFIG, git, run_git, try_git
from pipeline.repos.lfs import Pointer
from pipeline.repos.locks import clear_locks

FIRST_COMMIT = 'git init --object-format=sha1 && git add -A && git commit -m "First version"'
FETCH_SECONDS = 300
_CONFIG = """\
[core]
repositoryformatversion = 0
bare = true
hooksPath = {shared}/hooks
fsync = all
[receive]
advertisePushOptions = true
unpackLimit = 1
autogc = false
shallowUpdate = true
hideRefs = refs/kept
# Whatever the organiser's own config says: a forced push is how a deploy is taken back.
denyNonFastForwards = false
[gc]
auto = 0
[maintenance]
auto = false
"""


def head(folder: Path) -> str:
    try:
        if (folder / ".git").exists():
            require_sha1(folder, str(folder.resolve()))
            return git(folder, "rev-parse", "--verify", "--quiet", "HEAD").strip()
    except BadInput as error:
        if error.problems:
            raise
    raise BadInput(f"{folder} has no git commit, and a contest runs from one. Run there: {FIRST_COMMIT}")


def uncommitted(folder: Path) -> list[str]:
    """Returns the paths that differ from HEAD, whatever the organiser's config would hide."""
    settings = ("-c", "core.quotePath=false", "-c", "status.showUntrackedFiles=normal")
    return [
        line[3:] for line in git(folder, *settings, "status", "--porcelain", "--ignore-submodules=none").splitlines()
    ]


def equip(store: Path, shared: Path) -> None:
    clear_locks(store, "*", "refs/**/*")
    for leftover in (*store.glob("objects/tmp_objdir-*"), store / "lfs/tmp"):
        shutil.rmtree(leftover, ignore_errors=True)
    git(store, "init", "--quiet", "--bare", "--template=", "--initial-branch=main")
    # The path is relative, so that the state folder can move.
    (store / "config").write_text(_CONFIG.format(shared=os.path.relpath(shared, store)) + STREAMING_CONFIG)
    # Under safe.bareRepository, neither git nor git-lfs opens a bare repository that no .git leads to.
    (store / ".git").write_text("gitdir: .\n")


def running(store: Path) -> str:
    return str(trees.repository(store).references[MAIN].target)


def descends(store: Path, commit: str, ancestor: str) -> bool:
    return trees.repository(store).descendant_of(commit, ancestor)


def set_main(store: Path, commit: str) -> None:
    git(store, "update-ref", MAIN, commit)


def keep_head(store: Path, folder: Path, commit: str) -> None:
    """Copies a commit of `folder` into `store`."""
    _fetch(store, str(folder), commit, is_organisers=True)
    _keep_version(store, folder, commit)


def keep_pushed(store: Path, quarantine: str, folder: Path, commit: str) -> None:
    """Takes in the objects of a push before git does, since they must be read to tell whether to refuse it."""

    def link(source: str, target: str) -> None:
        with suppress(FileExistsError):
            os.link(source, target)

    if quarantine:
        ignored = shutil.ignore_patterns("*.keep", "tmp_*")
        shutil.copytree(quarantine, store / "objects", copy_function=link, ignore=ignored, dirs_exist_ok=True)
    git(store, "update-ref", f"refs/kept/{commit}", commit)
    _keep_version(store, folder, commit)


def _keep_version(store: Path, folder: Path, commit: str) -> None:
    lfs_versions.record(store, commit, _keep_parts(store, folder, commit, _origin(folder)))


def _keep_parts(store: Path, folder: Path, commit: str, url: str, prefix: str = "") -> dict[str, Pointer]:
    """Keeps a commit's submodules and Git LFS files, and returns the pointers to those files by their paths.

    Each comes from its checkout in `folder` if that has it, and else from its URL.
    """
    problems = Problems()
    pointers = lfs_versions.pointers(trees.read_tree(store, commit))
    with problems.gather():
        lfs_versions.keep_objects(store, commit, pointers, folder, url, prefix)
    for path, entry in trees.walk(trees.root_of(store, commit)):
        if entry.filemode != FileMode.COMMIT:
            continue
        pinned, own = str(entry.id), _url(store, commit, path, url or _origin(folder))
        reason = "it has no URL in .gitmodules"
        for source in filter(None, [str(folder / path) if (folder / path / ".git").exists() else "", own]):
            try:
                if not _is_kept(store, pinned):
                    _fetch(store, source, pinned, is_organisers=source != own)
            except BadInput as error:
                reason = wording.clip(error.problems[0] if error.problems else "", 200)
        if _is_kept(store, pinned):
            with problems.gather():
                inner = _keep_parts(store, folder / path, pinned, own, f"{prefix}{path}/")
                pointers |= {f"{path}/{name}": pointer for name, pointer in inner.items()}
        else:
            problems.append(
                f"{prefix}{path} lacks its pinned commit {pinned[:7]} ({reason}). Push that commit to the "
                f"submodule's own repository, or from the submodule to this one: "
                f"git push ADDRESS {pinned[:7]}:refs/challenges/{pinned[:7]}"
            )
    problems.raise_any()
    return pointers


def read_version(store: Path, commit: str) -> Tree:
    return lfs_versions.resolved(store, commit, trees.read_tree(store, commit, submodules=True))


def _fetch(store: Path, source: str, commit: str, is_organisers: bool) -> None:
    nothing_else = ("--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
    fetch = ["-c", "protocol.version=2", "fetch", "--quiet", *nothing_else, "--keep", "--update-shallow"]
    if is_organisers:
        fetch.append(f"--upload-pack={shlex.join(('git', *STREAMING, 'upload-pack'))}")
    # A partial clone must get what it lacks from its own origin, which git allows only for a source that we trust.
    lazily = {"GIT_NO_LAZY_FETCH": "0"} if is_organisers else {}
    run_git(store, *fetch, "--", source, f"{commit}:refs/kept/{commit}", unattended=FETCH_SECONDS, variables=lazily)


def _is_kept(store: Path, commit: str) -> bool:
    """Tells whether a ref leads to the commit, so that all of it is there and stays."""
    if (store / "refs/kept" / commit).exists():
        return True
    return commit in trees.repository(store) and bool(git(store, "for-each-ref", "--count=1", "--contains", commit))


def _origin(folder: Path) -> str:
    """Returns the base of a relative submodule URL: the folder's origin, or else the folder."""
    url = try_git(folder, "config", "remote.origin.url")
    return str(folder) if url is None else url.strip()


def _url(store: Path, commit: str, path: str, base: str) -> str:
    listing = try_git(store, "config", "--blob", f"{commit}:.gitmodules", "--null", "--list") or ""
    values = dict(item.partition("\n")[::2] for item in listing.split("\0"))
    names = [key.removesuffix(".path") for key, value in values.items() if key.endswith(".path") and value == path]
    url = values.get(f"{names[0]}.url", "") if names else ""
    if not url.startswith(("./", "../")):
        return url
    scheme, mark, rest = base.rpartition("://") if "://" in base else base.rpartition(":")
    return scheme + mark + posixpath.normpath(posixpath.join(rest, url))


def messages_since(store: Path, running: str, commit: str) -> str:
    """Returns the messages of the commits that `commit` adds to `running`, as one text."""
    return git(store, "rev-list", "--no-commit-header", "--format=%B", commit, f"^{running}")
