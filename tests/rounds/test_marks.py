"""Under the points rules, a mark moves only for a cause."""

from datetime import datetime, timedelta

from tests.support.arenas import highest, names
from tests.support.commands import dome_json
from tests.support.contests import BUGGED, FIXED, adder, make_contest
from tests.support.servers import Server

POINTS = 'title = "Test Dome"\nrules = "points"\n'
# It is right on some of the private tests, so each new draw could change its result.
HALF_FIXED = "read a b; echo $((b % 2 ? a + b : 0))\n"


def due_now(server, challenge, more=""):
    """Deploys a due date that lies after every push so far, and before every later one."""
    due = datetime.now().astimezone() + timedelta(milliseconds=1)
    server.deploy(
        {"contest.toml": f"{POINTS}{more}[challenges.{challenge}]\ndue = {due.isoformat()}\nlate_factor = 0.5"}
    )


def test_an_unchanged_entry_keeps_its_result(tmp_path):
    challenges = {"adder": adder({"challenge.toml": "probes = 1"})}
    with Server(make_contest(tmp_path / "contest", 'rules = "points"\n', challenges=challenges)) as server:
        server.ask("start")
        otters, herons = server.clone("otters"), server.clone("herons")
        otters.push({"adder/src/add.sh": HALF_FIXED})
        server.ask("round")
        first = server.scores()["otters"]
        due_now(server, "adder")
        herons.push({"adder/src/add.sh": FIXED})
        for number in range(12):
            if number == 4:
                otters.push({"adder/src/add.sh": f"{BUGGED}# late"})
            if number % 2:
                words = {"PUBLIC/README.md": f"Draft {number}.", "challenge.toml": f'probes = 1\ntitle = "{number}"'}
                server.deploy({f"challenges/adder/{path}": text for path, text in words.items()})
            if number == 8:
                server.kill()
                server.launch()
            server.ask("round")
            assert server.scores() == {"herons": 5, "otters": first}

        server.ask("extend", seconds=3600, team="herons")
        server.ask("round")
        assert server.scores()["herons"] == 10
        with server.database() as db:
            assert len(db.status.distinct("kept.basis")) == 1

        server.deploy({"challenges/adder/challenge.toml": 'probes = "all"'})
        server.ask("round")
        assert server.scores() == {"herons": 10, "otters": 0}
        with server.database() as db:
            assert len(db.status.distinct("kept.basis")) == 2
    assert dome_json(server.folder, "verify")["ok"]


def test_the_tournament_at_the_due_date_is_final_and_later_entries_meet_its_field(tmp_path):
    schedule, game = "[schedule]\nrounds = 7\n", highest("points = 60")
    folder = make_contest(tmp_path / "contest", f'rules = "points"\n{schedule}', "ABCD", {"game": game})
    with Server(folder) as server:
        server.ask("start")
        clones = {team: server.clone(team) for team in "abcd"}
        for team, number in zip("abc", (3, 5, 7), strict=True):
            clones[team].push({"game/bot.sh": names(number)})
        due_now(server, "game", schedule)
        clones["d"].push({"game/bot.sh": names(9)})
        server.ask("round")
        assert server.scores() == {"a": 20, "b": 40, "c": 60, "d": 30}
        replays = sorted(name for name in server.public_files() if "replay" in name)

        server.ask("extend", seconds=3600, team="a")
        clones["a"].push({"game/bot.sh": names(8)})
        clones["c"].push({"game/bot.sh": names(1)})
        server.ask("round")
        final = {"a": 60, "b": 40, "c": 60, "d": 30}
        assert server.scores() == final

        server.deploy({"challenges/game/README.md": "The highest wins."})
        for _ in range(3):
            server.ask("round")
        server.kill()
        server.launch()
        for _ in range(2):
            server.ask("round")
            assert server.scores() == final
        assert sorted(name for name in server.public_files() if "replay" in name) == replays
        assert server.ledger("round")["finals"]["game"]["round"] == 1
        assert server.ask("preview_rejudge", challenge=None, team=None, first=1, last=None)["standings"] == []
    assert dome_json(server.folder, "verify", "--regrade")["problems"] == []
