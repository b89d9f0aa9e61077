"""`dome grade`: runs all of a challenge's tests on one source."""

import asyncio
from collections.abc import Awaitable
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline import conda, progress, wording
from pipeline.cli import lookup, progress_bar, terminal
from pipeline.grading.cache import ResultCache
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.model.errors import BadInput, JudgeError, located
from pipeline.model.files import Tree
from pipeline.model.outcomes import Grade, Verdict
from pipeline.parsing.links import without_links
from pipeline.repos.folders import read_file, read_folder
from pipeline.server import host

if TYPE_CHECKING:
    from pipeline.cli.grade_in_clone import TeamsCopy

# This many failed tests are explained; the rest only get their verdict.
_EXPLAINED = 3


def run(folder: Path, name: str, source: Path | None, jobs: int | None, use_cache: bool, as_json: bool) -> int:
    path = lookup.challenge_folder(folder, name)
    if copy := _teams_copy(path.resolve()):
        settings, grade = copy.settings, partial(copy.grade, _read_source(source or path, path.resolve()))
    elif source:
        challenge = lookup.challenge(path)
        files = _read_source(source, path.resolve())
        settings, grade = challenge.settings, partial(challenge.kind.grade, files, source.is_file())
    else:
        raise BadInput("Give SOURCE too: a folder, or one source file. Only in a team's clone may it be left out.")
    host.fetch_toolchain(settings.pinned)
    cache = conda.cache_folder()
    with (
        host.sandboxes([folder, path]) as pool,
        host.executor(pool, jobs, cache / "builds" if use_cache else None) as executor,
    ):
        grader = Grader(executor, ResultCache(cache / "results") if use_cache else None)
        grading = grade(grader.runner(JobRequest(Urgency.PUSH, name)))
        return asyncio.run(_report(grading, settings.points, not copy, as_json))


def _teams_copy(path: Path) -> "TeamsCopy | None":
    """Returns the folder as a team's copy of a challenge, if it lies at the top of a team's clone."""
    # Every such clone has this file, and most other folders are spared the imports.
    if not (path.parent / ".gitattributes").exists():
        return None
    from pipeline.model.team_clones import is_team_clone

    if not is_team_clone(path.parent):
        return None
    from pipeline.cli.grade_in_clone import TeamsCopy

    return TeamsCopy(path)


async def _report(grading: Awaitable[Grade], points: Fraction, is_scored: bool, as_json: bool) -> int:
    """Prints the grade as soon as it is known, before the sandboxes are taken down, and returns the exit status."""
    try:
        with progress_bar.shown():
            progress.current().begin("Grading")
            grade = await grading
    except JudgeError as error:
        grade = Grade(Verdict.JUDGE_ERROR, Fraction(0), points, (), (str(error),))
    (_print_json if as_json else _print)(grade, is_scored)
    return {Verdict.ACCEPTED: 0, Verdict.JUDGE_ERROR: 3}.get(grade.verdict, 1)


def _read_source(source: Path, challenge: Path) -> Tree:
    if source.is_file():
        return Tree({source.name: read_file(str(source))})
    if not source.is_dir():
        raise BadInput(f"{source} does not exist. Give a folder, or one source file.")
    # A team's clone has a folder for each challenge.
    if (source / ".git").exists() and (source / challenge.name).is_dir():
        source /= challenge.name
    # Links are resolved within the challenge where the source is a part of it, as its fixed version is.
    root = challenge if source.resolve().is_relative_to(challenge) else source.resolve()
    with located(f"{root}/"):
        files = without_links(read_folder(root))
    return files if root == source.resolve() else files.under(str(source.resolve().relative_to(root)))


def _print_json(grade: Grade, is_scored: bool) -> None:
    tests = [{"name": test.name, "verdict": test.verdict, "seconds": round(test.seconds, 3)} for test in grade.tests]
    score, most = (wording.number(grade.score), wording.number(grade.max_score)) if is_scored else (None, None)
    terminal.say_json(
        {"verdict": grade.verdict, "score": score, "max_score": most, "tests": tests, "notes": grade.notes}
    )


def _print(grade: Grade, is_scored: bool) -> None:
    failed = [test for test in grade.tests if test.verdict is not Verdict.ACCEPTED]
    if grade.verdict is not Verdict.BUILD_ERROR:
        terminal.say_table((test.name, test.verdict.words, f"{test.seconds:.2f} s") for test in grade.tests)
        for test in [test for test in failed if test.notes][:_EXPLAINED]:
            terminal.say("", f"{test.name}:", *(f"  {note}" for note in test.notes))
    terminal.say(*grade.notes, "", f"{grade.verdict.words.capitalize()}: {_result(grade, len(failed), is_scored)}")


def _result(grade: Grade, failed: int, is_scored: bool) -> str:
    if grade.verdict is Verdict.JUDGE_ERROR:
        return "the fault is not this source's, so it has no score."
    passed = f"{len(grade.tests) - failed} of {len(grade.tests)} {'tests' if is_scored else 'public tests'} pass"
    tests = passed if grade.tests else "no test was run"
    if not is_scored:
        return f"{tests}. A clone has no hidden tests, so this is no mark."
    return f"{tests}. Score {wording.number(grade.score)} of {wording.number(grade.max_score)}."
