"""Attempts that could not be judged when they were pushed."""

import json

from tests.support.commands import dome, dome_json, git, until
from tests.support.contests import commit_all, make_contest, write
from tests.support.servers import Server
from tests.support.tasks import RIGHT, WRONG, kjudge
from tests.support.web import get


def checker(*breaks_on):
    crashes = "".join(f'grep -q {word} "$3" && exit 9\n' for word in breaks_on)
    return f'#!/bin/sh\n{crashes}[ "$(head -n 1 "$2")" = "$(head -n 1 "$3")" ] && echo 1 || echo 0\n'


def receipt(server, team, number):
    return get(f"{server.url}git/{team}.git/receipts/{number}", server.login(team))[1]


def test_a_pending_attempt_gets_the_fix_of_its_checker_even_after_the_end(tmp_path):
    config = 'rules = "points"\n[schedule]\nrounds = 3\n'
    task = kjudge({"compare": checker("boom", "bang")})
    with Server(make_contest(tmp_path / "contest", config, challenges={"sum": task})) as server:
        server.ask("start")
        for team, word in (("otters", "boom"), ("herons", "bang")):
            assert "It is pending" in server.clone(team).push({"sum/a.py": f"{RIGHT}print('{word}')"})
        server.ask("round")
        server.deploy({"challenges/sum/compare": checker("bang")})
        server.ask("round")
        assert server.scores() == {"otters": 100, "herons": 0}
        assert "accepted" in receipt(server, "otters", 1)
        assert [error["team"] for error in server.ask("status")["not_judged"]] == ["herons"]

        assert "not final" in dome(server.folder, "round")
        assert "herons, sum" in dome(server.folder, "export", "clics", feed := tmp_path / "feed.json", status=1)
        assert json.loads(feed.read_text())["state"]["finalized"] is None
        server.kill()
        server.launch().deploy({"challenges/sum/compare": checker()})
        until(lambda: server.scores() == {"otters": 100, "herons": 100})
        until(lambda: "They now count" in dome(server.folder, "log"))
        status = server.ask("status")
        assert (status["judge_errors"], status["not_judged"]) == ({}, [])
    assert dome_json(server.folder, "verify", "--regrade")["problems"] == []


def test_a_solution_that_was_pushed_while_its_task_was_out_is_judged_when_it_returns(tmp_path):
    config = 'rules = "points"\n[schedule]\nrounds = 3\n'
    challenges = {"sum": kjudge({"challenge.toml": 'count = "once"'}), "other": kjudge()}
    with Server(make_contest(tmp_path / "contest", config, challenges=challenges)) as server:
        server.ask("start")
        otters = server.clone("otters")
        files = {f"challenges/sum/{path}": text for path, text in challenges["sum"].items()}
        server.deploy(dict.fromkeys(files))
        for source in (WRONG, RIGHT):
            otters.push({"sum/a.py": source})
        otters.push({"notes.txt": ""})
        server.ask("round")

        server.deploy(files)
        until(lambda: "Attempt 1 of 1." in receipt(server, "otters", 2))
        server.ask("round")
        assert server.scores()["otters"] == 100
        server.kill()
        server.launch().ask("round")
        assert [attempt["receipt"] for attempt in server.ledger("verdicts")[0]["attempts"]] == [2]
    assert dome_json(server.folder, "verify", "--regrade")["problems"] == []


def test_nothing_stays_pending_that_can_no_longer_count(tmp_path):
    config = 'rules = "points"\n[schedule]\nrounds = 2\n'
    broken = {"compare": checker("boom", "bang")}
    challenges = {"once": kjudge(broken | {"challenge.toml": 'count = "once"'}), "gone": kjudge(broken)}
    with Server(make_contest(tmp_path / "contest", config, challenges=challenges)) as server:
        server.ask("start")
        otters = server.clone("otters")
        otters.push({f"{name}/a.py": f"{RIGHT}print('boom')" for name in challenges})
        otters.push({"once/a.py": f"{RIGHT}print('bang')"})
        assert server.ask("status")["pending"] == 3

        write(server.folder, {f"challenges/gone/{path}": None for path in challenges["gone"]})
        git(server.folder, "commit", "--all", "--message", "Take out challenge: gone")
        server.deploy({"challenges/once/compare": checker("bang")})
        server.ask("round")
        status = server.ask("round")
        assert (status["pending"], status["judge_errors"], status["not_judged"]) == (0, {}, [])
        assert "you have used your 1 attempt" in receipt(server, "otters", 2)
        assert server.scores()["otters"] == 100


def test_the_fix_reaches_an_attempt_that_a_later_due_date_has_let_in(tmp_path):
    config = (
        'title = "Test Dome"\nrules = "points"\n[schedule]\nrounds = 2\n[challenges.sum]\ndue = {}-01-01T00:00:00Z\n'
    )
    folder = make_contest(tmp_path / "contest", challenges={"sum": kjudge({"compare": checker("boom")})})
    with Server(commit_all(write(folder, {"contest.toml": config.format(2001)}))) as server:
        server.ask("start")
        assert "it was due" in server.clone("otters").push({"sum/a.py": f"{RIGHT}print('boom')"})
        server.ask("round")
        server.deploy({"contest.toml": config.format(2901)})
        assert server.ask("round")["pending"] == 1
        server.stop()
        server.launch().deploy({"challenges/sum/compare": checker()})
        until(lambda: server.scores()["otters"] == 100)
