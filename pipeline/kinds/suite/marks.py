"""Works out an entry's mark and verdict from its tests and their weights."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from pipeline.kinds.suite.names import matches
from pipeline.model.errors import JudgeError
from pipeline.model.outcomes import CaseResult, Verdict, first_failure


class Mark(NamedTuple):
    verdict: Verdict
    fraction: Fraction
    # What the tests of each pattern add to the fraction. A pattern may name a hidden test, so it goes by its number.
    groups: dict[str, Fraction]


def pattern_of(name: str, weights: Mapping[str, Fraction]) -> str | None:
    """Returns the first pattern that matches a test."""
    return next((pattern for pattern in weights if matches(pattern, name)), None)


def mark_of(tests: Sequence[CaseResult], weights: Mapping[str, Fraction], is_all_or_nothing: bool = False) -> Mark:
    patterns = [pattern_of(test.name, weights) for test in tests]
    worth: dict[str | None, Fraction] = dict([*weights.items(), (None, Fraction(1))])
    if not (total := sum(worth[pattern] * count for pattern, count in Counter(patterns).items())):
        raise JudgeError("No test has a weight above 0. Run `dome check`.")
    counted = [(test, pattern) for test, pattern in zip(tests, patterns, strict=True) if worth[pattern]]
    passes = Counter(pattern for test, pattern in counted if test.verdict is Verdict.ACCEPTED)
    groups = {str(number): worth[pattern] * passes[pattern] / total for number, pattern in enumerate(worth, 1)}
    fraction = sum(groups.values(), Fraction(0))
    if fraction == 1 or (fraction and not is_all_or_nothing):
        return Mark(Verdict.ACCEPTED if fraction == 1 else Verdict.PARTIAL, fraction, groups if weights else {})
    verdict = first_failure(test.verdict for test, _ in counted)
    # A build error is no attempt, and an entry that has met the hidden tests has made one.
    return Mark(Verdict.WRONG_ANSWER if verdict is Verdict.BUILD_ERROR else verdict, Fraction(0), {})
