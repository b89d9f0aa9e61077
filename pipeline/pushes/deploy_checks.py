"""Proves the challenges of a version fit to run."""

import asyncio
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace

from pipeline.contest.challenges import examine
from pipeline.contest.contest import Contest
from pipeline.contest.guides import guide_of
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.kinds.protocol import Findings
from pipeline.model.deployments import CheckResult
from pipeline.model.errors import JudgeError, as_judge_error, describe

_CHECKING = JobRequest(Urgency.PUSH, "/check")
log = logging.getLogger(__name__)


async def findings(contest: Contest, names: Iterable[str], grader: Grader, thorough: bool) -> dict[str, Findings]:
    """Checks those challenges as one owner of jobs, so that they hold up pushes no more than a team would."""
    run = grader.runner(_CHECKING)
    checks = {name: examine(contest.opened[name], run, thorough) for name in names}
    return dict(zip(checks, await asyncio.gather(*checks.values()), strict=True))


def proofs(contest: Contest, found: Mapping[str, Findings]) -> dict[str, CheckResult]:
    """Returns what a deployment stores of each challenge's check. It holds until the challenge changes."""
    return {name: CheckResult(contest.fingerprint(name), each.brief, each.settled) for name, each in found.items()}


async def with_guides(contest: Contest, proved: Mapping[str, CheckResult], grader: Grader) -> dict[str, CheckResult]:
    """Returns the proofs, each with its challenge's guide as of now. One that cannot be worked out stays as it was.

    Give it the contest without the settings that were measured, so that no guide changes with those.
    """
    run = grader.runner(_CHECKING)

    async def guided(name: str) -> CheckResult:
        try:
            with as_judge_error():
                return replace(proved[name], guide=await guide_of(contest.opened[name], contest.config, run))
        except JudgeError as error:
            log.warning("Teams cannot be told the versions that judge %s. %s", name, describe(error))
            return proved[name]

    return dict(zip(proved, await asyncio.gather(*map(guided, proved)), strict=True))


def problems(found: Mapping[str, Findings]) -> list[str]:
    return [f"challenges/{name}: {text}" for name, each in found.items() for text in each.problems]


def warnings(found: Mapping[str, Findings]) -> list[str]:
    return [f"Warning: challenges/{name}: {text}" for name, each in found.items() for text in each.warnings]
