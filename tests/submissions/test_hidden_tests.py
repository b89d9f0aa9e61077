"""The setting `feedback`: when a team is shown its hidden tests, and how."""

import re
import time
from fractions import Fraction

import pytest

from pipeline import wording
from pipeline.kinds.failures import failure_lines
from pipeline.model.outcomes import CaseResult, Verdict
from pipeline.model.records import JURY, Clock, Event
from pipeline.model.spec import Challenge
from pipeline.rules.disclosure import Disclosure, disclosure
from pipeline.rules.lateness import Extensions, extension_amounts
from tests.support.commands import dome, git, until
from tests.support.contests import adder, make_contest, write
from tests.support.servers import Server
from tests.support.ssh import SshClient
from tests.support.tasks import package
from tests.support.web import get

DUE = 1000
EXTENSION = Event("extension", 0, "", "herons", "", extension_amounts(0, 500, ""))
OUTAGE = Event("downtime", DUE + 100, "", amounts={f"sum due at {DUE}": Fraction(200)})


def running(now, **more):
    return Clock(round=1, deadline=9000, heartbeat=now, **more)


@pytest.mark.parametrize(
    ("due", "late_factor", "events", "clock", "expected"),
    [
        (DUE, 0, [], running(DUE), "after_due"),
        (DUE, 0, [], running(DUE + 1), "shown"),
        (DUE, 0, [EXTENSION], running(DUE + 500), "after_extensions"),
        (DUE, 0, [EXTENSION], running(DUE + 501), "shown"),
        (DUE, 0, [EXTENSION], Clock(round=2, heartbeat=DUE + 1), "after_extensions"),
        (DUE, 0, [OUTAGE], running(DUE + 100), "after_due"),
        (DUE, 0, [], running(DUE + 9, paused=DUE - 1), "after_due"),
        (DUE, 0, [], running(DUE + 9, paused=DUE + 1), "shown"),
        (DUE, 0, [], running(DUE + 1, freeze=0), "shown"),
        (DUE, 0.5, [], running(DUE + 1), "after_end"),
        (DUE, 0.5, [], Clock(round=2, heartbeat=DUE + 1), "shown"),
        (None, 0, [], running(DUE), "after_end"),
        (None, 0, [EXTENSION], Clock(round=2), "shown"),
    ],
)
def test_after_due_waits_until_no_push_of_any_team_can_earn_anything(due, late_factor, events, clock, expected):
    challenge = Challenge("sum", "", "", "", Fraction(1), {}, due=due, late_factor=Fraction(late_factor))
    assert disclosure("after_due", challenge, Extensions(events), {"herons"}, clock) is Disclosure(expected)


def test_failures_are_bounded_and_hold_no_escapes():
    noise = ("\x1b[2J\r" + "x" * 9000 + "\nline" * 900,)
    lines = failure_lines(CaseResult(f"\x1b{n}", Verdict.WRONG_ANSWER, notes=(*noise, str(n))) for n in range(900))
    assert len(lines) < 450
    assert lines[-1].endswith("and 830 more.")
    assert "  19" in lines
    assert all(line.isprintable() and len(line) < 500 for line in lines)


def test_a_long_message_is_shown_once():
    lines = failure_lines(
        CaseResult(name, Verdict.WRONG_ANSWER, notes=(name[0],) * 5) for name in ("a", "a2", "b", "a3")
    )
    assert [line.rpartition(" as ")[2] for line in lines if "same message" in line] == ["above", "a"]


