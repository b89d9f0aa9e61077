"""`dome grade`: runs all of a challenge's tests on one source."""

import asyncio
from collections.abc import Awaitable
from fractions import Fraction
from pathlib import Path

from pipeline import conda, wording
from pipeline.cli import lookup, terminal
from pipeline.grading.cache import ResultCache
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.model.errors import BadInput, JudgeError, located
from pipeline.model.files import Tree
from pipeline.model.outcomes import Grade, Verdict
from pipeline.parsing.links import without_links
from pipeline.repos.folders import read_file, read_folder
from pipeline.server import host

# This many failed tests are explained; the rest only get their verdict.
_EXPLAINED = 3


def run(folder: Path, name: str, source: Path, jobs: int | None, use_cache: bool, as_json: bool) -> int:
    path = lookup.challenge_folder(folder, name)
    challenge = lookup.challenge(path)
    files = _read_source(source, path.resolve())
    host.fetch_toolchains([challenge])
    cache = conda.cache_folder()
    with (
        host.sandboxes([folder, path]) as pool,
        host.executor(pool, jobs, cache / "builds" if use_cache else None) as executor,
    ):
        grader = Grader(executor, ResultCache(cache / "results") if use_cache else None)
        grading = challenge.kind.grade(files, source.is_file(), grader.runner(JobRequest(Urgency.PUSH, name)))
        return asyncio.run(_report(grading, challenge.settings.points, as_json))


async def _report(grading: Awaitable[Grade], points: Fraction, as_json: bool) -> int:
    """Prints the grade as soon as it is known, before the sandboxes are taken down, and returns the exit status."""
    try:
        grade = await grading
    except JudgeError as error:
        grade = Grade(Verdict.JUDGE_ERROR, Fraction(0), points, (), (str(error),))
    (_print_json if as_json else _print)(grade)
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


def _print_json(grade: Grade) -> None:
    tests = [{"name": test.name, "verdict": test.verdict, "seconds": round(test.seconds, 3)} for test in grade.tests]
    score, most = wording.number(grade.score), wording.number(grade.max_score)
    terminal.say_json(
        {"verdict": grade.verdict, "score": score, "max_score": most, "tests": tests, "notes": grade.notes}
    )


def _print(grade: Grade) -> None:
    failed = [test for test in grade.tests if test.verdict is not Verdict.ACCEPTED]
    if grade.verdict is not Verdict.BUILD_ERROR:
        terminal.say_table((test.name, test.verdict.words, f"{test.seconds:.2f} s") for test in grade.tests)
        for test in [test for test in failed if test.notes][:_EXPLAINED]:
            terminal.say("", f"{test.name}:", *(f"  {note}" for note in test.notes))
    terminal.say(
        *grade.notes,
        "",
        f"{grade.verdict.words.capitalize()}: {len(grade.tests) - len(failed)} of {len(grade.tests)} tests pass. "
        f"Score {wording.number(grade.score)} of {wording.number(grade.max_score)}.",
    )
