"""Tasks in a live contest."""

import re

from pipeline.model.documents import decode, encode
from pipeline.model.records import Attempt
from pipeline.model.spec import ContestSpec
from pipeline.rules import attempts, icpc
from tests.support.commands import dome, git
from tests.support.contests import FIXED, adder, make_contest
from tests.support.servers import Server
from tests.support.tasks import LARGE_ONLY, RIGHT, SMALL_ONLY, WRONG, kjudge, package


def row(server, team, challenge):
    return next(r for r in server.ledger("verdicts") if (r["team"], r["challenge"]) == (team, challenge))


def test_an_icpc_contest(tmp_path):
    statement = {
        "problem_statement/problem.en.tex": "\\includegraphics{plot}",
        "problem_statement/plot.png": "",
        "problem_statement/solution.tex": "",
        "problem_statement/spoiler.png": "",
        "attachments/tool.py": "",
        "data/sample/1.desc": "",
    }
    folder = make_contest(tmp_path / "contest", 'rules = "icpc"\n', challenges={"a": package(statement), "b": kjudge()})
    with Server(folder) as server:
        server.ask("start")
        otters, herons = server.clone("otters"), server.clone("herons")
        public = ["README.md", "attachments/tool.py", "samples/1.ans", "samples/1.in", "statement/plot.png"]
        assert git(otters.folder / "a", "ls-files").split() == [
            *public,
            "statement/problem.en.html",
            "statement/problem.en.tex",
        ]
        assert git(otters.folder / "b", "ls-files").split() == ["README.md", *public[2:4], "statements.md"]
        assert "`a/`: Sum. 1 s and 2 GiB for each test. Sources: ." in (otters.folder / "README.md").read_text()

        output = otters.push({"a/samples/1.ans": "9", "a/attachments/tool.py": RIGHT, "a/README.md": ""})
        assert "this is not an attempt" in output
        assert "sh submit.sh --try NAME" in output
        assert 'Token 1: expected "3", got "-1".' in otters.push({"a/sum.py": WRONG}, "HEAD:try")
        assert "Attempt 1. To try the visible tests at no cost: sh submit.sh --try NAME" in otters.push({})
        assert "samples 0/1" in otters.push(ref="HEAD:try")
        assert "the same as in your last one" in otters.push({"a/sum.py": None, "a/renamed.py": WRONG})
        otters.commit({"a/renamed.py": None})
        assert "A build error does not count as an attempt." in otters.push({"a/sum.py": "def ("})
        assert "several sources: other.c, sum.py" in otters.push({"a/sum.py": RIGHT, "a/other.c": ""})
        assert re.search(r"ok    a +accepted .*\n +Attempt 1\.", herons.push({"a/sum.py": RIGHT}))
        assert "Attempt 2." in otters.push({"a/other.c": None, "b/x.py": SMALL_ONLY})
        server.kill()
        server.launch()
        assert "Attempt 3." in otters.push({"a/sum.py": WRONG})
        server.ask("round")

        table = [(team["id"], team["rank"], team["score"], team["penalty"]) for team in server.standings().values()]
        assert table == [("herons", 1, 1, 0), ("otters", 2, 1, 20)]
        page = " ".join(re.sub("<.*?>", "", (server.state / "site/index.html").read_text()).split())
        assert "1 Herons 1 0 0 1 try first 2 Otters 1 20 0 2 tries✕ 1 try" in page
        assert "\nScore 1   Penalty 20   Rank 2 of 2" in otters.push({})

    spec = decode(ContestSpec, server.ledger("contest"))
    policy = spec.challenges[0].policy
    tallies = {
        (each["team"], each["challenge"]): attempts.tally(
            policy, decode(list[Attempt], each["attempts"]), spec.schedule
        )
        for each in server.ledger("verdicts")
    }
    assert server.ledger("standings") == list(map(encode, icpc.settle(spec, (), 1, tallies)))


def test_a_push_shows_its_groups_and_nothing_of_a_hidden_test(tmp_path):
    compare = '#!/bin/sh\ncmp -s "$2" "$3" && echo 1 || echo 0\necho "for $(cat "$1") you said $(cat "$3")" >&2\n'
    settings = 'count = "groups"\ngroups.small.weight = 30\ngroups.large.weight = 70\ngroups.spare.weight = -1\n'
    task = kjudge(
        {"compare": compare, "challenge.toml": settings, "tests/spare/1.in": "7003 1", "tests/spare/1.out": ""}
    )
    with Server(
        make_contest(tmp_path / "contest", 'rules = "points"\n', challenges={"sum": task, "adder": adder()})
    ) as server:
        server.ask("start")
        clone = server.clone("otters")
        parrot = (
            "import sys\nline = input()\nprint(line, file=sys.stderr)\nprint(line)\nexit(int(line.split()[0]) % 200)"
        )
        output = clone.push({"sum/a.py": parrot}) + clone.push({"sum/a.py": "print(input())"})
        assert "for 1 2 you said 1 2" in output
        assert not re.search(r"700\d|3 4|status 3|spare", output)

        lines = [" ".join(line.split()) for line in clone.push({"sum/a.py": SMALL_ONLY}).splitlines()]
        assert any(line.startswith("part sum partial, score 30 of 100") for line in lines)
        assert {"sample accepted", "large wrong answer 0/70", "small accepted 30/30"} < set(lines)
        clone.push({"sum/a.py": LARGE_ONLY, "adder/src/add.sh": FIXED})
        for _ in range(2):
            server.ask("round")
            assert server.standings()["otters"] | {"name": ""} == {
                "id": "otters",
                "name": "",
                "rank": 1,
                "score": 110,
                "penalty": 0,
                "alive": True,
                "resources": {},
            }


