"""Submissions as the jury lists and opens them, in real contests."""

import time

from pipeline import wording
from pipeline.kinds.evidence import KEPT
from tests.support.commands import dome, dome_json, git, until
from tests.support.contests import FIXED, adder, make_contest
from tests.support.servers import Server
from tests.support.ssh import SshClient
from tests.support.tasks import RIGHT, kjudge
from tests.support.web import get

CONFIG = 'rules = "points"\ntimezone = "UTC"\n[schedule]\nround_length = "1h"\n'
# It is wrong on the large tests, where it prints its hidden input and much else.
NOISY = """\
#include <stdio.h>
#warning mind the sign
int main(void) {
    int a, b;
    if (scanf("%d %d", &a, &b) == 2 && a < 100) return !printf("%d\\n", a + b);
    fprintf(stderr, "\\033[2Jgot %d\\n", a);
    for (int n = 0; n < 2000; n++) printf("%d\\n", a);
}
"""
PUBLIC_ONLY = "read a b; echo $(((a + b) % 100))\n"


def listed(server, **filters):
    rows = server.ask("submissions", **filters)["submissions"]
    return {row["id"]: (row["verdict"], row["counting"]) for row in rows}


def test_an_attempt_is_a_record_that_outlasts_a_rejudge_a_force_push_and_a_restart(tmp_path):
    folder = make_contest(tmp_path / "contest", CONFIG, challenges={"sum": kjudge()})
    with Server(folder, "--ssh-port", "0") as server:
        server.ask("start")
        otters = server.clone("otters")
        told = otters.push({"sum/a.c": NOISY}) + otters.push(ref="HEAD:try")
        first = git(otters.folder, "rev-parse", "HEAD")
        git(otters.folder, "reset", "--hard", "HEAD~1")
        told += otters.push({"sum/a.py": RIGHT}, "+HEAD:main")
        git(otters.folder, "push", "origin", ":try")

        rows = dome_json(folder, "submissions", "--team", "Otters")
        assert [(row["id"], row["verdict"], row["counting"]) for row in rows] == [
            ("3-sum", "accepted", "counted"),
            ("2-sum", "passed_public", "try"),
            ("1-sum", "partial", "counted"),
        ]
        assert dome_json(folder, "submissions", "--verdict", "accepted") == rows[:1]
        assert dome_json(folder, "submissions", "--team", "herons") == []
        page = server.ask("submissions", most=1, before="3-sum")
        assert (page["submissions"], page["total"], page["older"]) == (rows[1:2], 3, "2-sum")
        assert "Choose from: accepted" in dome(folder, "submissions", "--verdict", "good", status=2)
        assert "Receipt 1 has 1-sum." in dome(folder, "show", "1-some", status=2)

        record = dome_json(folder, "show", "1-sum")
        assert rows[2].items() < record.items()
        assert (record["files"], record["tests_from"]) == ({"a.c": NOISY}, "judging")
        assert "mind the sign" in record["build_log"]["text"]
        failed = next(test for test in record["tests"] if test["name"] == "large/1")
        assert [failed[key]["text"] for key in ("input", "expected", "stderr")] == [
            "7001 1\n",
            "7002\n",
            "\x1b[2Jgot 7001\n",
        ]
        assert failed["output"] == {"text": ("7001\n" * 2000)[:KEPT], "size": 10_000, "is_cut": True}
        assert all(test["memory"] for test in record["tests"])
        assert "\\x1b[2Jgot 7001" in dome(folder, "show", "1")
        assert "+print(a + b)" in server.ask("show", submission="3-sum")["differences"][0]["lines"]

        answers = {f"challenges/sum/tests/large/{n}.out": f"700{n}\n" * 2000 for n in (1, 2)}
        server.deploy(answers | {"challenges/sum/sol.py": None, "challenges/sum/sol.c": NOISY})
        again = dome_json(folder, "show", "1-sum", "--test", "large/1")
        assert (again["verdict"], again["expected"]["text"]) == ("wrong_answer", "7002\n")
        assert again["output"]["text"] == "7001\n" * 2000
        assert "sum has no test nope" in dome(folder, "show", "1-sum", "--test", "nope", status=2)
        assert dome_json(folder, "submissions") == rows

        server.ask("preview_rejudge", challenge="sum", team=None, first=1, last=None)
        assert listed(server)["1-sum"] == ("partial", "counted")
        server.ask("apply_rejudge")
        assert list(listed(server, verdict="accepted")) == ["1-sum"]
        told += get(f"{server.url}me/", server.login("otters"))[1]
        with server.database() as db:
            until(lambda: db.evidence.count_documents({}) == 5)
            assert "got 7001" not in told + repr(list(db.receipts.find()))
            db.results.drop()

        server.stop()
        server.launch()
        record = server.ask("show", submission="1-sum")
        assert (record["tests_from"], {test["verdict"] for test in record["tests"]}) == ("judging", {"accepted"})
        assert record["version"] == git(folder, "rev-parse", "HEAD")
        assert record["fetch"] == f"git fetch http://_jury@127.0.0.1:{server.port}/git/otters.git {first}"
        for row in (server.ask("credentials", teams=[user])[0] for user in ("_jury", "otters")):
            ssh = SshClient(tmp_path / row["team"], row["ssh_url"], password=row["token"])
            for url, protocol in ((row["url"], 0), (row["url"], 2), (row["ssh_url"], 0)):
                git(tmp_path, "init", "--quiet", empty := tmp_path / row["team"] / f"{url[:3]}{protocol}")
                own = url.replace("_jury.git", "otters.git")
                git(empty, "-c", f"protocol.version={protocol}", "fetch", own, first, env=ssh.env)
                assert git(empty, "show", "FETCH_HEAD:sum/a.c") == NOISY.strip()


