"""Compares how one of the jury's solutions did with what its folder and submissions.yaml expect of it."""

from collections.abc import Iterator
from fractions import Fraction

from pipeline import wording
from pipeline.kinds.task.judging import Trial
from pipeline.kinds.task.model import CODES, Expectation, Solution, Task
from pipeline.kinds.task.scoring import Scored
from pipeline.kinds.task.solutions import VERDICT_FOLDERS, matches

_SLACK = Fraction(1, 10**6)


def described(solution: Solution) -> str:
    """Returns in a few words what is expected of a solution."""
    verdicts = VERDICT_FOLDERS.get(solution.expected, ())
    words = verdicts[0].words if verdicts else solution.expected.replace("_", " ")
    scores = next((rule.score for rule in solution.expectations if rule.score and rule.scope == "*"), None)
    if scores and solution.expected != "accepted":
        return f"{words} on some ({' to '.join(dict.fromkeys(str(wording.number(score)) for score in scores))})"
    return words


def faults(solution: Solution, trial: Trial, task: Task) -> Iterator[str]:
    """Yields each way in which a solution did not do as expected, as words that follow its name."""
    if not trial.root or not solution.expectations:
        rejected = {name for name, test in trial.tests.items() if test.is_rejected}
        if trial.verdict not in VERDICT_FOLDERS.get(solution.expected, ()):
            yield f"should get {described(solution)}, and gets {trial.verdict.words}"
        elif solution.must_pass and (failed := [c.name for c in task.root.samples() if c.name in rejected]):
            # A sample may count for nothing, but a team's try runs it.
            yield f"should get accepted, and fails the sample {failed[0]}"
        return
    for rule in solution.expectations:
        yield from _violations(rule, trial)


def _violations(rule: Expectation, trial: Trial) -> Iterator[str]:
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
        scores = {"*": trial.score} if rule.scope == "*" else dict(_scores_of_groups(trial.root, rule.scope))
        for name, score in (scores or {rule.scope: Fraction(0)}).items():
            if not rule.score[0] - _SLACK <= score <= rule.score[1] + _SLACK:
                low, high, got = map(wording.number, (*rule.score, score))
                where = "" if name == "*" else f" in {name}"
                yield f"should score {low if high == low else f'{low} to {high}'}{where}, and scores {got}"


def _scores_of_groups(part: Scored, glob: str) -> Iterator[tuple[str, Fraction]]:
    """Yields the name and the score of each group that the glob matches, but not of the groups within those."""
    if not part.test and matches(glob, part.item.name):
        yield part.item.name, part.score
    else:
        for inner in part.parts:
            yield from _scores_of_groups(inner, glob)
