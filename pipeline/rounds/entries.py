"""What grading reads of a team's commit, for each challenge."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass

from pipeline.kinds.protocol import Kind
from pipeline.model.files import Tree
from pipeline.model.records import Receipt
from pipeline.repos.teams import TeamRepos


@dataclass(frozen=True)
class Changes:
    entries: Mapping[str, Tree]
    # Changed files that grading does not read.
    ignored: list[str]


class Entries:
    """Its methods read git, so call them in a thread."""

    def __init__(self, repos: TeamRepos) -> None:
        self._repos = repos
        self._lock = threading.Lock()
        # Most commits and folders are the same from round to round, and many are the same for most teams.
        self._tops: dict[str, dict[str, str]] = {}
        self._known: dict[str, tuple[Kind, dict[str | None, Tree]]] = {}

    def lineup(self, name: str, kind: Kind, commits: Mapping[str, str], teams: int) -> dict[str, Tree]:
        """Each team's entry at its commit. `teams` is how many there are in all."""
        with self._lock:
            if name not in self._known or self._known[name][0] is not kind:
                self._known[name] = kind, {}
            known = self._known[name][1]
            for cache in (known, self._tops):
                if len(cache) > 4 * teams + 16:
                    cache.clear()
            found = {}
            for team, commit in commits.items():
                if commit not in self._tops:
                    self._tops[commit] = self._repos.top(team, commit)
                if (folder := self._tops[commit].get(f"{name}/")) not in known:
                    known[folder] = kind.entry(self._folder(team, folder))
                found[team] = known[folder]
            return found

    def changes(self, push: Receipt, kinds: Mapping[str, Kind]) -> Changes:
        entries = {}
        ignored = []
        before, after = (self._repos.top(push.team, each) for each in (push.base, push.commit))
        for name, kind in kinds.items():
            if before.get(f"{name}/") != after.get(f"{name}/"):
                old, new = (self._folder(push.team, ids.get(f"{name}/")) for ids in (before, after))
                entry = kind.entry(new)
                if graded := entry.changed_from(kind.entry(old)):
                    entries[name] = entry
                ignored += [f"{name}/{path}" for path in sorted({*new.changed_from(old)} - {*graded})]
        others = {path for path, _ in before.items() ^ after.items()} - {f"{name}/" for name in kinds}
        return Changes(entries, ignored + sorted(others))

    def _folder(self, team: str, folder_id: str | None) -> Tree:
        return self._repos.read_folder(team, folder_id) if folder_id else Tree()
