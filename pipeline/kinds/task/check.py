"""Proves a task: its own programs build, its tests are fit, and the jury's solutions get the right verdicts."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pipeline import wording
from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.programs import MissingToolchain, Unbuildable
from pipeline.kinds.protocol import Findings, SolutionRow
from pipeline.kinds.task import expectations
from pipeline.kinds.task.building import Builder
from pipeline.kinds.task.inspection import Trait, inspect, review_traits
from pipeline.kinds.task.judging import Judging, Trial, limits_for
from pipeline.kinds.task.model import Case, Group, Remarks, Solution, Task
from pipeline.kinds.task.trials import CALIBRATION_SECONDS, NoTimeLimit, Trials
from pipeline.model.errors import JudgeError
from pipeline.model.outcomes import Verdict

_ONLY_SAMPLES = "It has only samples, which teams get, so `serve` refuses it. Commit tests in data/secret/."
_TIDIED = "read as Unix text: without CRLF or a byte-order mark, and with a last line end if the samples have one"
_KEEP_BYTES = "If its bytes matter, set raw_tests = true in challenge.toml."
_GET_PYPY = f'It may assume PyPy, which is missing. To get it, pin toolchain = ["{LANGUAGES["pypy"].package}"].'
# The CPU time after which the quick check starts no further solution of a task that one has proved.
_QUICK_SECONDS = 2.0
_FAST_LANGUAGES = ("c", "cpp", "rust")


@dataclass(frozen=True)
class _Tried:
    """One of the jury's solutions, run within a time limit."""

    solution: Solution
    seconds: float
    trial: Trial
    # The first way in which the solution does not do as expected, or nothing.
    fault: str


async def check(trials: Trials, run: Runner, thorough: bool) -> Findings:
    """Proves the task. The quick form runs only solutions that must pass every test, as a correct entry must."""
    builder, task = trials.builder, trials.builder.task
    correct = [solution for solution in task.solutions if solution.must_pass]
    faults, warnings = list(task.faults), list(task.warnings)
    tidied: list[str] = []
    try:
        traits = await inspect(task, run)
        review_traits(task, traits, Remarks(faults, warnings))
        tidied = traits[Trait.TIDIED]
        await builder.rig(run)
        if task.grader:
            await builder.helper("grader", task.grader, run)
        if all(map(builder.compiler.lacks, builder.allowed)):
            builder.compiler.require(builder.allowed[0])
        seconds = await trials.time_limit(run)
    except JudgeError as error:
        if isinstance(error, NoTimeLimit):
            failed, _ = await _try_all(trials, correct, CALIBRATION_SECONDS, run)
            faults += [_explain(builder, each, tidied) for each in failed if each.fault]
        return Findings((), (*faults, str(error)), warnings=tuple(warnings))

    installed = [name for name in builder.allowed if not builder.compiler.lacks(name)]
    limits = wording.limits_of_a_test(limits_for(builder, seconds))
    brief = f"{limits} Sources: {' '.join(builder.extensions(installed))}"
    if thorough or not trials.given_limit:
        # Working out the limit has run the correct ones already.
        tried, skipped = await _try_all(trials, task.solutions if thorough else correct, seconds, run)
    else:
        tried, skipped = await _try_enough(trials, correct, seconds, run), {}
    faults += _lost_scores(task, tried)
    if not trials.given_limit:
        faults += [*_limit_without_a_language(builder), *_limit_without_pypy(builder, tried)]
    for each in tried:
        if not each.fault:
            warnings += _close_to_the_limit(trials, each)
        elif thorough or _blames_the_task(builder, each, tried):
            faults.append(_explain(builder, each, tidied))
        else:
            warnings.append(_explain(builder, each, tidied))
    if not any(each.solution.expected == "accepted" or each.solution.must_pass for each in tried):
        place = "sol.cpp, or one in another language" if task.dialect == "kjudge" else "one in submissions/accepted/"
        unproved = f"No accepted solution can be run here, so nothing proves the tests. Add {place}."
        (faults if thorough else warnings).append(unproved)
    # A task with only samples can still have its solutions checked. Often git ignores tests that a tool generates.
    unfit = [_ONLY_SAMPLES] if all(isinstance(item, Group) and item.is_sample for item in task.root.items) else []
    settled = {} if trials.given_limit else {"limits": {"time": f"{seconds}s"}}
    if not thorough:
        return Findings((), (*unfit, *faults), brief, settled=settled, warnings=tuple(warnings))

    summary = f"{wording.count(len(list(task.root.cases())), 'test')}; {limits}"
    if not trials.given_limit:
        are_all_correct = all(solution.must_pass for solution in task.solutions if solution.timed_on)
        whose = "accepted solution's" if are_all_correct else "of a solution that may not time out"
        summary += f" That time is the slowest {whose}, times {task.time_multiplier:g}."
    notes = [f"Not run, {reason}: {wording.some(names)}." for reason, names in skipped.items()]
    if tidied:
        notes.append(f"The test {wording.some(tidied)} is {_TIDIED}.")
    rows = tuple(_row(task, each) for each in tried)
    return Findings((summary, *notes, *unfit), tuple(faults), brief, rows, settled=settled, warnings=tuple(warnings))


