"""Whole contests, through the commands that people type."""

import hashlib
import re
from datetime import UTC, datetime
from fractions import Fraction

from pipeline.model.documents import decode, encode
from pipeline.model.draws import round_seed
from pipeline.model.records import Tally
from pipeline.model.spec import ContestSpec
from pipeline.rules import dome as rules
from tests.support.commands import dome, dome_json, git, until
from tests.support.contests import BUGGED, FIXED, adder, commit_all, make_contest, write
from tests.support.servers import Server


def drawn_test(seed, number):
    """Returns the adder's test for that round, by the published rule."""
    lots = {f"secret{n}": f"{round_seed(seed, number, 'adder')}/secret{n}".encode() for n in range(1, 6)}
    return min(lots, key=lambda name: hashlib.sha256(lots[name]).digest())


def test_a_whole_contest(tmp_path):
    origin = write(tmp_path / "adder", adder())
    git(origin, "init", "--quiet")
    commit_all(origin)
    folder = tmp_path / "contest"
    dome(tmp_path, "init", folder)
    dome(folder, "add", origin)
    commit_all(write(folder, {"contest.toml": 'title = "Whole"\n[schedule]\nrounds = 3\n'}))

    with Server(folder) as server:
        assert [row["team"] for row in dome_json(folder, "credentials")] == ["otters", "herons"]
        otters = server.clone("otters")
        assert not (otters.folder / "adder").exists()
        assert "credentials work" in otters.push(ref="HEAD:try")
        assert "has not started" in otters.push({"notes": "early"}, status=1)
        assert "dome start" in dome(folder, "round", status=2)
        assert "adder" not in (server.state / "site/team/otters/index.html").read_text()

        assert "Round 1 closes at" in dome(folder, "start")
        git(otters.folder, "pull", "--no-rebase", "--no-edit")
        assert "PRIVATE" not in git(otters.folder, "log", "--all", "--stat")
        assert (otters.folder / "adder/src/add.sh").read_text() == BUGGED

        assert re.fullmatch(
            r"Received \d\d:\d\d:\d\d [-+]\d\d:\d\d\. Counts for round 1, which closes in [45]m\d\ds\.\n"
            r"  FAIL  adder      public tests 0/2, first: small +\d+\.\d s\n"
            r"          small: wrong answer\n {12}From line 1 \(- expected, \+ yours\):\n {12}- 3\n {12}\+ 2\n"
            r"          zero: wrong answer\n {12}From line 1 \(- expected, \+ yours\):\n {12}- 5\n {12}\+ 0\n"
            r"  Changed, but not read by grading: notes\.\n"
            r"Oxygen 1000 \(-50 a round\)   Energy 1000 \(-50\)   Score 0   Rank 1 of 2",
            re.sub(r"Still grading.*\n.*\n", "", otters.push({"adder/src/add.sh": "read a b; echo $((a * b))"})),
        )
        assert "Round 1 of 3 is published" in dome(folder, "round")
        assert "  ok    adder      public tests 2/2" in otters.push({"adder/src/add.sh": FIXED})
        dome(folder, "round")
        assert server.standings() == {
            "otters": {"id": "otters", "name": "Otters", "rank": 1, "score": 10, "alive": True}
            | {"resources": {"oxygen": 975, "energy": 975}},
            "herons": {"id": "herons", "name": "Herons", "rank": 2, "score": 0, "alive": True}
            | {"resources": {"oxygen": 900, "energy": 900}},
        }
        assert re.search(r"1 +Otters +975 +975 +10 +2\n", dome(folder, "status"))
        assert "the contest is over" in dome(folder, "round")
        assert "late and does not count" in otters.push({"adder/src/add.sh": BUGGED})
        assert server.ledger("round")["version"] == git(folder, "rev-parse", "HEAD")


def test_the_ledger_is_enough_to_recompute_the_contest_and_its_draws(tmp_path):
    with Server(make_contest(tmp_path / "contest", "[schedule]\nrounds = 6\n")) as server:
        server.ask("start")
        clone = server.clone("otters")
        commits = []
        for number in range(6):
            clone.push({"adder/src/add.sh": f"{(FIXED, BUGGED, FIXED)[number % 3]}# {number}"})
            commits.append(git(clone.folder, "rev-parse", "HEAD"))
            server.ask("round")
    ledger = server.state / "results.git"
    git(ledger, "fsck", "--strict")
    opening, *rounds = git(ledger, "rev-list", "--reverse", "main").split()
    seed = git(ledger, "show", "main:seed.txt")
    assert seed not in git(ledger, "log", "--patch", "main~1")
    assert server.ledger("contest", opening)["seed_sha256"] == hashlib.sha256(seed.encode()).hexdigest()
    assert server.ledger("contest")["format"] == 2
    assert [event["type"] for event in server.ledger("events", rounds[0])] == ["start", "closed_early"]

    spec = decode(ContestSpec, server.ledger("contest"))
    standings = rules.opening(spec)
    for number, commit in enumerate(rounds, 1):
        verdicts = {(row["team"], row["challenge"]): row for row in server.ledger("verdicts", commit)}
        standings = rules.settle(
            spec,
            standings,
            number,
            {k: Tally(row["verdict"], Fraction(row["fraction"])) for k, row in verdicts.items()},
        )
        assert server.ledger("standings", commit) == list(map(encode, standings))
        [receipt] = server.ledger("receipts", commit)
        assert receipt["commit"] == verdicts["otters", "adder"]["commit"] == commits[number - 1]
        assert server.ledger("round", commit)["states"]["adder"]["drawn"] == [drawn_test(seed, number)]
    assert [standing.score for standing in standings] == [40, 0]


