"""What a release has stored opens whole in every later one.

Each format-N file in states/ is a backup of a small contest, made by the release that brought in its format. Never
change one. When the format changes, add another beside it, with a test of its own.
"""

from pathlib import Path

from pipeline.model.state_folder import FORMAT
from tests.support.commands import dome, dome_json, git, until
from tests.support.contests import FIXED, commit_all, write
from tests.support.servers import Server
from tests.support.web import get

STATES = Path(__file__).with_name("states")


def test_each_format_has_its_contest():
    assert len(list(STATES.glob("format-*"))) == FORMAT


def test_a_contest_of_format_1_goes_on(tmp_path):
    folder = tmp_path / "contest"
    dome(tmp_path, "restore", STATES / "format-1.tar.gz", folder)
    ledger = git(folder / ".dome/results.git", "rev-parse", "main")
    with Server(folder) as server:
        status = server.ask("status")
        assert (status["round"], status["paused"], status["frozen_after"]) == (3, True, 2)
        assert [(team["id"], team["score"]) for team in status["teams"]] == [
            ("otters", 72),
            ("herons", 20.5),
            ("moths", 0),
        ]
        assert [question["text"] for question in status["questions"]] == ["Is anyone there?"]
        assert {"announcement", "deploy", "grant", "rejudge"} < {row["type"] for row in server.ask("log")}
        assert "Attempt 1." in get(f"{server.url}git/otters.git/receipts/1", server.login("otters"))[1]
        assert server.ask("preview_rejudge", challenge=None, team=None, first=1, last=None)["standings"] == []
        records = [server.ask("show", submission=row["id"], may_run=True) for row in dome_json(folder, "submissions")]
        assert [(each["id"], each["verdict"], [*each["files"]], len(each["tests"])) for each in records] == [
            ("2-sum", "partial", ["a.py"], 5),
            ("2-game", "partial", ["bot.sh"], 2),
            ("1-sum", "accepted", ["a.py"], 5),
            ("1-game", "accepted", ["bot.sh"], 2),
            ("1-adder", "accepted", ["src/add.sh"], 3),
        ]

        assert "Counts for round 4" in server.clone("moths").push({"adder/src/add.sh": FIXED})
        assert server.ask("round")["teams"][-1]["score"] == 10
    assert git(folder / ".dome/results.git", "rev-parse", "main~1") == ledger
    assert dome_json(folder, "verify", "--regrade")["problems"] == []


def test_a_contest_of_format_2_goes_on(tmp_path):
    """It is paused in round 3. Its arena's final is held, Moths were late for that, and their attempt is pending."""
    folder = tmp_path / "contest"
    dome(tmp_path, "restore", STATES / "format-2.tar.gz", folder)
    with Server(folder) as server:
        until(lambda: server.ask("status")["pending"] == 1)
        status = server.ask("status")
        assert (status["round"], status["paused"]) == (2, True)
        scores = [("otters", 115), ("herons", 70), ("moths", 5)]
        assert [(team["id"], team["score"]) for team in status["teams"]] == scores

        # That release kept samples to the teams, and they stay there.
        assert "Sample input" in get(f"{server.url}me/statements/sum", server.login("otters"))[1]
        status_code, public = get(f"{server.url}challenge/sum/")
        assert status_code == 200 and "Sample input" not in public and not list(folder.glob(".dome/site/*/*/files"))

        # No evidence of its rounds is stored, and its jobs' keys may be those of another host.
        changes = {"challenges/sum/compare": None, "challenges/adder/challenge.toml": 'feedback = "always"\n'}
        # The arena is as it was, so its stored check still holds.
        assert "Checking adder, sum." in server.deploy(changes)
        until(lambda: "that ran." in get(f"{server.url}me/", server.login("otters"))[1])
        assert [(team["id"], team["score"]) for team in server.ask("round")["teams"]] == [
            ("otters", 115),
            ("moths", 105),
            ("herons", 70),
        ]
        assert server.ledger("round")["finals"]["game"]["round"] == 1
    assert dome_json(folder, "verify", "--regrade")["problems"] == []


def test_a_newer_backup_or_ledger_is_refused(tmp_path):
    newer = f'{{"format": {FORMAT + 1}}}'
    folder = write(tmp_path / "newer", {"state.json": newer, "contest.json": newer})
    git(folder, "init", "--quiet")
    git(commit_all(folder), "archive", "--output", tmp_path / "newer.tar", "HEAD^{tree}", "state.json")
    for line in (["restore", tmp_path / "newer.tar", tmp_path / "new"], ["verify", folder]):
        assert f"has format {FORMAT + 1}, and this gitdome reads format {FORMAT}. Upgrade" in dome(
            tmp_path, *line, status=2
        )
