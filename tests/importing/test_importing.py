"""`dome import`: what each format becomes, what stays the organiser's, and what is refused."""

import json
import os
import stat
import tomllib
import zipfile
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from pipeline.contest.contest import gather_contest
from pipeline.importing import writing
from pipeline.importing.config_editing import edited, flattened
from pipeline.importing.merging import Placeholders, plan_import
from pipeline.importing.reading import read_source
from pipeline.model.errors import BadInput, Problems
from pipeline.repos.folders import read_folder
from tests.support.commands import dome, dome_json, git
from tests.support.contests import adder, commit_all, write
from tests.support.tasks import package

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + "A" * 43
CRON = "// var O2_LOSS = 1;\nvar MAX_RESSOURCE = 1250;\nvar O2_LOSS = 40;\nvar ZZ_LOSS = 12.5;\n"
CS_GAMES = {
    "Makefile": "start-cron:\n\tnode src/cron.js DEPLOY 35 120\n",
    "src/cron.js": CRON,
    "src/model/rounds.js": "var round = {\n\thideScoreboard: roundNumber >= 30\n}",
    "src/public/logo.png": "",
    "bugs/bugs.json": '["adder"]',
    "teams.json": json.dumps(
        [
            {"id": "cones", "name": "Cônes", "score": 0, "oxygen": 1250, "energy": 1250},
            {"id": "sum", "name": "=SUM(A1)", "score": 3, "oxygen": 1250, "energy": 900},
        ]
    ),
    "teams_keys/cones.key.pub": f"{KEY} someone@laptop\n",
    "teams_keys/__admin.key.pub": KEY[:-1] + "B",
    ".gitignore": "*.log\n",
}
CONTEST = """\
id: spring
name: Spring 2027
start_time: 2999-03-01T09:00:00+01:00
duration: 4:30:00
scoreboard_freeze_duration: 0:45:00
penalty_time: 10
"""
PROBLEMS = """\
- {id: sum, label: B, name: {de: Summe, en: Unused}, rgb: '#008100', time_limit: 2.50, memory_limit: 256}
- {id: two.words, label: A, name: Two, color: Forest Green, time_limit: 9}
"""
PLAIN = {"rules": "dome", "schedule.rounds": 36, "schedule.round_length": "5m"}


