"""Makes the files of the ledger's commits."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from cachetools import LRUCache, cached

from pipeline.model.deployments import Deployments, Reach
from pipeline.model.displays import Fixtures
from pipeline.model.documents import encode
from pipeline.model.files import File, Tree
from pipeline.model.history import History, Settled
from pipeline.model.records import Event, Receipt, Round, Standing, Status
from pipeline.model.spec import ContestSpec
from pipeline.model.state_folder import FORMAT
from pipeline.model.status_documents import encode_attempts, encode_overruled
from pipeline.model.timeline import row_of, standing_of
from pipeline.rules.changes import in_order

CORRECTED = "corrected"
AFTERWARDS = "afterwards.json"
ADMISSIONS = "signups.json"
# A round has one of these: the statuses that it changed, or as in format 1, all of them.
CHANGES, VERDICTS = "changes.json", "verdicts.json"


def of_round(
    deployments: Deployments, history: History, settled: Settled, receipts: Sequence[Receipt], seed: str, is_whole: bool
) -> Tree:
    """Returns the files of a round. If it `is_whole`, it lists every status, and not only those that it changed."""
    number = settled.round.number
    if is_whole:
        statuses = filter(None, (history.as_of(key, number) for key in sorted(history.statuses)))
        results = {VERDICTS: _rows(map(_whole_verdict, statuses))}
    else:
        results = {CHANGES: _rows(_verdict(*change) for change in history.changes(number, number))}
    return _standing_files(deployments, history, settled, receipts, seed) | _tree(results)


def of_correction(
    deployments: Deployments,
    history: History,
    reach: Reach,
    rounds: Sequence[Settled],
    receipts: Sequence[Receipt],
    seed: str,
) -> Tree:
    """Returns the files of the last of these rounds, and in `corrected/` all the past that the rejudges may change.

    Unless they reach all teams, `rounds` need hold only that last round.
    """
    first, last = reach.first, rounds[-1].round.number
    changes = history.changes_within(reach, last)
    standings = (
        {"round": number} | _unranked(standing_of(team, row))
        for number in range(first, last + 1)
        for team, row in history.timeline.changes(number, reach.teams).items()
    )
    files = {
        "rejudges.json": _rows(map(encode, reach.rejudges)),
        CHANGES: _rows({"round": status.round} | _verdict(status, before) for status, before in changes),
        "standings.json": _rows(standings),
    }
    if reach.teams is None:
        files["rounds.json"] = _rows(_summary(each.round) for each in rounds)
        files["matches.json"] = _rows({"round": each.round.number} | row for each in rounds for row in _matches(each))
        for number in range(first, last + 1):
            if number == first or deployments.spec(number) != deployments.spec(number - 1):
                files[f"contest/{number}.json"] = _contest(deployments, number, seed)
    return _standing_files(deployments, history, rounds[-1], receipts, seed) | _tree(files).at(CORRECTED)


def _standing_files(
    deployments: Deployments, history: History, settled: Settled, receipts: Sequence[Receipt], seed: str
) -> Tree:
    """Returns all the files of a round but that of its statuses."""
    done = settled.round
    spec, rejudges = deployments.spec(done.number), deployments.rejudges[: done.revision]
    is_last = done.number == history.last.number
    standings = in_order(spec, history.last.standings if is_last else history.timeline.standings(done.number))
    files = {
        "contest.json": _contest(deployments, done.number, seed),
        "round.json": json.dumps(_summary(done), indent=1),
        "standings.json": standings_text(standings),
        "receipts.json": _rows(map(encode, receipts)),
        "events.json": _rows(map(encode, done.seal.events)),
    }
    if matches := _matches(settled):
        files["matches.json"] = _rows(matches)
    if admissions := [each for each in deployments.admissions if each.round == done.number]:
        files[ADMISSIONS] = _rows(map(encode, admissions))
    if rejudges:
        files["rejudges.json"] = _rows(map(encode, rejudges))
    if done.number == spec.schedule.rounds:
        files["seed.txt"] = seed
    # A round has the deployments that came in it, and any later ones up to the one that has rejudged it.
    newest = max((rejudge.deployment for rejudge in rejudges), default=-1)
    new = [
        each
        for each in deployments.all
        if each.since == done.number or (each.since > done.number and each.number <= newest)
    ]
    return _tree(files | {f"editions/{each.number}.json": _readable(encode(each)) for each in new})


# Most rounds have the terms of the one before. The key keeps the spec alive, so that its id is not used again.
@cached(LRUCache(1), key=lambda deployments, number, seed: (deployments, id(deployments.spec(number)), seed))
def _contest(deployments: Deployments, number: int, seed: str) -> str:
    seed_hash = hashlib.sha256(seed.encode()).hexdigest()
    return _readable({"format": FORMAT, "seed_sha256": seed_hash, **encode(deployments.spec(number))})


def standings_text(standings: Iterable[Standing]) -> str:
    return _lines(_standing_line(each.team, each.rank, row_of(each)) for each in standings)


@lru_cache(4096)
def _standing_line(team: str, rank: int | None, row: str) -> str:
    return json.dumps(encode(replace(standing_of(team, row), rank=rank)))


def _summary(done: Round) -> dict[str, Any]:
    summary = {"round": done.number, "closed": done.seal.time, "version": done.version, "revision": done.revision}
    if done.finals:
        summary["finals"] = {name: encode(final) for name, final in done.finals.items()}
    return summary | {"states": done.states, "failures": done.failures}


def _matches(settled: Settled) -> list[dict[str, Any]]:
    return [
        {"challenge": display.challenge, "seats": seats, "seed": match_seed, "ranks": ranks}
        for display in settled.displays
        if isinstance(display.block, Fixtures)
        for seats, match_seed, ranks in display.block.rows
    ]


def _unranked(standing: Standing) -> dict[str, Any]:
    return {key: value for key, value in encode(standing).items() if key != "rank"}


def afterwards(spec: ContestSpec, events: Sequence[Event], standings: Iterable[Standing]) -> Tree:
    found = {"terms": encode(spec), "events": list(map(encode, events)), "standings": list(map(encode, standings))}
    return _tree({AFTERWARDS: json.dumps(found, indent=1)})


def _readable(document: object) -> str:
    return json.dumps(document, indent=1, ensure_ascii=False)


def _verdict(status: Status, before: Status | None) -> dict[str, Any]:
    return {
        "team": status.team,
        "challenge": status.challenge,
        "commit": status.commit,
        "verdict": status.tally.verdict,
        "fraction": str(status.tally.fraction),
        "provisional": status.provisional,
        **encode_overruled(status),
    } | (encode_attempts(status, before) if status.attempts or (before and before.attempts) else {})


def _whole_verdict(status: Status) -> dict[str, Any]:
    """Returns a row with all its attempts, which it shows by having no `withdrawn`."""
    return {key: value for key, value in _verdict(status, None).items() if key != "withdrawn"}


def _rows(rows: Iterable[Any]) -> str:
    """Returns a JSON list with a row on each line, so that `git log -p` reads well."""
    return _lines(map(json.dumps, rows))


def _lines(rows: Iterable[str]) -> str:
    return "[" + ",".join(f"\n{row}" for row in rows) + "\n]"


def _tree(files: Mapping[str, str]) -> Tree:
    return Tree({name: File.of(f"{text}\n".encode()) for name, text in files.items()})
