"""What `dome check` says of a challenge's pins: which to add, and which changed nothing."""

import pytest

from pipeline.contest.idle_pins import idle_pins
from pipeline.kinds.missing import lacks_in
from pipeline.kinds.remedies import older_releases, remedies
from pipeline.model.files import File, Tree
from pipeline.sandbox.toolchains import Toolchain
from pipeline.server import host
from tests.support.commands import dome, dome_json
from tests.support.contests import SCRIPT, adder, make_contest

IMAGE = (f"sha256:{'0' * 64}",)


@pytest.mark.parametrize(
    ("complaint", "pinned", "words"),
    [
        ("./tests.sh: line 5: ruby: command not found", (), 'toolchain = ["ruby"]'),
        ("make: javac: No such file or directory", ("lua=5.4",), 'toolchain = ["lua=5.4", "openjdk"]'),
        ("ModuleNotFoundError: No module named 'scipy.linalg'", (), 'toolchain = ["scipy"]'),
        ("Can't locate Text/CSV.pm in @INC", (), "--include=make,perl,gcc,libc6-dev,libtext-csv-perl stable"),
        ("Can't locate Text/CSV.pm in @INC", ("perl",), "takes the place of `toolchain`"),
        ("sh: 1: /usr/bin/ruby: not found", (), "--include=make,perl,gcc,libc6-dev,ruby stable"),
        ("sh: 1: nodejs: not found", ("nodejs=10",), '`node` in place of `nodejs`, with toolchain = ["nodejs=10"].'),
        ("sh: 1: ruby: not found", IMAGE, "Make the image again, with Debian's ruby too"),
        ("make: nitc: No such file or directory", IMAGE, "apt-file search bin/nitc"),
        ("/usr/bin/ld: cannot find -lgmp", (), "apt-file search libgmp.so"),
    ],
)
def test_what_is_missing_has_its_remedy(complaint, pinned, words):
    scripts = ["# Not ghc.\nperl src/main.pl", "\t$(CC) -o helper helper.c"]
    assert words in "\n".join(remedies(lacks_in([complaint]), pinned, scripts))


def test_a_fixed_version_that_fails_is_told_of_older_releases_and_of_its_own_clock(challenge):
    script = f"{SCRIPT}false && timeout 2 nodejs src/add.js\n"
    said = dome(challenge({"PUBLIC/tests.sh": script, "PRIVATE/src/add.sh": "echo 0"}), "check", status=1)
    assert 'try toolchain = ["nodejs=10"], and call `node` in place of `nodejs`.' in said
    assert "PUBLIC/tests.sh calls `timeout`" in said
    assert not list(older_releases(["node add.js"], ("nodejs=12",)))


def test_a_suite_is_told_its_remedy_too(challenge):
    folder = challenge({"challenge.toml": 'kind = "suite"\nbuild = "PATH=/nowhere; mvn compile"\nrun = "true"'})
    said = dome(folder, "check", status=1)
    assert "It cannot find mvn. Add any file of your own" in said
    assert 'toolchain = ["maven"]' in said


def test_a_pin_that_changed_nothing_is_warned_of(tmp_path):
    def ending_with(lines):
        return adder({"PUBLIC/tests.sh": SCRIPT + lines, "challenge.toml": 'toolchain = ["lua=5.4"]'})

    challenges = {"used": ending_with("lua -v\n"), "unused": ending_with("# lua\ntest -e src/lua\n")}
    folder = make_contest(tmp_path, 'toolchain = ["lua=5.4"]', challenges=challenges | {"not_its_own": adder()})
    found = {each["name"]: each["warnings"] for each in dome_json(folder, "check")["challenges"]}
    assert found["used"] == found["not_its_own"] == []
    [warning] = found["unused"]
    assert warning.startswith("The pin lua=5.4 changed nothing: it brings lua, luac, and the challenge calls nothing")


@pytest.mark.parametrize("called", ["nodejs", "/usr/bin/node", "node"])
def test_a_script_that_calls_the_hosts_copy_is_named(called, monkeypatch):
    host.fetch_toolchain(pinned := ("nodejs=22",))
    monkeypatch.setattr(Toolchain, "has", lambda self, program: program in ("node", "nodejs"))
    sources = Tree({"src/tree.js": File.of(b"let node = root")})
    found = list(idle_pins(pinned, (), {"tests.sh": f"{called} src/tree.js"}, sources))
    warning = f"The pin nodejs=22 changed nothing: tests.sh calls `{called}`, and the host's ran. Call `node`, "
    assert found == ([] if called == "node" else [f"{warning}which the pin brings."])
