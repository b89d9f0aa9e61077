"""Works out which of a team's attempts counts, and at what penalty, always from all of them in receipt order."""

import math
from collections.abc import Sequence
from fractions import Fraction

from pipeline import wording
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Attempt, Tally
from pipeline.model.spec import Policy, Schedule

# `verify` compares millions of verdicts, and a member of an enum is slow to look up.
_ACCEPTED, _BUILD_ERROR, _JUDGE_ERROR = Verdict.ACCEPTED, Verdict.BUILD_ERROR, Verdict.JUDGE_ERROR


def made(pushes: Sequence[Attempt]) -> list[Attempt]:
    """Returns the pushes that are attempts, which is all but those with a build error."""
    return [push for push in pushes if push.verdict is not _BUILD_ERROR]


def judged(pushes: Sequence[Attempt]) -> list[Attempt]:
    """Returns the attempts that have a verdict, which is all but those that a judge error has left pending."""
    return [push for push in pushes if push.verdict is not _BUILD_ERROR and push.verdict is not _JUDGE_ERROR]


def cap(policy: Policy) -> int | None:
    """Returns how many attempts a team may make, or None if there is no limit."""
    return 1 if policy.count == "once" else policy.max_attempts


def barred(policy: Policy, earlier: Sequence[Attempt], elapsed: float, source: str) -> str | None:
    """Returns why a push at that time of the contest is not judged, or None if it is judged."""
    if [attempt.source for attempt in made(earlier)[-1:]] == [source]:
        return "no attempt: the source is the same as in your last one"
    # One that is pending must cost nothing, so it takes up no attempt and starts no cooldown.
    attempts = judged(earlier)
    if (most := cap(policy)) and len(attempts) >= most:
        return f"not judged: you have used your {wording.count(most, 'attempt')}"
    if attempts and (wait := attempts[-1].elapsed + policy.cooldown - elapsed) > 0 and policy.cooldown:
        return f"not judged: too soon after your last attempt. Push a change in {wording.duration(wait + 0.5)}"
    return None


def tally(policy: Policy, pushes: Sequence[Attempt], schedule: Schedule) -> Tally:
    """Returns what all of a team's pushes to a task come to: the verdict, the fraction, the tries and the penalty."""
    attempts = judged(pushes)
    pending = len(made(pushes)) - len(attempts)
    if not attempts:
        return Tally(Verdict.JUDGE_ERROR if pending else Verdict.BUILD_ERROR, Fraction(0), pending=pending)
    index, fraction = _choice(policy, attempts, schedule)
    counted = attempts[index]
    minute = (math.floor if schedule.minutes_round_down else math.ceil)(counted.elapsed / 60)
    rejected = sum(attempt.verdict is not _ACCEPTED for attempt in attempts[:index])
    penalty = {"none": 0, "submit_time": minute, "icpc": minute + schedule.penalty_minutes * rejected}[policy.penalty]
    # With nothing earned, the latest verdict says the most.
    verdict = Verdict.ACCEPTED if fraction == 1 else counted.verdict if fraction else attempts[-1].verdict
    if not fraction and policy.count in ("once", "min"):
        verdict = counted.verdict
    if not fraction:
        penalty = minute = 0
    solved = next((attempt.receipt for attempt in attempts if attempt.verdict is _ACCEPTED), None)
    tries = index + 1 if fraction == 1 and policy.count != "min" else len(attempts)
    return Tally(verdict, fraction, tries, pending, penalty, minute, solved)


def scored(policy: Policy, pushes: Sequence[Attempt], schedule: Schedule) -> Attempt | None:
    """Returns the attempt that counts, or the latest if none has earned anything."""
    if not (attempts := judged(pushes)):
        return None
    index, fraction = _choice(policy, attempts, schedule)
    return attempts[index if fraction else -1]


def _choice(policy: Policy, attempts: Sequence[Attempt], schedule: Schedule) -> tuple[int, Fraction]:
    """Returns the index of the judged attempt that counts, and the fraction that it gives."""
    worths = worths_of(policy, attempts, schedule)
    if policy.count in ("once", "last"):
        index = 0 if policy.count == "once" else len(attempts) - 1
    else:
        # Fractions are slow to compare, and most of these are the same few objects.
        distinct = dict(zip(map(id, worths), worths, strict=True)).values()
        index = worths.index(min(distinct) if policy.count == "min" else max(distinct))
    return index, worths[index]


def worths_of(policy: Policy, attempts: Sequence[Attempt], schedule: Schedule) -> list[Fraction]:
    """Returns the fraction that each of these judged attempts would give, if it were the one that counts."""
    if policy.count == "accepted":
        return [Fraction(attempt.verdict is Verdict.ACCEPTED) for attempt in attempts]
    if policy.count == "decay":
        length = Fraction(schedule.length)
        shares = (min(math.floor(attempt.elapsed) / length, Fraction(1)) for attempt in attempts)
        factors = (max(Fraction(3, 10), (1 - share * 7 / 10) * (1 - Fraction(n, 10))) for n, share in enumerate(shares))
        return [attempt.fraction * factor for attempt, factor in zip(attempts, factors, strict=True)]
    if policy.count == "groups":
        # What the best of each group adds up to, as of each attempt.
        best: dict[str, Fraction] = {}
        worths = []
        for attempt in attempts:
            best |= {name: max(share, best.get(name, share)) for name, share in attempt.groups.items()}
            worths.append(min(max(sum(best.values(), Fraction(0)), attempt.fraction), Fraction(1)))
        return worths
    return [attempt.fraction for attempt in attempts]
