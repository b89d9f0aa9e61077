"""Reads an ICPC problem package, legacy or 2025-09."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from pipeline import wording
from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.task import domjudge, package_data, package_groups, package_keys, scoring, solutions
from pipeline.kinds.task.model import Group, Remarks, Solution, Task
from pipeline.kinds.task.package_public import public_files, statement_folder
from pipeline.kinds.task.package_yaml import Problem, read_problem
from pipeline.kinds.task.settings import PROBLEM, TaskSettings
from pipeline.kinds.task.statements import latex_title
from pipeline.kinds.task.tokens import from_flags
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import File, Tree
from pipeline.parsing.ini import INI
from pipeline.parsing.leftovers import is_leftover

_READ = re.compile(
    r"(problem\.yaml|challenge\.toml|\.timelimit|domjudge-problem\.ini|data|data/(sample|secret|[^/]*\.ya?ml)"
    r"|output_validators?|graders|include|submissions|(problem_)?statement|attachments)(/.*)?"
)
# The folders under data/ that test the validators and no entry, such as data/invalid_input/.
_OTHER_DATA = re.compile(r"data/(?!sample/|secret/)[^/]+/")
_SOURCES = tuple(extension for language in LANGUAGES.values() for extension in language.extensions)


def reads(path: str) -> bool:
    """Tells whether we read this path. We skip generators and input validators, which often link to outside tools."""
    return bool(_READ.fullmatch(path)) and not _is_ignored(path)


def _is_ignored(path: str) -> bool:
    """Returns whether the format says to act as if the file were not there, or an editor left it behind."""
    is_auxiliary = path != ".timelimit" and (path.startswith((".", "-")) or "/." in path or "/-" in path)
    # What a test puts in the entry's folder may be called anything.
    return is_auxiliary or is_leftover(path.partition(".files/")[0])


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
    titles = {"en": problem.name} if isinstance(problem.name, str) else problem.name
    title = titles.get("en") or min(titles.values(), default="") or latex_title(statement_folder(files))
    layers = {INI: domjudge.manifest(files), PROBLEM: {"title": title, "limits": limits}}
    if ".timelimit" in files and not given.time_limit:
        seconds = files[".timelimit"].read().decode("utf-8-sig", errors="replace").strip()
        layers[".timelimit"] = {"limits": {"time": f"{seconds}s"}}
    return layers


def read(files: Tree, settings: TaskSettings) -> Task:
    problem = read_problem(files)
    remarks = Remarks()
    _review_names(files, problem, remarks)
    files = _with_constants(files.where(lambda path: reads(path) and not _OTHER_DATA.match(path)), problem)
    package_keys.review(files, problem, remarks)
    try:
        return _read(files, problem, settings, remarks)
    except BadInput as error:
        # A key that was passed over is often the cause.
        raise BadInput(*remarks.faults, *error.problems) from None


def _read(files: Tree, problem: Problem, settings: TaskSettings, remarks: Remarks) -> Task:
    root = package_data.read_groups(files, problem)
    problems = Problems()
    if settings.groups or settings.public or settings.zip:
        problems.append("challenge.toml: groups, public and zip are for kjudge problems. A package has its own.")
    checkers = _validators(files, problem, remarks, problems)
    if not checkers:
        for flags, name in {case.flags: case.name for case in root.cases()}.items():
            with problems.gather(f"The validator's flags for {name}: "):
                from_flags(flags)
    graders = _programs(files.under("graders"))
    if len(graders) != 1 and any(group.grader is not None for group in root.walk()):
        problems.append("testdata.yaml asks for custom grading, so graders/ must hold one program.")

    is_scored = problem.has("scoring")
    checker_scores = is_scored and bool(checkers) and problem.validator_gives_scores
    worst, best = Fraction(0), Fraction(100)
    if is_scored:
        with problems.gather():
            worst, best = _bounds(files, problem, settings, None if checker_scores and not root.best else root)
    problems.raise_any()

    is_legacy = package_data.has_legacy_groups(files, problem)
    remarks.faults += [
        *package_keys.grader_faults(root),
        *domjudge.faults(files, problem, settings, bool(checkers)),
        *_unused_settings(settings, is_scored),
    ]
    if is_scored and not is_legacy:
        remarks.faults += package_groups.faults(files, root, bool(checkers))
    if not problem.is_legacy:
        remarks.faults += solutions.unknown_keys(files)
    is_open_ended = any(group.grader is not None or group.scores == "required" for group in root.walk())
    if is_scored and best > worst and not is_open_ended and not (is_legacy and checker_scores):
        remarks.warnings += _out_of_reach(root, best)
    public = public_files(files, problem, remarks)
    read_solutions = solutions.by_folder if problem.is_legacy else solutions.by_expectations
    return Task(
        root=root,
        worst=worst,
        best=best,
        is_scored=is_scored,
        scores_when_rejected=not is_legacy,
        dialect="icpc",
        public=public,
        solutions=tuple(map(_mark_prolog, read_solutions(files))),
        checkers=checkers,
        grader=graders[0] if graders else None,
        is_interactive=problem.has("interactive"),
        passes=problem.limits.validation_passes if problem.has("multi-pass") else 1,
        included=files.under("include").by_folder(),
        language_codes=tuple(code for code in problem.languages if code != "all"),
        time_multiplier=problem.time_multiplier,
        time_step=problem.limits.time_resolution,
        faults=tuple(remarks.faults),
        warnings=tuple(remarks.warnings),
    )


def _validators(files: Tree, problem: Problem, remarks: Remarks, problems: Problems) -> tuple[Tree, ...]:
    """Returns the package's own output validators. A legacy package has none unless problem.yaml asks for them."""
    single = files.under("output_validator")
    found = (single,) if single else _programs(files.under("output_validators"))
    if problem.is_legacy and not problem.has("custom"):
        if found:
            advice = f"Add `validation: custom` to {PROBLEM}, or remove it."
            remarks.faults.append(f"The output validator is not used. {advice}")
        return ()
    if not found and not problem.is_legacy and problem.has("custom"):
        remarks.faults.append(f"{PROBLEM}: validation is custom, and the package has no output validator. Add it.")
    if not found and (problem.is_legacy or problem.has("interactive") or problem.has("multi-pass")):
        problems.append(f"{PROBLEM} asks for an output validator, and the package has none. Add it.")
    return found


