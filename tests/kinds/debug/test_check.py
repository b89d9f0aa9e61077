"""`dome check` on debug challenges."""

import subprocess
from pathlib import Path

import pytest

from tests.support.commands import DOME, dome, dome_json, git
from tests.support.contests import FIXED, SCRIPT, adder, make_contest, write


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ({"PRIVATE/tests/secret2.res": "0\n"}, 1, "passes 8 of 9 tests. Fix it, or the tests that it fails: secret2"),
        ({"PRIVATE/tests/secret2.res": "7004\r\n"}, 1, "Windows line end"),
        ({"PUBLIC/src/add.sh": FIXED}, 1, "passes every public test"),
        ({path: None for path in adder() if "secret" in path}, 1, "No private-only test fails the bugged"),
        ({"PUBLIC/hint": Path("../PRIVATE/src/add.sh")}, 1, "PUBLIC/hint: a link into PRIVATE/"),
        ({"PUBLIC/more": Path("../side"), "side": Path("PRIVATE/tests")}, 1, "a link into PRIVATE/"),
        ({"PUBLIC/passwd": Path("/etc/passwd")}, 2, "PUBLIC/passwd is a link to /etc/passwd, which leaves the folder"),
        ({"PUBLIC/Makefile": "compile:\n\tnitc src/add.nit\n"}, 1, "missing on this machine: nitc"),
        ({"PUBLIC/tests.sh": SCRIPT.replace("\nsh ", "\npep8term ")}, 1, "missing on this machine: pep8term"),
        ({"PUBLIC/Makefile": "compile:\n\t@echo no way; false\n"}, 1, "does not build.\n"),
        ({"PUBLIC/tests.sh": SCRIPT.replace("\n", "\r\n")}, 1, "tests.sh has Windows line ends"),
        ({"PUBLIC/src/aux.c": ""}, 1, "Windows cannot check out the public src/aux.c"),
        ({"PUBLIC/SRC/x": ""}, 1, "SRC and src differ only in case"),
        ({"PUBLIC/tests/small.res": None}, 2, "PUBLIC/tests/ has no .res file for small.in"),
        ({"PUBLIC/tests.sh": SCRIPT.replace("-u", "-w")}, 2, "compares with `diff -w`"),
        ({"challenge.toml": "probes = 0"}, 2, 'challenge.toml: probes should be a whole number from 1 up, or "all"'),
        ({"challenge.toml": "[limits]\ntime = 2"}, 2, "limits.time needs an amount above 0 and a unit"),
        ({"bug.json": '{"score_bonus": "many"}'}, 2, "bug.json: score_bonus needs a number"),
        ({"bug.json": '{"o2_boost": 3, "author": "x"}'}, 2, "o2_boost is not a setting. Did you mean o2boost?"),
        ({"bug.json": "{"}, 2, "bug.json, line 1"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_it_says_what_is_wrong(challenge, changes, status, words):
    assert words in dome(challenge(changes), "check", status=status)


def test_a_fixed_version_that_depends_on_chance_is_caught(challenge):
    changes = {"PRIVATE/src/add.sh": f"[ $(od -An -N1 -tu1 /dev/urandom) -lt 128 ] && exit; {FIXED}"}
    for number in range(30):
        changes |= {f"PRIVATE/tests/t{number}.in": "1 1\n", f"PRIVATE/tests/t{number}.res": "2\n"}
    assert "came out differently" in dome(challenge(changes), "check", status=1)


def test_all_problems_are_listed_at_once(tmp_path):
    challenges = {
        "leaky": adder({"PUBLIC/hint": Path("../PRIVATE/src/add.sh"), "PUBLIC/src/add.sh": FIXED}),
        "empty": {"notes.txt": ""},
        "sound": adder(),
    }
    folder = make_contest(tmp_path, "[challenges.typo]\npoints = 1\n", ["Otters", "otters"], challenges)
    report = dome_json(folder, "check", status=2)
    assert [problem.split(":")[0] for problem in report["problems"]] == [
        "teams.csv, row 3",
        "contest.toml",
        "challenges/empty",
    ]
    assert {row["name"]: len(row["problems"]) for row in report["challenges"]} == {"leaky": 3, "sound": 0}


def test_leftovers_that_git_ignores_are_not_checked(challenge):
    folder = challenge({".gitignore": "bin/\n*.res\n", "PUBLIC/bin/aux.c": ""})
    git(folder, "init", "--quiet")
    git(folder, "add", "--force", "PUBLIC/tests", "PRIVATE/tests")
    assert "All is sound." in dome(folder, "check")


def test_watch_checks_again_after_a_change(challenge):
    folder = challenge()
    line = [*DOME, "check", "--watch"]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watch:
        try:
            assert "All is sound.\n" in list(iter(watch.stdout.readline, "Watching for changes. Ctrl-C stops.\n"))
            write(folder, {"PRIVATE/tests/secret1.res": "0\n"})
            assert watch.stdout.readline().startswith("Preview of adder")
            assert watch.stdout.readline() == "FAIL  adder\n"
        finally:
            watch.terminate()
