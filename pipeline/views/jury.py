"""What the jury sees. All but the outline is JSON, since it crosses the jury's socket."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from pipeline import wording
from pipeline.model.history import History, Key
from pipeline.model.outcomes import Verdict
from pipeline.model.overrules import Overrules
from pipeline.model.records import TRY, Clock, Event, Question, Receipt, Reply, Standing, Status
from pipeline.model.spec import Challenge, ContestSpec
from pipeline.model.submissions import NoVerdict, Submission
from pipeline.rules.lateness import Extensions
from pipeline.views import public, submission_reports

# A judge error: its team, its challenge and its receipt or rounds, and then its reason.
_Error = tuple[tuple[str, str, str], str]


def outline(spec: ContestSpec, now: float) -> Iterator[str]:
    """Yields the spec as it was understood, in lines for the organiser to confirm."""
    schedule = spec.schedule
    rounds = f"{wording.count(schedule.rounds, 'round')} of {wording.duration(schedule.round_length)}"
    length = rounds if schedule.speaks_of_rounds else wording.span(schedule.length)
    freeze = f", frozen for the last {wording.span(schedule.freeze)}" if schedule.freeze else ""
    yield f"{spec.title}: {wording.count(len(spec.teams), 'team')}, {length}{freeze}."
    if labelled := [challenge.labelled_name for challenge in spec.challenges if challenge.label]:
        yield f"Labels: {', '.join(labelled)}."
    if schedule.start:
        gap = wording.duration(abs(schedule.start - now))
        start = wording.moment(schedule.start, spec.timezone)
        yield f"The start: {start}, {f'in {gap}' if schedule.start > now else f'{gap} ago'}."
    for challenge in spec.challenges:
        if challenge.due:
            passed = " That has passed, so new work is late." if challenge.due < now else ""
            yield f"{challenge.name} is due at {wording.moment(challenge.due, spec.timezone)}.{passed}"
    for name, resource in spec.resources.items():
        made = Fraction(sum(challenge.produces.get(name, 0) for challenge in spec.challenges))
        loss = f"{name.capitalize()} loses {wording.number(resource.loss)} a round"
        warning = ": too little to last" if made < resource.loss else ""
        yield f"{loss}, and all systems together make {wording.number(made)}{warning}."


def clock(spec: ContestSpec, clock: Clock, history: History, now: float) -> dict[str, Any]:
    due, settled = clock.due(spec.schedule), history.last.number
    end, freeze = clock.end(spec.schedule), spec.schedule.freeze
    freezes = end - freeze if end and freeze and not clock.is_past_freeze and not clock.paused else None
    return {
        "title": spec.title,
        "phase": public.phase(spec, clock, settled),
        "round": settled,
        "rounds": spec.schedule.rounds,
        "speaks_of_rounds": spec.schedule.speaks_of_rounds,
        "open_round": clock.round if clock.deadline else None,
        "due": due and wording.moment(due, spec.timezone),
        "due_in": due and round(clock.until_due(spec.schedule, now) or due - now, 3),
        "paused": bool(clock.paused),
        "message": clock.message,
        "extension": clock.extension,
        "frozen_after": clock.frozen_after,
        "freezes": freezes and wording.moment(freezes, spec.timezone),
    }


def due_dates(spec: ContestSpec, extensions: Extensions) -> dict[str, Any]:
    """Returns each challenge's common due date, followed by those of the teams that have another."""

    def rows(challenge: Challenge) -> Iterator[dict[str, Any]]:
        common = extensions.due(challenge, "")
        for team in ("", *extensions.teams):
            due = extensions.due_and_cause(challenge, team)
            if not team or due.time != common:
                when = wording.moment(due.time, spec.timezone)
                yield {"challenge": challenge.name, "team": team or None, "due": when, "moved": bool(due.moved_at)}

    return {"due_dates": [row for challenge in spec.challenges if challenge.due for row in rows(challenge)]}


def troubles(
    spec: ContestSpec,
    history: History,
    pending: Mapping[tuple[Receipt, str], str],
    failed: Sequence[tuple[Receipt, Mapping[str, Reply]]],
    questions: Sequence[Question],
    overrules: Overrules,
) -> dict[str, Any]:
    """Returns what needs the jury: judge errors, pending attempts and open questions."""
    errors = {(push.team, name, f"receipt {push.number}"): reason for (push, name), reason in pending.items()}
    errors.update(_errors_of_pushes(failed, overrules))
    errors.update(_errors_of_rounds(history))
    teams, challenges = {team.id: team.name for team in spec.teams}, {challenge.name for challenge in spec.challenges}
    not_judged = [
        {"team": team, "challenge": name, "where": where, "reason": reason}
        for (team, name, where), reason in errors.items()
        if team in teams and name in challenges
    ]
    # A round's failure is mended once the jury has decided all the attempts that it left pending.
    decided = {name for _, name in overrules.concerned} - {name for _, name, _ in errors} - {*history.last.unfinished}
    tasks = {challenge.name for challenge in spec.challenges if challenge.policy}
    return {
        "judge_errors": {name: why for name, why in history.last.failures.items() if name not in decided & tasks},
        "pending": len(pending),
        "not_judged": not_judged,
        "questions": [_question(each, teams, spec.timezone) for each in questions if not each.answer],
    }


