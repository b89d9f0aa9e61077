"""A team's own page. It holds nothing that a push of the team would now hide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pipeline import wording
from pipeline.model.deployments import CheckResult
from pipeline.model.grants import Grant, total
from pipeline.model.records import Clock, Question, Standing, Status
from pipeline.model.spec import Challenge, ContestSpec
from pipeline.model.submissions import Page
from pipeline.rules import attempts
from pipeline.rules.disclosure import Disclosure
from pipeline.views.cells import Mark, System, mark_of, own_system
from pipeline.views.hidden_tests import promise
from pipeline.views.matches import Placing
from pipeline.views.messages import Message
from pipeline.views.public import Number, Place, places
from pipeline.views.submissions import OwnSubmission, for_its_team
from pipeline.views.verdicts import Tone, points_of, tone_of


class OwnStanding(NamedTuple):
    place: Place
    # How many teams have a rank.
    ranked: int
    is_disqualified: bool
    # Then the rank is the one at the freeze, and so is whatever else rivals affect.
    is_frozen: bool


class OwnChallenge(NamedTuple):
    # With the team's own due date.
    system: System
    limits: str
    mark: Mark | None
    # Its result depends on rivals, and the board is frozen.
    is_hidden: bool
    # For a task with a cap: how many attempts the team has used, and may use.
    attempts: tuple[int, int] | None
    # The points that the jury has added to its mark, in all, and each time with its reason.
    granted: Number
    grants: tuple[tuple[Number, str], ...]
    # Whether its hidden tests are shown, or else when they will be, if ever.
    shows_hidden_tests: bool
    promise: str
    # The versions that judge it, unless teams choose a language.
    judged_with: str


class SubmissionRow(NamedTuple):
    submission: OwnSubmission
    title: str
    tone: Tone
    # The points that it is worth, or None unless it counts.
    earned: Number | None
    # How its hidden tests went, if they are shown.
    hidden_tests: Sequence[str]


class SubmissionList(NamedTuple):
    rows: Sequence[SubmissionRow]
    # How many there are on all pages, and what to give as `before` for the next page, if there is one.
    total: int
    older: str | None


@dataclass(frozen=True)
class Overview:
    """All of the page but its submissions. Lists are newest first."""

    standing: OwnStanding
    # What the public board calls the team, if not by its name.
    alias: str
    challenges: tuple[OwnChallenge, ...]
    # By challenge, where teams meet. While the board is frozen, they are those at the freeze.
    placings: Mapping[str, Placing | None]
    messages: tuple[Message, ...]
    questions: tuple[Question, ...]


def own_standing(spec: ContestSpec, clock: Clock, own: Standing, ranked: int) -> OwnStanding:
    team = next(team for team in spec.teams if team.id == own.team)
    [place] = places(replace(spec, teams=(team,)), [own])
    return OwnStanding(place, ranked, own.is_disqualified, clock.frozen_after is not None)


def own_challenge(
    challenge: Challenge,
    proved: CheckResult,
    due: float,
    status: Status | None,
    grants: Sequence[Grant],
    disclosure: Disclosure,
    clock: Clock,
) -> OwnChallenge:
    is_hidden = clock.frozen_after is not None and challenge.has_rivals
    mark = mark_of(challenge, status) if status and not (is_hidden or status.is_void) else None
    cap = attempts.cap(challenge.policy) if challenge.policy else None
    used = len(attempts.judged(status.attempts)) if status else 0
    system = own_system(challenge, due)
    granted, each = wording.number(total(grants)), tuple((wording.number(amount), why) for amount, why in grants)
    feedback = disclosure is Disclosure.SHOWN, promise(disclosure)
    versions = proved.guide.judged_with if proved.guide else ""
    return OwnChallenge(
        system, proved.brief, mark, is_hidden, (used, cap) if cap else None, granted, each, *feedback, versions
    )


def messages(told: Sequence[Message]) -> tuple[Message, ...]:
    """Returns a team's messages, newest first. An answer is left out, since it stands under its question."""
    return tuple(message for message in reversed(told) if message.type != "answer")


def submission_list(
    page: Page, hidden_tests: Mapping[str, Sequence[str]], spec: ContestSpec, clock: Clock
) -> SubmissionList:
    challenges = {challenge.name: challenge for challenge in spec.challenges}
    rows = []
    for own in (for_its_team(each, spec, clock) for each in page.submissions):
        challenge = challenges.get(own.challenge)
        tone, earned = tone_of(own.verdict), points_of(challenge, own.counting, own.fraction)
        title = " · ".join(filter(None, (challenge.label, challenge.title))) if challenge else own.challenge
        rows.append(SubmissionRow(own, title, tone, earned, hidden_tests.get(own.id, ())))
    return SubmissionList(rows, page.total, page.older)
