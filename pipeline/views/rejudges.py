"""What a rejudge changes, for the jury. It is JSON, since it crosses the jury's socket."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from pipeline import wording
from pipeline.model.deployments import Rejudge
from pipeline.model.history import History, Key
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Attempt, Notice, Standing, Status, Tally
from pipeline.model.spec import ContestSpec
from pipeline.model.submissions import submission_id
from pipeline.views import reports

Attempts = Mapping[Key, Sequence[Attempt]]
_ERROR = Verdict.JUDGE_ERROR.words
_MOST_LINES = 10


def report(
    spec: ContestSpec,
    rejudge: Rejudge,
    histories: tuple[History, History],
    attempts: tuple[Attempts, Attempts],
    standings: tuple[Sequence[Standing], Sequence[Standing]],
    failures: Mapping[str, str],
) -> dict[str, Any]:
    """Returns the verdicts and standings that a rejudge changes. Each pair holds a value before it, and after it."""
    by_attempts = {challenge.name for challenge in spec.challenges if challenge.policy}
    keys = sorted(key for key in histories[1].status_changes if rejudge.concerns(*key) and key[1] not in by_attempts)
    verdicts = [row for key in keys for row in _by_rounds(key, histories)]
    verdicts += [row for key in sorted({*attempts[0], *attempts[1]}) for row in _by_receipt(key, attempts)]
    old, new = ({each.team: each for each in table} for table in standings)
    pairs = ((team, _figures(old[team]), _figures(standing)) for team, standing in new.items())
    broken = {row["challenge"] for row in verdicts if row["to"] == _ERROR}
    return {
        "rounds": [rejudge.first, rejudge.last],
        "speaks_of_rounds": spec.schedule.speaks_of_rounds,
        "challenges": list(rejudge.scope),
        "verdicts": verdicts,
        "standings": [{"team": team, "from": was, "to": now} for team, was, now in pairs if was != now],
        "judge_errors": {name: f"{name}: {failures.get(name, _ERROR)}" for name in sorted(broken)},
    }


def summary(rejudge: Rejudge, found: Mapping[str, Any]) -> str:
    team = next((f" of {team}" for team in rejudge.scope.values() if team), "")
    scope = f"{wording.some(list(rejudge.scope), 20)}{team}"
    if found["speaks_of_rounds"]:
        scope += f" in rounds {rejudge.first} to {rejudge.last}"
    return f"The jury rejudged {scope}. That changed {reports.changes(found)}."


def notices(spec: ContestSpec, rejudge: Rejudge, found: Mapping[str, Any], revision: int, time: float) -> list[Notice]:
    """Returns what to tell each team whose results a `report` changes. None holds a rank, or names another team."""
    if rejudge.is_for_pending:
        return []  # Each of those attempts has had a notice of its own.
    rivalries = {challenge.name for challenge in spec.challenges if challenge.has_rivals}
    cause = "The jury overruled a rival in" if rejudge.overrule else "The jury rejudged"
    lines: dict[Key, list[str]] = {}
    for row in found["verdicts"]:
        lines.setdefault((row["team"], row["challenge"]), []).append(_sentence(row, spec))
    texts = {(team, name): "\n".join([f"{cause} {name}.", *_latest(own)]) for (team, name), own in lines.items()}
    told = {team for team, _ in texts}
    for row in found["standings"]:
        if row["team"] not in told and row["from"] | {"rank": None} != row["to"] | {"rank": None}:
            texts[row["team"], ""] = f"{cause} {wording.some(list(rejudge.scope), 20)}, which changed your standing."
    return [
        Notice(team, name, time, text, revision, not rivalries.isdisjoint([name] if name else rejudge.scope))
        for (team, name), text in texts.items()
        # The team that is overruled has the jury's own words.
        if not (rejudge.overrule and rejudge.overrule.team == team)
    ]


def _sentence(row: Mapping[str, Any], spec: ContestSpec) -> str:
    if "receipt" in row:
        return f"Submission {submission_id(row['receipt'], row['challenge'])} was {row['from']}, and is {row['to']}."
    when = f" in {wording.rounds(*row['rounds'])}" if spec.schedule.speaks_of_rounds else ""
    return f"Your result{when} was {row['from']}, and is {row['to']}."


def _latest(lines: Sequence[str]) -> Sequence[str]:
    left_out = len(lines) - _MOST_LINES
    return [f"{wording.count(left_out, 'earlier result')} changed too.", *lines[left_out:]] if left_out > 0 else lines


def _by_rounds(key: Key, histories: tuple[History, History]) -> Iterator[dict[str, Any]]:
    turns = sorted({status.round for history in histories for status in history.status_changes.get(key, ())})
    spans = [
        (next(numbers), pair)
        for pair, numbers in groupby(turns, lambda n: tuple(_of_status(each.as_of(key, n)) for each in histories))
    ]
    ends = [*(first - 1 for first, _ in spans[1:]), histories[1].last.number]
    for (first, (was, now)), last in zip(spans, ends, strict=True):
        if was != now:
            yield {"team": key[0], "challenge": key[1], "rounds": [first, last], "from": was, "to": now}


def _by_receipt(key: Key, attempts: tuple[Attempts, Attempts]) -> Iterator[dict[str, Any]]:
    old, new = ({attempt.receipt: _words(attempt) for attempt in each.get(key, ())} for each in attempts)
    for receipt in sorted({*old, *new}):
        if (was := old.get(receipt, "not judged")) != (now := new.get(receipt, "not judged")):
            yield {"team": key[0], "challenge": key[1], "receipt": receipt, "from": was, "to": now}


def _of_status(status: Status | None) -> str:
    return "not judged" if not status else _ERROR if status.provisional else _words(status.tally)


def _words(result: Tally | Attempt) -> str:
    share = f" ({wording.number(result.fraction * 100)}%)" if 0 < result.fraction < 1 else ""
    return result.verdict.words + share


def _figures(standing: Standing) -> dict[str, Any]:
    levels = {name: wording.number(gauge.level) for name, gauge in standing.gauges.items()}
    figures = {"rank": standing.rank, "score": wording.number(standing.score), "penalty": standing.penalty}
    return figures | levels | {"died": standing.died}
