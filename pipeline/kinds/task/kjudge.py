"""Reads a kjudge problem: its files at the top, and its tests in tests/ or in zips."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from fractions import Fraction
from functools import cache
from typing import Any

from pipeline import wording
from pipeline.kinds.sources import script
from pipeline.kinds.task import solutions
from pipeline.kinds.task.model import Case, Group, Remarks, Solution, Task
from pipeline.kinds.task.settings import CaseLocation, GroupSettings, TaskSettings
from pipeline.kinds.task.statements import OF_KJUDGE, for_teams
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import File, Tree
from pipeline.parsing.leftovers import is_leftover
from pipeline.parsing.settings import read_text

# For each compile_NAME.sh: the language that it builds, and the name that the source is given.
SCRIPTS = {
    "cc": ("cpp", "code.cc"),
    "go": ("go", "code.go"),
    "java": ("java", "code.java"),
    "rs": ("rust", "code.rs"),
    "pas": ("pascal", "code.pas"),
    "py2": ("python2", "code.py"),
    "py3": ("python", "code.py"),
}
MAX_STAGES = 16
_HEADERS = (".h", ".hh", ".hpp", ".inc")
_IMPORT = re.compile(r'^\s*(?:#\s*include\s*["<]([^">]+)|(?:import|from|(?:pub +)?mod|uses) +(\w+))', re.MULTILINE)
_MODULES = (".py", ".rs", ".pas")
_ANSWERS = (".out", ".ans", ".res")
_SOLUTION = re.compile(r"sol(ution)?([-_\d][^/]*)?\.\w+|solutions/.*", re.IGNORECASE)
# What must never be in the folder where a team's source is built, whatever the script names.
_SECRET = re.compile(r"(compare|between)(\.\w+)?|.*\.(zip|in|out|ans|res)|challenge\.toml|compile_.*", re.IGNORECASE)


def manifests(files: Tree) -> Mapping[str, Mapping[str, Any]]:
    return {"kjudge's defaults": {"limits": {"time": "1s", "memory": "256 MB", "checker_time": "20s"}}}


def read(files: Tree, settings: TaskSettings) -> Task:
    remarks = Remarks()
    # A leftover may be a copy of a solution. Tests are sifted by their own names, since a pattern may end in anything.
    files = files.where(lambda path: path in settings.public or path.startswith("tests/") or not is_leftover(path))
    top = files.where(lambda path: "/" not in path)
    own = [Solution(p, Tree({posixpath.basename(p): f}), "accepted") for p, f in files.items() if _is_solution(p)]
    # Entries get the headers that are public, or that the jury's own entries include.
    headers = top.where(lambda path: path.endswith(_HEADERS))
    readers = (file for solution in own for file in solution.files.values())
    for_entries = _with_imports(headers.where(settings.public.__contains__), headers, readers)
    problems = Problems()
    groups: list[Group] = []
    with problems.gather():
        groups = _groups(files, settings, remarks)
    stages: tuple[tuple[str, ...], ...] = ((),)
    if ".stages" in top:
        with problems.gather():
            stages = _stages(top[".stages"])
    programs = {}
    for name in ("compare", "between"):
        found = [path for path in top if posixpath.splitext(path)[0] == name and not path.endswith(_HEADERS)]
        # Authors often keep the built checker beside its source, which is the more portable.
        if len(found := [path for path in found if path != name] or found) > 1:
            problems.append(f"There is both {' and '.join(found)}. Keep one.")
        if found:
            programs[name] = (
                Tree({"run": script(top[name])})
                if found == [name]
                else _with_imports(Tree({found[0]: top[found[0]]}), top)
            )
    if "between" in programs and len(stages) < 2:
        problems.append("`between` runs between stages, but .stages lists no two. Add them, or remove it.")
    scripts = {}
    for path in (path for path in top if fnmatchcase(path, "compile_*.sh")):
        if (name := path.removeprefix("compile_").removesuffix(".sh")) in SCRIPTS:
            scripts[SCRIPTS[name][0]] = _build_folder(top, for_entries, script(top[path]))
        else:
            problems.append(f"{path} names no language of kjudge's. Use one of: {', '.join(SCRIPTS)}.")
    if absent := [path for path in settings.public if path not in files]:
        problems.append(f"challenge.toml: public names {wording.some(absent)}, which is not here. Fix the name.")
    problems.raise_any()

    public = dict(for_teams(files, OF_KJUDGE, remarks))
    _review(top.where(lambda path: path not in public and path not in settings.public), settings, remarks)
    public |= {f"attachments/{path}": files[path] for path in settings.public}
    samples = [group for group in groups if group.is_sample]
    for case in (case for group in samples for case in group.cases()):
        name = case.name.replace("/", "-") if len(samples) > 1 else case.name.split("/", 1)[-1]
        public |= {f"samples/{name}.in": case.input, f"samples/{name}.ans": case.answer}
    return Task(
        root=Group("", tuple(groups)),
        worst=Fraction(0),
        best=sum((group.weight for group in groups if group.is_counted), Fraction(0)),
        is_scored=True,
        scores_when_rejected=True,
        dialect="kjudge",
        public=Tree(public),
        solutions=(*own, *solutions.by_folder(files)),
        checkers=(programs["compare"],) if "compare" in programs else (),
        between=programs.get("between"),
        stages=stages,
        included={"default": for_entries},
        scripts=scripts,
        faults=tuple(remarks.faults),
        warnings=tuple(dict.fromkeys(remarks.warnings)),
    )


def _review(private: Tree, settings: TaskSettings, remarks: Remarks) -> None:
    """Remarks on a setting, and on the files at the top, that may have been meant to do more than they do."""
    if settings.max_score:
        remarks.faults.append("challenge.toml: max_score is for ICPC packages. Set `points`, or the groups' weights.")
    if withheld := [path for path in private if path.lower().startswith("statement")]:
        remarks.warnings.append(
            f"Teams do not get {wording.some(withheld)}. A statement is statements.md, or statements.LANGUAGE.md. "
            "To give out another file, list it under `public` in challenge.toml."
        )
    by_stem = {posixpath.splitext(path)[0]: path for path in private if not path.endswith(_HEADERS)}
    unused = [path for stem, path in by_stem.items() if stem.lower() in ("check", "checker", "compare", "comparator")]
    if unused and "compare" not in by_stem:
        remarks.warnings.append(f"{unused[0]} is not used. If it is the checker, name it compare, with its extension.")


def _stages(file: File) -> tuple[tuple[str, ...], ...]:
    lines = read_text(file.read(), ".stages").rstrip().splitlines()
    if not 0 < len(lines) <= MAX_STAGES:
        raise BadInput(f".stages should have 1 to {MAX_STAGES} lines, each with the arguments for one run.")
    return tuple(tuple(line.split()) for line in lines)


def _with_imports(files: Tree, top: Tree, readers: Iterable[File] = ()) -> Tree:
    """Returns `files`, and what they or the `readers` import from the top of the problem, at any remove."""
    found = dict(files)
    unread = [*files.values(), *readers]
    while unread:
        for quoted, module in _IMPORT.findall(unread.pop().text()):
            for path in (quoted, *(f"{module}{end}" for end in _MODULES)):
                if path in top and path not in found:
                    found[path] = top[path]
                    unread.append(top[path])
    return Tree(found)


def _build_folder(top: Tree, for_entries: Tree, build: File) -> Tree:
    """Returns the files that the script names, and their imports. No more go in: a team's source can read them."""
    words = set(re.findall(r"[\w.*+-]*\w[\w.*+-]*", re.sub(r"(?m)(^|\s)#.*", "", build.text())))
    allowed = top.where(lambda path: not _SECRET.fullmatch(path) and not _is_solution(path))
    named = allowed.where(lambda path: any(fnmatchcase(path, word) for word in words))
    return for_entries | _with_imports(named, allowed) | {"compile.sh": build}