async def _try_all(
    trials: Trials, solutions: Sequence[Solution], seconds: float, run: Runner
) -> tuple[list[_Tried], dict[str, list[str]]]:
    """Returns the solutions that were run, and the names of the others by the reason why they were not."""
    results = await asyncio.gather(*(_try(trials, solution, seconds, run) for solution in solutions))
    skipped: dict[str, list[str]] = {}
    for solution, result in zip(solutions, results, strict=True):
        if isinstance(result, str):
            skipped.setdefault(result, []).append(solution.name)
    return [result for result in results if isinstance(result, _Tried)], skipped


async def _try_enough(trials: Trials, solutions: Sequence[Solution], seconds: float, run: Runner) -> list[_Tried]:
    """Runs the solutions in turn, the fast ones first, until one has passed and they have taken long enough."""
    compiler = trials.builder.compiler

    def is_slow(solution: Solution) -> bool:
        return not any(compiler.sources(solution.files, name) for name in _FAST_LANGUAGES)

    tried: list[_Tried] = []
    for solution in sorted(solutions, key=is_slow):
        spent = sum(test.seconds for each in tried for test in each.trial.tests.values())
        # A solution in a fast language takes seconds to build, so one of those that passes is enough.
        if any(not each.fault and (spent > _QUICK_SECONDS or not is_slow(each.solution)) for each in tried):
            break
        if isinstance(result := await _try(trials, solution, seconds, run), _Tried):
            tried.append(result)
    return tried


async def _try(trials: Trials, solution: Solution, seconds: float, run: Runner) -> _Tried | str:
    """Returns how the solution did, or why it was not run."""
    try:
        program = trials.builder.solution(solution.files, solution.language, solution.main)
        # A rule for some of the tests may be about ones that come after a rejection.
        is_exhaustive = any(rule.scope != "*" or rule.message for rule in solution.expectations)
        was_calibrated = solution.must_pass and "*" in solution.timed_on and not trials.given_limit
        if was_calibrated and not is_exhaustive:
            trial = await trials.calibrate(program, run)
        else:
            trial = await Judging(trials.builder, program, seconds, run, is_exhaustive=is_exhaustive).trial()
    except MissingToolchain as error:
        return f"for want of {error.language}"
    except Unbuildable:
        return "since it is not in one language of this task"
    except JudgeError as error:
        trial = Trial(Verdict.JUDGE_ERROR, notes=(str(error),))
    return _Tried(solution, seconds, trial, next(expectations.faults(solution, trial, trials.builder.task), ""))


def _blames_the_task(builder: Builder, failed: _Tried, tried: Sequence[_Tried]) -> bool:
    """Returns whether the solution's failure means that a correct entry would be rejected too."""
    task, trial = builder.task, failed.trial
    is_built_alone = not task.scripts and not any(task.included.values())
    if trial.verdict is Verdict.BUILD_ERROR:
        return not is_built_alone or all(each.trial.verdict is Verdict.BUILD_ERROR for each in tried)
    verdicts = {test.verdict for test in trial.tests.values()}
    rejections = {verdict for verdict in (trial.verdict, *verdicts) if verdict.is_rejection}
    does_another_pass = any(not each.fault for each in tried)
    if rejections and rejections <= {Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT}:
        # The jury had another machine, and an archive keeps solutions that only just passed there.
        is_excused = Verdict.TIME_LIMIT in rejections and _misses_pypy(builder, failed.solution)
        return not does_another_pass and not is_excused
    if verdicts == {Verdict.RUNTIME_ERROR} and is_built_alone:
        # It does not run here at all, as when it imports NumPy or is in Python 2.
        return not does_another_pass
    # Where a checker gives scores, even the jury may fall short of the best.
    return bool(rejections)


