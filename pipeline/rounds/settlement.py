"""From a round's outcomes to its record. Pure."""

from collections.abc import Mapping

from pipeline.kinds.protocol import HeatResult
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.records import Round, Seal, Status
from pipeline.model.terms import Terms
from pipeline.rounds.heats import Lineup
from pipeline.rules.table import RULES

Statuses = Mapping[tuple[str, str], Status]


def opening(terms: Terms, version: str, time: float) -> Round:
    return Round(Seal(0, time, ()), version, RULES[terms.rules].opening(terms), {}, {})


def settle(
    terms: Terms,
    last: Round,
    statuses: Statuses,
    seal: Seal,
    commits: Mapping[str, str],
    lineup: Lineup,
    results: Mapping[str, HeatResult],
) -> tuple[Round, dict[tuple[str, str], Status]]:
    """The round, and the statuses that it changes."""
    changed = {}
    fractions = {}
    failures = {}
    for name, result in results.items():
        for team, outcome in result.outcomes.items():
            before = statuses.get((team, name))
            if provisional := outcome.verdict is Verdict.JUDGE_ERROR:
                failures[name] = " ".join(line for detail in outcome.details for line in detail.lines)
                outcome = before.outcome if before else Outcome(Verdict.JUDGE_ERROR)
            entry = lineup[team][name].id
            if not before or (before.entry, before.outcome, before.provisional) != (entry, outcome, provisional):
                changed[team, name] = Status(team, name, seal.round, commits[team], entry, outcome, provisional)
            fractions[team, name] = outcome.fraction
    standings = RULES[terms.rules].settle(terms, last.standings, seal.round, fractions)
    states = {name: result.state for name, result in results.items()}
    return Round(seal, last.version, standings, states, failures), changed
