"""From a round's outcomes and attempts to its record. Pure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline.kinds.protocol import HeatResult
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.records import Attempt, Round, Seal, Status, Tally
from pipeline.model.terms import Terms
from pipeline.rounds.heats import Lineup
from pipeline.rules.attempts import tally
from pipeline.rules.table import RULES

Statuses = Mapping[tuple[str, str], Status]


@dataclass(frozen=True)
class Played:
    """All that a sealed round has come to."""

    seal: Seal
    # By team.
    commits: Mapping[str, str]
    lineup: Lineup
    attempts: Mapping[str, Mapping[str, Sequence[Attempt]]]
    # By challenge.
    results: Mapping[str, HeatResult]
    failures: Mapping[str, str]


def opening(terms: Terms, version: str, time: float) -> Round:
    return Round(Seal(0, time, ()), version, RULES[terms.rules].opening(terms), {}, {})


def settle(
    terms: Terms, last: Round, statuses: Statuses, played: Played
) -> tuple[Round, dict[tuple[str, str], Status]]:
    """The round, and the statuses that it changes."""
    changed = {}
    for status in _statuses(terms, statuses, played):
        before = statuses.get(key := (status.team, status.challenge))
        if not before or replace(before, round=status.round, commit=status.commit) != status:
            changed[key] = status
    tallies = {key: status.tally for key, status in {**statuses, **changed}.items()}
    standings = RULES[terms.rules].settle(terms, last.standings, played.seal.round, tallies)
    states = {name: result.state for name, result in played.results.items()}
    failures = {
        name: outcome.reason
        for name, result in played.results.items()
        for outcome in result.outcomes.values()
        if outcome.verdict is Verdict.JUDGE_ERROR
    }
    failures |= {name: result.failure for name, result in played.results.items() if result.failure}
    return Round(played.seal, last.version, standings, states, {**failures, **played.failures}), changed


def _statuses(terms: Terms, statuses: Statuses, played: Played) -> Iterator[Status]:
    for challenge in terms.challenges:
        name = challenge.name
        for team, commit in played.commits.items():
            where = team, name, played.seal.round, commit, played.lineup[team][name].id
            if not challenge.policy:
                outcome: Outcome = played.results[name].outcomes[team]
                if outcome.verdict is Verdict.JUDGE_ERROR and (before := statuses.get((team, name))):
                    yield Status(*where, before.tally, provisional=True)
                else:
                    yield Status(
                        *where, Tally(outcome.verdict, outcome.fraction), outcome.verdict is Verdict.JUDGE_ERROR
                    )
            elif attempts := played.attempts[team].get(name):
                counted = tally(challenge.policy, attempts, terms.schedule)
                yield Status(*where, counted, bool(counted.pending), tuple(attempts))
