"""What a team reads in the output of its push."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from pipeline import wording
from pipeline.model.outcomes import Audience, Outcome, Verdict
from pipeline.model.records import MAIN, TRY, Clock, Receipt, Reply, Standing, Update
from pipeline.model.spec import ContestSpec
from pipeline.views.public import has_penalties, places

TOO_EARLY = (
    "Your credentials work, but the contest has not started, so main is closed.",
    "Once it has, `git pull --no-rebase` brings you the challenges.",
)
EARLY_TRY = "This push arrived before the contest started, so it is not graded. Push a new commit to try."
REPLACED = "not graded: a later push of yours has replaced it"
_TRY = "To try the visible tests at no cost: sh submit.sh --try NAME"
_MARKS = {Verdict.ACCEPTED: "ok", Verdict.PARTIAL: "part", Verdict.JUDGE_ERROR: "??"}


def received(receipt: Receipt, clock: Clock, now: float, spec: ContestSpec) -> str:
    zone = spec.timezone
    start = f"Received {wording.moment(receipt.time, zone, date=False)}."
    if receipt.round and not spec.schedule.speaks_of_rounds:
        return f"{start} {_worth(receipt, spec)} {time_left(spec, clock, now)}"
    if receipt.round == clock.round and clock.deadline:
        left = wording.duration(clock.left(now) or 0)
        when = f"is paused with {left} to go. {clock.message}".strip() if clock.paused else f"closes in {left}."
        return f"{start} Counts for round {receipt.round}, which {when}"
    if seal := next((seal for seal in clock.seals if seal.round == receipt.round), None):
        return f"{start} Counts for round {seal.round}, which closed at {wording.moment(seal.time, zone, date=False)}."
    return f"{start} {_worth(receipt, spec)}"


def time_left(spec: ContestSpec, clock: Clock, now: float) -> str:
    """Returns how long a contest that has a duration goes on."""
    if (seconds := clock.until_due(spec.schedule, now)) is None:
        return "The contest is over now."
    left = wording.duration(seconds)
    return (
        f"The contest is paused with {left} to go. {clock.message}".strip() if clock.paused else f"Time left: {left}."
    )


def _worth(receipt: Receipt, spec: ContestSpec) -> str:
    if receipt.round and not spec.schedule.speaks_of_rounds:
        return f"Counts at {wording.stopwatch(receipt.elapsed)}."
    if receipt.round:
        return f"Counts for round {receipt.round}."
    if receipt.ref == TRY and any(challenge.policy for challenge in spec.challenges):
        return "This is a try, and does not count."
    if receipt.ref == TRY:
        return "This is a try, and does not count. To make it count: git push origin HEAD:main"
    return "The contest is over: this push is kept, but is late and does not count."


def verdict(challenge: str, width: int, reply: Reply, seconds: float | None = None) -> Iterator[str]:
    name = challenge.ljust(max(width, 8))
    if not (outcome := reply.outcome):
        yield f"  --    {name}   {reply.note}"
        return
    summary, *details = told(reply)
    line = f"  {_MARKS.get(outcome.verdict, 'FAIL'):<5} {name}   {summary}"
    yield line if seconds is None else f"{line:<{len(name) + 47}}  {seconds:.1f} s"
    yield from indented(details)


def indented(lines: Iterable[str]) -> list[str]:
    """Returns the lines as they stand below a verdict."""
    return [f"          {text}" for text in lines]


def so_far(placing: str) -> list[str]:
    """Returns the line below a verdict that has a team's place among its rivals, if it has one."""
    return indented([f"Before this push: {placing}."] if placing else [])


def told(reply: Reply) -> Iterator[str]:
    """Yields all that a team may read of a reply: its summary, and then its details and its note."""
    if outcome := reply.outcome:
        yield outcome.summary or outcome.verdict.words
        yield from (text for detail in outcome.details if detail.audience is not Audience.JURY for text in detail.lines)
    if reply.note or not outcome:
        yield reply.note


