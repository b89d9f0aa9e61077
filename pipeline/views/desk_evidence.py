"""What the jury's page of a submission works out from its record."""

from itertools import zip_longest
from typing import NamedTuple

from pipeline.model.outcomes import Audience, Verdict
from pipeline.model.submissions import Submission, TestRecord
from pipeline.views import push


class Told(NamedTuple):
    to_the_team: str
    to_the_jury: str


def told(submission: Submission) -> Told:
    """Returns what the push was told, and what its grading said to the jury alone."""
    if not (reply := submission.reply):
        return Told("", "")
    details = reply.outcome.details if reply.outcome else ()
    private = (line for detail in details if detail.audience is Audience.JURY for line in detail.lines)
    return Told("\n".join(push.told(reply)), "\n".join(private))


def first_difference(test: TestRecord) -> int | None:
    """Returns the number of the first line in which a wrong output has other words than the expected one."""
    output, expected = test.result.printed and test.result.printed.output, test.expected
    if test.result.verdict is not Verdict.WRONG_ANSWER or not (output and expected):
        return None
    texts = [(each.text.split("\n"), each.is_cut) for each in (output, expected)]
    for number, (ours, theirs) in enumerate(zip_longest(*(lines for lines, _ in texts), fillvalue=""), 1):
        if any(is_cut and number >= len(lines) for lines, is_cut in texts):
            return None
        if ours.split() != theirs.split():
            return number
    return None
