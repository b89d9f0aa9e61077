"""When a team really fixed a challenge, and which teams can be the first to have done so."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from pipeline.model.board import Proofs
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Standing, Status
from pipeline.model.results import Results
from pipeline.model.spec import Challenge, ContestSpec
from pipeline.rules import attempts
from pipeline.rules.table import RULES

_ROUND = attrgetter("round")


class Fix(NamedTuple):
    """When a team fixed a challenge; the lowest is first. A task has only a receipt, and other kinds only a round."""

    round: int = 0
    receipt: int = 0
    # It has passed only draws of tests, which a broken entry can do by luck.
    is_unproven: bool = False


def first_of(fixes: Iterable[Fix]) -> Fix | None:
    """Returns the fix that has the star. None has while the earliest is still to be proven."""
    earliest = min(fixes, default=None)
    return None if earliest and earliest.is_unproven else earliest


def can_be_first(standing: Standing) -> bool:
    """Tells whether a team is alive, and neither a guest nor disqualified."""
    return standing.rank is not None and standing.died is None


def has_draw(spec: ContestSpec, challenge: Challenge) -> bool:
    """Tells whether a result may hang on which tests were drawn. Where the spec does not say, the default holds."""
    if challenge.drawn_tests is None:
        return RULES[spec.rules].adds_up_rounds and not (challenge.policy or challenge.has_rivals)
    return challenge.drawn_tests > 0


def fix_of(spec: ContestSpec, challenge: Challenge, history: Sequence[Status], proofs: Proofs) -> Fix | None:
    """Returns when a team fixed a challenge. Nobody fixes a tournament."""
    if not history or challenge.has_rivals:
        return None
    if not challenge.policy:
        whole = (each for each in _passes(history) if proofs.get((challenge.name, each.entry), True))
        if not (status := next(whole, None)):
            return None
        is_unproven = has_draw(spec, challenge) and (challenge.name, status.entry) not in proofs
        return Fix(round=status.round, is_unproven=is_unproven)
    latest = history[-1]
    if latest.tally.verdict is not Verdict.ACCEPTED:
        return None
    if latest.tally.solved is not None:
        return Fix(receipt=latest.tally.solved)
    # No attempt was accepted, but their best groups add up to the whole.
    completing = attempts.scored(challenge.policy, latest.attempts, spec.schedule)
    return Fix(receipt=completing.receipt) if completing else None


def claims(results: Results, name: str) -> list[list[Status]]:
    """Returns the entries that could be first in a challenge, by the round that they first passed, earliest first."""
    histories = (results.status_changes.get((each.team, name), ()) for each in results.standings if can_be_first(each))
    earliest: dict[str, Status] = {}
    for status in sorted((status for history in histories for status in _passes(history)), key=_ROUND):
        earliest.setdefault(status.entry, status)
    return [list(tied) for _, tied in groupby(earliest.values(), _ROUND)]


def _passes(history: Sequence[Status]) -> Iterator[Status]:
    """Yields each status of a team in which an entry passed that has never failed a round."""
    judged = [each for each in history if not each.provisional]
    broken = {each.entry for each in judged if each.tally.verdict.is_rejection}
    return (each for each in judged if each.tally.verdict is Verdict.ACCEPTED and each.entry not in broken)
