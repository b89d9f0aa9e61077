"""The attempts that the standings go by, as the submissions and judgements of a CLICS package."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from pipeline.model.board import Board
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Attempt, Receipt
from pipeline.model.spec import Challenge, ContestSpec, Schedule
from pipeline.model.submissions import submission_id
from pipeline.rules import attempts as rules
from pipeline.rules.icpc import counts_solves
from pipeline.views import clics

ARCHIVE = "files.zip"
_TYPE_NAMES = {
    "AC": "Accepted",
    "WA": "Wrong Answer",
    "TLE": "Time Limit Exceeded",
    "MLE": "Memory Limit Exceeded",
    "OLE": "Output Limit Exceeded",
    "RTE": "Run-Time Error",
    "CE": "Compile Error",
}
# A judge error has none, since its attempt is pending.
_TYPES = {
    Verdict.ACCEPTED: "AC",
    Verdict.PARTIAL: "WA",
    Verdict.WRONG_ANSWER: "WA",
    Verdict.TIME_LIMIT: "TLE",
    Verdict.MEMORY_LIMIT: "MLE",
    Verdict.OUTPUT_LIMIT: "OLE",
    Verdict.RUNTIME_ERROR: "RTE",
    Verdict.BUILD_ERROR: "CE",
}


class Submitted(NamedTuple):
    push: Receipt
    challenge: str
    # None while it is pending.
    judgement_type: str | None
    score: float

    @property
    def id(self) -> str:
        return submission_id(self.push.number, self.challenge)


def submitted(board: Board, pushes: Mapping[str, Sequence[Receipt]]) -> list[Submitted]:
    """Returns the attempts of the board's teams at its tasks, in the order of their receipts."""
    found = []
    for team in board.spec.teams:
        by_number = {push.number: push for push in pushes[team.id]}
        for challenge in board.spec.challenges:
            statuses = board.history.get((team.id, challenge.name))
            attempts = statuses[-1].attempts if statuses else ()
            for attempt, judgement_type, worth in _judged(challenge, attempts, board.spec.schedule):
                score = float(challenge.points * worth) if worth else 0
                found.append(Submitted(by_number[attempt.receipt], challenge.name, judgement_type, score))
    return sorted(found, key=lambda each: (each.push.number, each.challenge))


def _judged(
    challenge: Challenge, attempts: Sequence[Attempt], schedule: Schedule
) -> Iterator[tuple[Attempt, str | None, Fraction]]:
    """Yields each attempt with its type and worth. Readers take a score only from a type that solves."""
    assert challenge.policy
    judged, nothing = rules.judged(attempts), Fraction(0)
    receipts = [attempt.receipt for attempt in judged]
    worths = dict(zip(receipts, rules.worths_of(challenge.policy, judged, schedule), strict=True))
    best = nothing
    for attempt in attempts:
        worth = worths.get(attempt.receipt, nothing)
        # Where groups add up, one that earns nothing is still worth what those before it have earned.
        if worth and (attempt.fraction or worth > best):
            best = max(best, worth)
            yield attempt, "AC", worth
        else:
            yield attempt, _TYPES.get(attempt.verdict), nothing


def judgement_types() -> list[dict[str, Any]]:
    """Returns the judgement types. A rejection has a penalty under any rules, or the Resolver would not count it."""
    return [
        {"id": code, "name": name, "solved": code == "AC", "penalty": code not in ("AC", "CE")}
        for code, name in _TYPE_NAMES.items()
    ]


def submission(each: Submitted, language: str, spec: ContestSpec) -> dict[str, Any]:
    return {
        "id": each.id,
        "language_id": clics.identifier(language),
        "problem_id": clics.identifier(each.challenge),
        "team_id": each.push.team,
        "time": clics.instant(each.push.time, spec.timezone),
        "contest_time": clics.exact_span(each.push.elapsed),
        "entry_point": None,
        "files": [{"filename": ARCHIVE, "mime": "application/zip"}],
    }


def judgement(each: Submitted, of: Mapping[str, Any], spec: ContestSpec) -> dict[str, Any]:
    """Returns the judgement in force of that submission. It has the submission's times, since no others are kept."""
    return {
        "id": each.id,
        "submission_id": each.id,
        "judgement_type_id": each.judgement_type,
        "start_time": of["time"],
        "start_contest_time": of["contest_time"],
        "end_time": of["time"],
        "end_contest_time": of["contest_time"],
    } | ({} if counts_solves(spec) else {"score": each.score})
