"""What runs in the guest. It is root, to set things up; gitdome runs as the user `dome`."""

import re
import sys
import time
from pathlib import Path
from uuid import uuid4

import pytest

from pipeline.cli import terminal
from tests.support.commands import DOME, run, until
from tests.support.contests import FIXED, adder, make_contest, write
from tests.support.servers import Server

PATIENCE = 900
CONTEST = Path("/home/dome/contest")
IN_A_SESSION = ["systemd-run", "--uid=dome", "--property=PAMName=login", "--same-dir", "--pipe", "--wait", "--quiet"]
MANIFEST = """\
run = "sh src/add.sh"
[limits]
time = "{time}s"
wall = "{wall}s"
memory = "32 MB"
output = "1 MB"
disk = "8 MB"
processes = 20
"""
# Emulation is slow, so only the challenges that are about time have little of it.
CLOCKS = {"adder": (60, 120), "brief": (2, 60), "hasty": (60, 4)}
BREACHES = {
    "time": ("brief", "while :; do :; done", "more than 2 s of CPU time"),
    "wall": ("hasty", "sleep 600", "still running, or waiting, after 4 s"),
    "memory": ("adder", "tail /dev/zero", "more than 32 MiB of memory"),
    "processes": ("adder", "while :; do sleep 99 & done", "more than 20 processes"),
    "output": ("adder", "yes", "more than 1 MiB of output"),
    "disk": ("adder", "yes > /tmp/full", "more than 8 MiB, or too many files"),
}


def journal(unit):
    return run("journalctl", "--output=cat", "--unit", unit)


def wait_for(unit, words, times=1):
    """Seldom, since each start of a program is dear here."""
    until(lambda: time.sleep(3) or journal(unit).count(words) >= times, PATIENCE)


@pytest.fixture(scope="module")
def server():
    """The units of the manual, as they stand there but for the server's options."""
    pages = "".join(Path(f"docs/{name}.md").read_text() for name in ("hosting", "workers"))
    write("/", {name: text for text, name in re.findall(r"(?ms)^```ini\n(# /(\S+\.service)\n.*?)^```", pages)})
    # So that the worker, once it is there, gets every job.
    unit = Path("/etc/systemd/system/dome-server.service")
    unit.write_text(
        re.sub("contest serve.*", "contest serve --workers 127.0.0.1:8786 --prefer-workers", unit.read_text())
    )

    manifests = {name: MANIFEST.format(time=cpu, wall=wall) for name, (cpu, wall) in CLOCKS.items()}
    challenges = {name: adder({"challenge.toml": manifest}) for name, manifest in manifests.items()}
    make_contest(CONTEST, '[schedule]\nround_length = "5h"\n', ["Otters"], challenges)
    run("chown", "-R", "dome:", CONTEST)
    run("systemctl", "daemon-reload")
    run("systemctl", "start", "dome-server")
    try:
        wait_for("dome-server", "Ctrl-C stops")
        Path("/root/worker.key").write_text(
            run("runuser", "-u", "dome", "--", *DOME, "-C", CONTEST, "credentials", "--worker")
        )
        run("sh", "-c", re.search(r"(?m)^install .*worker.key$", pages)[0], cwd="/root")
        Server(CONTEST).ask("start")
        yield Server(CONTEST)
    finally:
        terminal.say(run("journalctl", "--output=cat", "--identifier=dome"))


def verdict(server, challenge, script):
    """A comment makes the entry new, so that no stored result is used."""
    return server.clone("otters").push({f"{challenge}/src/add.sh": f"{script}\n# {uuid4()}\n"}, "+HEAD:try")


def test_the_guest_has_only_cgroup_v2():
    assert Path("/proc/self/cgroup").read_text().startswith("0::/")
    assert "memory" in Path("/sys/fs/cgroup/cgroup.controllers").read_text()


def test_the_sandboxs_promises_in_a_login_session():
    find = "from pipeline.sandbox.cgroups import find_cgroup; print(find_cgroup())"
    assert re.search(r"version=2.*/user@\d+\.service/.*dome-\d+\.scope", run(*IN_A_SESSION, sys.executable, "-c", find))
    promises = "tests/sandbox/test_promises.py"
    # The log is cut back every 10 ms, and an emulated program cannot fill the disk in that time.
    too_fast = f"{promises}::test_each_limit_has_its_breach_and_the_next_run_is_well[best-yes >&2"
    tests = ["-q", "-p", "no:cacheprovider", "-k", "not watched", "--deselect", too_fast, promises]
    terminal.say(run(*IN_A_SESSION, sys.executable, "-m", "pytest", *tests))


def test_a_worker_with_no_cgroup_is_refused(server):
    undelegated = ["systemd-run", "--uid=dome", "--pipe", "--wait"]
    assert "A worker needs a cgroup" in run(*undelegated, *DOME, "worker", "/etc/gitdome/worker.key", status=2)


def test_the_units_are_sound(server):
    assert run("systemd-analyze", "verify", "dome-server.service", "dome-worker.service") == ""


@pytest.fixture(scope="module", params=["server", "worker"])
def unit(request, server):
    """The one that runs the jobs."""
    if request.param == "worker":
        run("systemctl", "start", "dome-worker")
        wait_for("dome-server", "offers 1 slot")
    return f"dome-{request.param}"


@pytest.mark.parametrize("limit", BREACHES)
def test_each_limit_holds(server, unit, limit):
    challenge, script, words = BREACHES[limit]
    assert words in verdict(server, challenge, script)


def test_the_kernel_enforced_the_memory_limit_and_the_unit_lived(server, unit):
    assert re.search(
        r"(?m)^oom_kill [1-9]", Path(f"/sys/fs/cgroup/system.slice/{unit}.service/memory.events").read_text()
    )
    assert run("systemctl", "show", "--value", "--property=NRestarts", unit).strip() == "0"
    assert "public tests 2/2" in verdict(server, "adder", FIXED)


def test_both_units_come_back_from_a_kill_and_stop_cleanly(server):
    joined = journal("dome-server").count("offers 1 slot")
    for name in ("dome-server", "dome-worker"):
        run("systemctl", "kill", "--kill-whom=main", "--signal=KILL", name)
    wait_for("dome-server", "Ctrl-C stops", 2)
    wait_for("dome-server", "offers 1 slot", joined + 1)
    server.clone("otters").push({"adder/src/add.sh": FIXED})
    assert server.ask("round")["judge_errors"] == {}
    assert server.standings()["otters"]["score"] == 10
    for name in ("dome-worker", "dome-server"):
        run("systemctl", "stop", name)
        assert run("systemctl", "show", "--value", "--property=Result", name).strip() == "success"
        assert "Traceback" not in journal(name)
