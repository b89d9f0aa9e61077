"""Kills the server, its database, a hook, a worker or their scheduler at random moments of a busy contest."""

import glob
import os
import random
import signal
import time
from collections import Counter
from contextlib import ExitStack, suppress

from tests.drills.busy import CONFIG, Teams, check_record
from tests.support.commands import until
from tests.support.contests import make_contest
from tests.support.servers import alive, cgroups_of, family, have_ended
from tests.support.workers import Worker, key_file, serving

VICTIMS = ("server", "mongod", "hook", "worker", "scheduler")
# What tells each of the server's children from the others.
WORDS = {"mongod": "mongod", "hook": "hooks/p", "scheduler": "remote.scheduler"}


def drill(scratch, kills, seed):
    chance, everyone, hosts = random.Random(seed), set(), set()
    victims = [VICTIMS[number % len(VICTIMS)] for number in range(kills)]
    chance.shuffle(victims)
    folder = make_contest(scratch / "contest", CONFIG, ["A", "B", "C"])
    with ExitStack() as stack:
        server = stack.enter_context(serving(folder, "--prefer-workers"))
        worker = stack.enter_context(Worker(key := key_file(server), "first"))
        server.ask("start")
        with Teams(server, seed) as teams:
            for number, victim in enumerate(victims):
                teams.get_through()
                time.sleep(chance.uniform(0, 0.5))
                hosts |= {server.process.pid, worker.process.pid}
                everyone |= alive([*family(server.process.pid), *family(worker.process.pid)])
                if victim == "server":
                    server.kill()
                    assert "Traceback" not in server.log.read_text(), server.log.read_text()
                    server.launch()
                elif victim == "worker":
                    worker.process.kill()
                    worker.process.wait()
                    worker = stack.enter_context(Worker(key, f"worker-{number}"))
                else:
                    until(lambda: _kill(server, WORDS[victim]))  # noqa: B023
            teams.get_through()
        rounds = check_record(server, teams)
        hosts |= {server.process.pid, worker.process.pid}
        everyone |= alive([*family(server.process.pid), *family(worker.process.pid)])

    until(lambda: have_ended(everyone))
    until(lambda: not cgroups_of(hosts))
    server.launch().stop()
    patterns = ("staging/*", "shared/tmp*", "builds/tmp*", "**/tmp_*", "**/*.git/**/*.lock", "**/*.keep")
    assert [path for pattern in patterns for path in glob.glob(f"{server.state}/{pattern}", recursive=True)] == []
    return f"{dict(Counter(victims))}: {len(teams.told)} acknowledged pushes of {len(teams.made)}, in {rounds} rounds"


def _kill(server, word):
    for pid, line in server.children().items():
        with suppress(ProcessLookupError):
            if word in line:
                os.kill(pid, signal.SIGKILL)
                return True
    return False