def attempt(outcome: Outcome, number: int, cap: int | None) -> str:
    if outcome.verdict is Verdict.BUILD_ERROR:
        return "A build error does not count as an attempt."
    name = f"Attempt {number} of {cap}" if cap else f"Attempt {number}"
    if outcome.verdict is Verdict.JUDGE_ERROR:
        return "It is pending. It keeps its time, and does not use up an attempt meanwhile."
    return f"{name}." if outcome.verdict is Verdict.ACCEPTED else f"{name}. {_TRY}"


def late(due: float, factor: Fraction, zone: str) -> str:
    worth = f"earns {wording.number(factor * 100)}% of its score" if factor else "does not count"
    return f"It was due at {wording.moment(due, zone)}, so this {worth}."


def going_on(challenges: Sequence[str], address: str, is_waiting: bool) -> Iterator[str]:
    choice = "Wait, or press Ctrl-C: it goes on either way." if is_waiting else "It goes on without you."
    yield f"Still grading {wording.some(challenges)}. {choice}"
    yield f"The result will be {address}"


def not_graded(graded_any: bool, ignored: Sequence[str], takes_attempts: bool = False) -> Iterator[str]:
    if not graded_any:
        yield "  Nothing that is graded differs from what was on main."
    if takes_attempts and not graded_any:
        yield "  So this is not an attempt. An attempt changes a task's sources, which are at the top of its folder."
        yield f"  {_TRY}"
    if ignored:
        yield f"  Changed, but not read by grading: {wording.some(ignored, 5)}."
    if not graded_any and any(path.split("/")[1:2] == ["kits"] for path in ignored):
        yield "  A bot does not play from kits/. Copy its files to the top of its challenge's folder."


def ungraded(updates: Sequence[Update], started: bool) -> Iterator[str]:
    """Yields what a team is told of the branches that get no receipt."""
    branches = [update.ref for update in updates if update.new and update.ref.startswith("refs/heads/")]
    if not started:
        yield "Your credentials work. The contest has not started, so nothing is graded yet."
    elif MAIN not in branches:
        for ref in branches:
            if ref != TRY:
                name = wording.clip(ref.removeprefix("refs/heads/"), 60)
                yield f"The branch {name} is kept, but NOT graded: only main is. Type: git push origin HEAD:main"


def standing(spec: ContestSpec, own: Standing, ranked: int, settled: int, clock: Clock) -> str:
    [place] = places(spec, [own])
    parts = [
        f"{gauge.name.capitalize()} {gauge.level} ({gauge.change:+}{' a round' if index == 0 else ''})"
        for index, gauge in enumerate(place.gauges)
    ]
    if place.died is not None:
        parts = [f"Your dome died in round {place.died}."]
    parts.append(f"Score {place.score}")
    if has_penalties(spec):
        parts.append(f"Penalty {place.penalty}")
    rank = "Disqualified" if own.is_disqualified else f"Rank {own.rank} of {ranked}" if own.rank else "Guest"
    frozen = f"frozen after round {clock.frozen_after}" if spec.schedule.speaks_of_rounds else "at the freeze"
    parts.append(rank if clock.frozen_after is None else f"{rank} ({frozen})")
    # With no resources on it, the line could be taken to include what gets its mark only in a round.
    by_rounds = [challenge.name for challenge in spec.challenges if not challenge.policy]
    if spec.resources or clock.is_over or not by_rounds:
        return "   ".join(parts)
    if not spec.schedule.speaks_of_rounds:
        return "   ".join([*parts, f"(with {wording.some(by_rounds)} as last marked)"])
    if len(by_rounds) == len(spec.challenges):
        return "   ".join([f"Before round {settled + 1}:", *parts])
    return "   ".join([*parts, f"(with {wording.some(by_rounds)} as before round {settled + 1})"])


def receipt_page(receipt: Receipt, replies: Mapping[str, Reply] | None, spec: ContestSpec) -> list[str]:
    lines = [
        f"Receipt {receipt.number}, commit {receipt.commit}.",
        f"Received {wording.moment(receipt.time, spec.timezone)}. {_worth(receipt, spec)}",
    ]
    if replies is None:
        return [*lines, "Still grading. Load this page again in a moment."]
    for name, reply in replies.items():
        lines += verdict(name, max(map(len, replies)), reply)
    return [*lines, *not_graded(bool(replies), [])]
