"""Between rounds the board follows the verdicts, and is what the next round makes it."""

import json
import re
from contextlib import contextmanager
from datetime import date, timedelta

import pytest

from tests.support.commands import dome, dome_json, run, until
from tests.support.contests import make_contest
from tests.support.servers import Server
from tests.support.tasks import BOOM, CHECKER, RIGHT, SMALL_ONLY, WRONG, kjudge
from tests.support.web import get, words

TEAMS = "Otters", "Herons", "Moths"
# Its first stage passes the input on, and its second adds.
CHAINED = "import sys\ntext = input()\nprint(text if sys.argv[1] == 'there' else sum(map(int, text.split())))\n"


def table(server):
    """Returns each row of the public ranking in words, without its movement."""
    page = (server.state / "site/index.html").read_text()
    rows = re.findall(r'<tr id="team-.*?</tr>', re.sub(r'<span class="(rise|fall)".*?</span>', "", page), re.S)
    return [" ".join(re.sub("<.*?>", " ", row).split()) for row in rows]


def records(server):
    """Returns the results as the jury's desk, the gradebook and the feed have them."""
    feed = dome(server.folder, "export", "clics", "--now")
    rows = json.JSONDecoder().raw_decode(feed)[0]["rows"]
    return server.ask("status")["teams"], dome(server.folder, "export", "csv", "--now"), rows


@contextmanager
def then_a_round_changes_nothing(server):
    yield
    # As every act of the jury does, this returns once the site is up to date.
    server.ask("announce", text=f"Round {server.ask('status')['round'] + 1} closes.")
    live = records(server), table(server)
    server.ask("round")
    assert (records(server), table(server)) == live


@pytest.mark.parametrize("rules", ["points", "icpc"])
def test_the_live_standings_are_those_of_the_round_that_follows(tmp_path, rules):
    tasks = {
        "capped": kjudge({"challenge.toml": "max_attempts = 2"}),
        "chain": kjudge({".stages": "there\nback\n", "sol.py": CHAINED}),
        "flaky": kjudge({"compare": CHECKER}),
        "late": kjudge({"challenge.toml": "due = 2001-01-01T00:00:00Z\nlate_factor = 0.5"}),
        "shut": kjudge({"challenge.toml": f"due = {date.today() - timedelta(2)}T00:00:00Z"}),
    }
    worth = 100 if rules == "points" else 1
    with Server(make_contest(tmp_path / "contest", f'rules = "{rules}"\n', TEAMS, tasks)) as server:
        server.ask("start")
        otters, herons, moths = (server.clone(team.lower()) for team in TEAMS)
        with then_a_round_changes_nothing(server):
            assert re.search(f"\nScore {worth} .*Rank 1 of 3$", herons.push({"capped/a.py": RIGHT}))
            until(lambda: server.scores()["herons"] == worth)
            assert (
                server.ask("status")["round"] == 0 and "Live standings" in server.public_files()["index.html"].decode()
            )
            assert "Statement capped solved" in words(get(f"{server.url}me/", server.login("herons"))[1])
            for source in (WRONG, SMALL_ONLY):
                otters.push({"capped/a.py": source})
            assert "used your 2 attempts" in otters.push({"capped/a.py": RIGHT, "late/a.py": RIGHT, "flaky/a.py": BOOM})
            assert "it was due" in moths.push({"shut/a.py": RIGHT})
            herons.push({"flaky/a.py": RIGHT, "chain/a.py": CHAINED})
            server.ask("disqualify", team="moths", reason="Copied")
            if rules == "points":
                server.ask("grant", team="otters", amounts={"points": "7"}, reason="Why not")
        assert "+1 pending" in table(server)[1]

        with then_a_round_changes_nothing(server):
            # The verdict of the earlier attempt now comes after that of the later.
            server.deploy({"challenges/flaky/compare": CHECKER.replace("boom", "bang")})
            server.ask("disqualify", team="moths", reason="They had not", undo=True)
            server.ask("extend", seconds=0, days=5, team="moths", challenge="shut")
            until(lambda: server.scores()["moths"] == worth and "pending" not in str(table(server)))
            moths.push({"flaky/a.py": "print(0)"})
            before = records(server)
            server.stop()
            assert dome(server.folder, "export", "csv") == before[1]
            assert records(server.launch()) == before

        with then_a_round_changes_nothing(server):
            moths.push({"capped/a.py": WRONG})
            # Now a difference is right, and a sum is wrong.
            outputs = {f"challenges/capped/{path}": None for path in kjudge() if path.startswith("tests/")}
            difference = {"tests/sample/1.in": "1 2\n", "tests/sample/1.out": "-1\n", "sol.py": WRONG}
            difference |= {"tests/all/1.in": "5 2\n", "tests/all/1.out": "3\n"}
            server.deploy(outputs | {f"challenges/capped/{path}": text for path, text in difference.items()})
            server.ask("preview_rejudge", challenge="capped", team=None, first=1, last=None)
            server.ask("apply_rejudge")
            assert (server.scores()["herons"], server.scores()["moths"]) == (2 * worth, 2 * worth)
    assert dome_json(server.folder, "verify")["problems"] == []


