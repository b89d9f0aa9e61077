"""`dome verify`: recomputes a contest from its ledger, and can grade every round again."""

import asyncio
from pathlib import Path

from pipeline import wording
from pipeline.cli import progress_bar, terminal
from pipeline.grading.grader import Grader
from pipeline.model.errors import BadInput
from pipeline.model.state_folder import StateFolder
from pipeline.publishing.regrading import differences
from pipeline.publishing.verifying import Audit
from pipeline.repos.teams import TeamRepos
from pipeline.server import host
from pipeline.state.version_reader import VersionReader


def run(folder: Path, ledger: Path | None, regrade: bool, jobs: int | None, as_json: bool) -> int:
    paths = StateFolder.of(folder)
    with progress_bar.shown():
        audit = Audit.of(ledger or paths.ledger)
    rounds, problems = max(audit.pages, default=0), audit.problems
    if regrade := regrade and not problems:
        if not audit.seed:
            raise BadInput("--regrade needs the seed, which the ledger reveals at the end.")
        if not paths.contest.exists():
            raise BadInput("--regrade needs the contest's own folder, with its .dome. Name it with -C.")
        with host.sandboxes([folder]) as pool, host.executor(pool, jobs, None) as executor:
            problems += asyncio.run(_regrade(audit, audit.seed, paths, Grader(executor, None)))
    if as_json:
        counts = {"rounds": rounds, "corrections": audit.corrections, "draws": audit.draws}
        terminal.say_json({"ok": not problems, **counts, "regraded": regrade, "problems": problems})
    elif problems:
        terminal.say(*problems, f"{wording.count(len(problems), 'problem')}.")
    else:
        corrected = f", with {wording.count(audit.corrections, 'correction')}" if audit.corrections else ""
        draws = f" and with {wording.count(audit.draws, 'draw')}" if audit.draws else ""
        speaks_of_rounds = all(page.spec.schedule.speaks_of_rounds for page in list(audit.pages.values())[-1:])
        scope = f" of {wording.count(rounds, 'round')}" if speaks_of_rounds else ""
        terminal.say(
            f"The standings{scope} follow from the ledger{corrected}.",
            f"The seed agrees with its hash{draws}."
            if audit.seed
            else "Draws were not checked: the seed is revealed at the end.",
        )
        if regrade:
            terminal.say(f"{'Every round' if speaks_of_rounds else 'Everything'} was run again, with the same results.")
    return 1 if problems else 0


async def _regrade(audit: Audit, seed: str, paths: StateFolder, grader: Grader) -> list[str]:
    version_reader = VersionReader(paths.contest)
    for deployment in audit.deployments().all:
        host.fetch_toolchains((await version_reader.of(deployment)).opened.values())
    with progress_bar.shown():
        return [line async for line in differences(audit, seed, version_reader, TeamRepos(paths), grader)]
