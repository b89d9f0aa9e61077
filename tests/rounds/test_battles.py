"""Battles in a live contest."""

import sys

from tests.support.battles import GENERATES, classic, program, up_to
from tests.support.commands import git
from tests.support.contests import make_contest
from tests.support.servers import Server

# The released versions asked nobody to choose a bank.
WITHOUT_THE_QUESTION = """\
from pipeline.cli.main import main
from pipeline.kinds.battle.settings import BattleSettings
BattleSettings.question_of_time = lambda _: ""
main()
"""


def entry(solver):
    return program("words/generator", GENERATES) | program("words/solver", solver)


def test_a_push_tries_both_programs_and_a_round_pairs_the_teams(tmp_path):
    task = classic('points = 100\nrounds = 1\nbank = "60s"') | program("starter/solver", "")
    config = 'rules = "points"\nschedule.round_length = "1h"\n'
    folder = make_contest(tmp_path / "contest", config, ["A", "B", "C"], {"words": task})
    with Server(folder) as server:
        server.ask("start")
        a, b, c = map(server.clone, "abc")
        handed_out = git(a.folder / "words", "ls-files").split()
        assert handed_out == ["README.md", "starter/solver/Dockerfile", "starter/solver/main.sh"]
        assert "for a solver, and each has 60 s for a whole battle" in (a.folder / "README.md").read_text()

        assert "at size 4: generator ok, solver ok" in a.push(entry(up_to(20)))
        assert "Its solution fails verify_solution_against_instance." in b.push(entry("echo s wrong"))
        b.push(entry(up_to(5)))
        assert "solver/Dockerfile, line 1: alpine is not a base" in c.push(
            entry("") | {"words/solver/Dockerfile": "FROM alpine"}
        )
        server.ask("round")
        assert [team["score"] for team in server.standings().values()] == [80, 20, 0]
        generator, solver = server.ask("show", submission="2-words")["tests"]
        assert (generator["verdict"], solver["verdict"], solver["output"]["text"]) == (
            "accepted",
            "wrong_answer",
            "s wrong\n",
        )
        assert server.ask("run_again", submission="2-words", test="generator")["input"]["text"] == "4"
        assert "20 : 5" in (server.state / "site/challenge/words/index.html").read_text()

        def stored():
            with server.database() as db:
                return db.results.count_documents({})

        # The limits that teams were told of hold, and so do the results under them.
        before = stored()
        server.deploy({"contest.toml": (folder / "contest.toml").read_text().replace('"1h"', '"2h"')})
        server.ask("round")
        server.kill()
        server.launch()
        server.ask("round")
        assert [team["score"] for team in server.standings().values()] == [80, 20, 0]
        assert stored() == before


def test_a_battle_that_runs_with_the_default_bank_blocks_only_a_deploy_that_would_move_it(tmp_path):
    folder = make_contest(tmp_path / "contest", "", ["A"], {"words": classic()})
    with Server(folder, command=[sys.executable, "-c", WITHOUT_THE_QUESTION]) as server:
        server.ask("start")
    with Server(folder) as server:
        said = server.deploy({"challenges/words/README.md": "Mended."})
        assert "Warning: challenges/words: The task gives a run 30 s" in said
        shorter = {"contest.toml": 'title = "T"\nschedule.round_length = "4m"', "challenges/words/README.md": "Again."}
        assert "Refused. challenges/words: The task gives a run 30 s" in server.deploy(shorter, status=1)
