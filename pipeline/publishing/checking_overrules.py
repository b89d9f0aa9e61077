"""Checks that a ledger's results go by the jury's overrules, and by no others."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from pipeline.model.deployments import Deployments, Rejudge
from pipeline.model.history import Key
from pipeline.model.outcomes import Verdict
from pipeline.model.overrules import Overrules, outcome_of, overruled
from pipeline.model.records import Event, Overrule, Receipt
from pipeline.model.spec import Challenge
from pipeline.model.submissions import submission_id
from pipeline.publishing.recounting import Result, Results
from pipeline.repos.ledger_reader import LedgerRound
from pipeline.rules.lateness import discounted

# The events of each round. Those since the end are under the number that follows the last round's.
Events = Mapping[int, Sequence[Event]]


def recorded(events: Events, rejudges: Sequence[Rejudge]) -> Overrules:
    """Returns every overrule in the ledger. One that was made in the open round is so far only in its correction."""
    corrected = (each.overrule for each in rejudges if each.overrule)
    made = (event.overrule for own in events.values() for event in own if event.overrule)
    return Overrules({*corrected, *made})


def problems(
    pages: Mapping[int, LedgerRound], events: Events, rejudges: Sequence[Rejudge], results: Results
) -> Iterator[str]:
    overrules, corrections = recorded(events, rejudges), Deployments((), tuple(rejudges))
    yield from _of_records(pages, events, corrections, overrules)
    left = sorted({*overrules.concerned, *results.overruled_keys()})
    for number, page in pages.items() if left else ():
        teams, challenges = {team.id for team in page.spec.teams}, {each.name: each for each in page.spec.challenges}
        for key in [key for key in left if key[0] in teams and key[1] in challenges]:
            holding, result = overrules.in_round(key, number, corrections), results.as_of(key, number)
            if not (_follows(result, holding, challenges[key[1]]) or _was_not_judged(page, key, results)):
                yield f"Round {number}: {key[1]} of {key[0]} does not follow from the jury's overrules."
                left.remove(key)


def _of_records(
    pages: Mapping[int, LedgerRound], events: Events, corrections: Deployments, overrules: Overrules
) -> Iterator[str]:
    """Yields a problem for each overrule that lacks its event, its push or its correction."""
    last, latest = max(pages), set(overrules.latest())
    is_over = last == pages[last].spec.schedule.rounds
    for overrule in overrules.all:
        which = f"The overrule of {submission_id(overrule.receipt, overrule.challenge)}"
        has_event = any(_is_of(event, overrule) for event in events.get(overrule.made_in, ()))
        if not has_event and (is_over or overrule.made_in <= last):
            yield f"{which} is not among the jury's events as the results have it."
        if overrule.round <= last:
            pushes = pages[overrule.round].read(list[Receipt], "receipts.json") if overrule.round in pages else ()
            if not any((push.number, push.team) == (overrule.receipt, overrule.team) for push in pushes):
                yield f"{which} is about no push of {overrule.team} that counts."
        if is_over and overrule in latest and corrections.first_round(overrule) > last:
            yield f"{which} came after the end, and no correction takes it in."
    if any(event.type == "overrule" and not event.overrule for own in events.values() for event in own):
        yield "An event says that the jury overruled, and holds no overrule."


def _is_of(event: Event, overrule: Overrule) -> bool:
    return (event.type, event.team, event.overrule) == ("overrule", overrule.team, overrule)


def _follows(result: Result | None, holding: Mapping[int, Overrule], challenge: Challenge) -> bool:
    """Tells whether a result names just these overrules, and whether its attempts agree with them."""
    if (result.overruled if result else ()) != overruled(holding):
        return False
    attempts = (each for each in (result.attempts if result else ()) if each.receipt in holding)
    return all((each.verdict, each.fraction) in _worths(holding[each.receipt], challenge) for each in attempts)


def _worths(overrule: Overrule, challenge: Challenge) -> list[tuple[Verdict, Fraction]]:
    """Returns what an attempt may have by an overrule, if it came in time and if it came late."""
    if not overrule.verdict:
        return []
    given = outcome_of(overrule.verdict)
    return [(each.verdict, each.fraction) for each in (given, discounted(given, challenge.late_factor))]


def _was_not_judged(page: LedgerRound, key: Key, results: Results) -> bool:
    """Tells whether a round left a result as it was since its challenge failed, and not just in single entries."""
    if key[1] not in page.json("round.json")["failures"] or key in results.changed_in(page.round):
        return False
    others = (results.as_of(other, page.round) for other in results.keys() if other[1] == key[1])  # noqa: SIM118
    return not any(each and each.provisional for each in others)