def test_only_a_round_accepts_an_entry_and_an_extension_lets_a_late_push_in(tmp_path):
    due = f"[challenges.sum]\ndue = {wording.moment(time.time() - 60, 'UTC')[:19]}\n"
    folder = make_contest(tmp_path / "contest", CONFIG + due, challenges={"adder": adder(), "sum": kjudge()})
    with Server(folder) as server:
        server.ask("start")
        otters = server.clone("otters")
        otters.push({"adder/src/add.sh": FIXED, "sum/a.py": RIGHT})
        otters.push({"adder/src/add.sh": PUBLIC_ONLY})
        assert listed(server) == {
            "2-adder": ("passed_public", "waiting"),
            "1-sum": ("not_judged", "late"),
            "1-adder": ("passed_public", "replaced"),
        }
        assert "accepted" not in dome(folder, "log", "--team", "otters")

        server.ask("extend", seconds=3600, team="otters", challenge="sum")
        server.ask("round")
        otters.push({"adder/src/add.sh": FIXED})
        server.ask("round")
        assert list(listed(server, verdict="accepted")) == ["3-adder", "1-sum"]
        assert [
            row["text"].partition(". ")[2] for row in server.ask("log", team="otters") if row["type"] == "push"
        ] == [
            "adder: passed the public tests (replaced by a later push). sum: accepted.",
            "adder: wrong answer.",
            "adder: accepted.",
        ]

        record = server.ask("show", submission="2-adder")
        assert (record["verdict"], record["round"], record["tests_from"]) == ("wrong_answer", 1, "judging")
        [failed] = [test for test in record["tests"] if test["verdict"] != "accepted"]
        assert [failed[key]["text"] for key in ("input", "expected", "output")] == ["7001 1\n", "7002\n", "2\n"]
        assert server.ask("run_again", submission="2-adder", test="secret5")["output"]["text"] == "10\n"

        server.clone("herons").push({"sum/a.py": RIGHT}, "HEAD:try")
        server.deploy({"teams.csv": "name\nOtters\n"})
        assert listed(server, team="herons") == {"4-sum": ("passed_public", "try")}
        assert "4-sum" in get(f"{server.url}jury/submissions?team=herons", server.login("_jury"))[1]