def _is_solution(path: str) -> bool:
    return bool(_SOLUTION.fullmatch(path)) and not path.endswith(_HEADERS)


def _groups(files: Tree, settings: TaskSettings, remarks: Remarks) -> list[Group]:
    @cache
    def unzip(path: str) -> Tree:
        from pipeline.kinds.archives import read_zip

        if path not in files:
            raise BadInput(f"challenge.toml: zip names {path}, which is not here. Fix the name.")
        return read_zip(files[path], path)

    found: dict[str, list[Case]] = {}
    plain = {name: given for name, given in settings.groups.items() if not (given.zip or given.input)}
    if plain or not settings.groups:
        for name, case in _pairs(files, unzip, settings, settings, remarks):
            found.setdefault(name.partition("/")[0] if "/" in name else "tests", []).append(case)
    for name, given in settings.groups.items():
        if name not in plain:
            pairs = _pairs(files, unzip, given, settings, remarks)
            found[name] = [Case(f"{name}/{inner}", case.input, case.answer) for inner, case in pairs]
        elif name not in found:
            raise BadInput(
                f"challenge.toml: [groups.{name}] has no tests. The groups are {wording.some(list(found), 20)}."
            )

    used = {case.input.id for cases in found.values() for case in cases}
    inputs = files.under("tests").where(lambda path: path.endswith(".in") and not is_leftover(path))
    if left := [path for path, file in inputs.items() if file.id not in used]:
        raise BadInput(f"No group has {wording.some(left)} of tests/. List its folder under [groups], or remove it.")

    configured = {name: settings.groups.get(name, GroupSettings.model_construct()) for name in found}
    weights = {name: given.weight for name, given in configured.items()}
    weights |= {n: Fraction(0) for n, w in weights.items() if w is None and re.fullmatch(r"(?i)(samp|examp)les?", n)}
    unset = [name for name, weight in weights.items() if weight is None]
    if unset and any(weight and weight > 0 for weight in weights.values()):
        raise BadInput(f"challenge.toml: the group {wording.some(unset)} has no weight, though others do. Give it one.")
    groups = []
    for name in sorted(found, key=lambda name: (weights[name] != 0, wording.natural(name))):
        given = configured[name]
        weight = Fraction(100, len(unset)) if (own := weights[name]) is None else own
        groups.append(
            Group(
                name,
                tuple(found[name]),
                mode="avg" if given.mode == "sum" else given.mode,
                weight=max(weight, Fraction(0)),
                breaks=given.mode != "sum",
                limits=given.limits,
                is_sample=weight == 0,
                is_hidden=weight < 0,
                is_counted=weight > 0,
            )
        )
    if not any(group.is_counted for group in groups):
        raise BadInput("No group of tests has a weight above 0, so nothing can be earned. Add one.")
    return groups


