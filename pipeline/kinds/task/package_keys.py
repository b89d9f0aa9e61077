"""Names each key in an ICPC package's YAML files that could bear on scores, and that our reader does not act on."""

import posixpath
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from pipeline import wording
from pipeline.kinds.task.model import Group, Remarks
from pipeline.kinds.task.package_data import GRADER_FLAGS, LEGACY, MODERN, has_legacy_groups
from pipeline.kinds.task.package_yaml import Problem, ProblemLimits, read_yaml
from pipeline.kinds.task.settings import PROBLEM
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree

# The keys that we act on, and those that have no bearing on a verdict.
_OF_THE_PROBLEM = {
    *Problem.model_fields,
    *("uuid", "version", "author", "credits", "source", "source_url", "license", "rights_owner", "keywords"),
    *("embargo_until", "embargo-until", "allow_file_writing"),
}
_LIMITS = {*ProblemLimits.model_fields, "time_safety_margin", "validation_output"}
_GRADING = {"objective", "show_test_data_groups"}
_OF_A_TEST = {
    *("args", "output_validator_args", "output_validator_flags", "input_validator_args", "input_validator_flags"),
    *("input_visualizer_args", "output_visualizer_args", "full_feedback", "hint", "description"),
}
_LEGACY_VERDICTS = {"on_reject", "grading", "grader_flags"}
_LEGACY_SCORES = {"accept_score", "reject_score", "range"}
MODERN_SCORES = {"max_score", "score_aggregation", "require_pass"}
# An unknown key at the top of problem.yaml is a fault if it looks like one of these, and otherwise only a warning.
_WEIGHTY = {*Problem.model_fields, *_LIMITS, *_OF_A_TEST, *_LEGACY_SCORES, *MODERN_SCORES, "points", "objective"}
_WEIGHTY -= {"name", "hint", "description", "args"}
_VALIDATION = {"default", "custom", "score", "interactive", "multi-pass"}
_FROM_THE_DRAFT = (
    f"It is from a draft of the format. Use 2025-09: call each group's file {MODERN}, "
    "and give max_score, score_aggregation and require_pass at its top level."
)
_NOT_SCORING = f"It is for scoring problems. Add `type: scoring` to {PROBLEM}, or remove it."


def review(files: Tree, problem: Problem, remarks: Remarks) -> None:
    """Adds a fault for each key that is not acted on and may bear on scores, and a warning for each other one."""
    values = read_yaml(files, PROBLEM)
    for key in sorted(values.keys() - _OF_THE_PROBLEM - {"scoring"}):
        if get_close_matches(key, _WEIGHTY, 1, 0.7):
            remarks.faults.append(_refusal(PROBLEM, key, _spelling(key, _OF_THE_PROBLEM, _LIMITS)))
        else:
            remarks.warnings.append(f"{PROBLEM}: {wording.clip(key, 40)} is no key of the format, and has no effect.")
    remarks.faults += _of_the_problem(values, problem)
    is_legacy = has_legacy_groups(files, problem)
    tables = dict(_data_files(files))
    for path, table in tables.items():
        found = ((key, _advice(path, key, value, problem, is_legacy)) for key, value in table.items())
        remarks.faults += [_refusal(path, key, advice) for key, advice in found if advice]
    is_configured = any((_LEGACY_VERDICTS | _LEGACY_SCORES) & table.keys() for table in tables.values())
    if is_legacy and not problem.is_legacy and problem.has("scoring") and not is_configured:
        remarks.faults.append(
            f"data/ has a {LEGACY}, so each test is worth 1, as in the legacy format. Call each such file {MODERN}."
        )


def _refusal(path: str, key: str, advice: str) -> str:
    return f"{path}: {wording.clip(key, 60)} is not acted on. {advice}"


def _spelling(key: str, known: Collection[str], limits: Collection[str] = ()) -> str:
    """Returns advice on an unknown key: the known one that it may be a misspelling of, or else to remove it."""
    if not (close := get_close_matches(key, sorted({*known, *limits}), 1)):
        return "Remove it."
    return f"Did you mean {close[0]}{', under `limits`' if close[0] in limits else ''}?"


