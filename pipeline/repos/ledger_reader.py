"""Reads a ledger back, commit by commit."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import pygit2
from pygit2.enums import SortMode

from pipeline import progress
from pipeline.model.documents import decode
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.model.spec import ContestSpec
from pipeline.model.state_folder import check_format
from pipeline.repos import trees

T = TypeVar("T")


@dataclass(frozen=True)
class LedgerRound:
    """The files of one round."""

    files: Tree

    def json(self, name: str) -> Any:
        return _parsed(self.files[name])

    def read(self, shape: type[T], name: str) -> T:
        return decode(shape, self.json(name))

    def with_json(self, name: str, document: object) -> "LedgerRound":
        return LedgerRound(self.files | {name: File.of(json.dumps(document).encode())})

    @property
    def spec(self) -> ContestSpec:
        """Its terms. Rounds with the same terms have the same object."""
        return _spec(self.files["contest.json"])

    @property
    def round(self) -> int:
        return int(self.json("round.json")["round"])


@lru_cache(maxsize=16)
def _parsed(file: File) -> Any:
    return json.loads(file.read())


@lru_cache(maxsize=16)
def _spec(file: File) -> ContestSpec:
    return decode(ContestSpec, _parsed(file))


def commits(path: Path) -> Iterator[tuple[str, LedgerRound]]:
    """Yields each commit, oldest first, with its id."""
    try:
        repo = trees.repository(path)
        tip = repo.head.target
    except pygit2.GitError:
        raise BadInput(f"{path} is not a ledger. `dome serve` keeps one in .dome/results.git.") from None
    ids = [str(commit.id) for commit in repo.walk(tip, SortMode.TOPOLOGICAL | SortMode.REVERSE)]
    for commit in progress.current().through("Reading the ledger", ids):
        own = LedgerRound(trees.read_tree(path, commit))
        if "contest.json" not in own.files:
            raise BadInput(f"{path} is not a ledger: commit {commit[:7]} has no contest.json.")
        check_format(own.json("contest.json").get("format"), str(path))
        yield commit, own