def _pairs(
    files: Tree, unzip: Callable[[str], Tree], own: CaseLocation, common: CaseLocation, remarks: Remarks
) -> Iterator[tuple[str, Case]]:
    zips = [p for p in files if p.endswith(".zip") and posixpath.dirname(p) in ("", "tests") and not is_leftover(p)]
    folder = files.under("tests").where(lambda path: not path.endswith(".zip"))
    if where := own.zip or common.zip or (zips[0] if len(zips) == 1 and all(map(is_leftover, folder)) else None):
        folder = unzip(where)
        # A zip made from a folder has that folder at its top.
        while not (own.input or common.input) and len(inner := folder.by_folder()) == 1:
            [only] = inner.values()
            if any("/" not in path and not is_leftover(path) for path in folder):
                break
            folder = only
    where = where or "tests/"
    start, _, end = (own.input or common.input or "?.in").partition("?")
    outputs = [pattern] if (pattern := own.output or common.output) else [f"{start}?{suffix}" for suffix in _ANSWERS]
    names = [
        path[len(start) : len(path) - len(end)] for path in folder if path.startswith(start) and path.endswith(end)
    ]
    if strays := [name for name in names if is_leftover(name)]:
        shown = wording.some([f"{start}{name}{end}" for name in strays])
        remarks.warnings.append(f"{shown} in {where} is passed over for its name. If it is a test, rename it.")
        names = [name for name in names if not is_leftover(name)]
    answers = {n: next((p for p in (o.replace("?", n) for o in outputs) if p in folder), None) for n in names}
    taken = set(answers.values())
    names = [name for name in names if f"{start}{name}{end}" not in taken]
    if not names:
        advice = "Name the zip in challenge.toml." if len(zips) > 1 and not folder else "Add some, or set `input`."
        raise BadInput(f"{where} has no test that matches {start}?{end}. {advice}")
    if lone := [f"{start}{name}{end}" for name in names if not answers[name]]:
        raise BadInput(f"{where} has no answer for {wording.some(lone)}. Add {outputs[0]}, or set `output`.")
    for name in sorted(names, key=wording.natural):
        yield name, Case(name, folder[f"{start}{name}{end}"], folder[answers[name] or ""])
