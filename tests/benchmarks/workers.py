"""The same work on the server's own core, and on a worker's under TLS, all on loopback."""

import shutil
import time
from contextlib import ExitStack
from statistics import median

from pipeline import bundled
from tests.benchmarks.stage import timed, verdict
from tests.support.commands import until
from tests.support.contests import FIXED, adder, commit_all, make_contest
from tests.support.servers import Server
from tests.support.tasks import kjudge
from tests.support.workers import Worker, key_file, serving

# What a job may cost more on a worker, once its tests are there.
TARGET = 0.015
REPEATS = 9
TEAMS = [f"team{number}" for number in range(8)]
LARGE_TESTS, LARGE_SIZE = 20, 5_000_000
SUM = '#include <stdio.h>\nint main() { int a, b; scanf("%d %d", &a, &b); printf("%d", a + b); }\n'


def measure(scratch, _):
    large = {f"tests/large/{n}.in": f"{n} 0".ljust(LARGE_SIZE) for n in range(LARGE_TESTS)}
    large |= {f"tests/large/{n}.out": str(n) for n in range(LARGE_TESTS)}
    config = '[schedule]\nround_length = "1h"\n[push]\nper_minute = 1000\n'
    config += '[challenges.rps]\ntournament = "round_robin"\n'
    for name in ("here", "there"):
        make_contest(scratch / name, config, TEAMS, {"adder": adder(), "large": kjudge(large)})
        shutil.copytree(bundled.CHALLENGES / "rps", scratch / name / "challenges/rps")
        commit_all(scratch / name)

    with ExitStack() as stack:
        here = stack.enter_context(Server(scratch / "here", "--jobs", "1"))
        there = stack.enter_context(serving(scratch / "there", "--prefer-workers"))
        stack.enter_context(Worker(key_file(there), "worker")).joins(there)
        clones = {}
        for server in (here, there):
            server.ask("start")
            clones[server] = server.clone(TEAMS[0])
            _settle(server)

        def push(server, files, ref="HEAD:main"):
            clones[server].commit(files)
            began = time.perf_counter()
            assert "  ok  " in clones[server].push(ref=ref)
            took = time.perf_counter() - began
            _settle(server)
            return took

        def both(repeats, action):
            times = [[action(server, number) for server in (here, there)] for number in range(repeats)]
            return [median(column) for column in zip(*times, strict=True)]

        def small(server, number):
            return push(server, {"adder/src/add.sh": f"{FIXED}# {number}"}, "HEAD:try")

        def attempt(server, _):
            return push(server, {"large/sum.c": f"{SUM}// {time.time()}"})

        def round_of_matches(server, _):
            # The first takes what ran ahead, and leaves the second no time for that.
            server.ask("round")
            took = timed(server.ask, "round")
            _settle(server)
            return took

        print(f"\nOn a worker, with one slot (target: within {TARGET * 1000:.0f} ms a job of the server's own)")
        yield _show("a push of 1 job", both(REPEATS, small), 1)
        size = f"{LARGE_TESTS * LARGE_SIZE // 10**6} MB of tests"
        _show(f"a C attempt, {size} to send", both(1, attempt), None)
        _show(f"a C attempt, {size} cached", both(REPEATS, attempt), None)
        bot = (bundled.CHALLENGES / "rps/kits/python/bot.py").read_text()
        for server in clones:
            for team in TEAMS:
                server.clone(team).push({"rps/bot.py": f"{bot}# {team}\n"})
            _settle(server)
        times = both(3, round_of_matches)
        matches = len(there.ledger("matches"))
        yield _show(f"a round of {matches} matches", times, matches)
        assert "gave no result" not in there.log.read_text()


def _show(what, times, jobs):
    here, there = times
    line = f"  {what:<40} {there * 1000:6.0f} ms   server {here * 1000:6.0f} ms   {there / here:.2f}x"
    is_met = jobs and (there - here) / jobs <= TARGET
    print(f"{line}   {(there - here) / jobs * 1000:+.1f} ms a job   {verdict(is_met)}" if jobs else line)
    return is_met


def _settle(server):
    until(lambda: time.sleep(0.3) or not server.ask("status")["backlog"], 600)
