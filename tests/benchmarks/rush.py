"""How many small pushes a second are taken and graded, against the first release and against the floor."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median

from pipeline.kinds.series import cores
from tests.benchmarks.stage import BARE_ENV, bare, timed, unpack_release, verdict, wait_until_idle
from tests.support.commands import git
from tests.support.contests import FIXED, adder, make_contest, write
from tests.support.replays import Author, replay
from tests.support.servers import Server, family

FIRST_RELEASE = "3d46726"
TARGET = 2
TEAMS = 200
REPEATS = 3
# Fewer than may wait for a verdict at once, so that each push gets its own.
AT_ONCE = 32


def measure(scratch, _):
    print(f"\nA rush of {TEAMS} small pushes, median of {REPEATS} (target: {TARGET} times the rate of {FIRST_RELEASE})")
    with contest(scratch / "old", first_release(scratch / "release")) as old, contest(scratch / "new") as new:
        rushes = [Rush(old), Rush(new)]
        # They take turns, so that a change in the machine's speed meets both.
        runs = [[rush.run(number) for rush in rushes] for number in range(REPEATS)]
        floor = _floor(scratch, new)
    rates = []
    for name, seconds in zip((FIRST_RELEASE, "now"), zip(*runs, strict=True), strict=True):
        graded, published, cpu = (median(each) / TEAMS for each in zip(*seconds, strict=True))
        print(
            f"  {name:<8} {1 / graded:5.0f} a second to their verdicts, {1 / published:4.0f} to the published round, "
            f"{cpu * 1000:4.0f} ms of CPU each"
        )
        rates.append(1 / graded)
    print(f"  floor    {TEAMS / floor:5.0f} a second: git receive-pack with no hooks, and the bare public tests")
    ratio = rates[1] / rates[0]
    print(f"  {ratio:.1f} times the rate   {verdict(ratio >= TARGET)}")
    yield ratio >= TARGET


def first_release(folder):
    """Unpacks it from this repository's history, and returns the command that runs it."""
    unpack_release(FIRST_RELEASE, folder)
    start = f"import sys; sys.path.insert(0, {str(folder)!r}); from pipeline.cli.main import main; main()"
    return [sys.executable, "-P", "-c", start]


def contest(folder, command=None):
    challenges = dict.fromkeys(["adder", *(f"other-{number}" for number in range(1, 15))], adder())
    teams = [f"t{number}" for number in range(TEAMS)]
    return Server(make_contest(folder, '[schedule]\nround_length = "1h"\n', teams, challenges), command=command)


class Rush:
    """Has every team of one server push a fix that is new to it."""

    def __init__(self, server):
        self._server = server
        server.ask("start")
        self._urls = [row["url"] for row in server.ask("credentials")]
        self._author = Author(server.clone("t0").folder)
        server.ask("round")

    def run(self, number):
        """Returns the seconds until all have their verdicts, until their round is published, and of CPU time."""
        pushes = [self._author.push(url, _fix(f"{number} {team}")) for team, url in enumerate(self._urls)]
        wait_until_idle(self._server)
        began, cpu_before = time.perf_counter(), _cpu_seconds(self._server)
        answers = replay(pushes, at_once=AT_ONCE)
        graded = time.perf_counter() - began
        self._server.ask("round")
        published, cpu = time.perf_counter() - began, _cpu_seconds(self._server) - cpu_before
        for answer in answers:
            assert "  ok    adder" in answer.text, answer
        wait_until_idle(self._server, 1)
        return graded, published, cpu


def _cpu_seconds(server):
    """Adds up the time of the server and of all that it has started, whether that still runs or not."""
    ticks = 0
    for pid in family(server.process.pid):
        with suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def _fix(mark):
    return {"adder/src/add.sh": f"{FIXED}# {mark}\n"}


def _floor(scratch, server):
    """Returns the seconds that all cores need for the same pushes, checked and flushed alike, and for their tests."""
    clone = write(server.clone("t0").folder, _fix("floor"))
    author, repos = Author(clone), [scratch / "floor" / f"{number}.git" for number in range(TEAMS)]
    git(scratch, "clone", "--bare", "--shared", "--template=", clone, "bare.git")
    for repo in repos:
        shutil.copytree(scratch / "bare.git", repo)
        shutil.copytree(clone / "adder", repo / "work")
        (repo / "work/out").mkdir(exist_ok=True)
    requests = [author.push(str(repo), _fix(repo.name)).request for repo in repos]
    line = ["git", "-c", f"include.path={server.state}/shared/config", "receive-pack", "--stateless-rpc", "."]

    def push(repo, request):
        assert b"ok refs/" in subprocess.run(line, cwd=repo, input=request, env=BARE_ENV, capture_output=True).stdout
        for test in ("small", "zero"):
            bare(repo / "work", "./tests.sh", test)

    os.sync()
    with ThreadPoolExecutor(4 * cores()) as pool:
        return timed(lambda: list(pool.map(push, repos, requests)))
