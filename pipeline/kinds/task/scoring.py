"""Turns the results of tests into those of groups, and those into one verdict, by pure functions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from pipeline.kinds.task import decimals
from pipeline.kinds.task.model import Case, Group, Task, Tested
from pipeline.model.errors import JudgeError
from pipeline.model.outcomes import Verdict, first_failure

# A package's scores are decimals, so a third and two thirds may miss the whole by a hair.
_SLACK = Fraction(1, 10**7)
_WORST_FIRST = (Verdict.RUNTIME_ERROR, Verdict.MEMORY_LIMIT, Verdict.TIME_LIMIT, Verdict.OUTPUT_LIMIT)
_MODES: Mapping[str, Callable[[Sequence[Fraction]], Fraction]] = {
    "sum": lambda scores: sum(scores, Fraction(0)),
    "avg": lambda scores: sum(scores, Fraction(0)) / len(scores),
    "min": min,
    "max": max,
    "product": decimals.product,
}


@dataclass(frozen=True)
class Scored:
    """The verdict and the score of one test or one group."""

    item: Case | Group
    verdict: Verdict
    score: Fraction
    # A group has the `parts` of it that were run. A test has its result in `test`.
    parts: tuple["Scored", ...] = ()
    test: Tested | None = None

    @property
    def is_counted(self) -> bool:
        return isinstance(self.item, Case) or self.item.is_counted

    @property
    def is_rejected(self) -> bool:
        return self.verdict.is_rejection

    def walk(self, counted_only: bool = False) -> Iterator["Scored"]:
        if self.is_counted or not counted_only:
            yield self
            for part in self.parts:
                yield from part.walk(counted_only)


def score_test(group: Group, case: Case, test: Tested) -> Scored:
    """Returns what a test earns in a group. Raises JudgeError if the checker gave a score that the group forbids."""
    if group.scores == "ignored" and (test.score is not None or test.share is not None):
        test = replace(test, score=None, share=None)
    if not test.is_rejected and not _fits(group, test):
        raise JudgeError(f"The output validator's score for {case.name} does not fit the max_score of its group.")
    worth = group.reject_score if test.is_rejected else group.accept_score
    if test.share is not None and not test.is_rejected:
        worth *= test.share
    return Scored(case, test.verdict, worth if test.score is None else test.score, test=test)


def _fits(group: Group, test: Tested) -> bool:
    """Tells whether the checker gave the kind of score that the group allows."""
    gave = [value for value in (test.score, test.share) if value is not None]
    match group.scores:
        case "capped":
            return len(gave) < 2 and 0 <= (test.score or 0) <= group.accept_score * (1 + _SLACK)
        case "required":
            return test.score is not None and test.score >= 0 and test.share is None
        case "none":
            return not gave
    return True


def score_group(group: Group, parts: Sequence[Scored]) -> Scored:
    """Makes a group's verdict and score of those of its counted parts, by the group's own rules."""
    counted = [part for part in parts if part.is_counted]
    verdicts = [part.verdict for part in counted]
    verdict = first_failure(verdicts)
    if group.verdict == "worst_error":
        verdict = next((worst for worst in _WORST_FIRST if worst in verdicts), verdict)
    if group.verdict == "always_accept" or (group.accept_if_any_accepted and Verdict.ACCEPTED in verdicts):
        verdict = Verdict.ACCEPTED
    score = _MODES[group.mode]([part.score for part in counted]) if counted else Fraction(0)
    return Scored(group, verdict, score * group.weight, tuple(parts))


def best_of(group: Group) -> Fraction:
    """Returns the most that the group can score, as its format says or else as its tests add up."""
    return full_score(group, best_of) if group.best is None else group.best


def full_score(group: Group, of_inner: Callable[[Group], Fraction] | None = None) -> Fraction:
    """Returns what the group scores when every test earns all that it is worth. `of_inner` values the groups in it."""
    scores = [
        group.accept_score if isinstance(item, Case) else (of_inner or full_score)(item)
        for item in group.items
        if isinstance(item, Case) or item.is_counted
    ]
    return _MODES[group.mode](scores) * group.weight if scores else Fraction(0)


def conclude(task: Task, root: Scored) -> tuple[Verdict, Fraction, Fraction]:
    """Returns the verdict, the score and the fraction of the whole task."""
    if root.is_rejected and not (task.is_scored and task.scores_when_rejected):
        return root.verdict, task.worst, Fraction(0)
    if not task.is_scored:
        return Verdict.ACCEPTED, task.best, Fraction(1)
    fraction = min(max((root.score - task.worst) / (task.best - task.worst), Fraction(0)), Fraction(1))
    # A checker that gives a share below 1 withholds full marks, however little it takes off.
    is_docked = any(part.test and part.test.share not in (None, 1) for part in root.walk(counted_only=True))
    if fraction == 1 or (fraction > 1 - _SLACK and task.dialect == "icpc" and not is_docked):
        return Verdict.ACCEPTED, root.score, Fraction(1)
    failure = next((part.verdict for part in root.walk(counted_only=True) if part.is_rejected), Verdict.PARTIAL)
    # A legacy package can accept an entry and give it nothing, by a group that is worth nothing.
    return Verdict.PARTIAL if fraction or not task.scores_when_rejected else failure, root.score, fraction


def adds_up(task: Task, parts: Sequence[Scored]) -> bool:
    """Returns whether the task's score is always the sum of those groups' scores."""
    names = {part.item.name for part in parts}
    around = [group for group in task.root.walk() if any(item.name in names for item in group.items)]
    is_sum = all(group.mode == "sum" and group.grader is None for group in (task.root, *around))
    return task.is_scored and task.best > task.worst and is_sum


def subtasks(task: Task, root: Scored) -> Sequence[Scored]:
    """Returns the groups that a team hears of: those just under the root, or under its `secret`."""
    found: list[Scored] = []
    for part in root.parts:
        has_groups = isinstance(part.item, Group) and all(isinstance(item, Group) for item in part.item.items)
        found += part.parts if has_groups and part.parts and task.dialect == "icpc" else [part]
    return [part for part in found if isinstance(part.item, Group) and not part.item.is_hidden]
