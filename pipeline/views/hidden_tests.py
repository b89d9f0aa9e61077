"""What a team may read of its hidden tests, and what the jury reads of when it may."""

from collections.abc import Mapping, Sequence
from typing import Any

from pipeline import wording
from pipeline.model.outcomes import CaseResult, Verdict
from pipeline.rules.disclosure import Disclosure

NOT_STORED = "Hidden tests: their results are not stored. The jury can have them run again."
RUNNING_AGAIN = "Hidden tests: their results are not stored, so they are run again. Look again in a moment."
OF_A_LATER_RUN = "These are of a later run, which changes no mark."
AFTER_THE_ROUND = "Hidden tests judge this push later. Your team's page then shows them."
# A team is not told whether another has an extension.
_AFTER_DUE = "Hidden tests are shown after the due date, once no extension runs."
_PROMISES = {
    Disclosure.AFTER_DUE: _AFTER_DUE,
    Disclosure.AFTER_EXTENSIONS: _AFTER_DUE,
    Disclosure.AFTER_END: "Hidden tests are shown once the contest is over.",
}
_FOR_THE_JURY = {
    Disclosure.SHOWN: "shown to teams",
    Disclosure.AFTER_DUE: "withheld until the due date",
    Disclosure.AFTER_EXTENSIONS: "withheld while an extension runs",
    Disclosure.AFTER_END: "withheld until the end, since a push can earn points until then",
}


def promise(disclosure: Disclosure) -> str:
    """Returns what a team is told of hidden tests that are still to be shown, and nothing of any others."""
    return _PROMISES.get(disclosure, "")


def results(tests: Sequence[CaseResult], failures: Sequence[str], submission: str = "") -> tuple[str, ...]:
    """Returns how these hidden tests went, given the lines that describe those which fail."""
    if not tests:
        return ()
    passed = sum(test.verdict is Verdict.ACCEPTED for test in tests)
    whose = f" of submission {submission}" if submission else ""
    heading = f"Hidden tests{whose}: {passed} passed, of {len(tests)} that ran."
    return heading, *(f"  {line}" for line in failures)


def for_the_jury(disclosures: Mapping[str, Disclosure]) -> dict[str, Any]:
    rows = disclosures.items()
    return {"feedback": [{"challenge": name, "state": each, "text": _FOR_THE_JURY[each]} for name, each in rows]}


def withdrawn(before: Mapping[str, Disclosure], after: Mapping[str, Disclosure]) -> list[str]:
    """Returns a warning for the jury if it has given more time for a challenge whose hidden tests were on show."""
    names = [name for name, now in after.items() if before.get(name) is Disclosure.SHOWN and now in _PROMISES]
    if not names:
        return []
    return [f"Teams may have read the hidden tests of {wording.some(names, 20)}. Those are withheld again."]
