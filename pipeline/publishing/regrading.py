"""Runs every round of a ledger again, with no stored result, and compares."""

from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from pipeline import progress
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.model.draws import Draw
from pipeline.model.history import Statuses
from pipeline.model.numbers import FRACTION_PLACES
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.pushes import Pushes
from pipeline.model.records import Attempt, Final, Receipt, Seal, Status
from pipeline.publishing.verifying import Audit
from pipeline.repos.teams import TeamRepos
from pipeline.rounds.attempts import Attempts
from pipeline.rounds.challenge_judge import ChallengeJudge
from pipeline.rounds.entries import Entries
from pipeline.rounds.judge import Judge
from pipeline.rounds.known_attempts import KnownAttempts
from pipeline.rounds.lineups import Lineups
from pipeline.rounds.plan import RoundPlan
from pipeline.rounds.settlement import finals_after
from pipeline.rules import attempts as rules
from pipeline.rules.icpc import counts_solves
from pipeline.rules.lateness import Extensions
from pipeline.state.version_reader import VersionReader


async def differences(
    audit: Audit, seed: str, version_reader: VersionReader, repos: TeamRepos, grader: Grader
) -> AsyncIterator[str]:
    pages, deployments = list(audit.pages.values()), audit.deployments()
    pushes = Pushes(receipt for page in pages for receipt in page.read(list[Receipt], "receipts.json"))
    events = [event for number in sorted(audit.events) for event in audit.events[number]]
    entries, extensions, overrules = Entries(repos), Extensions(events), audit.overrules()
    challenges = ChallengeJudge(Lineups(version_reader, entries, pushes, seed), grader)
    judge = Judge(challenges, Attempts(version_reader, entries, KnownAttempts(pushes), grader))
    # What later rounds keep is taken from this run, so that each result is run again once.
    statuses = Statuses()
    finals: dict[str, Final] = {}
    settled: Seal | None = None
    unfinished: Sequence[str] = ()
    for before, page in progress.current().through("Running everything again", list(pairwise(pages))):
        about = page.json("round.json")
        plan = RoundPlan(deployments, page.round, about["closed"], extensions, before.json("round.json")["states"])
        plan = replace(
            plan, finals=finals, statuses=statuses, settled=settled, unfinished=unfinished, overrules=overrules
        )
        played = await judge.play(plan, JobRequest(Urgency.PUSH, ""))
        settled, unfinished = Seal(page.round, about["closed"], ()), played.unfinished
        statuses = Statuses({**statuses, **played.statuses})
        if page.json("contest.json")["format"] > 1:
            finals = finals_after(finals, played)
        else:  # Format 1 judged every entry anew in each round.
            statuses = Statuses({key: replace(status, kept=()) for key, status in statuses.items()})
        for name, state in played.states.items():
            if (draw := Draw.in_state(state)) and draw != Draw.in_state(about["states"].get(name)):
                yield f"Round {page.round}: {name} now draws {', '.join(draw.drawn)}."
        for team, name in sorted({*played.statuses, *audit.results.changed_in(page.round)}):
            row, status = audit.results.as_of((team, name), page.round), statuses.get((team, name))
            if (row and row.provisional) or not (row or (status and status.attempts)):
                continue
            if row and status and counts_solves(page.spec):
                status = _with_partial_scores(status, row.attempts)
            was = row and _gist(row.verdict, row.fraction, row.attempts)
            if was != (status and _gist(status.tally.verdict, status.tally.fraction, status.attempts)):
                recorded = f"{row.verdict} ({row.fraction})" if row else "not recorded"
                now = f"{status.tally.verdict} ({status.tally.fraction})" if status else "not judged"
                yield f"Round {page.round}: {name} of {team} was {recorded}, and is now {now}."


def _with_partial_scores(status: Status, recorded: Iterable[Attempt]) -> Status:
    """Returns a task's status as format 1 recorded it under the icpc rules, where a rejection kept its score."""
    scored = {
        each.receipt: each
        for each in recorded
        if each.verdict is not Verdict.ACCEPTED and (each.fraction or each.groups)
    }
    attempts = tuple(
        scored.get(each.receipt, each) if each.verdict not in (Verdict.ACCEPTED, Verdict.BUILD_ERROR) else each
        for each in status.attempts
    )
    if not scored or status.tally.fraction or not (judged := rules.judged(attempts)):
        return replace(status, attempts=attempts)
    return replace(status, attempts=attempts, tally=replace(status.tally, verdict=judged[-1].verdict))


def _gist(verdict: str, fraction: Fraction, attempts: Iterable[Attempt]) -> object:
    """Returns what must agree of two results. Format 1 recorded fractions to more places than are kept now."""
    made = [
        (each.receipt, each.elapsed, each.source, Outcome(each.verdict, each.fraction, groups=each.groups))
        for each in attempts
    ]
    return verdict, round(fraction, FRACTION_PLACES // 2), made
