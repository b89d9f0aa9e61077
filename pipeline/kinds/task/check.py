"""Proves a task: its own programs build, and each of the jury's solutions gets the verdict that it should."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from pipeline.kinds.jobs import Runner
from pipeline.kinds.programs import MissingToolchain, Unbuildable
from pipeline.kinds.protocol import Findings, SolutionRow
from pipeline.kinds.task.judging import limits_for
from pipeline.kinds.task.model import CODES, Expectation, Group, Solution
from pipeline.kinds.task.solutions import VERDICT_FOLDERS, matches
from pipeline.kinds.task.trials import Trial, Trials
from pipeline.model import wording
from pipeline.model.errors import JudgeError
from pipeline.model.outcomes import Verdict

_ONLY_SAMPLES = "It has only samples, which teams get, so `serve` refuses it. Commit tests in data/secret/."


async def check(trials: Trials, run: Runner, thorough: bool) -> Findings:
    builder, task = trials.builder, trials.builder.task
    try:
        await builder.rig(run)
        if task.grader:
            await builder.helper("grader", task.grader, run)
        if all(map(builder.compiler.lacks, builder.allowed)):
            builder.compiler.require(builder.allowed[0])
        seconds = await trials.time_limit(run)
    except JudgeError as error:
        return Findings((), (str(error),))
    installed = [name for name in builder.allowed if not builder.compiler.lacks(name)]
    limits = limits_for(builder, seconds).brief
    brief = f"{limits} Sources: {' '.join(builder.extensions(installed))}"
    # Its solutions can still be checked. It often means that git ignores tests that a tool generates.
    unfit = [_ONLY_SAMPLES] * all(isinstance(item, Group) and item.is_sample for item in task.root.items)
    if not thorough:
        settled = {} if trials.given_limit else {"limits": {"time": f"{seconds}s"}}
        return Findings((), (*unfit, *await _unbuildable(trials, run)), brief, settled=settled)

    results = await asyncio.gather(*(_try(trials, solution, seconds, run) for solution in task.solutions))
    rows = tuple(row for row, _ in results if row)
    problems = [problem for row, problem in results if row and problem]
    if not any(row.expected.startswith("accepted") for row in rows):
        place = "sol.cpp, or one in another language" if task.dialect == "kjudge" else "one in submissions/accepted/"
        problems.append(f"No accepted solution can be run here, so nothing proves the tests. Add {place}.")
    source = (
        "" if trials.given_limit else f" That time is the slowest accepted solution's, times {task.time_multiplier:g}."
    )
    skipped: dict[str, list[str]] = {}
    for solution, (row, reason) in zip(task.solutions, results, strict=True):
        if not row:
            skipped.setdefault(reason, []).append(solution.name)
    notes = [f"Not run, {reason}: {wording.some(names)}." for reason, names in skipped.items()]
    return Findings(
        (f"{wording.count(len(list(task.root.cases())), 'test')}; {limits}{source}", *notes, *unfit),
        tuple(problems),
        brief,
        rows,
    )


async def _unbuildable(trials: Trials, run: Runner) -> list[str]:
    """A compile script that fails for the jury, as for want of a program, would be every team's build error."""
    problems = []
    for solution in trials.builder.task.solutions:
        with suppress(Unbuildable, MissingToolchain):
            if trials.builder.task.scripts and solution.expected == "accepted":
                built = await run(trials.builder.solution(solution.files).build)
                problems += ["\n  ".join([f"{solution.name} does not build.", *built.notes])] * (not built.ok)
    return problems


async def _try(trials: Trials, solution: Solution, seconds: float, run: Runner) -> tuple[SolutionRow | None, str]:
    """Its row and what is wrong with it, or no row and why it was not run."""
    try:
        program = trials.builder.solution(solution.files, solution.language, solution.main)
        # A rule for some of the tests may be about ones that come after a rejection.
        is_exhaustive = any(rule.scope != "*" or rule.message for rule in solution.expectations)
        was_calibrated = "*" in solution.timed_on and not trials.given_limit and not is_exhaustive
        trial = await trials.calibrate(solution, run) if was_calibrated else None
        trial = trial or await trials.run(program, seconds, run, is_exhaustive=is_exhaustive)
    except MissingToolchain as error:
        return None, f"for want of {error.language}"
    except Unbuildable:
        return None, "since it is not in one language of this task"
    except JudgeError as error:
        trial = Trial(Verdict.JUDGE_ERROR, notes=(str(error),))
    faults = list(_faults(solution, trial))
    score = wording.number(trial.score) if trials.builder.task.is_scored else None
    row = SolutionRow(
        solution.name, _expected(solution), trial.verdict, score, round(trial.slowest, 3), seconds, not faults
    )
    if not faults:
        return row, ""
    name, test = next(((name, test) for name, test in trial.tests.items() if test.is_rejected), ("", None))
    notes = (
        [f"First rejected: {name}.", *test.notes[:3], *wording.excerpt(test.message.encode(), 2)]
        if test
        else trial.notes
    )
    return row, "\n  ".join([f"{solution.name} {faults[0]}. Fix it or the tests, or move it.", *notes])


def _expected(solution: Solution) -> str:
    verdicts = VERDICT_FOLDERS.get(solution.expected, ())
    words = verdicts[0].words if verdicts else solution.expected.replace("_", " ")
    scores = next((rule.score for rule in solution.expectations if rule.score and rule.scope == "*"), None)
    if scores and solution.expected != "accepted":
        return f"{words} on some ({' to '.join(dict.fromkeys(str(wording.number(score)) for score in scores))})"
    return words


def _faults(solution: Solution, trial: Trial) -> Iterator[str]:
    if not trial.root or not solution.expectations:
        if trial.verdict not in VERDICT_FOLDERS.get(solution.expected, ()):
            yield f"should get {_expected(solution)}, and gets {trial.verdict.words}"
        return
    for rule in solution.expectations:
        yield from _breaches(rule, trial)


def _breaches(rule: Expectation, trial: Trial) -> Iterator[str]:
    tests = {name: test for name, test in trial.tests.items() if matches(rule.scope, name)}
    codes = {name: CODES.get(test.verdict, "RTE") for name, test in tests.items()}
    where = "" if rule.scope == "*" else f" in {rule.scope}"
    if wrong := next((name for name, code in codes.items() if code not in rule.permitted), None):
        yield f"may get only {', '.join(sorted(rule.permitted))}{where}, and gets {codes[wrong]} on {wrong}"
    if codes and rule.required.isdisjoint(codes.values()):
        yield f"must get {' or '.join(sorted(rule.required))} on some test{where}, and never does"
    if rule.message and not any(rule.message in test.message for test in tests.values()):
        yield f'must draw the message "{rule.message}"{where}, and never does'
    if rule.score and trial.root:
        groups = (part.score for part in trial.root.walk() if not part.test and part.item.name == rule.scope)
        score, slack = trial.score if rule.scope == "*" else next(groups, Fraction(0)), Fraction(1, 10**6)
        if not rule.score[0] - slack <= score <= rule.score[1] + slack:
            low, high, got = map(wording.number, (*rule.score, score))
            yield f"should score {low}{f' to {high}' * (high != low)}{where}, and scores {got}"
