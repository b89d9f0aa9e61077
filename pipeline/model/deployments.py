"""Which version of the contest holds for each round, team and challenge."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any

from pipeline.model.guides import Guide
from pipeline.model.records import STORED_AS_EDITION, STORED_IF_SET, Clock, Overrule
from pipeline.model.signups import Admission, admitted
from pipeline.model.spec import Challenge, ContestSpec

# Typed names are cut to this length, since normalising a long run of accents takes quadratic time.
_LONGEST_TYPED = 1000


@dataclass(frozen=True)
class CheckResult:
    """What checking a challenge found. It holds for as long as the challenge has that fingerprint."""

    fingerprint: str
    # Its limits in a few words, for its statement.
    brief: str
    # Settings that were worked out by measuring.
    settled: Mapping[str, Any]
    # It is worked out anew at each deploy and launch, since it follows the host.
    guide: Guide | None = field(default=None, compare=False, metadata=STORED_IF_SET)


@dataclass(frozen=True)
class Deployment:
    """A version, with the challenges that are open. Each deploy makes a new one, and so does each opening."""

    number: int
    # The commit of the contest repository.
    version: str
    # The first round that it holds for. Until the start there is one deployment, which is replaced.
    since: int
    spec: ContestSpec = field(metadata={"alias": "terms"})
    # The commit that has its public files.
    upstream: str
    # By challenge, whether it is open or not.
    proved: Mapping[str, CheckResult]

    @cached_property
    def challenges(self) -> Mapping[str, Challenge]:
        return {challenge.name: challenge for challenge in self.spec.challenges}

    @cached_property
    def teams(self) -> Mapping[str, str]:
        """The teams' names, by id."""
        return {team.id: team.name for team in self.spec.teams}

    @cached_property
    def teams_by_name(self) -> Mapping[str, Sequence[str]]:
        """The ids of all the teams that have each `plain_name`, as their id or as their name."""
        found: dict[str, list[str]] = {}
        for team in self.spec.teams:
            for name in {plain_name(team.id), plain_name(team.name)}:
                found.setdefault(name, []).append(team.id)
        return found

    def named(self, typed: str) -> Sequence[str]:
        """Returns the team with just that id, or else all whose id or name it is, whatever its case and spacing."""
        return [typed] if typed in self.teams else self.teams_by_name.get(plain_name(typed), ())


