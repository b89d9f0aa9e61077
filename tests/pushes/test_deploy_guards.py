"""Deploys that would cost marks, change a kind, or are cut off."""

import shlex
import subprocess

from pipeline.kinds.table import KINDS
from pipeline.repos.folders import read_folder
from tests.support.commands import ENV, dome, git, until
from tests.support.contests import FIXED, adder, commit_all, make_contest, under, write
from tests.support.servers import Server, hold_up

CONFIG = 'title = "Test Dome"\nrules = "points"\n'
ROSTER = "name\nJon Smith\nAda Lovelace\nIdle Ivy\n"


def scaffold(kind):
    return {path: file.read() for path, file in read_folder(KINDS[kind].scaffold).items()}


def follow(server, advice, command):
    """Runs the command that a refusal gives."""
    [line] = (line for line in advice.splitlines() if line.strip().startswith(f"git {command}"))
    git(server.folder, *shlex.split(line)[1:])


def scores(server):
    return {team["id"]: team["score"] for team in server.ask("round")["teams"]}


def test_marks_leave_the_board_only_when_a_commit_says_so(tmp_path):
    challenges = {"week1": adder(), "week2": adder(), "untouched": adder()}
    folder = make_contest(tmp_path / "course", 'rules = "points"', ROSTER.splitlines()[1:], challenges)
    with Server(folder) as server:
        server.ask("start")
        jon = server.clone("jon-smith")
        jon.push({"week1/src/add.sh": FIXED})
        server.ask("round")
        jon.push({"week2/src/add.sh": FIXED})
        good = git(folder, "rev-parse", "HEAD")

        swapped = "name,id\nAda Lovelace,jon-smith\nJon Smith,ada-lovelace\nIdle Ivy,"
        for files, words in (
            ({"teams.csv": ROSTER.replace("Jon", "John")}, 'write jon-smith in the row of "John Smith"'),
            ({"teams.csv": "name,id\nJon Smith,s123\nAda Lovelace,"}, 'write jon-smith in the row of "Jon Smith"'),
            ({"teams.csv": swapped}, 'would pass from "Jon Smith" to "Ada Lovelace"'),
            ({"contest.toml": f"{CONFIG}[challenges.week1]\nopens = 30"}, "put `opens` back"),
            (under("week2", dict.fromkeys(adder())), "challenges/week2: It has results or pushes"),
        ):
            for ref in ("HEAD:try", "HEAD:main"):
                assert words in server.deploy(files, ref, status=1)
            git(folder, "reset", "--hard", "--quiet", good)

        git(folder, "mv", "challenges/week1", "challenges/sums")
        follow(server, server.deploy({}, status=1), "mv")
        renamed = {
            "contest.toml": f'{CONFIG}[challenges.week1]\ntitle = "Sums"',
            "teams.csv": "name,id\nJohn Smith,jon-smith\nAda Lovelace,\nIdle Eve,",
        }
        server.deploy(renamed | under("untouched", dict.fromkeys(adder())))
        assert scores(server) == {"jon-smith": 20, "ada-lovelace": 0, "idle-eve": 0}

        follow(server, server.deploy(under("week2", dict.fromkeys(adder())), status=1), "commit")
        assert "Challenge taken out: week2" in server.deploy({})
        assert scores(server)["jon-smith"] == 10
        server.deploy(under("week2", adder()))
        # What an earlier deploy said does not hold for this one.
        assert "Take out challenge: week2" in server.deploy(under("week2", dict.fromkeys(adder())), status=1)
    assert "follow from the ledger" in dome(folder, "verify")