def test_the_clock_starts_and_closes_rounds_by_itself(tmp_path):
    start = datetime.now(UTC).isoformat()
    config = f'[schedule]\nrounds = 6\nround_length = "1s"\nstart = {start}\n'
    with Server(make_contest(tmp_path / "contest", config)) as server:
        until(lambda: server.ask("status")["open_round"])
        # However long the push takes, the contest is not over by then.
        server.ask("pause")
        output = server.clone("otters").push({"adder/src/add.sh": FIXED})
        counted = int(re.search(r"Counts for round (\d+)", output)[1])
        server.ask("resume")
        until(lambda: server.ask("status")["phase"] == "over")
        until(lambda: server.ledger("round")["round"] == 6)
        assert server.ledger("standings")[0]["score"] == str(10 * (7 - counted))


def test_a_round_is_run_ahead_so_that_closing_it_runs_nothing(server):
    server.clone("otters").push({"adder/src/add.sh": f"{FIXED}# Unlike the jury's, so it has jobs of its own."})
    with server.database() as db:
        drawn = drawn_test(db.contest.find_one()["setup"]["seed"], 1)
        # That test is run alone on the bugged version, on the fixed one and on the entry.
        alone = {"result.tests": {"$size": 1}, "result.tests.name": drawn}
        until(lambda: db.results.count_documents(alone) == 3)
        ahead = {result["_id"] for result in db.results.find()}
        server.kill()
        server.launch()
    server.ask("round")
    assert server.ledger("round")["states"]["adder"]["drawn"] == [drawn]
    with server.database() as db:
        # The search for the first fix runs all tests together, after the round.
        used = {result["_id"] for result in db.results.find(alone)}
    assert server.standings()["otters"]["score"] == 10
    assert used
    assert used <= ahead


def test_knowing_the_public_answers_earns_nothing(tmp_path):
    challenges = {"adder": adder({"challenge.toml": 'probes = "all"'})}
    with Server(make_contest(tmp_path / "contest", "", ["Otters", "Herons", "Moths"], challenges)) as server:
        server.ask("start")
        assert "  ok  " in server.clone("herons").push({"adder/src/add.sh": "read a b; echo $((a == 1 ? 3 : 5))"})
        server.clone("moths").push({"adder/src/add.sh": "read a b; echo $((b ? a + b : 5))"})
        server.clone("otters").push({"adder/src/add.sh": FIXED})
        server.ask("round")
        assert {team: row["score"] for team, row in server.standings().items()} == {
            "otters": 10,
            "herons": 0,
            "moths": 0,
        }
        assert len(server.ledger("round")["states"]["adder"]["drawn"]) == 7


def test_nothing_of_a_private_test_reaches_a_team_or_the_site(server):
    clone = server.clone("otters")
    parrot = 'read a b; echo "input: $a"; echo "input: $a" >&2'
    output = clone.push({"adder/src/add.sh": parrot})
    server.ask("round")
    output += clone.push({"adder/src/add.sh": parrot + " # again"})
    site = "".join(path.read_text() for path in (server.state / "site").rglob("*.*"))
    assert "input: 1" in output
    assert not re.search(r"input: 700|secret\d", output + site)


def test_a_team_whose_program_hangs_holds_up_no_other(tmp_path):
    tests = {f"PUBLIC/tests/t{n}.{end}": text for n in range(30) for end, text in (("in", "1 1\n"), ("res", "2\n"))}
    challenges = {"adder": adder(tests | {"challenge.toml": 'limits.wall = "10m"'})}
    with Server(make_contest(tmp_path / "contest", challenges=challenges)) as server:
        server.ask("start")
        stuck = server.clone("herons").start_push({"adder/src/add.sh": "sleep 999"})
        while "Still grading" not in stuck.stderr.readline():
            assert stuck.poll() is None
        assert "  ok  " in server.clone("otters").push({"adder/src/add.sh": f"{FIXED}# ours"})
    stuck.communicate()


def test_misbehaving_teams_get_their_verdicts(tmp_path):
    programs = {
        "loop": ("while :; do :; done", "time_limit"),
        "forks": ("while :; do sleep 9 & done", "runtime_error"),
        "hog": ("python3 -c 'import time; x = b\"x\" * 10**9; time.sleep(9)'", "memory_limit"),
        "flood": ("yes", "output_limit"),
        "good": (FIXED, "accepted"),
    }
    config = '[challenges.adder.limits]\ntime = "1s"\nmemory = "64 MB"\nprocesses = 30\n'
    with Server(make_contest(tmp_path / "contest", config, programs)) as server:
        server.ask("start")
        pushes = {team: server.clone(team).start_push({"adder/src/add.sh": programs[team][0]}) for team in programs}
        for team, push in pushes.items():
            assert ("  ok  " if team == "good" else programs[team][1].replace("_", " ")) in push.communicate()[1]
        server.ask("round")
        verdicts = {row["team"]: row["verdict"] for row in server.ledger("verdicts")}
        assert verdicts == {team: verdict for team, (_, verdict) in programs.items()}


def test_under_the_points_rules_a_mark_does_not_hang_on_a_draw(tmp_path):
    with Server(make_contest(tmp_path / "contest", 'rules = "points"\n')) as server:
        server.ask("start")
        server.clone("otters").push({"adder/src/add.sh": "read a b; echo $((a + b + (b == 5)))"})
        assert {server.ask("round")["teams"][0]["score"] for _ in range(8)} == {0}
