"""Each drill asserts what it must find."""

from tests.drills import crashes, load, outages
from tests.support.commands import git, until
from tests.support.contests import FIXED, make_contest
from tests.support.servers import Server


def test_crashes(tmp_path):
    assert "'mongod': 2" in crashes.drill(tmp_path, 7, seed=1)


def test_a_full_disk(tmp_path):
    assert "acknowledged pushes" in outages.full_disk(tmp_path, 2)


def test_a_database_that_is_away(tmp_path):
    assert "acknowledged pushes" in outages.absent_database(tmp_path, 11)


def test_a_clock_that_steps(tmp_path):
    assert "acknowledged pushes" in outages.stepping_clock(tmp_path)


def test_a_rush_before_the_deadline(tmp_path):
    assert "40 pushes" in load.drill(tmp_path, 40, 1, challenges=1)


def test_rounds_whose_grading_outlasts_the_next_deadline_are_committed_in_order(tmp_path):
    with Server(make_contest(tmp_path / "contest", '[schedule]\nround_length = "1s"\n')) as server:
        server.ask("start")
        push = server.clone("otters").start_push({"adder/src/add.sh": f"sleep 3; {FIXED}"})
        counted = int(push.stderr.readline().partition("Counts for round ")[2].rstrip(". \n").partition(",")[0])
        until(lambda: (status := server.ask("status"))["open_round"] > status["round"] + 2)
        server.ask("pause")
        last = server.ask("round")["round"]
        push.communicate()
        subjects = git(server.state / "results.git", "log", "--reverse", "--format=%s").splitlines()
        assert subjects[1:] == [f"Round {number}" for number in range(1, last + 1)]
        assert server.standings()["otters"]["score"] == 10 * (last + 1 - counted)
