"""results.git: one commit for each round, with all that is needed to recompute it."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from dulwich.object_store import DiskObjectStore
from dulwich.objects import ObjectID
from dulwich.refs import DiskRefsContainer, Ref
from dulwich.repo import Repo

from pipeline.model.board import Board
from pipeline.model.documents import encode
from pipeline.model.exhibits import Fixtures
from pipeline.model.files import File, Tree
from pipeline.model.records import MAIN, Receipt, Round
from pipeline.model.state import FORMAT
from pipeline.repos import trees
from pipeline.repos.writing import write_commit, write_tree

_MAIN = Ref(MAIN.encode())


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path = path
        if not (path / "HEAD").exists():
            path.mkdir(mode=0o700, exist_ok=True)
            Repo.init_bare(path, default_branch=b"main").close()
        # We are its only writer, so a lock can only be what a crash left.
        for lock in (*path.glob("refs/heads/*.lock"), *path.glob("objects/*/*.lock")):
            lock.unlink()
        self._refs = DiskRefsContainer(path)
        self._store = DiskObjectStore(path / "objects", fsync_object_files=True, loose_compression_level=1)

    def last_round(self) -> int:
        """-1 for an empty ledger."""
        if not (tip := self._tip()):
            return -1
        root = trees.root_of(trees.repository(self._path), tip)
        return int(json.loads(root["round.json"].read_raw())["round"])

    def record(self, board: Board, done: Round, receipts: Sequence[Receipt], seed: str) -> None:
        """Does nothing if the last commit says the same."""
        tree = write_tree(self._store, _files(board, done, receipts, seed))
        tip = self._tip()
        if tip and str(trees.root_of(trees.repository(self._path), tip).id) == tree:
            return
        message = f"Round {done.number}" if done.number else "Open the ledger"
        self._refs[_MAIN] = ObjectID(write_commit(self._store, tree, tip, message, done.seal.time).encode())

    def _tip(self) -> str | None:
        found = self._refs.read_ref(_MAIN)
        return found.decode() if found else None


def _files(board: Board, done: Round, receipts: Sequence[Receipt], seed: str) -> Tree:
    contest = {"format": FORMAT, "seed_sha256": hashlib.sha256(seed.encode()).hexdigest(), **encode(board.terms)}
    summary = {"round": done.number, "closed": done.seal.time, "version": done.version}
    verdicts = (
        {
            "team": status.team,
            "challenge": status.challenge,
            "commit": status.commit,
            "verdict": status.tally.verdict,
            "fraction": str(status.tally.fraction),
            "provisional": status.provisional,
        }
        | ({"attempts": list(map(encode, status.attempts))} if status.attempts else {})
        for *_, status in board.history.values()
    )
    files = {
        "contest.json": json.dumps(contest, indent=1, ensure_ascii=False),
        "round.json": json.dumps(summary | {"states": done.states, "failures": done.failures}, indent=1),
        "standings.json": _rows(map(encode, done.standings)),
        "receipts.json": _rows(map(encode, receipts)),
        "events.json": _rows(map(encode, done.seal.events)),
        "verdicts.json": _rows(verdicts),
    }
    if matches := [
        {"challenge": exhibit.challenge, "seats": seats, "seed": match_seed, "ranks": ranks}
        for exhibit in board.exhibits
        if isinstance(exhibit.block, Fixtures)
        for seats, match_seed, ranks in exhibit.block.rows
    ]:
        files["matches.json"] = _rows(matches)
    if done.number == board.terms.schedule.rounds:
        files["seed.txt"] = seed
    return Tree({name: File.of(f"{text}\n".encode()) for name, text in files.items()})


def _rows(rows: Iterable[Any]) -> str:
    """A JSON list with a row on each line, so that `git log -p` reads well."""
    return "[" + ",".join(f"\n{json.dumps(row)}" for row in rows) + "\n]"
