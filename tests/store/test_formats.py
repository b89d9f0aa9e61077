"""What a release has stored opens whole in every later one.

Each file in states/ is a backup of a small contest, made by the release that brought in its format. Never change one.
When the format changes, add another beside it.
"""

from pathlib import Path

import pytest

from pipeline.model.state import FORMAT
from tests.support.commands import dome, dome_json, git
from tests.support.contests import FIXED, commit_all, write
from tests.support.servers import Server
from tests.support.web import get

STATES = Path(__file__).with_name("states")


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_contest_goes_on(tmp_path, number):
    folder = tmp_path / "contest"
    dome(tmp_path, "restore", STATES / f"format-{number}.tar.gz", folder)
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

        assert "Counts for round 4" in server.clone("moths").push({"adder/src/add.sh": FIXED})
        assert server.ask("round")["teams"][-1]["score"] == 10
    assert git(folder / ".dome/results.git", "rev-parse", "main~1") == ledger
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
