"""Reads an ICPC problem package, legacy or 2025-09."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.task import package_data, scoring, solutions
from pipeline.kinds.task.model import Group, Solution, Task
from pipeline.kinds.task.package_yaml import PROBLEM, Problem, read_problem
from pipeline.kinds.task.settings import TaskSettings
from pipeline.kinds.task.tokens import from_flags
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import File, Tree

_READ = re.compile(
    r"(problem\.yaml|challenge\.toml|\.timelimit|data|data/(sample|secret|[^/]*\.yaml)|output_validators?|graders"
    r"|include|submissions|(problem_)?statement|attachments)(/.*)?"
)
_SOURCES = tuple(extension for language in LANGUAGES.values() for extension in language.extensions)
_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".pdf", ".eps")


def recognises(files: Tree) -> bool:
    return PROBLEM in files


def reads(path: str) -> bool:
    """Generators and input validators often link to tools outside the package, and we have no use for them."""
    return bool(_READ.fullmatch(path))


def manifests(files: Tree) -> Mapping[str, Mapping[str, Any]]:
    problem = read_problem(files)
    given = problem.limits
    units = {
        "time": (given.time_limit, "s"),
        "memory": (given.memory, "MB"),
        "output": (given.output, "MB"),
        "source": (given.code, "KB"),
        "build_time": (given.compilation_time, "s"),
        "build_memory": (given.compilation_memory, "MB"),
        "checker_time": (given.validation_time, "s"),
        "checker_memory": (given.validation_memory, "MB"),
    }
    limits = {name: f"{amount:f} {unit}" for name, (amount, unit) in units.items() if amount}
    title = (
        problem.name
        if isinstance(problem.name, str)
        else problem.name.get("en") or min(problem.name.values(), default="")
    )
    layers: dict[str, dict[str, Any]] = {PROBLEM: {"title": title, "limits": limits}}
    if ".timelimit" in files and not given.time_limit:
        layers[".timelimit"] = {"limits": {"time": f"{files['.timelimit'].text().strip()}s"}}
    return layers


def read(files: Tree, settings: TaskSettings) -> Task:
    problem = read_problem(files)
    files = _with_constants(files, problem)
    root = package_data.read_groups(files, problem)
    problems = Problems()
    if settings.groups or settings.public or settings.zip:
        problems.append("challenge.toml: groups, public and zip are for kjudge problems. A package has its own.")
    checkers = _programs(files.under("output_validators"))
    if (own := files.under("output_validator")) and not all(path.startswith(".") for path in own):
        checkers = (own,)
    if problem.is_legacy and "custom" not in problem.validation.split():
        checkers = ()
    elif not checkers and (problem.is_legacy or problem.has("interactive") or problem.has("multi-pass")):
        problems.append(f"{PROBLEM} asks for an output validator, and the package has none. Add it.")
    if not checkers:
        for flags, name in {case.flags: case.name for case in root.cases()}.items():
            with problems.gather(f"The validator's flags for {name}: "):
                from_flags(flags)
    graders = _programs(files.under("graders"))
    if len(graders) != 1 and any(group.grader is not None for group in root.walk()):
        problems.append("testdata.yaml asks for custom grading, so graders/ must hold one program.")

    is_scored = problem.has("scoring")
    checker_scores = is_scored and bool(checkers) and (not problem.is_legacy or "score" in problem.validation.split())
    worst, best = Fraction(0), Fraction(100)
    if is_scored:
        with problems.gather():
            worst, best = _bounds(files, problem, settings, None if checker_scores and not root.best else root)
    problems.raise_any()
    return Task(
        root=root,
        worst=worst,
        best=best,
        is_scored=is_scored,
        scores_when_rejected=not package_data.has_legacy_groups(files, problem),
        dialect="icpc",
        public=_public(files, problem),
        solutions=tuple(
            map(_mind_prolog, (solutions.by_folder if problem.is_legacy else solutions.by_expectations)(files))
        ),
        checkers=checkers,
        checker_scores=checker_scores,
        grader=graders[0] if graders else None,
        is_interactive=problem.has("interactive"),
        passes=problem.limits.validation_passes if problem.has("multi-pass") else 1,
        included=files.under("include").by_folder(),
        language_codes=tuple(code for code in problem.languages if code != "all"),
        time_multiplier=problem.limits.time_multiplier
        if problem.is_legacy
        else problem.limits.time_multipliers.ac_to_time_limit,
        time_step=problem.limits.time_resolution,
    )


def _bounds(files: Tree, problem: Problem, settings: TaskSettings, root: Group | None) -> tuple[Fraction, Fraction]:
    if problem.grading.objective == "min":
        low, high = package_data.score_range(files)
        if low is None or not (high := settings.max_score or high) or high <= low:
            raise BadInput("The lowest score wins, so data/testdata.yaml needs a finite `range`. Add one.")
        return high, low
    if not (best := settings.max_score or (root and scoring.best_of(root))):
        raise BadInput("The score has no upper bound. Set `max_score` in challenge.toml to what earns full points.")
    return Fraction(0), best


def _mind_prolog(solution: Solution) -> Solution:
    """In a package, .pl is Prolog unless the file says otherwise."""
    is_prolog = any(path.endswith(".pl") and "perl" not in file.text()[:80] for path, file in solution.files.items())
    return replace(solution, language="prolog") if is_prolog and not solution.language else solution


def _programs(folder: Tree) -> tuple[Tree, ...]:
    """Each is one source file, or a folder."""
    single = [Tree({path: file}) for path, file in folder.items() if "/" not in path and path.endswith(_SOURCES)]
    return (*single, *folder.by_folder().values())


def _with_constants(files: Tree, problem: Problem) -> Tree:
    values: dict[str, str] = {}
    for name, given in problem.constants.items():
        variants = given if isinstance(given, dict) else {"value": given}
        values |= {f"{name}.{variant}": str(value) for variant, value in variants.items()}

    def fill(file: File) -> File:
        def value(found: re.Match[bytes]) -> bytes:
            name = found[1].decode()
            return values.get(name if "." in name else f"{name}.value", found[0].decode()).encode()

        return File.of(re.sub(rb"\{\{([\w.]+)\}\}", value, file.read()), file.executable)

    where = re.compile(r"(output_validator|include|submissions)/.*|.*/test_group\.yaml|statement/.*\.md")
    return files | {path: fill(file) for path, file in files.items() if values and where.fullmatch(path)}


def _public(files: Tree, problem: Problem) -> Tree:
    """The statement, less any editorial that lies beside it, with the samples and the attachments."""
    folder = files.under("statement") or files.under("problem_statement")
    statements = folder.where(lambda path: bool(re.fullmatch(r"problem(\.[\w-]+)?\.(tex|md|pdf)", path)))
    text = "".join(file.text() for path, file in statements.items() if not path.endswith(".pdf"))
    named = {posixpath.normpath(word) for word in re.findall(r"[\w./-]+", text)}
    pictures = folder.where(
        lambda path: (
            path.endswith(_PICTURES)
            and not path.startswith("solution")
            and bool({path, posixpath.splitext(path)[0]} & named)
        )
    )
    samples = files.under("data/sample")
    shown = dict(samples.where(lambda path: path.endswith(".interaction") or ".files/" in path))
    for name in (path.removesuffix(".in") for path in samples if path.endswith(".in")):
        # With an interactor, or several passes, the plain files hold its secrets.
        is_plain = not problem.has("interactive") and not problem.has("multi-pass")
        for end, choices in (
            (".in", [".in.download", ".in.statement"]),
            (".ans", [".ans.download", ".out", ".ans.statement"]),
        ):
            if source := next((name + each for each in choices + [end] * is_plain if name + each in samples), None):
                shown[name + end] = replace(samples[source], executable=False)
    return (
        (statements | pictures).at("statement")
        | Tree(shown).at("samples")
        | files.under("attachments").at("attachments")
    )
