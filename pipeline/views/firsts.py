"""When a team really fixed a challenge, and which teams can be the first to have done so."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.model.outcomes import Verdict
from pipeline.model.records import Standing, Status
from pipeline.model.spec import Challenge, ContestSpec
from pipeline.rules import attempts
from pipeline.rules.table import RULES

# Where each round draws tests, a broken entry can pass one by luck. A fix passes so many rounds in a row.
PROOF_ROUNDS = 3


class Fix(NamedTuple):
    """When a team fixed a challenge; the lowest is first. A task has only a receipt, and other kinds only a round."""

    round: int = 0
    receipt: int = 0


def can_be_first(standing: Standing) -> bool:
    """Tells whether a team is alive, and neither a guest nor disqualified."""
    return standing.rank is not None and standing.died is None


def has_draw(spec: ContestSpec, challenge: Challenge) -> bool:
    """Tells whether a result may hang on which tests were drawn. Where the spec does not say, the default holds."""
    if challenge.drawn_tests is None:
        return RULES[spec.rules].adds_up_rounds and not (challenge.policy or challenge.has_rivals)
    return challenge.drawn_tests > 0


def has_first(spec: ContestSpec, challenge: Challenge) -> bool:
    """Tells whether anyone can be first. Nobody fixes a tournament, and one draw alone proves no fix."""
    is_drawn_once = has_draw(spec, challenge) and not RULES[spec.rules].adds_up_rounds
    return not (challenge.has_rivals or is_drawn_once)


def fix_of(spec: ContestSpec, challenge: Challenge, history: Sequence[Status], last_round: int) -> Fix | None:
    """Returns when a team fixed a challenge, as far as its statuses and the rounds up to `last_round` prove it."""
    if not history or not has_first(spec, challenge):
        return None
    if not challenge.policy:
        return _fix_of_entry(history, last_round, PROOF_ROUNDS if has_draw(spec, challenge) else 1)
    latest = history[-1]
    if latest.tally.verdict is not Verdict.ACCEPTED:
        return None
    if latest.tally.solved is not None:
        return Fix(receipt=latest.tally.solved)
    # No attempt was accepted, but their best groups add up to the whole.
    completing = attempts.scored(challenge.policy, latest.attempts, spec.schedule)
    return Fix(receipt=completing.receipt) if completing else None


def _fix_of_entry(history: Sequence[Status], last_round: int, needed: int) -> Fix | None:
    """Returns the first round of the earliest entry that passed so many rounds, and has failed none.

    A round that had a judge error neither proves an entry nor breaks its row.
    """
    broken = {each.entry for each in history if each.tally.verdict.is_rejection and not each.provisional}
    ends = [*(each.round for each in history[1:]), last_round + 1]
    entry, since, passed = None, 0, 0
    for status, end in zip(history, ends, strict=True):
        if status.provisional:
            continue
        if status.tally.verdict is not Verdict.ACCEPTED or status.entry in broken:
            entry = None
            continue
        if status.entry != entry:
            entry, since, passed = status.entry, status.round, 0
        passed += end - status.round
        if passed >= needed:
            return Fix(round=since)
    return None
