"""Changes to the organiser's contest folder. Each is one commit, of its own files only."""

import re
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from pipeline.model.errors import BadInput
from pipeline.repos.git import AUTHOR, git


def commit(folder: Path, message: str, *paths: str) -> None:
    """In the organiser's name, or in ours where git has not been told theirs."""
    try:
        git(folder, "var", "GIT_COMMITTER_IDENT")
        identity = []
    except BadInput:
        identity = ["-c", f"user.name={AUTHOR[0]}", "-c", f"user.email={AUTHOR[1]}"]
    git(folder, "add", "--", *paths)
    try:
        git(folder, *identity, "commit", "--quiet", "--message", message, "--", *paths)
    except BadInput as error:
        raise BadInput(*error.problems, f"{', '.join(paths)}: made and staged. Commit it yourself.") from None


def create(folder: Path, files: Mapping[str, str]) -> None:
    """A repository with these files in it. One that is there already is kept."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main")
    for name, text in files.items():
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")
    commit(folder, "Start the contest", *(files or ["."]))


def is_tracked(file: Path) -> bool:
    with suppress(BadInput):
        return bool(git(file.parent, "ls-files", "--", f":(literal){file.name}"))
    return False


def keep_out_of_git(path: Path) -> None:
    """If it lies in a work tree, `git add -A` there will pass over it."""
    with suppress(BadInput):
        prefix, name, _ = git(path.parent, "rev-parse", "--show-prefix", "--git-path", "info/exclude").split("\n")
        rules, rule = path.parent / name, "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", prefix + path.name)
        rules.parent.mkdir(exist_ok=True)
        with rules.open("a+", errors="surrogateescape") as excluded:
            excluded.seek(0)
            if rule not in excluded.read().splitlines():
                excluded.write(f"\n{rule}\n")


def keep_from_git_clean(folder: Path) -> None:
    """`git clean -xdf` spares an ignored folder only if that looks like a repository of its own."""
    keep_out_of_git(folder)
    for name in ("", "objects", "refs"):
        (folder / ".git" / name).mkdir(mode=0o700, exist_ok=True)
    if not (folder / ".git/HEAD").exists():
        (folder / ".git/HEAD").write_text("ref: refs/heads/main\n")


def add_submodule(folder: Path, url: str, path: str, accept: Callable[[Path], object]) -> None:
    """If `accept` raises for the checked-out folder, the contest is left as it was."""
    target = folder / path
    made_parent = not target.parent.exists()
    try:
        git(folder, "clone", "--quiet", "--recurse-submodules", "--", url, target)
        accept(target)
        git(folder, "submodule", "--quiet", "add", "--", url, path)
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
    commit(folder, f"Add {path}", ".gitmodules", path)