def _of_the_problem(values: Mapping[str, Any], problem: Problem) -> Iterator[str]:
    limits = values.get("limits", {})
    for key in sorted(limits.keys() - _LIMITS):
        yield _refusal(PROBLEM, f"limits.{key}", _spelling(key, _LIMITS))
    multipliers = {"ac_to_time_limit", "time_limit_to_tle"}
    for key in sorted(limits.get("time_multipliers", {}).keys() - multipliers):
        yield _refusal(PROBLEM, f"limits.time_multipliers.{key}", _spelling(key, multipliers))
    if problem.has("scoring"):
        for key in sorted(values.get("grading", {}).keys() - _GRADING):
            has_moved = key in _LEGACY_SCORES or key == "on_reject"
            advice = f"Set it in data/{LEGACY}." if has_moved else _spelling(key, _GRADING)
            yield _refusal(PROBLEM, f"grading.{key}", advice)
    # In the format's first drafts, `grading` was called `scoring`.
    scoring = values.get("scoring", {})
    for key, value in scoring.items() if isinstance(scoring, dict) else [(scoring, None)]:
        if key != "show_test_data_groups" and (key, value) != ("objective", "max"):
            yield _refusal(PROBLEM, f"scoring.{key}", "Put `objective` under `grading`, and scores in data/.")
    words = problem.validation.split()
    for word in sorted(set(words) - _VALIDATION):
        yield _refusal(PROBLEM, f"validation: {word}", _spelling(word, _VALIDATION))
    if "score" in words and not problem.has("scoring"):
        yield _refusal(PROBLEM, "validation: score", _NOT_SCORING)
    if problem.has("scoring") and problem.has("pass-fail"):
        yield f"{PROBLEM}: type is both pass-fail and scoring. Keep one."


def _data_files(files: Tree) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the settings of each group and each test. A file that cannot be read is left to the reader."""
    for path in files:
        if not path.endswith((".yaml", ".yml")) or not path.startswith("data/") or ".files/" in path:
            continue
        stem = posixpath.splitext(path)[0]
        if f"{posixpath.basename(stem)}.yaml" in (LEGACY, MODERN) or f"{stem}.in" in files:
            with suppress(BadInput):
                yield path, read_yaml(files, path)


def _advice(path: str, key: str, value: object, problem: Problem, is_legacy: bool) -> str:
    """Returns what to do about a key in one of the files under data/, or nothing if it is in order."""
    name = posixpath.basename(path)
    if key in _OF_A_TEST and not key.startswith(("args", "output_validator")):
        return ""
    if path.endswith(".yml"):
        return "The file's name must end in .yaml."
    if key == "scoring" or (key == "grading" and isinstance(value, dict)):
        return _FROM_THE_DRAFT
    if name != LEGACY and problem.is_legacy:
        return f"The legacy format has no such file. Add `problem_format_version: 2025-09` to {PROBLEM}."
    if name == MODERN and is_legacy:
        return f"The package also has a {LEGACY}, which is read instead. Use one kind of file."
    if key in _OF_A_TEST:
        return "Write the flags as words: they go to every validator." if isinstance(value, dict) else ""
    if key.startswith("static_validat"):
        return "Static validation is not supported. Remove it." if value else ""
    known = {LEGACY: _LEGACY_VERDICTS | _LEGACY_SCORES, MODERN: MODERN_SCORES}.get(name, set())
    if key not in known:
        if key in _LEGACY_VERDICTS | _LEGACY_SCORES:
            return f"It belongs in a group's {LEGACY}, in the legacy format."
        if key in MODERN_SCORES:
            return f"It belongs in a group's {MODERN}, in the 2025-09 format."
        return _spelling(key, known | _OF_A_TEST)
    if key not in _LEGACY_VERDICTS and not problem.has("scoring"):
        return _NOT_SCORING
    if key in MODERN_SCORES and not path.startswith("data/secret/"):
        return "Only data/secret and its groups have it. Move it there, or remove it."
    return ""


def grader_faults(root: Group) -> Iterator[str]:
    """Names the flags that the default grader does not know. Those that a custom grader also gets may be its own."""
    custom = {flag for group in root.walk() for flag in group.grader or ()}
    unknown = {flag: group.name for group in reversed(list(root.walk())) for flag in group.unknown_flags}
    for flag in sorted(unknown.keys() - custom):
        path = posixpath.join("data", unknown[flag], LEGACY)
        yield _refusal(path, f"grader_flags: {flag}", _spelling(flag, GRADER_FLAGS))