def test_work_that_was_pushed_earns_less_only_when_a_commit_says_so(tmp_path):
    def terms(week1, week2=""):
        return {"contest.toml": f"{CONFIG}[challenges.week1]\n{week1}\n[challenges.week2]\n{week2}"}

    past, future = "due = 2020-01-01T00:00:00Z", "due = 2099-01-01T00:00:00Z"
    folder = make_contest(tmp_path / "course", 'rules = "points"', challenges={"week1": adder(), "week2": adder()})
    with Server(folder) as server:
        server.ask("start")
        server.clone("otters").push({"week1/src/add.sh": FIXED})
        # Nobody has worked on week2, and the push to week1 stays in time.
        server.deploy(terms(future, f"{past}\npoints = 1"))
        assert scores(server)["otters"] == 10
        assert "would have points = 1, due = 209" in server.deploy(terms(f"{future}\npoints = 1"), status=1)
        server.deploy(terms(f"{past}\nlate_factor = 1"))
        server.deploy(terms(future))
        refusal = server.deploy(terms(f"{past}\nlate_factor = 0.5"), status=1)
        assert "week1: What teams have pushed already would earn less" in refusal and "week2" not in refusal
        assert scores(server)["otters"] == 10
        follow(server, refusal, "commit")
        server.deploy({})
        assert scores(server)["otters"] == 5
        assert "Lower marks: week1" in server.deploy(terms(past), status=1)
        server.deploy(terms(f"{past}\nlate_factor = 0.8"))


def test_a_name_keeps_its_kind_even_after_it_was_taken_out(tmp_path):
    arena, battle = scaffold("arena"), scaffold("battle")
    with Server(make_contest(tmp_path / "contest", challenges={"adder": adder(), "game": arena})) as server:
        server.ask("start")
        refusal = "another kind of challenge (arena), so it cannot become this kind (battle)"
        assert refusal in server.deploy(under("game", dict.fromkeys(arena) | battle), status=1)
        assert "Challenge taken out: game" in server.deploy(under("game", dict.fromkeys(battle)))
        server.stop()
        server.launch()
        assert refusal in server.deploy(under("game", battle), status=1)


def test_a_launch_completes_a_deploy_that_was_killed_as_main_moved(server, tmp_path):
    def deploy_and_kill(files):
        hold_up(server, "post-receive", gate := tmp_path / "gate")
        commit_all(write(server.folder, files))
        with subprocess.Popen(["git", "-C", server.folder, "push", ".dome/contest.git", "HEAD:main"], env=ENV):
            until(gate.exists)
            server.kill()
            gate.unlink()
        server.launch()

    deploy_and_kill({"teams.csv": "name\nOtters\nHerons\nMoths"} | under("adder", {"PUBLIC/README.md": "New"}))
    head = git(server.folder, "rev-parse", "HEAD")
    assert server.ask("status")["version"] == head == git(server.state / "contest.git", "rev-parse", "main")
    assert f"Deployed {head[:7]}" in server.log.read_text()
    assert "not in use" not in server.log.read_text()
    assert (server.clone("moths").folder / "adder/README.md").read_text() == "New"

    # Only what passes the checks is completed, whoever moved `main`.
    server.stop()
    commit_all(write(server.folder, {"contest.toml": "title = "}))
    git(server.state / "contest.git", "fetch", "--quiet", server.folder, "HEAD:main")
    server.launch()
    assert "is now refused" in server.log.read_text()
    assert server.ask("status")["version"] == head == git(server.state / "contest.git", "rev-parse", "main")


def test_the_launch_and_a_deploy_warn_of_leftovers_and_no_team_gets_one(tmp_path):
    challenges = {"adder": adder({"PUBLIC/src/add.sh~": FIXED})}
    with Server(make_contest(tmp_path / "contest", challenges=challenges)) as server:
        assert "Warning: challenges/adder: Teams do not get src/add.sh~" in server.log.read_text()
        server.ask("start")
        assert "src/add.sh.orig" in server.deploy(under("adder", {"PUBLIC/src/add.sh.orig": FIXED}))
        assert FIXED.strip() not in git(server.clone("otters").folder, "log", "--all", "--patch")
        assert "is a copy of PRIVATE/src/add.sh" in server.deploy(under("adder", {"PUBLIC/x": FIXED}), status=1)
