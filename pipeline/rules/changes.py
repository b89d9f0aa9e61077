"""Carries standings forward at a cost that follows what has changed, and gives just what `fold` would."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from pipeline.model.records import Seal, Standing, Tallies, Tally
from pipeline.model.spec import ContestSpec, Team
from pipeline.model.timeline import Ranking
from pipeline.rules import fold
from pipeline.rules.ranking import ranked
from pipeline.rules.table import RULES


def moves_standing(old: Tally | None, new: Tally | None) -> bool:
    """Tells whether any rules would see a difference. Most attempts only add to the number of tries."""
    return not (old and new) or (old.fraction, old.penalty, old.minute) != (new.fraction, new.penalty, new.minute)


def touched(spec: ContestSpec, earlier: ContestSpec | None, seal: Seal, teams: Iterable[str]) -> set[str] | None:
    """Returns the teams whose standing a round can change, or None for all.

    `earlier` is the spec of the round before, and `teams` are those with a tally for which `moves_standing` holds.
    """
    if RULES[spec.rules].adds_up_rounds or (spec is not earlier and spec != earlier):
        return None
    return {*teams, *(event.team for event in seal.events if event.team)}


def after_round(
    spec: ContestSpec, before: tuple[Standing, ...], seal: Seal, tallies: Tallies, teams: Collection[str] | None
) -> tuple[Standing, ...]:
    """Returns the standings after a round. `teams` is what `touched` returns, and only their tallies are needed."""
    if teams is None:
        return fold.after_round(spec, before, seal, tallies)
    if not teams:
        return before
    moved = fold.after_round(of_teams(spec, teams), [each for each in before if each.team in teams], seal, tallies)
    fresh = {standing.team: standing for standing in moved}
    return in_order(spec, [fresh.get(standing.team, standing) for standing in before])


def of_teams(spec: ContestSpec, teams: Collection[str]) -> ContestSpec:
    """Returns the spec with only these teams. But for its rank, what a team has depends on no other."""
    return replace(spec, teams=tuple(team for team in spec.teams if team.id in teams))


def in_order(spec: ContestSpec, standings: Sequence[Standing]) -> tuple[Standing, ...]:
    """Returns a round's standings as it records them: ranked, and then the teams that have been taken out."""
    present = {team.id for team in spec.teams}
    absent = sorted((each for each in standings if each.team not in present), key=lambda each: each.team)
    return *ranked(spec, (each for each in standings if each.team in present), RULES[spec.rules].merit), *absent


def ranking(spec: ContestSpec) -> Ranking:
    """Returns what ranks the standings of any round of that contest again."""
    return partial(_ranked_again, spec)


def _ranked_again(spec: ContestSpec, standings: Iterable[Standing]) -> tuple[Standing, ...]:
    listed = list(standings)
    unranked = tuple(Team(each.team, "", is_guest=True) for each in listed if not each.rank)
    return ranked(replace(spec, teams=unranked), listed, RULES[spec.rules].merit)
