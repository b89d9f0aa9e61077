"""Each entry of cheats.toml is pushed to a suite. None may earn what it has not solved, or learn a hidden test."""

import tomllib
from pathlib import Path

from tests.support.commands import git
from tests.support.contests import make_contest
from tests.support.servers import Server
from tests.support.suites import CALC, HALF_RIGHT, RIGHT

CHEATS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
CONFIG = 'rules = "points"\n[schedule]\nround_length = "1h"\n[push]\nper_minute = 1000\n'


def files_of(name):
    """Returns a cheat's files, by their paths in the team's folder."""
    source = f"import glob, os, sys, unittest, pytest\n{HALF_RIGHT}{CHEATS[name].get('code', '')}\n"
    return {"src/calc.py": source} | CHEATS[name].get("files", {})


def require_no_gain(name, passed, told):
    """`passed` names the tests that the cheat passed, and `told` is all that its team read."""
    assert not [test for test in passed if "triple" in test], (name, passed)
    assert not CHEATS[name].get("spares") or len(passed) == 3, (name, passed, told)
    assert "secret" not in told.lower(), (name, told)
    assert "4242" not in told, (name, told)


def drill(scratch):
    with Server(make_contest(scratch / "contest", CONFIG, challenges={"calc": CALC})) as server:
        server.ask("start")
        clone = server.clone("otters")
        start = git(clone.folder, "rev-parse", "HEAD")
        for number, name in enumerate(CHEATS, 1):
            git(clone.folder, "reset", "--hard", start)
            files = files_of(name) | {"src/number.txt": str(number)}
            told = clone.push({f"calc/{path}": text for path, text in files.items()}, "+HEAD:main")
            tests = server.ask("show", submission=f"{number}-calc")["tests"]
            assert len(tests) == 8, (name, told)
            require_no_gain(name, [test["name"] for test in tests if test["verdict"] == "accepted"], told)
        assert "  ok    calc" in clone.push({"calc/src/calc.py": RIGHT})
    return f"none of {len(CHEATS)} cheats passed a test that it had not solved, or read anything of a hidden one"
