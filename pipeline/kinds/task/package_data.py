"""Reads the tests and groups under an ICPC package's data/."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from pipeline import wording
from pipeline.kinds.task.model import NO_FILES, Case, Group
from pipeline.kinds.task.package_yaml import DataSettings, Problem, checked, read_yaml, score
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree

LEGACY, MODERN = "testdata.yaml", "test_group.yaml"
# The keys that a 2025-09 group passes on to its tests and inner groups.
_INHERITED = ("args", "output_validator_args", "output_validator_flags")
_SCORE_FLAGS = ("sum", "avg", "min", "max")
_VERDICT_FLAGS = {name: name for name in ("worst_error", "first_error", "always_accept")} | {"no_errors": "worst_error"}
GRADER_FLAGS = {*_SCORE_FLAGS, *_VERDICT_FLAGS, "ignore_sample", "accept_if_any_accepted"}


def has_legacy_groups(files: Tree, problem: Problem) -> bool:
    """Tells whether the groups are in the legacy format, as they still are in the drafts between the two versions."""
    return problem.is_legacy or any(path.endswith(f"/{LEGACY}") and path.startswith("data/") for path in files)


def read_groups(files: Tree, problem: Problem) -> Group:
    reader = _legacy if has_legacy_groups(files, problem) else _modern
    root = reader("", files.under("data"), {}, problem)
    if not root.items:
        raise BadInput("data/sample/ and data/secret/ have no tests that git keeps. Add pairs of NAME.in and NAME.ans.")
    return root


def score_range(files: Tree) -> tuple[Fraction | None, Fraction | None]:
    """Returns the lowest and the highest score that data/testdata.yaml allows. An infinite one is None."""
    return _range(checked(DataSettings, read_yaml(files, f"data/{LEGACY}"), f"data/{LEGACY}"))


def _range(settings: DataSettings) -> tuple[Fraction | None, Fraction | None]:
    try:
        low, high = (None if "inf" in word else score(word) for word in settings.range or ("-inf", "inf"))
    except ValueError:
        raise BadInput(f"{LEGACY}: range is {' '.join(settings.range)}, and should be two numbers.") from None
    return low, high


def _own(name: str, folder: Tree, file: str) -> dict[str, Any]:
    """Returns the checked keys of a YAML file in the folder of the group `name`, without any that it inherits."""
    path = f"data/{name}/{file}".replace("//", "/")
    values = read_yaml(Tree({path: folder[file]}), path) if file in folder else {}
    checked(DataSettings, values, path)
    return values


def _contents(name: str, folder: Tree, values: Mapping[str, Any], problem: Problem) -> dict[str, Case | Tree]:
    """Returns a folder's tests and subfolders, in name order."""
    prefix = f"{name}/" if name else ""
    folders = folder.by_folder()
    found: dict[str, Case | Tree] = {key: tree for key, tree in folders.items() if not key.endswith(".files")}
    stems = [path.removesuffix(".in") for path in folder if path.endswith(".in") and "/" not in path and name]
    if lone := [f"{stem}.in" for stem in stems if f"{stem}.ans" not in folder]:
        raise BadInput(
            f"data/{prefix} has no .ans file for {wording.some(lone)}. Add it, and do not let git ignore it."
        )
    common = checked(DataSettings, values, f"data/{prefix}")
    for stem in stems:
        own = {} if problem.is_legacy else _own(name, folder, f"{stem}.yaml")
        settings = checked(DataSettings, {**values, **own}, f"data/{prefix}") if own else common
        flags = (*problem.validator_flags, *settings.output_validator_flags, *settings.output_validator_args)
        given, answer, extra = folder[f"{stem}.in"], folder[f"{stem}.ans"], folders.get(f"{stem}.files", NO_FILES)
        # The NUL keeps a test apart from a folder of the same name, and changes nothing else in their order.
        found[f"{stem}\0"] = Case(prefix + stem, given, answer, settings.args, flags, extra)
    return dict(sorted(found.items()))