def at(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            mode = stat.S_IFLNK if isinstance(content, Path) else 0o755 if content.startswith("#!") else 0o644
            (member := zipfile.ZipInfo(name)).external_attr = mode << 16
            archive.writestr(member, str(content))
    return path


def snapshot(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in folder.rglob("*")}


def opened(folder):
    contest = gather_contest(read_folder(folder), problems := Problems())
    assert problems == []
    assert git(folder, "status", "--porcelain") == ""
    return contest


def read(source):
    return read_source(source, source.parent / "contest")


@pytest.fixture
def folder(tmp_path):
    dome(tmp_path, "init", tmp_path / "contest")
    return tmp_path / "contest"


def test_a_cs_games_repository_moves_in_whole_and_only_once(tmp_path, folder):
    source = write(tmp_path / "event", CS_GAMES | at("bugs/adder", adder()) | at("bugs/unfinished", adder()))
    git(source, "init", "--quiet")
    write(commit_all(source), {"bugs/adder/PUBLIC/answers.log": "3\n"})
    before, comments = snapshot(source), (folder / "contest.toml").read_text().count("#")
    assert "1 challenge" in dome(folder, "import", source, "--dry-run")
    assert not (folder / "challenges").exists()

    said = dome(folder, "import", source)
    for ignored in ("bugs/unfinished/", "src/public/", "teams_keys/__admin.key.pub", "bugs/adder/PUBLIC/answers.log"):
        assert ignored in said.partition("Ignored:")[2]
    assert snapshot(source) == before
    assert (folder / "contest.toml").read_text().count("#") == comments
    contest = opened(folder)
    schedule, stock = contest.spec.schedule, contest.spec.resources
    assert (schedule.rounds, schedule.round_length, schedule.freeze_after) == (35, 120, 29)
    assert [(each.start, each.cap, each.loss) for each in stock.values()] == [(1250, 1250, 40), (1000, 1250, 12.5)]
    teams = [(team.id, team.name, team.score, team.levels) for team in contest.spec.teams]
    assert teams == [("cones", "Cônes", 0, {"energy": 1250}), ("sum", "=SUM(A1)", 3, {"energy": 900})]
    assert [row.ssh_keys for row in contest.roster.values()] == [(KEY,), ()]
    assert contest.files.under("challenges/adder") == read_folder(source / "bugs/adder")
    assert not (folder / "teams.csv").exists()

    assert "Nothing was changed" in dome(folder, "import", source)
    write(folder, {"challenges/adder/PUBLIC/README.md": "Mine\n"})
    assert "exists already, with other files" in dome(folder, "import", source, status=2)
    assert (folder / "challenges/adder/PUBLIC/README.md").read_text() == "Mine\n"


def test_a_contest_package_gives_its_clock_problems_and_teams(tmp_path, folder):
    teams = [
        {"id": 1, "name": "otters", "display_name": "Otters", "group_ids": ["3"], "organization_id": "kth"},
        {"id": "a.b", "name": "Herons", "group_ids": ["3"], "hidden": True},
        {"id": "7", "name": "Acme", "group_ids": ["4"]},
    ]
    files = {
        "contest.yaml": CONTEST,
        "problems.yaml": PROBLEMS,
        "teams.json": json.dumps(teams),
        "groups.json": '[{"id": "3", "name": "Students"}, {"id": "4", "name": "Firms", "hidden": true}]',
        "organizations.json": '[{"id": "kth", "name": "KTH"}]',
        "accounts.yaml": "- password: hunter2\n",
        "common/tool.py": "#!/usr/bin/python3\n",
        "sum/attachments/tool.py": Path("../../common/tool.py"),
        "sum/input_validators/outside": Path("/etc/passwd"),
        "sum/.gitignore": "data/\n",
        "sum/generators/generators.yaml": "data:\n  secret:\n    data:\n      - one: gen 1\n      - two: gen 2\n",
    }
    source = write(tmp_path / "spring", at("sum", package()) | files)
    zipped(source / "A.zip", package({"problem.yaml": "", ".timelimit": "3"}))
    git(source, "init", "--quiet")
    said = dome(folder, "import", source)
    for words in ("accounts.yaml", "sum/input_validators/outside", "own time limit, 3 s"):
        assert words in said
    contest = opened(folder)
    spec, start = contest.spec, datetime(2999, 3, 1, 8, tzinfo=UTC).timestamp()
    assert (spec.title, spec.rules) == ("Spring 2027", "icpc")
    assert (spec.schedule.start, spec.schedule.duration, spec.schedule.freeze) == (start, 16200, 2700)
    assert spec.schedule.penalty_minutes == 10
    rows = [(c.name, c.label, c.title, c.colour, contest.opened[c.name].settings.limits.time) for c in spec.challenges]
    assert rows == [("two-words", "A", "Two", "#228b22", 3), ("sum", "B", "Sum", "#008100", 2.5)]
    assert [(team.id, team.name, team.category, team.is_guest) for team in spec.teams] == [
        ("1", "Otters", "Students", False),
        ("a-b", "Herons", "guest", True),
        ("7", "Acme", "Firms", True),
    ]
    assert contest.opened["sum"].settings.limits.memory == 256 << 20
    assert contest.roster["1"].others == {"organization": "KTH"}
    assert "challenges/sum/data/secret/large/1.in" in git(folder, "ls-files")
    tool = contest.files["challenges/sum/attachments/tool.py"]
    assert (tool.link, tool.executable) == (False, True)


@pytest.mark.parametrize("has_own_teams", [False, True])
def test_guests_and_aliases_come_with_the_teams_and_only_with_them(tmp_path, folder, has_own_teams):
    own = {"teams.csv": "name,category\nMoths,Firms\n"} if has_own_teams else at("challenges/warmup", package())
    commit_all(write(folder, own))
    files = {
        "contest.yaml": CONTEST,
        "api.json": '{"provider": {"name": "gitdome"}}',
        "teams.json": '[{"id": "7", "name": "Acme", "display_name": "Red Fox", "group_ids": ["4"]}]',
        "groups.json": '[{"id": "4", "name": "Firms", "hidden": true}]',
    }
    dome(folder, "import", write(tmp_path / "spring", at("sum", package()) | files))
    contest = opened(folder)
    [team] = contest.spec.teams
    expected = ("Moths", False, "names") if has_own_teams else ("Acme", True, "aliases")
    assert (team.name, team.is_guest, contest.config.names) == expected


def test_what_the_organiser_has_chosen_stays(tmp_path, folder):
    mine = (folder / "contest.toml").read_text().replace('"contest"', '"Mine"  # Agreed.').replace("= 36", "= 12")
    write(folder, {"contest.toml": mine + "[challenges.sum]\nlabel = 'Z'\n", "teams.csv": "name\nMoths\n"})
    files = {"contest.yaml": CONTEST.replace("2999", "2020"), "problems.yaml": PROBLEMS.splitlines()[0]}
    source = write(tmp_path / "spring", at("sum", package()) | files | {"teams.json": '[{"name": "Yaks"}]'})
    said = dome(folder, "import", source)
    for words in ('has title = "Spring 2027"', 'schedule.duration = "4h30m"', "Your teams.csv stays", "has passed"):
        assert words in said
    assert git(folder, "status", "--porcelain") == "M teams.csv"
    spec = opened(commit_all(folder)).spec
    assert (spec.title, spec.rules, spec.schedule.rounds, spec.schedule.start) == ("Mine", "icpc", 12, None)
    assert ([team.name for team in spec.teams], spec.challenges[0].label) == (["Moths"], "Z")
    assert "# Agreed." in (folder / "contest.toml").read_text()


def test_a_domjudge_zip_is_judged_as_it_was_there(tmp_path, folder):
    ini = "name = 'Big sum'\ntimelimit='2'\ncolor='#ff7109'\nshort-name=C\npoints=3\n"
    files = package({"domjudge-problem.ini": ini, "problem.txt": "Add *a* and ```b```.", ".git/config": "[core]"})
    del files["problem.yaml"]
    source = zipped(tmp_path / "download.zip", at("sum", files | {"generators/run": "#!/bin/sh\n", ".timelimit": "7"}))
    assert ".git/" in dome(folder, "import", source).partition("Ignored:")[2]
    assert "The label C is taken" in dome(folder, "import", source, "--name", "again")
    contest = opened(folder)
    own = contest.opened["sum"]
    assert (own.settings.title, own.settings.label, own.settings.colour) == ("Big sum", "C", "#ff7109")
    assert (own.settings.points, own.settings.limits.time) == (3, 2)
    assert own.starter()["statement/problem.md"].text() == "````\nAdd *a* and ```b```.\n````\n"
    assert contest.files["challenges/sum/generators/run"].executable
    assert "All is sound." in dome(folder, "check", "sum")


def test_a_scoring_problem_of_domjudges_scores_as_it_did_there(tmp_path, folder):
    def problem(name, validation, groups):
        files = {"problem.yaml": f"type: scoring\nvalidation: {validation}", "domjudge-problem.ini": "timelimit=1"}
        files |= {f"data/{place}testdata.yaml": "on_reject: continue" for place in ("", "secret/")}
        for group, (keys, numbers) in {"sample": ("", [1]), **groups}.items():
            files |= {f"data/{group}/{n}.{end}": f"{n}\n" for n in numbers for end in ("in", "ans")}
            files |= {f"data/{group}/testdata.yaml": keys} if keys else {}
        return at(name, files)

    groups = {"secret/small": ("accept_score: 10", [2, 3]), "secret/wide": ("accept_score: 30", [4, 5])}
    files = problem("echo", "default", groups) | problem("most", "custom", {"secret/all": ("range: 0 80", [6])})
    files |= {"most/output_validators/v.sh": 'read n; echo "$n" > "$3/score.txt"; exit 42'}
    dome(folder, "import", write(tmp_path / "set", files | {"problems.yaml": "[{id: echo}, {id: most}]"}))
    spec = opened(folder).spec
    assert (spec.rules, [each.points for each in spec.challenges]) == ("points", [40, 80])
    entry = write(tmp_path / "entry", {"main.sh": "read n; echo $((n < 5 ? n : 20))"})
    grades = (dome_json(folder, "grade", f"challenges/{name}", entry, status=1) for name in ("echo", "most"))
    assert [grade["score"] for grade in grades] == [10, 20]


def test_problems_that_differ_in_points_keep_their_weights(tmp_path, folder):
    files = at("hard", package({"domjudge-problem.ini": "points=3"})) | at("easy", package())
    dome(folder, "import", write(tmp_path / "set", files | {"contest.yaml": "penalty_time: 1:05:00.000"}))
    spec = opened(folder).spec
    assert (spec.rules, spec.schedule.penalty_minutes) == ("points", 65)
    rows = [(each.points, each.policy.count, each.policy.penalty) for each in spec.challenges]
    assert rows == [(1, "accepted", "icpc"), (3, "accepted", "icpc")]


def test_our_own_export_gives_all_but_its_problems_and_says_so(tmp_path, folder):
    contest = {"duration": "0:00:51.917", "scoreboard_freeze_duration": "0:00:00.000", "penalty_time": "0:20:00.000"}
    source = write(tmp_path / "export", {"contest.json": json.dumps(contest), "problems.json": '[{"id": "sum"}]'})
    plan = plan_import(read(source), folder, Placeholders(PLAIN, ()))
    assert {key: value for key, value in plan.settings.items() if value} == {
        "rules": "icpc",
        "schedule.duration": "52s",
    }
    assert plan.notes[-1].startswith("The source has no tests for sum, so no problem was imported.")


def test_the_older_files_of_a_contest_are_read_as_windows_saves_them(tmp_path):
    files = {
        "contest.yaml": "name: Old\nduration: '+5:00'\nscoreboard-freeze: 4:00:00\nproblems:\n- short-name: sum\n",
        "groups.tsv": "File_Version\t1\n24\tFirst year\n",
        "teams2.tsv": 'File_Version\t2\n\nnull\t447047\t24\t"Otters"\tLund\tLU\tSWE\tINST-42\n'
        '2\t\t\t"The ""Best"" \\\\o/"\n',
    }
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}
    found = read(write(tmp_path / "old", saved | at("sum", package())))
    assert found.settings == {"title": "Old", "rules": "icpc", "schedule.duration": "5h", "schedule.freeze": "1h"}
    assert json.loads(found.roster.content) == [
        {"id": "447047", "name": '"Otters"', "category": "First year", "organization": "Lund", "icpc_id": "447047"},
        {"id": "2", "name": 'The "Best" \\o/'},
    ]


