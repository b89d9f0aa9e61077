"""The server's own copy of each contest version, with its submodules."""

from pathlib import Path

from pygit2.enums import FileMode

from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import Tree
from pipeline.repos import trees
from pipeline.repos.git import UPDATE_SUBMODULES, git

FIRST_COMMIT = 'git init && git add -A && git commit -m "First version"'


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


def keep_version(store: Path, folder: Path, commit: str) -> None:
    """Copies a commit of `folder`, and the commits of its submodules, into the repository `store`."""
    git(store, "init", "--quiet", "--bare")
    _keep(store, folder, commit)


def _keep(store: Path, folder: Path, commit: str) -> None:
    fetch = ["-c", "core.fsync=all", "-c", "protocol.version=2", "fetch", "--quiet", "--no-tags", "--no-auto-gc"]
    git(store, *fetch, "--keep", "--update-shallow", folder, f"{commit}:refs/kept/{commit}")
    problems = Problems()
    for path, entry in trees.walk(trees.root_of(trees.repository(store), commit)):
        if entry.filemode == FileMode.COMMIT:
            try:
                _keep(store, folder / path, str(entry.id))
            except BadInput:
                problems.append(f"{path} lacks its pinned commit {str(entry.id)[:7]}. Run: {UPDATE_SUBMODULES}")
    problems.raise_any()


def read_version(store: Path, commit: str) -> Tree:
    return trees.read_tree(store, trees.root_of(trees.repository(store), commit), submodules=True)
