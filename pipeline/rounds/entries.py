"""Reads from a team's commit its entry for each challenge."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass

from cachetools import FIFOCache

from pipeline.kinds.protocol import Kind
from pipeline.model.errors import JudgeError, as_judge_error
from pipeline.model.files import File, Tree
from pipeline.model.records import Receipt
from pipeline.repos.teams import TeamRepos


class UnreadEntry(Tree):
    """Stands for an entry that could not be read, which is a judge error of that entry alone."""

    def __init__(self, source: str, error: JudgeError) -> None:
        """`source` is the id of the folder or commit, which tells this entry from any other."""
        super().__init__({"unread": File.of(source.encode())})
        self.error = error


@dataclass(frozen=True)
class Changes:
    """The entries that a push changed, by challenge, and the other files that it changed."""

    entries: Mapping[str, Tree]
    # Changed files that grading does not read.
    ignored: list[str]


class Entries:
    """Reads entries from the teams' repositories. Its methods block, so call them in a thread."""

    def __init__(self, repos: TeamRepos) -> None:
        self._repos = repos
        self._lock = threading.Lock()
        # Most commits and folders are the same from round to round, and many are the same for most teams.
        self._tops: FIFOCache[str, dict[str, str]] = FIFOCache(16)
        self._known: dict[str, tuple[Kind, FIFOCache[str | None, Tree]]] = {}

    def lineup(self, name: str, kind: Kind, commits: Mapping[str, str], teams: int) -> dict[str, Tree]:
        """Returns each team's entry at its commit. `teams` is how many the contest has, and sizes the caches."""
        with self._lock:
            if self._tops.maxsize < (room := 4 * teams + 16):
                self._tops, self._known = FIFOCache(room), {}
            if name not in self._known or self._known[name][0] is not kind:
                self._known[name] = kind, FIFOCache(self._tops.maxsize)
            known = self._known[name][1]

        def read(team: str, commit: str) -> Tree:
            folder = self._top(team, commit).get(f"{name}/")
            with self._lock:
                entry = known.get(folder)
            if entry is None:
                entry = kind.entry(self._folder(team, folder))
                self._keep(name, kind, folder, entry)
            return entry

        found = {}
        for team, commit in commits.items():
            # Most entries are in the cache. This is written out, since it runs for every team, challenge and round.
            with self._lock:
                top = self._tops.get(commit)
                entry = None if top is None else known.get(top.get(f"{name}/"))
            try:
                if entry is None:
                    with as_judge_error():
                        entry = read(team, commit)
                found[team] = entry
            except JudgeError as error:
                found[team] = UnreadEntry(commit, error)
        return found

    def changes(self, push: Receipt, kinds: Mapping[str, Kind]) -> Changes:
        entries: dict[str, Tree] = {}
        ignored = []
        before, after = (self._top(push.team, each) for each in (push.base, push.commit))
        for name, kind in kinds.items():
            if before.get(f"{name}/") != after.get(f"{name}/"):
                (old, was), (new, entry) = (self._read(push.team, kind, ids.get(f"{name}/")) for ids in (before, after))
                if graded := entry.changed_from(was):
                    entries[name] = entry
                if not isinstance(entry, UnreadEntry):
                    self._keep(name, kind, after.get(f"{name}/"), entry)
                if not isinstance(entry, UnreadEntry) and not isinstance(was, UnreadEntry):
                    ignored += [f"{name}/{path}" for path in sorted({*new.changed_from(old)} - {*graded})]
        others = {path for path, _ in before.items() ^ after.items()} - {f"{name}/" for name in kinds}
        return Changes(entries, ignored + sorted(others))

    def at(self, team: str, commit: str, name: str, kind: Kind) -> Tree:
        """Returns a team's entry for one challenge at any of its commits."""
        try:
            with as_judge_error():
                return kind.entry(self._folder(team, self._top(team, commit).get(f"{name}/")))
        except JudgeError as error:
            return UnreadEntry(commit, error)

    def has_folder(self, push: Receipt, name: str) -> bool:
        return f"{name}/" in self._top(push.team, push.commit)

    def _top(self, team: str, commit: str) -> dict[str, str]:
        with self._lock:
            top = self._tops.get(commit)
        if top is None:
            top = self._repos.top(team, commit)
            with self._lock:
                self._tops[commit] = top
        return top

    def _keep(self, name: str, kind: Kind, folder_id: str | None, entry: Tree) -> None:
        """Keeps an entry for the next lineup, if lineups of that challenge are read with that kind."""
        with self._lock:
            if name in self._known and self._known[name][0] is kind:
                self._known[name][1][folder_id] = entry

    def _read(self, team: str, kind: Kind, folder_id: str | None) -> tuple[Tree, Tree]:
        """Returns a team's folder, and its entry in that folder."""
        try:
            with as_judge_error():
                folder = self._folder(team, folder_id)
                return folder, kind.entry(folder)
        except JudgeError as error:
            return Tree(), UnreadEntry(folder_id or "", error)

    def _folder(self, team: str, folder_id: str | None) -> Tree:
        return self._repos.read_folder(team, folder_id) if folder_id else Tree()