def plain_name(name: str) -> str:
    """Returns a name in the form in which names are compared: whatever their case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name[:_LONGEST_TYPED]).casefold().split())


@dataclass(frozen=True)
class Rejudge:
    """An order to judge some challenges again, in the rounds from `first` to `last`."""

    time: float
    # The deployment that it judges by, and the random text that keeps it from using earlier results.
    deployment: int = field(metadata=STORED_AS_EDITION)
    salt: str
    first: int
    last: int
    # By challenge: the one team, or None for all.
    scope: Mapping[str, str | None]
    # These two kinds of rejudge use the results that exist. The first takes into the last round the attempts that were
    # pending when that settled. The second takes an overrule into the rounds before the one that it was made in.
    is_for_pending: bool = False
    overrule: Overrule | None = field(default=None, metadata=STORED_IF_SET)

    def concerns(self, team: str, challenge: str) -> bool:
        return challenge in self.scope and self.scope[challenge] in (None, team)

    @property
    def judges_anew(self) -> bool:
        return not (self.is_for_pending or self.overrule)


@dataclass(frozen=True)
class Reach:
    """All of the past that some rejudges may change. Stores replace that much of it, and touch nothing else."""

    rejudges: tuple[Rejudge, ...]

    @property
    def first(self) -> int:
        return min(rejudge.first for rejudge in self.rejudges)

    @cached_property
    def teams(self) -> Sequence[str] | None:
        """The teams whose standings may change, ranks aside. None stands for all, and then rounds may change too."""
        teams = {team for rejudge in self.rejudges for team in rejudge.scope.values()}
        return None if None in teams else sorted(team for team in teams if team)

    def covers(self, team: str, challenge: str) -> bool:
        return any(rejudge.concerns(team, challenge) for rejudge in self.rejudges)


@dataclass(frozen=True, eq=False)
class Deployments:
    """A contest's deployments and rejudges, oldest first, which together say what judges each round.

    Those in `all` are as they were stored, with only the teams of the teams file. `latest`, `of_round` and `spec` add
    the teams that have signed up.
    """

    all: tuple[Deployment, ...]
    rejudges: tuple[Rejudge, ...] = ()
    admissions: tuple[Admission, ...] = ()

    @cached_property
    def latest(self) -> Deployment:
        return self._with_admitted(len(self.all) - 1, len(self.admissions))

    @property
    def judging(self) -> object:
        """A value that changes with each deploy, opening and rejudge, and stays equal when a team signs up."""
        return self.all, self.rejudges

    @cached_property
    def judged_anew(self) -> Sequence[Rejudge]:
        return [each for each in self.rejudges if each.judges_anew]

    @cached_property
    def _corrected_from(self) -> Mapping[int, int]:
        """By the number of an overrule: the first round of its last correction, which reaches furthest back."""
        return {each.overrule.number: each.first for each in self.rejudges if each.overrule}

    def first_round(self, overrule: Overrule) -> int:
        """Returns the first round in which an overrule holds."""
        return self._corrected_from.get(overrule.number, overrule.made_in)

    def of_round(self, number: int) -> Deployment:
        index = bisect_right(self.all, number, key=attrgetter("since")) - 1
        return self._with_admitted(index, self._admissions_by(number))

    def _admissions_by(self, number: int) -> int:
        return bisect_right(self.admissions, number, key=attrgetter("round"))

    @cached_property
    def _with_admitted(self) -> Callable[[int, int], Deployment]:
        """Gives the deployment with that number, and with the teams that are in after so many admissions."""
        # It does not refer to `self`, so that it is freed as soon as the next sign-up replaces that.
        deployments, admissions, specs = self.all, self.admissions, dict[tuple[int, int], ContestSpec]()

        # Each result caches its own tables of the teams, so few are kept. All specs are kept, since callers compare
        # them by identity.
        @lru_cache(8)
        def with_admitted(number: int, count: int) -> Deployment:
            stored = deployments[number]
            if not count:
                return stored
            spec = replace(stored.spec, teams=(*stored.spec.teams, *admitted(admissions[:count])))
            return replace(stored, spec=specs.setdefault((number, count), spec))

        return with_admitted

    @cached_property
    def _first_admissions(self) -> Mapping[str, Admission]:
        return {each.team.id: each for each in reversed(self.admissions)}

    def has_team(self, team: str, deployment: int) -> bool:
        """Tells whether that deployment lists the team, or the team has signed up and is in the contest now."""
        return team in (self.latest if team in self._first_admissions else self.all[deployment]).teams

    def starter(self, team: str) -> str:
        """Returns the commit that a team's `main` began with."""
        if admission := self._first_admissions.get(team):
            return self.all[admission.deployment].upstream
        return next(deployment.upstream for deployment in self.all if team in deployment.teams)

    def ruling(self, number: int, team: str | None, challenge: str, deployment: int) -> tuple[int, str]:
        """Returns the deployment and the salt by which a team's challenge is judged in the round `number`.

        They are those of the last rejudge that covers it, or else `deployment`, which judged it first, and no salt.
        A team of None asks only for rejudges of all teams.
        """
        for each in reversed(self.judged_anew):
            is_in_range = each.first <= number <= each.last and deployment <= each.deployment
            if is_in_range and each.concerns(team or "", challenge):
                return each.deployment, each.salt
        return deployment, ""

    def first_with(self, challenge: str, deployment: int) -> Deployment:
        """Returns that deployment, or else the first later one in which the challenge is open."""
        return next(each for each in self.all[deployment:] if challenge in each.challenges)

    def last_to_judge(self, challenge: str, number: int) -> Deployment | None:
        """Returns the deployment that judged the challenge in that round, or in the last one before it that had it."""
        for played in range(number, 0, -1):
            if challenge in (deployment := self.of_round(played)).challenges:
                return self.all[self.ruling(played, None, challenge, deployment.number)[0]]
        return None

    def versions_of(self, challenge: str, deployment: int) -> list[Deployment]:
        """Returns that deployment, and then each later one that brought a change to how the challenge grades."""
        opened = (each for each in self.all[deployment:] if challenge in each.challenges)
        return [next(alike) for _, alike in groupby(opened, lambda each: each.proved[challenge].fingerprint)]

    @cached_property
    def arrivals(self) -> Sequence[tuple[str, int]]:
        """Each challenge that a deployment opened or brought back, with the number of that deployment."""
        pairs = pairwise(self.all)
        return [(name, new.number) for old, new in pairs for name in new.challenges if name not in old.challenges]

    def in_force(self, clock: Clock) -> ContestSpec:
        """Returns the spec that holds now. After the end, the challenges stay as they were played."""
        spec = self.spec(max(clock.round, 1))
        return replace(spec, challenges=self.spec(clock.round - 1).challenges) if clock.is_over else spec

    def spec(self, number: int) -> ContestSpec:
        """Returns a round's spec. A challenge that was rejudged for all teams is worth what it was at that rejudge."""
        deployment = self.of_round(number)
        ruling = tuple(index for index, each in self._rejudges_of_all if each.first <= number <= each.last)
        if not ruling:
            return deployment.spec
        if (key := (deployment.number, self._admissions_by(number), ruling)) not in self._specs:
            self._specs[key] = self._rejudged_spec(deployment, number)
        return self._specs[key]

    @cached_property
    def _rejudges_of_all(self) -> Sequence[tuple[int, Rejudge]]:
        return [(index, each) for index, each in enumerate(self.rejudges) if None in each.scope.values()]

    @cached_property
    def _specs(self) -> dict[tuple[int, int, tuple[int, ...]], ContestSpec]:
        return {}

    def _rejudged_spec(self, deployment: Deployment, number: int) -> ContestSpec:
        challenges = []
        for was in deployment.spec.challenges:
            now = self.all[self.ruling(number, None, was.name, deployment.number)[0]].challenges[was.name]
            # A share depends on what else was open in that round.
            challenges.append(replace(now, produces=was.produces) if was.is_sharing and now.is_sharing else now)
        return replace(deployment.spec, challenges=tuple(challenges))