def _review_names(files: Tree, problem: Problem, remarks: Remarks) -> None:
    """Remarks on the files that look like tests, and that the format does not count as tests."""
    data = [path for path in files if path.startswith(("data/sample/", "data/secret/")) and ".files/" not in path]
    inputs = [path for path in data if path.endswith(".in")]
    if ignored := [path for path in inputs if _is_ignored(path)]:
        remarks.warnings.append(f"{wording.some(ignored)} is passed over for its name. If it is a test, rename it.")
    if odd := [path for path in inputs if not _is_ignored(path) and not re.fullmatch(r"[\w./-]+", path, re.ASCII)]:
        (remarks.faults if problem.has("scoring") else remarks.warnings).append(
            f"{wording.some(odd)} is run here, though the format passes over a name with other characters than "
            "a-z, A-Z, 0-9, _, . and -. Rename it, or remove it."
        )
    answers = (path for path in data if path.endswith(".ans") and not _is_ignored(path))
    if lone := [path for path in answers if f"{path.removesuffix('.ans')}.in" not in files]:
        remarks.warnings.append(f"{wording.some(lone)} has no .in file that git keeps, so it is no test.")


def _unused_settings(settings: TaskSettings, is_scored: bool) -> Iterator[str]:
    if settings.input or settings.output:
        yield "challenge.toml: input and output are for kjudge problems. Remove them."
    if settings.max_score and not is_scored:
        yield f"challenge.toml: max_score is for scoring problems. Set `points`, or add `type: scoring` to {PROBLEM}."


def _out_of_reach(root: Group, best: Fraction) -> Iterator[str]:
    """Yields a warning if passing every test does not earn the best score."""
    if (full := wording.number(scoring.full_score(root))) < wording.number(best):
        yield (
            f"An entry that passes every test scores {full} of {wording.number(best)}, so none can be accepted. "
            "Correct the scores, or set `max_score` in challenge.toml."
        )


def _bounds(files: Tree, problem: Problem, settings: TaskSettings, root: Group | None) -> tuple[Fraction, Fraction]:
    """Returns the worst and the best score. `root` is None if the groups do not tell how much can be scored."""
    if problem.grading.objective == "min":
        low, high = package_data.score_range(files)
        high = settings.max_score or high
        if low is None or high is None or high <= low:
            raise BadInput("The lowest score wins, so data/testdata.yaml needs a finite `range`. Add one.")
        return high, low
    if not (best := settings.max_score or (root and scoring.best_of(root))):
        raise BadInput("The score has no upper bound. Set `max_score` in challenge.toml to what earns full points.")
    return Fraction(0), best


def _mark_prolog(solution: Solution) -> Solution:
    """Returns the solution, marked as Prolog if it has a .pl file that does not say that it is Perl."""
    is_prolog = any(path.endswith(".pl") and "perl" not in file.text()[:80] for path, file in solution.files.items())
    return replace(solution, language="prolog") if is_prolog and not solution.language else solution


def _programs(folder: Tree) -> tuple[Tree, ...]:
    """Returns the programs in a folder, each of which is one source file or a subfolder."""
    single = [Tree({path: file}) for path, file in folder.items() if "/" not in path and path.endswith(_SOURCES)]
    return (*single, *folder.by_folder().values())


def _with_constants(files: Tree, problem: Problem) -> Tree:
    """Returns the files with the constants of problem.yaml filled in, wherever the format allows them."""
    values: dict[str, str] = {}
    for name, given in problem.constants.items():
        variants = given if isinstance(given, dict) else {"value": given}
        values |= {f"{name}.{variant}": str(value) for variant, value in variants.items()}

    def fill(path: str, file: File) -> File:
        def value(found: re.Match[bytes]) -> bytes:
            name = found[1].decode()
            return values.get(name if "." in name else f"{name}.value", found[0].decode()).encode()

        is_latex = path.startswith("statement/") and path.endswith(".tex")
        filled = re.sub(rb"\\constant\{([\w.]+)\}" if is_latex else rb"\{\{([\w.]+)\}\}", value, file.read())
        return replace(File.of(filled, file.executable), origin=file.origin)

    where = re.compile(r"(output_validator|include|submissions)/.*|.*/test_group\.yaml|statement/.*\.(md|tex)")
    return files | {path: fill(path, file) for path, file in files.items() if values and where.fullmatch(path)}
