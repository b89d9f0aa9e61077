"""Changes the organiser's contest folder. Each change is one commit, of its own files only."""

import os
import re
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pipeline.model.errors import BadInput
from pipeline.repos.checkouts import require_sha1
from pipeline.repos.git import IDENTITY, git, try_git

_AS_THEY_ARE = ("-c", "core.fileMode=true", "-c", "core.safecrlf=false")


def stage(folder: Path, *paths: str, options: Sequence[str] = _AS_THEY_ARE) -> None:
    """Stages all of those paths or none, whatever git would ignore."""
    git(folder, *options, "add", "--force", "--", *paths)


def commit(folder: Path, message: str, *paths: str, is_sample: bool = False) -> None:
    """Commits those paths in the organiser's name, or in ours where git has not been told theirs.

    No ignore rule keeps one of these files out. The organiser's signing key and hooks have no part in a sample.
    """
    options = list(_AS_THEY_ARE)
    if not try_git(folder, "var", "GIT_COMMITTER_IDENT"):
        options += IDENTITY
    if is_sample:
        options += ["-c", "commit.gpgSign=false", "-c", f"core.hooksPath={os.devnull}"]
    stage(folder, *paths, options=options)
    try:
        git(folder, *options, "commit", "--quiet", "--message", message, "--", *paths)
    except BadInput as error:
        raise BadInput(*error.problems, f"{', '.join(paths)}: made and staged. Commit it yourself.") from None


def create(folder: Path, files: Mapping[str, str], is_sample: bool = False) -> None:
    """Makes a repository with these files in it. A repository or a file that is there already is kept."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main")
    require_sha1(folder, str(folder.resolve()))
    for name, text in files.items():
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")
    commit(folder, "Start the contest", *files, is_sample=is_sample)


def check_out(folder: Path, store: Path) -> None:
    """Makes a folder a clone of the running version in `store`, which lies within it."""
    git(folder, "init", "--quiet", "--initial-branch=main")
    name_for_lfs(folder, store)
    git(folder, "fetch", "--quiet", "--update-shallow", "--no-recurse-submodules", store.resolve(), "main")
    reset = ("reset", "--quiet", "--hard", "--no-recurse-submodules", "FETCH_HEAD")
    git(folder, "-c", "lfs.skipdownloaderrors=true", *reset)


def name_for_lfs(folder: Path, store: Path) -> None:
    """Makes `store` the remote `dome` where git-lfs is in use, since that pushes to no path but a remote's."""
    if not (folder / ".git").exists() or "dome" in git(folder, "remote").split():
        return
    if (store / "lfs").exists() or git(folder, "config", "--default=", "filter.lfs.clean").strip():
        git(folder, "config", "remote.dome.url", os.path.relpath(store.resolve(), folder.resolve()))


def is_tracked(file: Path) -> bool:
    return bool(try_git(file.parent, "ls-files", "--", f":(literal){file.name}"))


def keep_out_of_git(path: Path) -> None:
    """Makes `git add -A` skip the path, if it lies in a work tree."""
    with suppress(BadInput):
        prefix, name, _ = git(path.parent, "rev-parse", "--show-prefix", "--git-path", "info/exclude").split("\n")
        rules, rule = path.parent / name, "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", prefix + path.name)
        rules.parent.mkdir(exist_ok=True)
        with rules.open("a+", errors="surrogateescape") as excluded:
            excluded.seek(0)
            if rule not in excluded.read().splitlines():
                excluded.write(f"\n{rule}\n")


def keep_from_git_clean(folder: Path) -> None:
    """Makes a folder ignored and look like a repository of its own, since `git clean -xdf` spares only such a one."""
    keep_out_of_git(folder)
    for name in ("", "objects", "refs"):
        (folder / ".git" / name).mkdir(mode=0o700, exist_ok=True)
    if not (folder / ".git/HEAD").exists():
        (folder / ".git/HEAD").write_text("ref: refs/heads/main\n")


def add_submodule(folder: Path, url: str, path: str, accept: Callable[[Path], object], is_sample: bool = False) -> None:
    """Adds and commits a submodule. If `accept` raises for its checked-out folder, the contest is left as it was."""
    target = folder / path
    made_parent = not target.parent.exists()
    try:
        git(folder, "clone", "--quiet", "--origin=origin", "--recurse-submodules", "--", url, target)
        require_sha1(target, url)
        accept(target)
        git(folder, "-c", "core.safecrlf=false", "submodule", "--quiet", "add", "--force", "--", url, path)
    except BaseException:
        shutil.rmtree(target, ignore_errors=True)
        if made_parent:
            with suppress(OSError):
                target.parent.rmdir()
        raise
    # git keeps the repository of a submodule that was removed. It may hold work, so it is only set aside.
    if (old := folder / ".git/modules" / path).exists():
        old.rename(f"{old}.removed-{time.time_ns()}")
    git(folder, "submodule", "--quiet", "absorbgitdirs", "--", path)
    commit(folder, f"Add {path}", ".gitmodules", path, is_sample=is_sample)