def test_under_the_dome_rules_a_verdict_shows_at_once_and_earns_in_its_round(tmp_path):
    with Server(make_contest(tmp_path / "contest", challenges={"sum": kjudge()})) as server:
        server.ask("start")
        assert "Score 0" in server.clone("otters").push({"sum/a.py": RIGHT})
        until(lambda: "accepted" in server.public_files()["team/otters/sum/index.html"].decode())
        assert server.scores()["otters"] == 0 and server.standings()["otters"]["resources"]["oxygen"] == 1000
        assert "otters, sum, receipt 1: it waits for round 1" in dome(server.folder, "export", "csv", status=1)
        server.ask("round")
        assert server.scores()["otters"] > 0


def test_a_freeze_in_mid_round_keeps_what_was_seen_and_tells_nothing_of_a_later_verdict(tmp_path):
    """One contest goes on in two ways."""
    tasks = {"one": kjudge({"challenge.toml": "max_attempts = 2"}), "two": kjudge()}
    with Server(make_contest(tmp_path / "contest", 'rules = "icpc"\n[schedule]\nrounds = 2\n', TEAMS, tasks)) as server:
        server.ask("start")
        server.clone("herons").push({"two/a.py": RIGHT})
        server.clone("otters").push({"one/a.py": WRONG})
        server.ask("pause")
        server.ask("freeze")
        assert table(server) == ["1 Herons 1 0 0 1 try first", "2 Moths 0 0", "2 Otters 0 0 ✕ 1 try"]
    seen = []
    for way, source in enumerate((RIGHT, "def (")):
        run("cp", "-a", server.folder, tmp_path / f"way{way}")
        with Server(tmp_path / f"way{way}") as fork:
            otters = fork.clone("otters")
            told = otters.push({"one/a.py": source, "two/a.py": source})
            assert re.search(rf"Score {2 - 2 * way} .*Rank 2 of 3 \(frozen", told)
            until(lambda: table(fork)[2] == "2 Otters 0 0 ? 1 try +1 pending ? +1 pending")
            files, before = fork.public_files(), table(fork)
            rows = json.loads(dome(fork.folder, "export", "clics"))["rows"]
            seen.append((files, rows))
            for _ in range(2):
                fork.ask("round")
            assert table(fork) == before
            seen.append(fork.public_files())
            if not way:
                fork.ask("thaw")
                reveal = fork.public_files()["reveal.html"].decode()
    assert seen[:2] == seen[2:]
    runners = re.findall(r'id="team-(\w+)" data-position="(\d)" data-figures="(.*?)"', reveal)
    solved = [(team, int(position), [step[0] for step in json.loads(figures)]) for team, position, figures in runners]
    assert solved == [("otters", 2, [0, 1, 2]), ("herons", 0, [1]), ("moths", 1, [0])]
    assert re.search(r'data-frozen hidden><a class="tile pending".*?1 try <em>\+1 pending', reveal, re.S)
