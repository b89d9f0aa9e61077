"""Reads a kjudge problem: its statement, programs and solutions here, and its tests in kjudge_groups.py."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import Any

from pipeline import wording
from pipeline.kinds.sources import script
from pipeline.kinds.task import solutions
from pipeline.kinds.task.kjudge_groups import read_groups
from pipeline.kinds.task.model import Group, Remarks, Solution, Task
from pipeline.kinds.task.settings import TaskSettings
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
        groups = read_groups(files, settings, remarks)
    stages: tuple[tuple[str, ...], ...] = ((),)
    if ".stages" in top:
        with problems.gather():
            stages = _stages(top[".stages"])
    programs = _programs(top, problems)
    if "between" in programs and len(stages) < 2:
        problems.append("`between` runs between stages, but .stages lists no two. Add them, or remove it.")
    scripts = _scripts(top, for_entries, problems)
    if absent := [path for path in settings.public if path not in files]:
        problems.append(f"challenge.toml: public names {wording.some(absent)}, which is not here. Fix the name.")
    problems.raise_any()

    public = dict(for_teams(files, OF_KJUDGE, remarks))
    _review(top.where(lambda path: path not in public and path not in settings.public), settings, remarks)
    public |= {f"attachments/{path}": files[path] for path in settings.public}
    public |= _sample_files([group for group in groups if group.is_sample])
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


def _programs(top: Tree, problems: Problems) -> dict[str, Tree]:
    """Returns the files of the checker and of the program that runs between stages, by name, where there are such."""
    programs = {}
    for name in ("compare", "between"):
        sources = [path for path in top if posixpath.splitext(path)[0] == name and path != name]
        sources = [path for path in sources if not path.endswith(_HEADERS)]
        if len(sources) > 1:
            problems.append(f"There is both {' and '.join(sources)}. Keep one.")
        # Authors often keep the built checker beside its source, which is the more portable.
        if sources:
            programs[name] = _with_imports(Tree({sources[0]: top[sources[0]]}), top)
        elif name in top:
            programs[name] = Tree({"run": script(top[name])})
    return programs


def _scripts(top: Tree, for_entries: Tree, problems: Problems) -> dict[str, Tree]:
    """Returns, for each language that has a compile script, the folder in which that script builds an entry."""
    scripts = {}
    for path in (path for path in top if fnmatchcase(path, "compile_*.sh")):
        if (name := path.removeprefix("compile_").removesuffix(".sh")) in SCRIPTS:
            scripts[SCRIPTS[name][0]] = _build_folder(top, for_entries, script(top[path]))
        else:
            problems.append(f"{path} names no language of kjudge's. Use one of: {', '.join(SCRIPTS)}.")
    return scripts


def _sample_files(samples: Sequence[Group]) -> dict[str, File]:
    """Returns the samples by their paths in a team's folder. Those name a test's group only if there are several."""
    files: dict[str, File] = {}
    for case in (case for group in samples for case in group.cases()):
        name = case.name.replace("/", "-") if len(samples) > 1 else case.name.split("/", 1)[-1]
        files |= {f"samples/{name}.in": case.input, f"samples/{name}.ans": case.answer}
    return files


def _review(private: Tree, settings: TaskSettings, remarks: Remarks) -> None:
    """Adds a remark for each setting, and each private file at the top, that has less effect than it seems to."""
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
    """Returns `files`, and what they or the `readers` import from the top of the problem, directly or not."""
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
