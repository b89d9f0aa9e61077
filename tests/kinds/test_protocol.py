"""The engine runs a kind that it has never heard of, beside one that it has."""

import sys
from pathlib import Path

import pytest

from tests.support.contests import FIXED, adder, make_contest
from tests.support.servers import Server

DOME = [sys.executable, Path(__file__).with_name("duel.py")]


def bids_up_to(most):
    return {"auction/bot.sh": f"read bid; [ $bid -lt {most} ] && echo $((bid + 1))\n"}


@pytest.fixture
def server(tmp_path):
    challenges = {"adder": adder(), "auction": {"house/bot.sh": "echo pass\n"}}
    with Server(make_contest(tmp_path / "contest", "", ["A", "B", "C"], challenges), command=DOME) as running:
        running.ask("start")
        yield running


def test_teams_meet_and_each_job_follows_from_the_last(server):
    output = server.clone("a").push(bids_up_to(3) | {"adder/src/add.sh": FIXED})
    assert "reached 1" in output
    assert "for the team" in output
    assert "for the jury" not in output
    server.clone("b").push(bids_up_to(9))
    server.clone("c").push(bids_up_to(2))
    server.ask("round")
    assert server.ledger("round")["states"]["auction"] == {"holder": "b", "bouts": [["a", "b", 0], ["b", "c", 4]]}
    scores = {row["team"]: row["score"] for row in server.ledger("standings")}
    assert scores == {"a": "40/3", "b": "10", "c": "10/3"}

    server.kill()
    server.launch()
    server.ask("round")
    assert server.ledger("round")["states"]["auction"]["bouts"][0] == ["b", "a", 0]


def test_a_judge_error_carries_the_last_outcome_forward_and_is_never_stored(server):
    clone = server.clone("b")
    clone.push(bids_up_to(9))
    server.ask("round")
    assert "at no cost to you" in clone.push({"auction/break-the-judge": ""})
    assert server.ask("round")["judge_errors"] == {"auction": "The referee tripped."}
    [row] = [row for row in server.ledger("verdicts") if (row["team"], row["challenge"]) == ("b", "auction")]
    assert (row["verdict"], row["provisional"]) == ("accepted", True)
    assert server.standings()["b"]["score"] == 20
    assert "provisional" in (server.state / "site/team/b/auction/index.html").read_text()
    with server.database() as db:
        assert "tripped" not in str(list(db.results.find()))

    clone.push({"auction/break-the-judge": None})
    assert server.ask("round")["judge_errors"] == {}
    assert not any(row["provisional"] for row in server.ledger("verdicts"))
