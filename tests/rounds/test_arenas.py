"""Arenas in a live contest."""

from tests.support.arenas import highest, names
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
        first = server.ledger("round")["states"]["game"]
        assert [match["ranks"] in ([1, 2], [2, 1]) for match in server.ledger("matches")] == [True] * 12

        home = clones["b"].folder / "game"
        assert dome_json(home, "match", home, home / "bot.sh", home / "kits/shell")["results"] == {"ranks": [-2, -1]}
        server.kill()
        server.launch()
        clones["c"].push({"game/bot.sh": names(10)})
        server.ask("round")
        second = server.ledger("round")["states"]["game"]["records"]
        assert (second["a"]["played"], second["c"]["played"]) == (first["records"]["a"]["played"] + 8, 8)
        assert fractions(server)["c"] == "1"
        assert "my secret" not in "".join(path.read_text() for path in (server.state / "site").rglob("*.*"))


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
