"""What the jury's pages have in common. They show every result, whatever a freeze hides."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pipeline.model.records import Clock, Event
from pipeline.model.spec import Challenge, ContestSpec, Schedule
from pipeline.model.submissions import Submission, receipt_in
from pipeline.progress import Report
from pipeline.views.public import Number
from pipeline.views.verdicts import Tone, points_of, tone_of


@dataclass(frozen=True)
class Desk:
    """What every page of the desk is given."""

    spec: ContestSpec
    # The teams' names, by id.
    names: Mapping[str, str]
    is_frozen: bool
    waiting_questions: int
    # How many teams await approval, or None in a contest without sign-up.
    waiting_teams: int | None = None

    @cached_property
    def namesakes(self) -> frozenset[str]:
        """The teams that share their name with another, as students can. Only their ids tell them apart."""
        uses = Counter(self.names.values())
        return frozenset(team for team, name in self.names.items() if uses[name] > 1)


class Work(NamedTuple):
    """How some slow work stands."""

    name: str
    is_running: bool
    # Why it has failed, if it has.
    problems: tuple[str, ...]
    result: object
    progress: Report


class Sheet(NamedTuple):
    """One page of a long list."""

    rows: Sequence[Any]
    total: int
    # Its own number, from 1, and that of the last.
    number: int
    last: int
    # The name of that number in the page's query.
    key: str


class SubmissionRow(NamedTuple):
    submission: Submission
    # None if it is no longer open.
    challenge: Challenge | None
    tone: Tone
    # The points that it is worth, or None unless it counts.
    earned: Number | None


def sheet(rows: Sequence[object], query: Mapping[str, str], key: str = "page", size: int = 100) -> Sheet:
    """Returns the page that the query asks for, or the nearest that there is."""
    last = max(-(-len(rows) // size), 1)
    number = min(max(whole_number(query.get(key, "")), 1), last)
    return Sheet(rows[(number - 1) * size : number * size], len(rows), number, last, key)


def whole_number(typed: str) -> int:
    """Returns 0 for anything but a number of up to nine digits."""
    return int(typed) if re.fullmatch("[0-9]{1,9}", typed) else 0


def submission_rows(submissions: Sequence[Submission], spec: ContestSpec) -> list[SubmissionRow]:
    challenges = {challenge.name: challenge for challenge in spec.challenges}
    rows = []
    for each in submissions:
        challenge = challenges.get(each.challenge)
        earned = points_of(challenge, each.counting, each.fraction)
        rows.append(SubmissionRow(each, challenge, tone_of(each.verdict), earned))
    return rows


def clock_revisions(schedule: Schedule, clock: Clock, events: Sequence[Event]) -> dict[str, object]:
    """Returns, for each control of the clock, a value that changes for good whenever what it acts on does."""
    counts = Counter(event.type for event in events if not event.team)
    pauses, freezes = counts["start"] + counts["pause"] + counts["resume"], counts["freeze"] + counts["thaw"]
    extensions = f"{clock.round}-{counts['extension']}" if schedule.speaks_of_rounds else counts["extension"]
    switches = {"start": pauses, "pause": pauses, "resume": pauses, "freeze": freezes, "thaw": freezes}
    return {**switches, "extend": extensions, "end": extensions, "round": clock.round}


def overrule_revision(events: Sequence[Event], submission_id: str) -> int:
    """Returns how often the jury has ruled on the submissions of one push."""
    receipt = receipt_in(submission_id)
    return sum(event.overrule.receipt == receipt for event in events if event.overrule)
