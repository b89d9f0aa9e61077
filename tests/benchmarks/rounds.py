"""From a round's deadline to its publication, against the original competition's method."""

import itertools
import shutil
from statistics import median

from tests.benchmarks.stage import bare, contest_of, solve, timed, verdict, wait_until_idle
from tests.support.commands import git
from tests.support.servers import Server

TEAMS = 30
CHALLENGES = 8
TARGET = 50
REPEATS = 5


def measure(scratch, sources):
    print(
        f"\nA round of {TEAMS} teams and {CHALLENGES} challenges, all entries different (target: {TARGET} times sooner)"
    )
    challenges = {f"{path.name}-{n}": path for n, path in zip(range(CHALLENGES), itertools.cycle(sources))}
    teams = [f"team{number}" for number in range(TEAMS)]
    with Server(contest_of(scratch / "contest", challenges, teams)) as server:
        server.ask("start")
        clones = [server.clone(team) for team in teams]
        versions = itertools.count(1)
        for clone in clones:
            for name, source in challenges.items():
                solve(clone.folder / name, source, next(versions))
            clone.push({})
        ours = []
        for _ in range(REPEATS):
            wait_until_idle(server, 0.5)
            ours.append(timed(server.ask, "round"))
        assert {row["verdict"] for row in server.ledger("verdicts")} == {"accepted"}
        wait_until_idle(server, 0.5)
        for team in teams:
            git(scratch, "clone", "--quiet", server.repo(team), team)
        original = sum(timed(_as_the_original, scratch, team, *each) for team in teams for each in challenges.items())
    print(f"  {'the original method':<30} {original * 1000:6.0f} ms")
    for label, seconds in (("first round: all pages change", ours[0]), ("later rounds, median", median(ours[1:]))):
        ratio = original / seconds
        print(f"  {label:<30} {seconds * 1000:6.0f} ms   {ratio:6.0f} times sooner   {verdict(ratio >= TARGET)}")
        yield ratio >= TARGET


def _as_the_original(scratch, team, name, source):
    """Fetch, reset, copy, compile and run one test. The original also started a firejail, which is left out."""
    bare(scratch / team, "git", "fetch")
    bare(scratch / team, "git", "reset", "--hard", "origin/main")
    work = scratch / "work" / name
    if not work.exists():
        shutil.copytree(source / "PUBLIC", work)
    bare(scratch, "cp", "-r", scratch / team / name / "src", work)
    bare(work, "./tests.sh", min((work / "tests").glob("*.in")).stem)
