"""Rewrites a scoring problem that was made for DOMjudge, so that the legacy format gives the scores that DOMjudge did.

DOMjudge reads the same keys of testdata.yaml in its own way. A group's `accept_score` is earned once, and not for each
test. A group inherits nothing. A submission that fails some groups keeps the score of the others, and its verdict is
that of its first failure. And a validator's score.txt counts without being asked for in problem.yaml.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import yaml

from pipeline.importing.documents import NUMBER, PROBLEM, Table, text
from pipeline.importing.source import MAX_TEXT
from pipeline.model.files import File, Tree
from pipeline.model.streams import start_of
from pipeline.parsing.ini import INI
from pipeline.parsing.settings import read_text, read_yaml_as_text

_GROUP_FILE = re.compile(r"(data(/(sample|secret)(/.+)?)?)/testdata\.yaml")
_MODES: Mapping[str, Callable[[Sequence[Decimal]], Decimal]] = {
    "sum": lambda scores: sum(scores, Decimal(0)),
    "avg": lambda scores: sum(scores, Decimal(0)) / len(scores),
    "min": min,
    "max": max,
}
_UNBOUNDED = Decimal("Infinity")


@dataclass(frozen=True)
class Rescored:
    files: Tree
    # The most that a submission can score, unless the package leaves that open.
    best: Decimal | None


def is_scoring(files: Tree) -> bool:
    return "scoring" in str(_settings(files, PROBLEM).get("type"))


def rescored(files: Tree) -> Rescored | None:
    """Returns the package with its groups rewritten, or None if it is no scoring problem of DOMjudge's."""
    problem = _settings(files, PROBLEM)
    is_legacy = (text(problem, "problem_format_version") or "legacy").startswith("legacy")
    is_marked = INI in files or _mentions(files.under("submissions"), b"@EXPECTED_SCORE@")
    if not (is_scoring(files) and is_legacy and is_marked) or files.under("graders"):
        return None
    validation = text(problem, "validation").split()
    validator_scores = "custom" in validation and _mentions(files.under("output_validators"), b"score.txt")
    groups = _Groups(files, validator_scores)
    if not groups.hold_all_hidden_tests() or not (best := groups.rewrite("data")):
        return None
    changes = {f"{folder}/testdata.yaml": values for folder, values in groups.changes.items()}
    if validator_scores and best.is_finite():
        changes["data/testdata.yaml"]["range"] = f"0 {best:f}"
    if validator_scores and "score" not in validation:
        changes[PROBLEM] = {"validation": " ".join([*validation, "score"])}
    written = {path: _with_keys(files, path, values) for path, values in changes.items()}
    return Rescored(files | written, Decimal(f"{best:.6f}").normalize() if best.is_finite() else None)


class _Groups:
    """The groups of a package. To DOMjudge, those are the folders that have a testdata.yaml."""

    def __init__(self, files: Tree, validator_scores: bool) -> None:
        self._validator_scores = validator_scores
        found = filter(None, map(_GROUP_FILE.fullmatch, files))
        self._settings = {each[1]: values for each in found if (values := _settings(files, each[0]))}
        # The new values of each group's keys.
        self.changes: dict[str, dict[str, str]] = {}
        tests = (path for path in files if path.startswith(("data/sample/", "data/secret/")) and path.endswith(".in"))
        self._tests = Counter(map(posixpath.dirname, tests))

    def hold_all_hidden_tests(self) -> bool:
        """Tells whether DOMjudge would score every hidden test. A package in which it would not was not made for it."""
        parents = {posixpath.dirname(folder) for folder in self._settings if folder != "data"}
        hidden = {folder for folder in self._tests if folder.startswith("data/secret")}
        return bool(hidden) and parents | hidden <= self._settings.keys() and hidden.isdisjoint(parents)

    def rewrite(self, folder: str) -> Decimal:
        """Notes the changes to a group and to those in it, and returns the most that it can score."""
        own = self._settings[folder]
        changes = self.changes[folder] = {"on_reject": text(own, "on_reject") or "break"}
        flags = text(own, "grader_flags").split()
        mode = next((flag for flag in reversed(flags) if flag in _MODES), "sum")
        left_out = ["data/sample"] if "ignore_sample" in flags else []
        inner = {name: self.rewrite(name) for name in self._with_tests_in(folder) if name not in left_out}
        if inner:
            best = _MODES[mode](list(inner.values()))
        elif self._validator_scores:
            most = _number(text(own, "range").rpartition(" ")[2], _UNBOUNDED)
            best = most if folder != "data/sample" or most.is_finite() else Decimal(0)
        else:
            changes["accept_score"] = text(own, "accept_score") or "0"
            mode, best = "min", _number(changes["accept_score"], Decimal(0))
        flags = [mode, "first_error"] if mode == "min" else [mode, "first_error", "accept_if_any_accepted"]
        if folder == "data" and not inner.get("data/sample"):
            flags.append("ignore_sample")
        changes["grader_flags"] = " ".join(flags)
        if "reject_score" in own:
            changes["reject_score"] = "0"
        return best

    def _with_tests_in(self, folder: str) -> list[str]:
        inner = (name for name in self._settings if posixpath.dirname(name) == folder)
        return [name for name in inner if any(f"{each}/".startswith(f"{name}/") for each in self._tests)]


def _settings(files: Tree, path: str) -> Table:
    """Returns the keys of a YAML file. If it has none that can be read, the check of the whole contest says why."""
    if path not in files or files[path].link or files[path].size > MAX_TEXT:
        return {}
    return values if isinstance(values := read_yaml_as_text(files[path].read(), path), dict) else {}


def _mentions(files: Tree, words: bytes) -> bool:
    return any(words in start_of(file, MAX_TEXT) for file in files.values())


def _number(typed: str, otherwise: Decimal) -> Decimal:
    return Decimal(typed) if NUMBER.fullmatch(typed) else otherwise


def _with_keys(files: Tree, path: str, changes: Mapping[str, str]) -> File:
    try:
        values = yaml.safe_load(read_text(files[path].read(), path))
    except (yaml.YAMLError, ValueError):
        return files[path]  # The check of the whole contest says what is wrong.
    return File.of(yaml.safe_dump({**values, **changes}, allow_unicode=True, sort_keys=False).encode())
