"""What a team may read of its own, outside the verdicts of a push."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from pipeline import wording
from pipeline.model.records import Clock, Question, Receipt, Reply, Status
from pipeline.model.spec import Challenge, ContestSpec
from pipeline.views import push

HOW_TO_ASK = 'To ask the jury: git tag -m "Your question" ask-1, and then: git push origin ask-1'


def clock_line(spec: ContestSpec, clock: Clock, now: float) -> str:
    if clock.paused:
        return f"The contest is paused. {clock.message}".strip()
    if clock.deadline and not spec.schedule.speaks_of_rounds:
        return push.time_left(spec, clock, now)
    if (left := clock.left(now)) is not None:
        return f"Round {clock.round} of {spec.schedule.rounds} closes in {wording.duration(left)}."
    if clock.round:
        return "The contest is over."
    start = spec.schedule.start
    return f"The contest starts at {wording.moment(start, spec.timezone)}." if start else "The contest has not started."


def challenge_line(
    challenge: Challenge,
    status: Status | None,
    placing: str,
    granted: Fraction,
    due: float,
    is_frozen: bool,
    width: int,
    zone: str,
) -> str:
    """Returns a team's result in a challenge. `placing` has its place and its wins, if it has met rivals."""
    if is_frozen and challenge.has_rivals:
        result = "hidden while the board is frozen"
    elif status and not status.is_void:
        earned, points = (wording.number(challenge.points * share) for share in (status.tally.fraction, 1))
        result = f"{status.tally.verdict.words}, {earned} of {points}"
        if challenge.has_rivals and not status.tally.verdict.is_rejection:
            result = ", ".join(filter(None, (f"{earned} of {points} points", placing)))
        result += " (provisional)" if status.provisional else ""
    else:
        result = "no result yet"
    if granted:
        result += f", and {wording.number(granted):+} from the jury"
    return f"  {challenge.name:<{width}}   {result}" + (f"   due {wording.moment(due, zone)}" if challenge.due else "")


def waiting(questions: Sequence[Question]) -> list[str]:
    texts = (f"Your question {each.number} waits for an answer: {each.text}" for each in questions if not each.answer)
    return [line for text in texts for line in wording.hanging(text)]


def log(receipts: Sequence[tuple[Receipt, Mapping[str, Reply] | None]], spec: ContestSpec) -> list[str]:
    return [line for each in receipts for line in ("", *push.receipt_page(*each, spec))][1:] or ["No push yet."]