def test_hidden_tests_of_stored_attempts_follow_the_setting_and_reach_only_their_team(tmp_path):
    def config(feedback, due):
        tables = (f'[challenges.{name}]\nfeedback = "{feedback}"\ndue = {due}\n' for name in ("adder", "sum"))
        return 'rules = "points"\n[schedule]\nrounds = 9\nround_length = "1h"\n' + "".join(tables)

    def deploy(feedback, due):
        return server.deploy({"contest.toml": f'title = "Test Dome"\n{config(feedback, due)}'})

    def shown(team="otters"):
        page = get(f"{server.url}me/", server.login(team))[1]
        return [name for name in ("secret/rare", "secret1") if name in page]

    def told_at_the_desk():
        page = get(f"{server.url}jury/submissions/1-sum", server.login(JURY))[1]
        return re.search(r'id="told".*?</section>', page, re.DOTALL)[0]

    later = wording.moment(time.time() + 3600, "UTC").replace(" +", "+")
    task = package({"data/secret/rare.in": "7777 1\n", "data/secret/rare.ans": "7778\n"})
    folder = make_contest(tmp_path / "contest", config("never", later), challenges={"adder": adder(), "sum": task})
    wrong = "a, b = map(int, input().split())\nprint('\\x1b[2J<b>' if a == 7777 else a + b)\n"
    with Server(folder, "--ssh-port", "0") as server:
        server.ask("start")
        otters, login = server.clone("otters"), server.ask("credentials")[0]
        ssh = SshClient(tmp_path / "ssh", login["ssh_url"], password=login["token"])
        assert "idden" not in otters.push({"sum/a.py": wrong, "adder/src/add.sh": "read a b; echo $((a % 99 + b))\n"})
        marks, upstream = server.ask("round")["teams"], git(server.repo("otters"), "rev-parse", "upstream")
        assert shown() == []

        deploy("after_due", later)
        assert shown() == []
        assert "shown after the due date" in ssh.run("status")
        assert "secret/rare" not in told_at_the_desk()
        assert not re.search("Checking|rejudge", deploy("always", later))
        for ref in ("HEAD:try", "HEAD:main"):
            assert "rejudge" not in server.deploy({"challenges/sum/challenge.toml": 'feedback = "always"'}, ref)
        with server.database() as db:
            assert "time" in db.editions.find_one(sort=[("_id", -1)])["proved"]["sum"]["settled"]["limits"]
        assert (shown(), shown("herons")) == (["secret/rare", "secret1"], [])
        assert "secret/rare: wrong answer" in told_at_the_desk()
        status = ssh.run("status")
        assert "Hidden tests of submission 1-sum" in status
        assert all(part in status for part in ("secret/rare: wrong answer", "\\x1b[2j<b>", "- 7002"))
        assert "secret/rare" in ssh.run("log", 1)
        assert "[2j<b>" not in get(f"{server.url}me/", server.login("otters"))[1]
        assert server.ask("round")["teams"] == marks
        assert git(server.repo("otters"), "rev-parse", "upstream") == upstream
        pushed = otters.push({"sum/a.py": f"{wrong}\n", "adder/src/note": ""})
        assert all(part in pushed for part in ("secret/rare: wrong", "judge this push later", "secret1: wrong"))

        deploy("after_due", wording.moment(due := int(time.time()) + 1, "UTC").replace(" +", "+"))
        until(lambda: time.time() > due and shown())
        assert "secret/rare" in otters.push({"sum/a.py": "print(0)\n"})
        assert "may have read" in server.ask("extend", seconds=3600, team="herons", challenge="sum")["text"]
        assert shown() == ["secret1"]
        assert "secret/rare" not in otters.push({"sum/a.py": "print(1)\n"}) + ssh.run("status") + ssh.run("log")
        assert "withheld while an extension runs" in dome(folder, "status")
        server.ask("round")
        public = [*server.public_files().values(), git(server.state / "results.git", "log", "-p").encode()]
        assert not any(word in each for each in public for word in (b"secret/rare", b"- 7002"))


def test_a_team_can_have_only_its_latest_submission_run_again(tmp_path):
    def page(query=""):
        return get(f"{server.url}me/{query}", server.login("otters"))[1]

    task = package({"challenge.toml": 'feedback = "always"'})
    with Server(make_contest(tmp_path / "contest", challenges={"sum": task})) as server:
        server.ask("start")
        otters = server.clone("otters")
        for number in (1, 2):
            otters.push({"sum/a.py": f"print(sum(map(int, input().split())))  # {number}\n"})
        with server.database() as db:
            until(lambda: db.evidence.count_documents({}) == 2)
            db.evidence.drop()
            db.results.drop()
            db.client.admin.command("fsync")
        server.stop()
        server.launch()
        assert "The jury can have them run again" in page("?before=2-sum")
        until(lambda: "of a later run" in page())
        assert "The jury can have them run again" in page()


def test_feedback_is_refused_where_there_are_no_hidden_tests(tmp_path):
    arena = write(tmp_path / "game", {"design.py": "", "challenge.toml": 'feedback = "always"'})
    assert "this kind has none" in dome(tmp_path, "check", arena, status=None)
