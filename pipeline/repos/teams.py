"""The teams' bare repositories."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import cast

import pygit2
from dulwich.object_store import DiskObjectStore
from dulwich.objects import Commit, ObjectID
from dulwich.objects import Tree as GitTree
from dulwich.refs import DiskRefsContainer, Ref

from pipeline import bundled
from pipeline.model.files import Tree
from pipeline.model.records import MAIN, UPSTREAM, Receipt
from pipeline.model.state_folder import StateFolder
from pipeline.parsing.limits import PushLimits
from pipeline.parsing.links import without_links
from pipeline.repos import trees
from pipeline.repos.disk import flush
from pipeline.repos.lfs import without_lfs
from pipeline.repos.locks import clear_locks, unlocking
from pipeline.repos.writing import extend_tree, write_commit, write_tree

_SHARED_CONFIG = """\
[core]
# A push is on disk before it is acknowledged.
fsync = all
bigFileThreshold = 16m
[receive]
# We read no option of `git push -o`, but people have them in their settings for other servers.
advertisePushOptions = true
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
    def __init__(self, paths: StateFolder) -> None:
        self.folder = paths.teams
        self._shared = paths.shared

    def path(self, team: str) -> Path:
        return self.folder / f"{team}.git"

    def write_starter(self, files: Tree, parent: str | None, message: str) -> str:
        """Returns a commit of these files, stored once for all repositories, or `parent` if nothing has changed."""
        (self._shared / "objects/pack").mkdir(parents=True, exist_ok=True)
        store = DiskObjectStore(self._shared / "objects", fsync_object_files=True)
        with closing(store), unlocking(self._shared, "objects/??/*"):
            tree = write_tree(store, without_lfs(files))
            if parent:
                # The folder of a challenge that was taken out stays, or merging would clash with the work in it.
                before = cast(Commit, store[ObjectID(parent.encode())]).tree
                names = {path.partition("/")[0] for path in files}
                old = {e.path.decode(): (e.mode, e.sha.decode()) for e in cast(GitTree, store[before]).iteritems()}
                tree = extend_tree(store, tree, {name: entry for name, entry in old.items() if name not in names})
                if tree == before.decode():
                    return parent
            return write_commit(store, tree, parent, message, time.time())

    def equip(self) -> None:
        """Gives all repositories this release's hooks, and clears what a crash left half done."""
        hooks = self._shared / "hooks"
        shutil.rmtree(hooks, ignore_errors=True)
        shutil.copytree(bundled.HOOKS, hooks, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pre-receive", "post-receive"):
            (hooks / name).chmod(0o700)
        (hooks / "python").symlink_to(Path(sys.executable).resolve())
        # A stale lock would block its ref for good.
        clear_locks(self.folder, "*.git/refs/**/*", "*.git/*")
        clear_locks(self._shared, "objects/??/*")
        for scratch in (*self.folder.glob("*.git/objects/tmp_objdir-*"), *self._shared.glob("tmp*")):
            shutil.rmtree(scratch, ignore_errors=True)
        for pattern in ("*.keep", "tmp_*", ".tmp*"):
            for leftover in self.folder.glob(f"*.git/objects/pack/{pattern}"):
                leftover.unlink(missing_ok=True)

    def set_limits(self, limits: PushLimits) -> None:
        draft = self._shared / "config.new"
        draft.write_text(_SHARED_CONFIG.format(upload_size=limits.upload_size))
        flush(draft)
        draft.replace(self._shared / "config")

    def create(self, teams: Iterable[str], welcome: str) -> None:
        """Makes the repositories that are missing. That waits for the disk, so do not hold the clock meanwhile."""
        new = [team for team in teams if not self.path(team).exists()]
        for team in new:
            draft = self.folder / f".{team}"
            for name in ("objects/info", "objects/pack", "refs/heads"):
                (draft / name).mkdir(parents=True, exist_ok=True)
            for name, text in self._own_files(team, welcome).items():
                (draft / name).write_text(text)
        if len(new) > 1:
            os.sync()  # One flush serves all, where one for each file would take minutes.
        elif new:
            # One team, as at a sign-up, must not wait for all else that the host has written.
            for path in (*draft.rglob("*"), draft):
                flush(path)
        for team in new:
            (self.folder / f".{team}").rename(self.path(team))
        if new:
            flush(self.folder)

    def release(self, welcome: str, starters: Mapping[str, str], upstream: str) -> None:
        """Moves each team's `upstream`. One that has none first gets its starter: the only time we move `main`."""
        with tempfile.TemporaryDirectory(dir=self._shared) as scratch:
            # Each ref is a hard link to one flushed file, since a flush for each team would take seconds.
            for commit in {upstream, *starters.values()}:
                Path(scratch, commit).write_text(f"{commit}\n")
                flush(Path(scratch, commit))
            for team, starter in starters.items():
                repo = f"{self.folder}/{team}.git"
                is_new = not os.path.exists(f"{repo}/{UPSTREAM}") and self.tip(team, MAIN) == welcome
                moves = {MAIN: starter} if is_new else {}
                for ref, commit in (moves | {UPSTREAM: upstream}).items():
                    os.link(f"{scratch}/{commit}", f"{scratch}/link")
                    os.replace(f"{scratch}/link", f"{repo}/{ref}")

    def tag_message(self, team: str, tag: str) -> str:
        """Returns a tag's message, or an empty string if it has none or is huge."""
        repo, name = trees.repository(self.path(team)), pygit2.Oid(hex=tag)
        found = repo[name] if repo.odb.read_header(name)[1] < 100_000 else None
        return (found.raw_message or b"").decode(errors="replace") if isinstance(found, pygit2.Tag) else ""

    def tip(self, team: str, ref: str) -> str | None:
        found = self._refs(team).read_ref(Ref(ref.encode()))
        return found.decode() if found else None

    def pin(self, receipt: Receipt) -> None:
        """Keeps the commit through any force-push, under a ref that the team cannot touch."""
        ref = f"refs/receipts/{receipt.number}"
        if self.tip(receipt.team, ref) != receipt.commit:
            with unlocking(self.path(receipt.team), ref):
                self._refs(receipt.team)[Ref(ref.encode())] = ObjectID(receipt.commit.encode())

    def top(self, team: str, commit: str) -> dict[str, str]:
        """Returns the id of each file and folder at the top of a commit. A folder's name ends in "/"."""
        root = trees.root_of(self.path(team), commit)
        return {f"{entry.name}{'/' if isinstance(entry, pygit2.Tree) else ''}": str(entry.id) for entry in root}

    def read_folder(self, team: str, folder_id: str) -> Tree:
        return without_links(trees.read_tree(self.path(team), folder_id))

    def _own_files(self, team: str, welcome: str) -> dict[str, str]:
        # The path is relative, so that the state folder can move.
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
