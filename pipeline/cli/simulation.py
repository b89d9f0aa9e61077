"""A simulated team for the demo. It clones, edits, commits and pushes with the real git."""

import asyncio
import difflib
import logging
import random
from asyncio.subprocess import DEVNULL, PIPE, STDOUT
from collections.abc import Iterator
from pathlib import Path

from pipeline import bundled
from pipeline.repos.git import serving_environment

log = logging.getLogger(__name__)


async def play(name: str, url: str, clone: Path, pace: float) -> None:
    """Fixes one bug about every `pace` seconds at first, and then ever more slowly."""

    async def git(*arguments: str) -> str:
        identity = ("-c", f"user.name={name}", "-c", "user.email=demo@localhost")
        process = await asyncio.create_subprocess_exec(
            "git",
            *identity,
            *arguments,
            cwd=clone,
            env=serving_environment(),
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=STDOUT,
        )
        return (await process.communicate())[0].decode(errors="replace")

    chance = random.Random(name)
    clone.mkdir()
    await git("clone", url, ".")
    challenges = bundled.systems()
    for challenge in chance.sample(challenges, len(challenges)):
        for _ in _fix_by_steps(challenge / "PRIVATE/src", clone / challenge.name / "src"):
            await asyncio.sleep(pace * chance.uniform(0.5, 1.5))
            pace *= 1.2
            await git("commit", "--all", "--message", f"Fix a bug in {challenge.name}")
            output = (await git("push")).splitlines()
            verdict = next((line for line in output if challenge.name in line), output[-1])
            log.info("%s pushed: %s", name, " ".join(verdict.removeprefix("remote:").split()))


def _fix_by_steps(fixed: Path, broken: Path) -> Iterator[None]:
    """Each step brings one more hunk of the fixed version into the team's files."""
    for path in sorted(path for path in broken.rglob("*") if path.is_file()):
        lines = path.read_bytes().splitlines(keepends=True)
        goal = (fixed / path.relative_to(broken)).read_bytes().splitlines(keepends=True)
        for change, i1, i2, j1, j2 in reversed(difflib.SequenceMatcher(None, lines, goal).get_opcodes()):
            if change != "equal":
                lines[i1:i2] = goal[j1:j2]
                path.write_bytes(b"".join(lines))
                yield