def _legacy(name: str, folder: Tree, inherited: Mapping[str, Any], problem: Problem) -> Group:
    """Reads a folder as a group of the legacy format, which inherits every key from the group around it."""
    own = _own(name, folder, LEGACY)
    values = {**inherited, **own}
    settings = checked(DataSettings, values, LEGACY)
    flags = settings.grader_flags
    items: list[Case | Group] = []
    for key, item in _contents(name, folder, values, problem).items():
        if isinstance(item, Case):
            items.append(item)
        elif (inner := _legacy(f"{name}/{key}".lstrip("/"), item, values, problem)).items:
            is_ignored = inner.name == "sample" and "ignore_sample" in flags and settings.grading == "default"
            items.append(replace(inner, is_counted=not is_ignored))
    # Of flags that contradict each other, the last one counts.
    modes: list[Any] = ["sum", *(flag for flag in flags if flag in _SCORE_FLAGS)]
    verdicts: list[Any] = ["worst_error", *(_VERDICT_FLAGS[flag] for flag in flags if flag in _VERDICT_FLAGS)]
    return Group(
        name,
        tuple(items),
        accept_score=settings.accept_score,
        reject_score=settings.reject_score,
        mode=modes[-1],
        verdict=verdicts[-1],
        accept_if_any_accepted="accept_if_any_accepted" in flags,
        breaks=settings.on_reject == "break",
        grader=flags if settings.grading == "custom" else None,
        unknown_flags=tuple(flag for flag in flags if flag not in GRADER_FLAGS),
        scores="free" if problem.validator_gives_scores else "ignored",
        is_sample=name.partition("/")[0] == "sample",
        best=_range(settings)[1] if "range" in own else None,
    )


def _modern(name: str, folder: Tree, inherited: Mapping[str, Any], problem: Problem) -> Group:
    """Reads a folder as a group of the 2025-09 format."""
    own = _own(name, folder, MODERN)
    values = {key: value for key, value in inherited.items() if key in _INHERITED} | own
    settings = checked(DataSettings, values, MODERN)
    if settings.static_validation_score is not None:
        raise BadInput(f"data/{name}/{MODERN}: static validation is not supported. Remove static_validation_score.")
    is_scored = problem.has("scoring")
    items: list[Case | Group] = []
    for key, item in _contents(name, folder, values, problem).items():
        if isinstance(item, Case):
            items.append(item)
        elif (inner := _modern(f"{name}/{key}".lstrip("/"), item, values, problem)).items:
            # A folder with no settings of its own only keeps the tests tidy.
            items += [inner] if not name or MODERN in item else inner.cases()
    group = Group(name, tuple(items), breaks=not is_scored, is_sample=name == "sample", requires=settings.require_pass)
    if not is_scored or not name.startswith("secret"):
        best = next((item.best for item in items if isinstance(item, Group) and item.name == "secret"), None)
        return replace(group, is_counted=not (is_scored and group.is_sample), best=best)

    given = Fraction(100) if settings.max_score is None and name == "secret" else settings.max_score
    most = given if isinstance(given, Fraction) else None
    aggregation = settings.score_aggregation or ("sum" if name == "secret" else "pass-fail")
    group = replace(group, scores="none" if aggregation == "pass-fail" else "required" if most is None else "capped")
    if aggregation == "sum":
        return replace(group, accept_score=(most or Fraction(0)) / max(len(items), 1), best=most)
    if aggregation == "pass-fail":
        if most is None and MODERN in folder:
            raise BadInput(f"data/{name}/{MODERN}: a pass-fail group needs a max_score. Add one.")
        # All its tests must pass, so its own groups matter only for what they require from outside it.
        outside = (other for inner in group.walk() for other in inner.requires if not other.startswith(f"{name}/"))
        requires = tuple(dict.fromkeys((*group.requires, *outside)))
        group = replace(group, items=tuple(group.cases()), requires=requires)
    # A rejected test scores 0, which settles the minimum. A rejected group may still have a score.
    breaks = all(isinstance(item, Case) for item in group.items)
    return replace(group, mode="min", breaks=breaks, accept_score=most or Fraction(0), best=most)