def test_caps_cooldowns_and_tasks_in_a_dome(tmp_path):
    challenges = {
        "capped": kjudge({"challenge.toml": "max_attempts = 1\npoints = 10"}),
        "cooled": kjudge({"challenge.toml": 'cooldown = "1h"\npoints = 0'}),
    }
    with Server(make_contest(tmp_path / "contest", challenges=challenges)) as server:
        server.ask("start")
        clone = server.clone("otters")
        assert "Attempt 1 of 1." in clone.push({"capped/a.py": SMALL_ONLY, "cooled/a.py": "print(0)"})
        output = clone.push({"capped/a.py": RIGHT, "cooled/a.py": RIGHT})
        assert "not judged: you have used your 1 attempt" in output
        assert "not judged: too soon after your last attempt" in output
        for _ in range(2):
            server.ask("round")
        assert (server.standings()["otters"]["score"], server.standings()["otters"]["resources"]["oxygen"]) == (
            10,
            937.5,
        )


def test_a_missing_toolchain_or_a_broken_checker_leaves_the_attempt_pending_and_holds_up_nobody(tmp_path):
    config = 'rules = "icpc"\n[languages.zig]\nextensions = [".zig"]\nrun = "no-such-zig {main}"\n'
    compare = '#!/bin/sh\nwhile grep -q loop "$3"; do :; done\necho 1\n'
    task = kjudge({"compare": compare, "challenge.toml": 'limits.checker_time = "300ms"'})
    with Server(make_contest(tmp_path / "contest", config, challenges={"sum": task})) as server:
        server.ask("start")
        otters, herons = server.clone("otters"), server.clone("herons")
        output = otters.push({"sum/a.zig": ""})
        assert "the server lacks zig" in output
        assert "It is pending. It keeps its time" in output
        assert "zig needs `no-such-zig`" in server.ask("round")["judge_errors"]["sum"]
        assert "at no cost to you" in herons.push({"sum/a.py": "print('loop')"})
        assert "  ok  " in herons.push({"sum/a.py": RIGHT})
        for _ in range(3):
            server.ask("round")
        assert server.log.read_text().count("A job failed") == 3
        assert (server.standings()["herons"]["penalty"], row(server, "herons", "sum")["provisional"]) == (0, True)
        assert "+1 pending" in (server.state / "site/index.html").read_text()


def test_one_teams_attempts_cannot_pile_up(tmp_path):
    task = kjudge({"challenge.toml": 'limits.wall = "10m"'})
    with Server(make_contest(tmp_path / "contest", challenges={"sum": task})) as server:
        server.ask("start")
        clone = server.clone("otters")
        pushes = []
        for number in range(5):
            pushes.append(clone.start_push({"sum/a.sh": f"sleep 999 # {number}"}))
            assert "Received" in pushes[-1].stderr.readline()
        assert "5 of your attempts at one task are still being judged" in clone.push({}, status=1)
    for push in pushes:
        push.communicate()


def test_a_time_limit_that_was_worked_out_stays_when_the_toolchain_changes(tmp_path):
    slow = "import time\nwhile time.process_time() < 0.25: pass\n" + RIGHT
    challenges = {"sum": package({"submissions/accepted/sum.py": slow})}
    with Server(make_contest(tmp_path / "contest", challenges=challenges)) as server:
        server.ask("start")
        with server.database() as db:
            db.results.delete_many({})
            db.editions.update_one({}, {"$set": {"proved.sum.settled.limits.time": "0.1s"}})
        server.stop()
        assert "time limit" in server.launch().clone("otters").push({"sum/a.py": slow})


def test_icpc_takes_tasks_only_and_serve_wants_secret_tests(tmp_path):
    samples_only = package({path: None for path in package() if "secret" in path})
    folder = make_contest(tmp_path / "one", 'rules = "icpc"\n', challenges={"adder": adder()})
    assert "The icpc rules take only tasks and suites. Remove adder" in dome(folder, "check", status=2)
    folder = make_contest(tmp_path / "two", challenges={"sum": samples_only})
    assert "It has only samples" in dome(folder, "serve", "--port", 0, status=2)
