"""A course at round 2,000, beside the same course at its start: cost should follow what changed, and not history."""

import os
import time
from pathlib import Path

from tests.benchmarks.stage import peak_megabytes, say, timed, wait_until_idle
from tests.support import courses
from tests.support.commands import DOME, dome, dome_json, git, run, until
from tests.support.contests import make_contest
from tests.support.servers import Server, family
from tests.support.tasks import RIGHT, kjudge

STUDENTS, TASKS, ROUNDS = 300, 12, 2000
# For each student: in all, and then at each task.
ATTEMPTS = (50, 50 * TASKS)
# A course with one attempt in each cell by this round tells the cost of a full board from that of a long history.
FILLED_BY = 100
IDLE_ROUNDS = 50
QUIET_CPU_SECONDS = 0.05
# An idle round takes a few ticks of the kernel's clock, so two equal ones can differ by this much.
IDLE_RATIO = 1.2
REJUDGE_SECONDS, VERIFY_SECONDS, MOST_MB = 2, 30, 300
CONFIG = f'rules = "points"\n[schedule]\nrounds = {2 * ROUNDS}\nround_length = "1h"\n'


def measure(scratch, _):
    empty = scratch / "empty"
    launch = begin(empty)
    filled = _copy(empty, scratch / "filled")
    courses.play_until(filled, FILLED_BY, TASKS)
    with _server(filled) as server:
        idle, filled_idle = _idle_rounds(empty, server)
    print(f"\nA course of {STUDENTS} students and {TASKS} tasks at its start")
    say("a launch", f"{launch:.1f} s")
    say("an idle round, CPU", f"{idle * 1000:.0f} ms", "with an empty board")
    say("the same", f"{filled_idle * 1000:.0f} ms", "with an attempt in each cell")
    for attempts in ATTEMPTS:
        print(f"\nThe same course at round {ROUNDS}, with {attempts} attempts each")
        folder = _copy(empty, scratch / f"course-{attempts}")
        courses.play_until(folder, ROUNDS, attempts)
        yield from measure_late(folder, empty)


def begin(folder):
    """Returns the seconds of a launch in the first rounds."""
    tasks = {f"task{number}": kjudge() for number in range(TASKS)}
    with _server(make_contest(folder, CONFIG, [f"student{n}" for n in range(STUDENTS)], tasks)) as server:
        server.ask("start")
        server.ask("round")
        server.stop()
        return timed(server.launch)


def measure_late(folder, empty):
    server = _server(folder)
    launch = timed(server.launch)
    try:
        say("a launch", f"{launch:.1f} s")
        early, idle = _idle_rounds(empty, server)
        target = f"{idle / early:.2f} times the start's {early * 1000:.0f} ms, target {IDLE_RATIO}"
        yield say("an idle round, CPU", f"{idle * 1000:.0f} ms", target, idle <= IDLE_RATIO * early)

        dome(folder, "rejudge", "--team", "student0", "--challenge", "task0", "--rounds", "1-")
        wait_until_idle(server)
        before = server.standings()["student0"]["score"]
        seconds = timed(dome, folder, "rejudge", "--apply", env={})
        assert server.standings()["student0"]["score"] > before
        assert git(server.state / "results.git", "log", "-1", "--format=%s").startswith("Correct rounds 1 to")
        is_met = seconds <= REJUDGE_SECONDS
        yield say("a rejudge back to round 1", f"{seconds:.1f} s", f"target {REJUDGE_SECONDS} s", is_met)

        assert "  ok  " in server.clone("student0").push({"task1/a.py": RIGHT})
        server.ask("round")
        peak = peak_megabytes(server)
        yield say("the server's peak memory", f"{peak:.0f} MB", f"target {MOST_MB} MB", peak <= MOST_MB)

        first = dome_json(folder, "submissions", "--team", "student0", "--challenge", "task0")[-1]["id"]
        seconds = timed(_overrule, server, first)
        yield say(
            "an overrule back to round 1", f"{seconds:.1f} s", f"target {REJUDGE_SECONDS} s", seconds <= REJUDGE_SECONDS
        )
    finally:
        server.stop()
    seconds = timed(dome, folder, "verify", env={})
    yield say("verify", f"{seconds:.1f} s", f"target {VERIFY_SECONDS} s", seconds <= VERIFY_SECONDS)


def _copy(folder, target):
    run("cp", "-a", folder, target)
    return target


def _overrule(server, submission):
    """With so many teams, the command does not wait for the ledger."""
    dome(server.folder, "overrule", submission, "--ignore", env={})
    until(lambda: git(server.state / "results.git", "log", "-1", "--format=%s").endswith("after an overrule"))


def _server(folder):
    """It is not forked from a process that has imported anything, so that its launch and memory are a user's."""
    return Server(folder, command=DOME)


def _idle_rounds(empty, server):
    """Returns the CPU seconds of a round with its site and its commit, at the course's start and in this server.

    The two take turns, since a machine's speed can change by half from one minute to the next.
    """
    with _server(_copy(empty, server.folder.with_name(f"before-{server.folder.name}"))) as early:
        both = early, server
        for each in both:
            each.ask("round")
            _wait_until_quiet(each)
        before = [_cpu_seconds(each) for each in both]
        for each in both * IDLE_ROUNDS:
            each.ask("round")
        return [(_cpu_seconds(each) - began) / IDLE_ROUNDS for each, began in zip(both, before, strict=True)]


def _wait_until_quiet(server):
    """A launch goes on checking the tasks, and deleting the site that it has replaced."""
    # On a busy disk that deletion is slow enough to pass for quiet.
    until(lambda: not any(server.state.glob("staging/trash-*")), 300)
    before = 0
    while (now := _cpu_seconds(server)) - before > QUIET_CPU_SECONDS:
        before = now
        time.sleep(1)


def _cpu_seconds(server):
    own = [pid for pid, line in family(server.process.pid).items() if pid == server.process.pid or "mongod" in line]
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in own)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")
