"""Works out a round's record from its outcomes and attempts, as a pure function."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pipeline.model import series
from pipeline.model.deployments import Deployments
from pipeline.model.displays import Display
from pipeline.model.history import History, Key, Settled
from pipeline.model.on_show import without_repeats
from pipeline.model.records import Final, Round, Seal, Status
from pipeline.model.spec import ContestSpec
from pipeline.rules import changes


@dataclass(frozen=True)
class JudgedRound:
    """All that a sealed round has come to. A status that is left out stays as it was."""

    statuses: Mapping[Key, Status]
    # By challenge.
    states: Mapping[str, Any]
    failures: Mapping[str, str]
    displays: Sequence[Display]
    # By challenge, for those in `states` whose final tournament has been held.
    finals: Mapping[str, Final] = field(default_factory=dict)
    # The tasks of which some attempts could not be gone through.
    unfinished: Sequence[str] = ()


def settle(
    deployments: Deployments, before: History, seal: Seal, played: JudgedRound, only: Collection[str] | None = None
) -> Settled:
    """Returns what a round adds to the history. With `only`, that is the history of these teams alone."""
    spec = deployments.spec(seal.round)
    changed = dict(_changed_statuses(spec, before, played))
    earlier = deployments.spec(before.last.number) if before.last.number else None
    old = {key: before.statuses[key].tally for key in changed if key in before.statuses}
    moved = (key[0] for key, status in changed.items() if changes.moves_standing(old.get(key), status.tally))
    teams = None if before.last.unfinished else changes.touched(spec, earlier, seal, moved)
    standings = before.last.standings
    if teams is None or teams:
        statuses = {**before.statuses, **changed}
        tallies = {key: status.tally for key, status in statuses.items() if teams is None or key[0] in teams}
        playing = spec if only is None else changes.of_teams(spec, only)
        standings = changes.after_round(playing, standings, seal, tallies, teams)
    # A challenge that is out of the contest for a while goes on where it was.
    states = {**before.last.states, **played.states}
    finals = finals_after(before.last.finals, played)
    version, revision = deployments.of_round(seal.round).version, len(deployments.rejudges)
    done = Round(seal, version, standings, states, played.failures, revision, finals, tuple(played.unfinished))
    return Settled(done, list(changed.values()), without_repeats(before.displays, played.displays))


def _changed_statuses(spec: ContestSpec, before: History, played: JudgedRound) -> Iterator[tuple[Key, Status]]:
    by_attempts = {challenge.name for challenge in spec.challenges if challenge.policy}
    for key, status in played.statuses.items():
        if not (old := before.statuses.get(key)):
            # A push that was barred is no result.
            if status.attempts or status.overruled or status.challenge not in by_attempts:
                yield key, status
            continue
        if status.provisional and not status.attempts:
            status = replace(status, tally=old.tally)
        if not status.says_the_same_as(old):
            attempts = series.amended(old.attempts, *series.difference(old.attempts, status.attempts))
            yield key, replace(status, attempts=attempts)
        elif status.kept != old.kept:
            yield key, replace(status, commit=old.commit)


def finals_after(before: Mapping[str, Final], played: JudgedRound) -> dict[str, Final]:
    """Returns the final tournaments that stand after a round. A challenge that was not played keeps its own."""
    return {name: final for name, final in before.items() if name not in played.states} | dict(played.finals)
