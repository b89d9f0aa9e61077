"""The teams' bare repositories."""

import os
import shutil
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import pygit2
from dulwich.object_store import DiskObjectStore
from dulwich.objects import ObjectID
from dulwich.refs import DiskRefsContainer, Ref

from pipeline import bundled
from pipeline.model.files import Tree
from pipeline.model.limits import PushLimits
from pipeline.model.links import without_links
from pipeline.model.records import MAIN, Receipt
from pipeline.model.state import State
from pipeline.repos import trees
from pipeline.repos.writing import write_commit, write_tree

_SHARED_CONFIG = """\
[core]
# A push is on disk before it is acknowledged.
fsync = all
bigFileThreshold = 16m
[receive]
fsckObjects = true
hideRefs = refs/receipts
maxInputSize = {upload_size}
# Keep each push as one pack: two files to flush, whatever it holds.
unpackLimit = 1
autogc = false
[uploadpack]
hideRefs = refs/receipts
[pack]
threads = 1
writeReverseIndex = false
[gc]
auto = 0
"""


class TeamRepos:
    def __init__(self, state: State) -> None:
        self.folder = state.teams
        self._shared = state.shared

    def path(self, team: str) -> Path:
        return self.folder / f"{team}.git"

    def write_starter(self, files: Tree, parent: str | None, message: str) -> str:
        """A commit that every repository can use. Its objects are stored once."""
        (self._shared / "objects/pack").mkdir(parents=True, exist_ok=True)
        with closing(DiskObjectStore(self._shared / "objects", fsync_object_files=True)) as store:
            return write_commit(store, write_tree(store, files), parent, message, time.time())

    def equip(self, teams: Iterable[str], welcome: str, limits: PushLimits) -> None:
        """Makes the repositories that are missing, and gives all of them this release's hooks."""
        hooks = self._shared / "hooks"
        shutil.rmtree(hooks, ignore_errors=True)
        shutil.copytree(bundled.HOOKS, hooks, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pre-receive", "post-receive"):
            (hooks / name).chmod(0o700)
        (hooks / "python").symlink_to(Path(sys.executable).resolve())
        (self._shared / "config").write_text(_SHARED_CONFIG.format(upload_size=limits.upload_size))
        # What a crash left half done. A stale lock would block its ref for good.
        for lock in self.folder.glob("*.git/refs/**/*.lock"):
            lock.unlink()
        for quarantine in self.folder.glob("*.git/objects/tmp_objdir-*"):
            shutil.rmtree(quarantine, ignore_errors=True)
        new = [team for team in teams if not self.path(team).exists()]
        for team in new:
            draft = self.folder / f".{team}"
            for name in ("objects/info", "objects/pack", "refs/heads"):
                (draft / name).mkdir(parents=True, exist_ok=True)
            for name, text in self._own_files(team, welcome).items():
                (draft / name).write_text(text)
        if new:
            os.sync()  # Once for all, where each file by itself would take minutes.
        for team in new:
            (self.folder / f".{team}").rename(self.path(team))

    def release(self, teams: Iterable[str], welcome: str, starter: str) -> None:
        """The starting gun: the only time that we move a team's `main`."""
        for team in teams:
            self._refs(team).set_if_equals(Ref(MAIN.encode()), ObjectID(welcome.encode()), ObjectID(starter.encode()))

    def tip(self, team: str, ref: str) -> str | None:
        found = self._refs(team).read_ref(Ref(ref.encode()))
        return found.decode() if found else None

    def pin(self, receipt: Receipt) -> None:
        """Keeps the commit through any force-push, under a ref that the team cannot touch."""
        self._refs(receipt.team)[Ref(b"refs/receipts/%d" % receipt.number)] = ObjectID(receipt.commit.encode())

    def top(self, team: str, commit: str) -> dict[str, str]:
        """The id of each file and folder at the top of a commit. A folder's name ends in "/"."""
        root = trees.root_of(trees.repository(self.path(team)), commit)
        return {f"{entry.name}{'/' * isinstance(entry, pygit2.Tree)}": str(entry.id) for entry in root}

    def read_folder(self, team: str, folder_id: str) -> Tree:
        path = self.path(team)
        return without_links(trees.read_tree(path, trees.root_of(trees.repository(path), folder_id)))

    def _own_files(self, team: str, welcome: str) -> dict[str, str]:
        # Relative, so that the state folder can move.
        shared = os.path.relpath(self._shared, self.path(team))
        return {
            "HEAD": f"ref: {MAIN}\n",
            MAIN: f"{welcome}\n",
            "config": f"[core]\nrepositoryformatversion = 0\nbare = true\nhooksPath = {shared}/hooks\n"
            f"[include]\npath = {shared}/config\n",
            "objects/info/alternates": f"../{shared}/objects\n",
        }

    def _refs(self, team: str) -> DiskRefsContainer:
        return DiskRefsContainer(self.path(team))