def _misses_pypy(builder: Builder, solution: Solution) -> bool:
    """Returns whether the solution runs under CPython, though its package's times may well assume PyPy."""
    is_python = bool(builder.compiler.sources(solution.files, "pypy"))
    return is_python and builder.task.dialect == "icpc" and bool(builder.compiler.lacks("pypy"))


def _limit_without_a_language(builder: Builder) -> Iterator[str]:
    """Refuses a time limit that leaves out a correct solution, and so may be too short for entries like it."""
    for solution in (each for each in builder.task.solutions if each.must_pass and each.timed_on):
        try:
            builder.solution(solution.files, solution.language, solution.main)
        except MissingToolchain as error:
            yield f"The time limit cannot be worked out without {solution.name}. {error} Or set limits.time."
        except Unbuildable:
            continue


def _limit_without_pypy(builder: Builder, tried: Sequence[_Tried]) -> Iterator[str]:
    """Refuses a time limit that comes of a slow run under CPython, and so may let slow entries pass."""
    timed = (each for each in tried if each.solution.must_pass and each.solution.timed_on and not each.fault)
    slowest = max(timed, key=lambda each: each.trial.slowest, default=None)
    if slowest and slowest.trial.slowest >= 1 and _misses_pypy(builder, slowest.solution):
        yield (
            f"The time limit would be {slowest.seconds:g} s, since {slowest.solution.name} is slow here. "
            f"{_GET_PYPY} Or set limits.time."
        )


def _explain(builder: Builder, failed: _Tried, tidied: Sequence[str]) -> str:
    lines = [f"{failed.solution.name} {failed.fault}. Fix it or the tests, or move it."]
    if failed.trial.verdict is Verdict.BUILD_ERROR:
        lines = [f"{failed.solution.name} does not build. Fix it, or remove it."]
    elif failed.trial.verdict is Verdict.JUDGE_ERROR:
        lines = [f"{failed.solution.name} gets a judge error, and so would an entry like it. Fix the cause:"]
    tests = failed.trial.tests
    if name := next((name for name, test in tests.items() if test.is_rejected), None):
        lines += [f"First rejected: {name}.", *tests[name].notes[:3], *wording.excerpt(tests[name].message.encode(), 2)]
        has_timed_out = tests[name].verdict is Verdict.TIME_LIMIT
        if has_timed_out and _misses_pypy(builder, failed.solution):
            lines.append(_GET_PYPY)
        elif has_timed_out and failed.solution.must_pass:
            lines.append("If this machine is slower than the jury's, raise limits.time.")
        elif name in tidied:
            lines.append(f"That test is {_TIDIED}. {_KEEP_BYTES}")
    return "\n  ".join([*lines, *failed.trial.notes])


def _lost_scores(task: Task, tried: Sequence[_Tried]) -> Iterator[str]:
    tests = (test for each in tried for test in each.trial.tests.values())
    if task.root.scores == "ignored" and any(test.score is not None for test in tests):
        yield "The output validator's score.txt is not acted on. In problem.yaml, add `score` to `validation`."


def _close_to_the_limit(trials: Trials, tried: _Tried) -> Iterator[str]:
    """Warns of a solution that is in time on every test, but takes most of the time on one that it passes."""
    tests = tried.trial.tests
    if any(test.verdict is Verdict.TIME_LIMIT for test in tests.values()):
        return
    limits = {
        item.name: limit
        for group in trials.builder.task.root.walk()
        for limit in [limits_for(trials.builder, tried.seconds, group).time]
        for item in group.items
        if isinstance(item, Case)
    }
    passed = (name for name, test in tests.items() if not test.is_rejected)
    name = max(passed, key=lambda name: tests[name].seconds / limits[name], default=None)
    if name and tests[name].seconds > limits[name] / 2:
        yield (
            f"{tried.solution.name} takes {tests[name].seconds:.2f} s on {name}, most of the time limit of "
            f"{limits[name]:g} s. An entry like it may time out. Raise limits.time."
        )


def _row(task: Task, tried: _Tried) -> SolutionRow:
    solution, trial = tried.solution, tried.trial
    score = wording.number(trial.score) if task.is_scored else None
    expected, slowest = expectations.described(solution), round(trial.slowest, 3)
    return SolutionRow(solution.name, expected, trial.verdict, score, slowest, tried.seconds, not tried.fault)
