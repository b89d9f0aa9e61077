"""An organiser's day, with real git clients and the commands that people type. The server is never restarted."""

import csv
import io
import json

from tests.support.commands import dome, dome_json, git
from tests.support.contests import FIXED, adder, commit_all, make_contest, write
from tests.support.servers import Clone, Server
from tests.support.tasks import RIGHT, kjudge

CONFIG = """\
title = "Day"
schedule = { rounds = 6, freeze_after = 4 }
challenges.adder.produces = { oxygen = 50, energy = 50 }
"""
TEAMS = "Name;E-mail;Category\nOtters;=otters@example.org;\nHerons;herons@example.org;\nStaff;;guest\n"


def figures(server):
    return {team: (row["rank"], row["score"]) for team, row in server.standings().items()}


def test_an_organisers_day(tmp_path):
    # The challenge's tests are too weak: they pass a program that only works on numbers under 10,000.
    origin = write(tmp_path / "adder", adder({"challenge.toml": 'probes = "all"'}))
    git(origin, "init", "--quiet")
    commit_all(origin)
    folder = make_contest(tmp_path / "contest", challenges={})
    dome(folder, "add", origin)
    commit_all(write(folder, {"contest.toml": CONFIG, "teams.csv": TEAMS}))

    with Server(folder) as server:
        # The organiser works from a laptop.
        git(tmp_path, "clone", "--quiet", dome_json(folder, "credentials", "--jury")[0]["url"], "laptop")
        laptop = Clone(tmp_path / "laptop")
        otters, herons = server.clone("otters"), server.clone("herons")
        assert "Git Bash" in (otters.folder / "README.md").read_text()
        dome(folder, "announce", "Doors close at <nine>.")
        assert "Doors close at <nine>." in otters.push(ref="HEAD:try")

        dome(folder, "start")
        otters.pull(), herons.pull()
        assert "Doors close" not in otters.push({"adder/src/add.sh": FIXED})
        herons.push({"adder/src/add.sh": "read a b; echo $(((a + b) % 10000))\n"})
        server.clone("staff").push({"adder/src/add.sh": FIXED})
        git(herons.folder, "tag", "-m", "How large can the numbers be?", "ask-1")
        assert "The jury has your question 1." in herons.push(ref="ask-1")
        assert "How large can the numbers be?" in dome(folder, "status")
        dome(folder, "answer", 1, "Any size.")
        assert "The answer: Any size." in herons.push({})
        assert "Any size" not in otters.push({})
        dome(folder, "round")
        assert figures(server) == {"herons": (1, 10), "otters": (1, 10), "staff": (None, 10)}

        assert "PAUSED" in dome(folder, "pause", "Fire drill")
        assert "is paused with" in otters.push({})
        dome(folder, "resume")
        assert "extension of 10m00s in all" in dome(folder, "extend", "10m")

        # A fixed test, a late team and a new challenge for later. First with a mistake.
        commit_all(write(origin, {"PRIVATE/tests/big.in": "50000 1\n", "PRIVATE/tests/big.res": "5001\n"}))
        pin = "update-index", "--cacheinfo", "160000"
        git(laptop.folder, *pin, git(origin, "rev-parse", "HEAD"), "challenges/adder")
        refusal = laptop.push({}, status=1)
        assert "Refused. challenges/adder: The fixed version (PRIVATE/src) passes" in refusal
        commit_all(write(origin, {"PRIVATE/tests/big.res": "50001\n", "PUBLIC/README.md": "Add two large numbers.\n"}))
        git(laptop.folder, *pin, git(origin, "rev-parse", "HEAD"), "challenges/adder")
        task = kjudge({"challenge.toml": "opens = 4\npoints = 7\nproduces = {}"})
        output = laptop.push(
            {"teams.csv": TEAMS + "Moths;;\n"} | {f"challenges/sum/{p}": text for p, text in task.items()}
        )
        for words in (
            "It holds from round 2 on.",
            "New teams: moths.",
            "adder: changed PRIVATE/tests/big.in, PRIVATE/tests/big.res, PUBLIC/README.md.",
            "sum is hidden until round 4.",
            "A rejudge would touch 3 results of 3 teams, in round 1: dome rejudge --challenge adder",
        ):
            assert words in output
        moths = server.clone("moths")
        assert sorted(path.name for path in moths.folder.glob("[!.]*")) == ["README.md", "adder", "versions.sh"]
        command = otters.push({}).splitlines()[-1].split()
        git(otters.folder, *command[1:])
        assert (otters.folder / "adder/README.md").read_text() == "Add two large numbers.\n"
        assert "upstream" not in otters.push()
        assert "Never pushed (1): moths." in dome(folder, "status")
        dome(folder, "round")
        assert figures(server) == {"otters": (1, 20), "staff": (None, 20), "herons": (2, 10), "moths": (3, 0)}

        preview = " ".join(dome(folder, "rejudge", "--challenge", "adder").split())
        assert "herons adder round 1 accepted wrong answer" in preview
        assert "score 10 -> 0, oxygen 950 -> 900" in preview
        assert server.standings()["herons"]["score"] == 10
        ledger, before = server.state / "results.git", git(server.state / "results.git", "rev-parse", "main")
        assert "Applied." in dome(folder, "rejudge", "--apply")
        assert "No rejudge waits" in dome(folder, "rejudge", "--apply")
        assert server.standings()["herons"]["score"] == 0
        assert git(ledger, "rev-parse", "main~1") == before
        assert "rejudged adder.\n  | Your result in round 1 was accepted, and is wrong answer." in herons.push({})

        for _ in range(2):
            dome(folder, "grant", "Herons", "oxygen=30", "points=2.5", "--reason", "Our test was weak")
        assert (server.standings()["herons"]["score"], server.standings()["herons"]["resources"]["oxygen"]) == (
            2.5,
            930,
        )
        dome(folder, "backup", tmp_path / "noon.tar")
        noon = server.standings()
        assert not any(b"sum/" in content for content in server.public_files().values())
        dome(folder, "round")
        otters.pull("origin", "upstream")
        assert (otters.folder / "sum/statements.md").exists()
        assert "frozen after round 4" in dome(folder, "round")
        assert "Rank 1 of 3 (frozen after round 4)" in otters.push({"sum/a.py": RIGHT})
        dome(folder, "round"), dome(folder, "round")
        assert "late and does not count" in herons.push({"adder/src/add.sh": FIXED})
        assert server.standings()["otters"]["score"] == 40
        dome(folder, "thaw")
        assert figures(server)["otters"] == (1, 74)
        dome(folder, "disqualify", "otters", "--reason", "Copied")
        assert (figures(server)["otters"], figures(server)["herons"]) == ((None, 74), (1, 2.5))
        dome(folder, "disqualify", "otters", "--undo", "--reason", "They had not")
        assert [row["type"] for row in dome_json(folder, "log") if row["type"] != "closed_early"] == [
            *("announcement", "start", "question", "answer", "pause", "resume", "extension", "deploy", "rejudge"),
            *("grant", "opening", "freeze", "thaw", "disqualification", "reinstatement"),
        ]
        assert json.loads(dome(folder, "export", "ctftime"))["standings"][0] == {
            "pos": 1,
            "team": "Otters",
            "score": 74,
        }
        assert not any(b"example.org" in content for content in server.public_files().values())
    assert "example.org" not in git(ledger, "log", "--patch")

    [row, *_] = csv.DictReader(io.StringIO(dome(folder, "export", "csv").removeprefix("\ufeff")))
    assert (row["id"], row["E-mail"], row["adder"], row["sum"], row["score"]) == (
        "otters",
        "'=otters@example.org",
        "10",
        "7",
        "74",
    )
    dome(folder, "export", "sources", tmp_path / "sources")
    assert (tmp_path / "sources/sum/teams/otters/a.py").read_text() == RIGHT
    assert sorted(path.name for path in (tmp_path / "sources/adder/teams").iterdir()) == ["herons", "otters", "staff"]
    assert dome_json(folder, "verify", "--regrade") == {
        "ok": True,
        "rounds": 6,
        "corrections": 1,
        "draws": 6,
        "regraded": True,
        "problems": [],
    }

    dome(tmp_path, "restore", tmp_path / "noon.tar", tmp_path / "elsewhere")
    with Server(tmp_path / "elsewhere") as restored:
        assert restored.standings() == noon
        clone = restored.clone("herons")
        assert "Counts for round 3" in clone.push({"adder/src/add.sh": FIXED})
        assert restored.ask("round")["teams"][2]["score"] == 12.5
