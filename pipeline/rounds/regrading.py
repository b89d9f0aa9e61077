"""Runs every round of a ledger again, with no stored result, and compares."""

from collections.abc import AsyncIterator
from fractions import Fraction
from itertools import pairwise

from pipeline.grading.grader import Grader
from pipeline.grading.order import Urgency, Want
from pipeline.model.documents import decode, encode
from pipeline.model.pushes import Pushes
from pipeline.model.records import Attempt, Event, Receipt
from pipeline.repos.ledger_files import AFTERWARDS
from pipeline.repos.teams import TeamRepos
from pipeline.rounds.auditing import Audit
from pipeline.rounds.judge import Judge
from pipeline.rounds.library import Library
from pipeline.rounds.sitting import Sitting
from pipeline.rules.lateness import Extensions


async def differences(
    audit: Audit, seed: str, library: Library, repos: TeamRepos, grader: Grader
) -> AsyncIterator[str]:
    pages, editions = list(audit.pages.values()), audit.editions()
    pushes = Pushes(receipt for page in pages for receipt in page.read(list[Receipt], "receipts.json"))
    events = [event for page in pages for event in page.read(list[Event], "events.json")]
    if audit.afterwards:
        events += decode(list[Event], audit.afterwards.json(AFTERWARDS)["events"])
    judge, extensions = Judge.of(library, repos, pushes, grader, seed), Extensions(events)
    for before, page in pairwise(pages):
        about = page.json("round.json")
        sitting = Sitting(editions, page.round, about["closed"], extensions, before.json("round.json")["states"])
        played = await judge.play(sitting, Want(Urgency.PUSH, ""))
        for name, state in played.states.items():
            if isinstance(state, dict) and "drawn" in state and encode(state) != about["states"].get(name):
                yield f"Round {page.round}: {name} now draws {', '.join(state['drawn'])}."
        rows = {(row["team"], row["challenge"]): row for row in page.json("verdicts.json")}
        for (team, name), status in played.statuses.items():
            row, tally = rows.get((team, name)), status.tally
            if (row and row["provisional"]) or (not row and not status.attempts):
                continue
            was = row and (
                row["verdict"],
                Fraction(row["fraction"]),
                decode(tuple[Attempt, ...], row.get("attempts", ())),
            )
            if was != (tally.verdict, tally.fraction, status.attempts):
                recorded = f"{row['verdict']} ({row['fraction']})" if row else "not recorded"
                now = f"{tally.verdict} ({tally.fraction})"
                yield f"Round {page.round}: {name} of {team} was {recorded}, and is now {now}."
