"""Every language through the real sandbox. One that this machine lacks is fetched from conda-forge."""

import os
import shutil
import tomllib
from pathlib import Path

import pytest

from pipeline.kinds.languages import LANGUAGES
from tests.support.commands import dome, dome_json
from tests.support.contests import make_contest, write
from tests.support.tasks import RIGHT, grade, kjudge, pins

AWKWARD = tomllib.loads(Path(__file__).with_name("awkward.toml").read_text())["program"]


def require_pascal():
    if not shutil.which("fpc") and not os.environ.get("CI"):
        pytest.skip("conda-forge has no Free Pascal, and installing it takes root.")


def test_every_language_has_an_awkward_program():
    assert {program["language"] for program in AWKWARD} == set(LANGUAGES)


@pytest.mark.parametrize("program", AWKWARD, ids=lambda program: f"{program['language']}: {program['name']}")
def test_an_awkward_correct_program_is_accepted(tmp_path, program):
    name = program["language"]
    if name == "pascal":
        require_pascal()
    files = {".stages": "-deep\n--large\n", "tests/1.in": "ü\n", "tests/1.out": "ü-deepé--largeé\n"}
    files["challenge.toml"] = pins(name) + 'limits = { time = "10s", memory = "256 MB" }'
    source = program["source"].replace("\n", "\r\n").encode(program.get("encoding", "utf-8-sig"))
    report = grade(tmp_path, files, source, program["name"])
    assert (report["verdict"], report["notes"]) == ("accepted", []), report


def test_a_pascal_program_is_started_in_place_of_a_unit_that_sorts_first(tmp_path):
    require_pascal()
    unit = "{ Adds. } (* Twice. *) UNIT adding; interface function sum(a, b: int64): int64;"
    unit += "implementation function sum(a, b: int64): int64; begin sum := a + b end; end."
    program = "{ unit adding; } uses adding; var a, b: int64; begin read(a, b); writeln(sum(a, b)) end."
    files = {"problem.yaml": "name: Sum\n", "data/secret/1.in": "1 2\n", "data/secret/1.ans": "3\n"}
    files |= {"problem_statement/problem.en.md": "Add two numbers.\n"}
    files |= {"submissions/accepted/both/adding.pp": unit, "submissions/accepted/both/solution.pas": program}
    assert "All is sound." in dome(write(tmp_path / "task", files), "check")


def test_a_contest_adds_and_changes_languages_and_doctor_proves_them(tmp_path):
    config = """\
toolchain = ["lua=5.4"]
[languages.awk]
extensions = [".awk"]
run = "awk -f {main}"
proof = "BEGIN { print 42 }"
[languages.shell]
run = "false"
[languages.zig]
extensions = [".zig"]
build = "no-such-zig {main}"
run = "./main"
"""
    folder = make_contest(tmp_path / "contest", config, challenges={"sum": kjudge()})
    write(tmp_path, {"a.awk": "{ print $1 + $2 }", "a.zig": ""})
    assert dome_json(folder, "grade", "sum", tmp_path / "a.awk")["verdict"] == "accepted"
    assert "zig needs `no-such-zig`, which is missing" in dome(folder, "grade", "sum", tmp_path / "a.zig", status=2)
    rows = {row["name"]: row for row in dome_json(folder, "doctor", "--install", status=1)}
    expected = {"git": True, "sandbox": True, "mongodb": True, "toolchain": True, "python": True, "lua": True}
    expected |= {"awk": True, "shell": False, "zig": None}
    assert {name: rows[name]["ok"] for name in expected} == expected
    assert [name for name, row in rows.items() if row["ok"] is False] == ["shell"]
    assert rows["lua"]["detail"].startswith("Lua 5.4")
    assert rows["lua"]["detail"].endswith("(pinned)")


def test_a_pin_that_does_not_exist_is_explained(tmp_path):
    folder = write(tmp_path, kjudge({"challenge.toml": 'toolchain = ["lua=0.1"]', "sol.py": RIGHT}))
    assert "Could not fetch lua=0.1 from conda-forge" in dome(folder, "check", status=2)


def test_a_cache_that_no_sandbox_would_see_is_refused(tmp_path):
    write(tmp_path, {"design.py": "", "challenge.toml": 'toolchain = ["lua=5.4"]', "bot.py": ""})
    env = {"XDG_CACHE_HOME": "/tmp/unused-cache"}
    assert "Set XDG_CACHE_HOME" in dome(tmp_path, "match", tmp_path, tmp_path, tmp_path, status=2, env=env)
