"""What a team's clone says of the server's programs, and what a team can run there."""

import json
import os
import re

import pytest

from pipeline.kinds.at_home import commands_of
from pipeline.kinds.languages import LANGUAGES
from pipeline.parsing.limits import LimitSettings
from tests.support.commands import dome, dome_json, git, run, until
from tests.support.contests import adder, make_contest, write
from tests.support.servers import Server
from tests.support.tasks import CHECKER, RIGHT, WRONG, kjudge, package

ADD = 'local a, b = io.read("n", "n"); print(a {} b, "")\n'
IN_LUA = {
    "challenge.toml": 'toolchain = ["lua=5.4"]\nrun = "lua src/add.lua"\nbuild = "test ! -e stale"\n',
    "PRIVATE/tests.sh": "diff -b one other\n",
    "PUBLIC/src/add.lua": ADD.format("-"),
    "PRIVATE/src/add.lua": ADD.format("+"),
}


def test_javas_file_is_named_for_its_class():
    [(_, commands)] = commands_of({"java": LANGUAGES["java"]}, "solution", LimitSettings().for_tests())
    assert re.search(r" Main\.java\n.* Main$", commands)


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_languages_commands_name_its_program_and_nothing_of_the_servers(name):
    [(_, commands)] = commands_of({name: LANGUAGES[name]}, "solution", LimitSettings().for_tests())
    assert LANGUAGES[name].needs[0] in commands.split()
    assert not re.search(r"PREPARED|\{\w+\}", commands)


def test_a_clone_names_the_servers_versions_and_runs_the_public_tests(tmp_path):
    def verdicts(name, status):
        return {each["name"]: each["verdict"] for each in dome_json(clone, "grade", name, status=status)["tests"]}

    # Each allowed language would be asked for its version, at each launch.
    one = {"challenge.toml": 'languages = ["python"]'}
    challenges = {"adder": adder(IN_LUA), "sum": package(one), "checked": kjudge(one | {"compare.sh": CHECKER})}
    with Server(make_contest(tmp_path / "contest", challenges=challenges)) as server:
        server.ask("start")
        clone, upstream = server.clone("otters").folder, git(server.repo("otters"), "rev-parse", "upstream")
        # The next launch finds that the host had another version when `sum` was deployed.
        with server.database() as db:
            db.editions.update_many({}, {"$set": {"proved.sum.guide.versions.0.printed": "1.0"}})
            db.client.admin.command("fsync")
        server.stop()
        server.launch()
        until(lambda: "other versions for sum now" in server.log.read_text())
        assert git(server.repo("otters"), "rev-parse", "upstream") == upstream

    readme = (clone / "README.md").read_text()
    [version] = re.findall(r"Judged with lua (5\.4\.\d+)", readme)
    assert f'"lua=={version}"' in (clone / "environment.yml").read_text()
    assert "python3 solution.py" in readme
    assert not re.search(f"secret|{tmp_path}|/.cache/", readme + (clone / ".gitdome.json").read_text())
    for own, word, status in ((version, "same", 0), ("5.4.99", "close", 0), ("5.1.5", "DIFFERENT", 1)):
        programs = write(tmp_path / "bin", {"lua": f"#!/bin/sh\necho Lua {own}\n"})
        path = f"{programs}:{os.environ['PATH']}"
        assert run("sh", clone / "versions.sh", "adder", env={"PATH": path}, status=status).startswith(word)

    assert verdicts("adder", 1) == {"small": "wrong_answer", "zero": "accepted"}
    write(clone, {"adder/src/add.lua": ADD.format("+"), "adder/stale": "", "sum/a.py": WRONG})
    assert verdicts("adder", 0) == {"small": "accepted", "zero": "accepted"}
    assert verdicts("sum", 1) == {"samples/1": "wrong_answer"}
    handed = json.loads((clone / ".gitdome.json").read_text())
    handed["adder"]["versions"][0]["printed"] = "Lua 5.1.5"
    write(clone, {"sum/a.py": RIGHT, ".gitdome.json": json.dumps(handed)})
    assert "1 of 1 public tests pass" in dome(clone, "grade", "sum", clone)
    assert f"the server has lua 5.1.5, and here it is {version}" in dome(clone, "grade", "adder")
    assert "cannot run checked" in dome(clone, "grade", "checked", status=2)
    (clone / ".gitdome.json").unlink()
    assert "This is a team's clone" in dome(clone, "grade", "adder", clone, status=2)
