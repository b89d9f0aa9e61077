"""What grading reads of a team's commit, for each challenge."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass

from pipeline.kinds.protocol import Kind
from pipeline.model.files import Tree
from pipeline.repos.teams import TeamRepos


@dataclass(frozen=True)
class Changes:
    entries: Mapping[str, Tree]
    # Changed files that grading does not read.
    ignored: list[str]


class Entries:
    """Its methods read git, so call them in a thread."""

    def __init__(self, repos: TeamRepos, kinds: Mapping[str, Kind]) -> None:
        self._repos = repos
        self._kinds = kinds
        self._lock = threading.Lock()
        self._latest: dict[str, tuple[str, dict[str, Tree]]] = {}
        # By challenge and folder id. Most folders are the same for most teams, and from round to round.
        self._known: dict[tuple[str, str], Tree] = {}

    def at(self, team: str, commit: str) -> dict[str, Tree]:
        with self._lock:
            if self._latest.get(team, ("",))[0] != commit:
                ids = self._repos.top(team, commit)
                if len(self._known) > 2 * len(self._kinds) * (len(self._latest) + 1):
                    self._known.clear()
                self._latest[team] = (
                    commit,
                    {name: self._entry(team, name, ids.get(f"{name}/")) for name in self._kinds},
                )
            return self._latest[team][1]

    def changes(self, team: str, base: str, commit: str) -> Changes:
        entries = {}
        ignored = []
        before, after = (self._repos.top(team, each) for each in (base, commit))
        for name, kind in self._kinds.items():
            if before.get(f"{name}/") != after.get(f"{name}/"):
                old, new = (self._folder(team, ids.get(f"{name}/")) for ids in (before, after))
                entry = kind.entry(new)
                if graded := entry.changed_from(kind.entry(old)):
                    entries[name] = entry
                ignored += [f"{name}/{path}" for path in sorted({*new.changed_from(old)} - {*graded})]
        others = {path for path, _ in before.items() ^ after.items()} - {f"{name}/" for name in self._kinds}
        return Changes(entries, ignored + sorted(others))

    def _entry(self, team: str, name: str, folder_id: str | None) -> Tree:
        key = name, folder_id or ""
        if key not in self._known:
            self._known[key] = self._kinds[name].entry(self._folder(team, folder_id))
        return self._known[key]

    def _folder(self, team: str, folder_id: str | None) -> Tree:
        return self._repos.read_folder(team, folder_id) if folder_id else Tree()