RULES = "data: {secret: {data: {a: x, b: x, c: {data: [{d: x}, {e: {copy: y}}, {f: x}]}}}}"
ALIASES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{x: *a{n}, y: *a{n}}}\n" for n in range(50))
REFUSED = [
    (package({"problem.yaml": ALIASES}), "aliases stand for"),
    ({"problem.xml": "<problem/>", "tests/01": ""}, "p2d --code A"),
    ({"contest.xml": "", "problems/a/problem.xml": ""}, "Polygon"),
    ({"problem.yaml": "", "generators/generators.yaml": ""}, "bt generate"),
    (package({"generators/generators.yaml": RULES}), "Only 4 of its 5"),
    ({"problem.yaml": "", "data/generator.sh": ""}, "Run its data/generator.sh"),
    ({"notes.txt": ""}, "in no format"),
    (package({"../escape": ""}), "not a path inside it"),
    (package({"/escape": ""}), "not a path inside it"),
    (package({"out": Path(".."), "out/escape": ""}), "out is a file or a link"),
    (package({"a//b": ""}), "cannot name a file"),
    (package({"attachments/key": Path("/etc/passwd")}), "leaves the folder"),
    (package({"attachments/key": Path("../../../contest.toml")}), "leaves the folder"),
    (package({"data/secret/loop": Path(".")}), "circle"),
    (package({"problem.yaml": "type: submit-answer"}), "is not supported"),
    (
        package({"data/secret/9.in": f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"}),
        "LFS",
    ),
    ({"contest.yaml": Path("/etc/passwd")}, "leaves the folder"),
    ({"contest.yaml": "duration: 300"}, 'duration is "300"'),
    ({"contest.yaml": "penalty_time: 0:20:30"}, "should be whole minutes"),
    ({"problems.yaml": "- id: Sum"} | at("sum", package()), "lists Sum, with no folder"),
    ({"problems.yaml": PROBLEMS} | at("sum", package()), "lists two-words, with no folder"),
    ({"contest.yaml": "", "teams.tsv": "teams\t1\n1\t\t\tA\n\n1\t\t\tB\n"}, "teams.tsv, line 4: .* as line 2"),
    (CS_GAMES, "lists adder, with no PUBLIC/"),
    (
        CS_GAMES | at("bugs/adder", adder()) | {"teams_keys/sum.key.pub": KEY[:-9]},
        "teams_keys/sum.key.pub: .*cut short",
    ),
]


def test_what_cannot_be_imported_is_refused_with_its_cause(tmp_path, folder):
    before = snapshot(folder)
    for files, words in REFUSED:
        with pytest.raises(BadInput, match=words):
            plan_import(read(zipped(tmp_path / "source.zip", files)), folder, Placeholders({}, ()))
    assert "Nothing was imported" in dome(folder, "import", tmp_path / "source.zip", status=2)
    with zipfile.ZipFile(damaged := tmp_path / "damaged.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("problem.yaml", "name: Sum")
    damaged.write_bytes(damaged.read_bytes().replace(b"BZh", b"XXX"))
    assert "cannot be read as a zip" in dome(folder, "import", damaged, status=2)
    assert "the contest itself" in dome(folder, "import", folder, status=2)
    assert {path for path, _ in snapshot(folder).items() - before.items() if ".git" not in path.parts} == set()


def test_a_failure_while_writing_leaves_the_contest_as_it_was(tmp_path, folder):
    source = write(tmp_path / "event", CS_GAMES | at("bugs/adder", adder()) | at("bugs/late", adder()))
    plan = plan_import(read(write(source, {"bugs/bugs.json": None})), folder, Placeholders({}, ()))
    write(folder, {"challenges/late/notes.txt": "Written meanwhile.\n"})
    with pytest.raises(OSError, match="not empty"):
        writing.carry_out(plan, folder, "Import")
    assert git(folder, "status", "--porcelain", "--ignored", "--untracked-files") == "?? challenges/late/notes.txt"
    assert os.listdir(folder / "challenges") == ["late"]

    unstageable = zipped(tmp_path / "sum.zip", package({".gitattributes": "*.in working-tree-encoding=UTF-16\n"}))
    assert "UTF-16" in dome(folder, "import", unstageable, status=2)
    assert os.listdir(folder / "challenges") == ["late"]


@pytest.mark.parametrize(
    "text",
    [
        "title = 'x'\n[schedule]\nrounds = 36  # Mine.\n# Below.\n[resources.oxygen]\nloss = 1",
        "\ufefftitle = 'x'  # Mine.\r\n# Below.\r\nschedule = { rounds = 36 }\r\nresources = { oxygen.loss = 1 }\r\n",
        "title = 'x'\nschedule.rounds = 36  # Mine.\nresources.oxygen.loss = 1\n# Below.\n",
        "title = 'x'\n[challenges.a]\n[resources.oxygen]\nloss = 1\n[schedule]\nrounds = 36 # Mine.\n# Below.\n"
        "[challenges.b]\n[resources.water]\n",
    ],
)
def test_settings_are_added_however_the_file_is_typed(text):
    new = {
        "names": "none",
        "schedule.duration": "5h",
        "resources.oxygen.cap": 9,
        "resources.energy.loss": Decimal("2.5"),
    }
    new |= {"challenges.a.label": "A", "challenges.a.limits.time": "2s", "challenges.c.label": "C"}
    result = edited(text.encode(), {"schedule.rounds": None} | new).decode()
    assert flattened(tomllib.loads(result)) == {"title": "x", "resources.oxygen.loss": 1} | new
    assert "# Mine." in result
    assert "# Below." in result
