"""Long commands show how far they have come, on a terminal alone."""

import json
import re
import signal
import subprocess

from pipeline.importing.reading import read_source
from pipeline.progress import Progress, Report, watched_by
from pipeline.publishing.verifying import Audit
from tests.support.commands import dome, until
from tests.support.contests import FIXED, adder, make_contest, write
from tests.support.servers import Server
from tests.support.tasks import RIGHT, kjudge, package
from tests.support.terminals import dome_on_a_terminal

# One of its private tests takes longer than a command stays quiet.
SLOW = adder({"PRIVATE/src/add.sh": f"{FIXED}[ $a != 9 ] || sleep 2\n", "challenge.toml": '[limits]\ntime = "1m"'})


class Steps(Progress):
    """Keeps the last share of each step."""

    def __init__(self):
        self.shares = {}
        super().__init__()

    def advance(self, amount=1):
        super().advance(amount)
        self.shares[self.report().step] = self.report().share


def without_times(lines):
    """They are sorted too, since each challenge is reported as soon as it is done."""
    return sorted(re.sub(r"[\d.]+ s\b", "", line) for line in lines)


def test_check_draws_a_bar_and_leaves_only_its_usual_output(tmp_path):
    folder = make_contest(tmp_path / "contest", challenges={"slow": SLOW, "quick": adder()})
    with (
        dome_on_a_terminal(folder, "check", "slow", "quick") as plain,
        dome_on_a_terminal(folder, "check", "slow", "--json", stdout=subprocess.PIPE) as as_json,
    ):
        piped = dome(folder, "check", "slow", "quick")
        plain.until(r"Checking 2 challenges .* \d+%, \d+ jobs? done, \d+s")
        assert without_times(plain.left_on_screen()) == without_times(piped.splitlines())
        as_json.until("Checking 1 challenge")
        assert as_json.left_on_screen() == []
        assert json.load(as_json.process.stdout)["ok"]


def test_the_server_tells_how_far_a_rejudge_and_the_end_have_come(tmp_path):
    task = kjudge({"challenge.toml": '[limits]\ntime = "5m"'})
    config = 'rules = "icpc"\n[schedule]\nduration = "5h"\n'
    with Server(make_contest(tmp_path / "contest", config, challenges={"sum": task})) as server:
        server.ask("start")
        server.ask("round")
        server.clone("otters").push({"sum/a.py": f"{RIGHT}if a == 8: __import__('time').sleep(999)"})
        server.ask("round")
        server.deploy({"challenges/sum/tests/large/1.in": "8 1\n", "challenges/sum/tests/large/1.out": "9\n"})
        with dome_on_a_terminal(server.folder, "rejudge", "--challenge", "sum") as terminal:
            terminal.until(r"Judging again .* 50%, \d+ jobs? done")
            terminal.process.send_signal(signal.SIGINT)
            assert "Judging" not in "".join(terminal.left_on_screen())
        with server.clone("herons").start_push({"sum/a.py": "import time\ntime.sleep(999)"}) as push:
            until(lambda: not server.ask("status")["never_pushed"])
            with dome_on_a_terminal(server.folder, "end") as terminal:
                terminal.until(r"Judging and publishing .* \d+ jobs? left")
            push.kill()
    with watched_by(steps := Steps()):
        Audit.of(server.state / "results.git")
    assert steps.shares == {"Reading the ledger": 1}


def test_an_import_counts_the_bytes_that_it_has_read(tmp_path):
    with watched_by(steps := Steps()):
        read_source(write(tmp_path / "sum", package()), tmp_path / "contest")
    assert steps.shares == {"Reading": 1}
    assert steps.report() == Report("Checking", None, 0, 0)
