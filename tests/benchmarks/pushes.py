"""A push with its verdict, against the floor: a hookless local push, then the bare build and public tests."""

import time
from statistics import median

from tests.benchmarks.stage import bare, contest_of, solve, timed, verdict, wait_until_idle
from tests.support.commands import git
from tests.support.servers import Server

TARGET = 0.100
REPEATS = 7


def measure(scratch, challenges):
    print(f"\nA push, median of {REPEATS} (target: within {TARGET * 1000:.0f} ms of the floor)")
    with Server(contest_of(scratch / "contest", {path.name: path for path in challenges}, ["Otters"])) as server:
        server.ask("start")
        clone = server.clone("otters")
        git(scratch, "clone", "--bare", "--no-local", clone.folder, "hookless.git")
        for challenge in challenges:
            ours, floors = [], []
            folder = clone.folder / challenge.name
            for number in range(1, REPEATS + 1):
                solve(folder, challenge, number)
                clone.commit({})
                floor = timed(git, clone.folder, "push", scratch / "hookless.git", "HEAD:main")
                # The script builds first, where there is anything to build.
                floors.append(floor + timed(bare, folder, "./tests.sh"))
                git(clone.folder, "clean", "-dfxq")
                began = time.perf_counter()
                assert "  ok  " in clone.push()
                ours.append(time.perf_counter() - began)
                wait_until_idle(server)
            gap = median(ours) - median(floors)
            print(
                f"  {challenge.name:<30} {median(ours) * 1000:6.0f} ms   floor {median(floors) * 1000:6.0f} ms   "
                f"{gap * 1000:+5.0f} ms   {verdict(gap <= TARGET)}"
            )
            yield gap <= TARGET
