"""Arenas in a live contest."""

from tests.support.arenas import highest, names, published
from tests.support.commands import dome_json, git
from tests.support.contests import make_contest
from tests.support.servers import Server

TEAMS = ["A", "B", "C", "D", "E"]


def fractions(server):
    return {row["team"]: row["fraction"] for row in server.ledger("verdicts")}


def test_a_push_spars_and_a_round_is_a_tournament(tmp_path):
    folder = make_contest(
        tmp_path / "contest", 'rules = "points"\n', TEAMS, {"game": highest("points = 80\nmatches = 12")}
    )
    with Server(folder) as server:
        server.ask("start")
        clones = {team: server.clone(team) for team in "abcd"}
        assert git(clones["a"].folder / "game", "ls-files").split() == [
            "challenge.toml",
            "design.py",
            "kits/shell/bot.sh",
        ]
        server.ask("round")
        assert set(fractions(server).values()) == {"0"}

        output = clones["a"].push({"game/bot.sh": names(9), "game/design.py": "broken"})
        assert "ok    game       against the house: won 2, tied 0, lost 0" in output
        assert "my secret 9" in output
        assert "my secret 2" not in output
        assert "won 0, tied 2, lost 0" in clones["b"].push({"game/bot.sh": names(2)})
        assert "In seat 0: Its program ended" in clones["c"].push({"game/bot.sh": "exit 4"})
        assert "There are several bots: bot.py, bot.sh" in clones["d"].push({"game/bot.sh": "", "game/bot.py": ""})
        server.ask("round")
        assert fractions(server) == {"a": "1", "b": "3/4", "c": "1/2", "d": "0", "e": "0"}
        assert [team["score"] for team in server.standings().values()] == [80, 60, 40, 0, 0]
        record = server.ask("show", submission="3-game")
        assert (record["fraction"], [test["verdict"] for test in record["tests"]]) == (0.5, ["runtime_error"] * 2)
        assert "my secret 9" in server.ask("run_again", submission="1-game", test="seat-1-of-2")["stderr"]["text"]
        first = server.ledger("round")["states"]["game"]
        assert [match["ranks"] in ([1, 2], [2, 1]) for match in server.ledger("matches")] == [True] * 12

        home = clones["b"].folder / "game"
        assert dome_json(home, "match", home, home / "bot.sh", home / "kits/shell")["results"] == {"ranks": [-2, -1]}
        server.kill()
        server.launch()
        clones["c"].push({"game/bot.sh": names(10)})
        server.ask("round")
        second = server.ledger("round")["states"]["game"]["records"]
        assert (second["a"]["played"], second["c"]["played"]) == (first["records"]["a"]["played"] + 4, 8)
        assert fractions(server)["c"] == "1"
        assert "my secret" not in published(server)


def test_a_match_that_breaks_the_design_counts_for_nobody(tmp_path):
    game = highest('tournament = "round_robin"')
    with Server(make_contest(tmp_path / "contest", "", TEAMS[:3], {"game": game})) as server:
        server.ask("start")
        for team, number in zip("abc", (1, 5, 13), strict=True):
            output = server.clone(team).push({"game/bot.sh": names(number)})
        assert "at no cost to you" in output
        assert "unlucky" not in output
        errors = server.ask("round")["judge_errors"]
        assert "4 games did not count" in errors["game"]
        assert "unlucky" in errors["game"]
        records = server.ledger("round")["states"]["game"]["records"]
        assert {team: (each["rating"], each["played"]) for team, each in records.items()} == {
            "a": (0, 2),
            "b": (100, 2),
            "c": (50, 0),
        }
        assert server.standings()["b"]["resources"]["oxygen"] == 1000


def test_a_ledger_that_is_rounds_behind_still_gets_every_match(tmp_path):
    with Server(make_contest(tmp_path / "contest", "", TEAMS[:2], {"game": highest("matches = 10")})) as server:
        server.ask("start")
        for team, number in zip("ab", (1, 5), strict=True):
            server.clone(team).push({"game/bot.sh": names(number)})
        for _ in range(3):
            server.ask("round")
        ledger = server.state / "results.git"
        before = git(ledger, "rev-parse", "main")
        server.stop()
        git(ledger, "update-ref", "refs/heads/main", "main~3")
        server.launch()
        assert len(server.ledger("matches", "main~2")) == 10
        assert git(ledger, "rev-parse", "main") == before


def test_under_aliases_marks_rest_through_a_merged_readme_and_a_lost_cache_and_no_id_is_published(tmp_path):
    game = highest("matches = 24") | {"README.md": "Name a nubmer.\n"}
    game["design.py"] = game["design.py"].replace('"<b>caption</b>"', '" and ".join(a.name for a in match.agents)')
    teams = ["Otters", "Herons", "Wrens", "Stoats"]
    chance = "while echo $((20 + RANDOM)); echo D_FINISH; read line; do :; done\n"
    config = 'rules = "points"\nnames = "aliases"\n'
    with Server(make_contest(tmp_path / "contest", config, teams, {"game": game})) as server:
        server.ask("start")
        clones = [server.clone(team.lower()) for team in teams]
        for clone, code in zip(clones, (chance, f"x=1; {chance}", names(5), f"# Ours.\n{names(5)}"), strict=True):
            clone.push({"game/bot.sh": code})
        server.ask("round")
        first, records = fractions(server), server.ledger("round")["states"]["game"]["records"]
        assert first["wrens"] == first["stoats"] == "1/6"

        server.deploy({"challenges/game/README.md": "Name a number.\n"})
        clones[0].pull("origin", "upstream")
        assert (clones[0].folder / "game/README.md").read_text() == "Name a number.\n"
        assert "against the house" not in clones[0].push({"game/NOTES.md": "Be lucky.\n"})
        with server.database() as db:
            db.results.delete_many({})
        server.stop()
        server.launch()
        server.ask("round")
        assert fractions(server) == first
        now = server.ledger("round")["states"]["game"]["records"]
        assert all(now[team] | {"entry": ""} == records[team] | {"entry": ""} for team in records)
        text = published(server).lower()
        assert "player 0 and player 1" in text
        assert [team for team in teams if team.lower() in text] == []
