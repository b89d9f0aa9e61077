"""Reads the tests of a kjudge problem, from tests/ or from zips, and gives each group of them its weight."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache

from pipeline import wording
from pipeline.kinds.task.model import Case, Group, Remarks
from pipeline.kinds.task.settings import CaseLocation, GroupSettings, TaskSettings
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.parsing.leftovers import is_leftover

_ANSWERS = (".out", ".ans", ".res")
# A group with such a name has the weight 0 unless it is given another, which makes its tests samples.
_SAMPLES = re.compile(r"(samp|examp)les?", re.IGNORECASE)


def read_groups(files: Tree, settings: TaskSettings, remarks: Remarks) -> list[Group]:
    """Returns the groups, the samples first. A weight of 0 makes a group samples, and one below 0 hides it."""
    found = _cases_by_group(files, settings, remarks)
    configured = {name: settings.groups.get(name, GroupSettings.model_construct()) for name in found}
    weights = _weights(configured)
    if not any(weight > 0 for weight in weights.values()):
        raise BadInput("No group of tests has a weight above 0, so nothing can be earned. Add one.")
    names = sorted(found, key=lambda name: (weights[name] != 0, wording.natural(name)))
    return [_group(name, found[name], configured[name], weights[name]) for name in names]


def _group(name: str, cases: list[Case], settings: GroupSettings, weight: Fraction) -> Group:
    return Group(
        name,
        tuple(cases),
        mode="avg" if settings.mode == "sum" else settings.mode,
        weight=max(weight, Fraction(0)),
        breaks=settings.mode != "sum",
        limits=settings.limits,
        is_sample=weight == 0,
        is_hidden=weight < 0,
        is_counted=weight > 0,
    )


def _weights(groups: Mapping[str, GroupSettings]) -> dict[str, Fraction]:
    """Returns each group's weight. Unless some are given one above 0, those that have none share 100 equally."""
    weights = {name: Fraction(0) for name in groups if _SAMPLES.fullmatch(name)}
    weights |= {name: group.weight for name, group in groups.items() if group.weight is not None}
    unset = [name for name in groups if name not in weights]
    if unset and any(weight > 0 for weight in weights.values()):
        raise BadInput(f"challenge.toml: the group {wording.some(unset)} has no weight, though others do. Give it one.")
    return weights | {name: Fraction(100, len(unset)) for name in unset}


def _cases_by_group(files: Tree, settings: TaskSettings, remarks: Remarks) -> dict[str, list[Case]]:
    """Returns each group's tests. A group is a folder among the tests, unless it has its own zip or `input`."""

    @cache
    def unzip(path: str) -> Tree:
        from pipeline.kinds.archives import read_zip

        if path not in files:
            raise BadInput(f"challenge.toml: zip names {path}, which is not here. Fix the name.")
        return read_zip(files[path], path)

    found: dict[str, list[Case]] = {}
    by_folder = {name for name, given in settings.groups.items() if not (given.zip or given.input)}
    if by_folder or not settings.groups:
        for case in _cases(files, unzip, settings, settings, remarks):
            found.setdefault(case.name.partition("/")[0] if "/" in case.name else "tests", []).append(case)
    for name, given in settings.groups.items():
        if name not in by_folder:
            cases = _cases(files, unzip, given, settings, remarks)
            found[name] = [Case(f"{name}/{case.name}", case.input, case.answer) for case in cases]
        elif name not in found:
            raise BadInput(
                f"challenge.toml: [groups.{name}] has no tests. The groups are {wording.some(list(found), 20)}."
            )

    used = {case.input.id for cases in found.values() for case in cases}
    inputs = files.under("tests").where(lambda path: path.endswith(".in") and not is_leftover(path))
    if left := [path for path, file in inputs.items() if file.id not in used]:
        raise BadInput(f"No group has {wording.some(left)} of tests/. List its folder under [groups], or remove it.")
    return found


def _cases(
    files: Tree, unzip: Callable[[str], Tree], own: CaseLocation, common: CaseLocation, remarks: Remarks
) -> Iterator[Case]:
    """Yields the tests that a group's `own` settings point to. What those leave open, the task's `common` ones say."""
    zips = [p for p in files if p.endswith(".zip") and posixpath.dirname(p) in ("", "tests") and not is_leftover(p)]
    folder = files.under("tests").where(lambda path: not path.endswith(".zip"))
    input_pattern, output_pattern = own.input or common.input, own.output or common.output
    if where := own.zip or common.zip or (zips[0] if len(zips) == 1 and all(map(is_leftover, folder)) else None):
        folder = unzip(where) if input_pattern else _unwrapped(unzip(where))
    where = where or "tests/"
    start, _, end = (input_pattern or "?.in").partition("?")
    outputs = [output_pattern] if output_pattern else [f"{start}?{suffix}" for suffix in _ANSWERS]
    # A test's name is what stands for the ? in its input's path.
    inputs = {p[len(start) : len(p) - len(end)]: p for p in folder if p.startswith(start) and p.endswith(end)}
    if strays := [path for name, path in inputs.items() if is_leftover(name)]:
        shown = wording.some(strays)
        remarks.warnings.append(f"{shown} in {where} is passed over for its name. If it is a test, rename it.")
        inputs = {name: path for name, path in inputs.items() if not is_leftover(name)}
    # Of several answers to one test, that of the earliest pattern counts.
    answers = {n: path for pattern in reversed(outputs) for n in inputs if (path := pattern.replace("?", n)) in folder}
    # With patterns such as "?" and "?.a", the answers match the pattern for inputs too.
    taken = set(answers.values())
    inputs = {name: path for name, path in inputs.items() if path not in taken}
    if not inputs:
        advice = "Name the zip in challenge.toml." if len(zips) > 1 and not folder else "Add some, or set `input`."
        raise BadInput(f"{where} has no test that matches {start}?{end}. {advice}")
    if lone := [path for name, path in inputs.items() if name not in answers]:
        raise BadInput(f"{where} has no answer for {wording.some(lone)}. Add {outputs[0]}, or set `output`.")
    for name in sorted(inputs, key=wording.natural):
        yield Case(name, folder[inputs[name]], folder[answers[name]])


def _unwrapped(folder: Tree) -> Tree:
    """Returns a zip's files without any folder around all of them, which a zip that was made from a folder has."""
    while len(inner := folder.by_folder()) == 1 and all("/" in path or is_leftover(path) for path in folder):
        [folder] = inner.values()
    return folder
