"""A contest of many teams: setting it up, the desk's commands, and a round from its deadline to the site."""

import itertools
import os
import time
from statistics import median

from tests.benchmarks.stage import contest_of, timed, verdict
from tests.support.commands import dome, git, until
from tests.support.contests import commit_all, write
from tests.support.servers import Server

CHALLENGES = 15
SET_UP_SECONDS = 15
DESK_SECONDS = 0.5
ROUND_SECONDS = {100: 1, 1000: 5}
LATE_ROUND = 500
# Going that far with the larger crowd takes a quarter of an hour.
IS_PATIENT = bool(os.environ.get("PATIENT"))


def measure(scratch, sources):
    challenges = {f"{path.name}-{n}": path for n, path in zip(range(CHALLENGES), itertools.cycle(sources))}
    for size, target in ROUND_SECONDS.items():
        print(f"\n{size} teams and {CHALLENGES} challenges")
        folder = contest_of(scratch / str(size), challenges, [f"Team {number}" for number in range(size)])
        # So that no dome dies, and every level changes in every round.
        config = "[schedule]\nrounds = 600\nround_length = '1h'\n[resources]\noxygen.loss = 1\nenergy.loss = 0.5\n"
        commit_all(write(folder, {"contest.toml": f'title = "Crowd"\n{config}'}))
        server = Server(folder)
        try:
            yield _row("set-up: serve, start, and the whole site", timed(_set_up, server), SET_UP_SECONDS)
            objects = [path for path in server.state.glob("teams/*/objects/**/*") if path.is_file()]
            assert all(path.name == "alternates" for path in objects), "The shared objects are stored more than once."
            early = _rounds(server)
            yield _row("deadline to site, around round 5", early, target)
            if size == 1000:
                yield from _desk(server)
            while server.ask("round")["round"] < LATE_ROUND - 5 and (size == 100 or IS_PATIENT):
                pass
            if size == 100 or IS_PATIENT:
                yield _row(f"the same around round {LATE_ROUND}", _rounds(server), min(target, 1.5 * early + 0.05))
                server.stop()
                _row("serve again, until it answers", timed(server.launch), None)
        finally:
            server.stop()


def _set_up(server):
    server.launch().ask("start")
    until(lambda: len(list(server.state.glob("site/team/team-0/*/index.html"))) == CHALLENGES)
    until(lambda: "team-0" in server.standings() and _is_quiet(server))


def _is_quiet(server):
    """Whether the server has used no CPU for a moment."""
    before = _cpu(server)
    time.sleep(0.1)
    return _cpu(server) - before <= 1


def _cpu(server):
    with open(f"/proc/{server.process.pid}/stat") as stat:
        return sum(map(int, stat.read().rpartition(")")[2].split()[11:13]))


def _settle_down(server):
    """In a real contest, this is the length of the round."""
    until(lambda: all(_is_quiet(server) for _ in range(25)) and not server.ask("status")["backlog"], 600)


def _rounds(server):
    found = []
    for _ in range(7):
        _settle_down(server)
        found.append(timed(server.ask, "round"))
    return median(found[2:])


def _desk(server):
    clone = server.clone("team-1")
    git(clone.folder, "tag", "-m", "Why?", "ask")
    clone.push(ref="ask")
    for line in (
        "status",
        "log",
        "credentials",
        "announce Hello",
        "answer 1 Because",
        "grant team-1 points=1 --reason Why",
        "disqualify team-2",
        "pause",
        "resume",
        "extend 5m",
        "freeze",
        "thaw",
        "credentials team-3 --reset",
    ):
        _settle_down(server)
        yield _row(f"dome {line}", timed(dome, server.folder, *line.split()), DESK_SECONDS)


def _row(label, seconds, target):
    goal = f"target {target:.2g} s   {verdict(seconds <= target)}" if target else ""
    print(f"  {label:<42} {seconds * 1000:6.0f} ms   {goal}", flush=True)
    return not target or seconds <= target