def _errors_of_pushes(failed: Sequence[tuple[Receipt, Mapping[str, Reply]]], overrules: Overrules) -> Iterator[_Error]:
    """Yields each reply that is a judge error, unless the jury has overruled it."""
    for push, replies in failed:
        for name, reply in replies.items():
            is_overruled = push.number in overrules.standing((push.team, name))
            if reply.outcome and reply.outcome.verdict is Verdict.JUDGE_ERROR and not is_overruled:
                yield (push.team, name, f"receipt {push.number}"), reply.outcome.reason


def _errors_of_rounds(history: History) -> Iterator[_Error]:
    """Yields each run of rounds that could not judge an entry. Only one that reaches the last round has a reason."""
    for team, name in _ever_provisional(history.status_changes).keys:
        statuses = history.status_changes[team, name]
        for index, status in enumerate(statuses):
            if status.provisional and not status.attempts:
                last = statuses[index + 1].round - 1 if statuses[index + 1 :] else history.last.number
                reason = history.last.failures.get(name, "") if last == history.last.number else ""
                yield (team, name, wording.rounds(status.round, last)), reason


class _Found(NamedTuple):
    keys: list[Key]
    # What was searched. It is kept so that no other object gets its id, which is the cache's key.
    among: object


@cached(LRUCache(1), key=id)
def _ever_provisional(changes: Mapping[Key, Sequence[Status]]) -> _Found:
    """Finds the results that a round could not judge. Rounds that change no status share one search.

    It leaves out tasks, whose judge errors are those of their attempts.
    """
    by_rounds = ((key, statuses) for key, statuses in changes.items() if not statuses[-1].attempts)
    return _Found([key for key, statuses in by_rounds if any(each.provisional for each in statuses)], changes)


def _question(question: Question, names: Mapping[str, str], zone: str) -> dict[str, Any]:
    asker = {"team": question.team, "name": names.get(question.team, question.team)}
    return {"number": question.number, **asker, "time": wording.moment(question.time, zone), "text": question.text}


def teams(spec: ContestSpec, standings: Sequence[Standing], pushes: Mapping[str, int]) -> dict[str, Any]:
    rows = [
        place.as_json() | {"pushes": pushes[place.id], "disqualified": standing.is_disqualified}
        for place, standing in zip(public.places(spec, standings), standings, strict=True)
    ]
    idle = [team for team, count in pushes.items() if not count]
    return {"never_pushed": idle, "has_penalties": public.has_penalties(spec), "teams": rows}


def log(
    events: Sequence[Event],
    questions: Sequence[Question],
    pushes: Sequence[Receipt],
    submissions: Sequence[Submission],
    team: str | None,
    spec: ContestSpec,
) -> list[dict[str, Any]]:
    rows: list[tuple[float, str, str, str]] = [(event.time, event.type, event.team, event.text) for event in events]
    rows += [(each.time, "question", each.team, f"Question {each.number}: {each.text}") for each in questions]
    verdicts: dict[int, str] = defaultdict(str)
    for each in submissions:
        verdicts[each.push.number] += f" {each.challenge}: {_in_force(each)}."
    for push in pushes:
        counted = (
            f"for round {push.round}" if spec.schedule.speaks_of_rounds else f"at {wording.stopwatch(push.elapsed)}"
        )
        worth = counted if push.round else "a try" if push.ref == TRY else "late"
        text = f"Receipt {push.number}, {push.commit[:7]}, {worth}.{verdicts[push.number]}"
        rows.append((push.time, "push", push.team, text))
    return [
        {"time": wording.moment(time, spec.timezone), "type": kind, "team": whose or None, "text": text}
        for time, kind, whose, text in sorted(rows, key=lambda row: row[0])
        if not team or whose == team
    ]


def _in_force(submission: Submission) -> str:
    reply = submission.reply
    if submission.verdict is NoVerdict.NOT_JUDGED and reply and not reply.outcome:
        return reply.note
    return submission_reports.verdict(submission.verdict, submission.counting)
