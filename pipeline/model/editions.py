"""Which version of the contest holds for each round, team and challenge."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pipeline.model.records import Clock
from pipeline.model.terms import Challenge, Terms


@dataclass(frozen=True)
class Proved:
    """What checking a challenge found. It holds for as long as the challenge has that fingerprint."""

    fingerprint: str
    brief: str
    # Settings that were worked out by measuring.
    settled: Mapping[str, Any]


@dataclass(frozen=True)
class Edition:
    """A version, with the challenges that are open. Each deploy makes a new one, and so does each opening."""

    number: int
    # The commit of the contest repository.
    version: str
    # The first round that it holds for. Until the start there is one edition, which is replaced.
    since: int
    terms: Terms
    # The commit that has its public files.
    upstream: str
    proved: Mapping[str, Proved]

    @cached_property
    def challenges(self) -> Mapping[str, Challenge]:
        return {challenge.name: challenge for challenge in self.terms.challenges}

    @cached_property
    def teams(self) -> Mapping[str, str]:
        """Their names, by id."""
        return {team.id: team.name for team in self.terms.teams}


@dataclass(frozen=True)
class Rejudge:
    time: float
    # What it judges by, and what keeps it from using earlier results.
    edition: int
    salt: str
    first: int
    last: int
    # By challenge: the one team, or None for all.
    scope: Mapping[str, str | None]

    def concerns(self, team: str, challenge: str) -> bool:
        return challenge in self.scope and self.scope[challenge] in (None, team)


@dataclass(frozen=True, eq=False)
class Editions:
    all: tuple[Edition, ...]
    rejudges: tuple[Rejudge, ...] = ()

    @property
    def latest(self) -> Edition:
        return self.all[-1]

    def of_round(self, number: int) -> Edition:
        return next(edition for edition in reversed(self.all) if edition.since <= number)

    def starter(self, team: str) -> str:
        """The commit that a team's `main` began with."""
        return next(edition.upstream for edition in self.all if team in edition.teams)

    def ruling(self, number: int, team: str | None, challenge: str, edition: int) -> tuple[int, str]:
        """The edition and the salt that judge what was first judged by `edition`. None asks for all teams at once."""
        for each in reversed(self.rejudges):
            if each.first <= number <= each.last and edition <= each.edition and each.concerns(team or "", challenge):
                return each.edition, each.salt
        return edition, ""

    def in_force(self, clock: Clock) -> Terms:
        """After the end, the challenges stay as they were played."""
        terms = self.terms(clock.round)
        return replace(terms, challenges=self.terms(clock.round - 1).challenges) if clock.is_over else terms

    def terms(self, number: int) -> Terms:
        """A challenge that was rejudged for all teams is also worth what it was at that rejudge."""
        edition = self.of_round(number)
        if not self.rejudges:
            return edition.terms
        challenges = []
        for was in edition.terms.challenges:
            now = self.all[self.ruling(number, None, was.name, edition.number)[0]].challenges[was.name]
            # A share depends on what else was open in that round.
            challenges.append(replace(now, produces=was.produces) if was.is_sharing and now.is_sharing else now)
        return replace(edition.terms, challenges=tuple(challenges))
