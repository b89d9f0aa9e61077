"""`dome grade` on debug challenges."""

import pytest

from tests.support.commands import dome, dome_json
from tests.support.contests import BUGGED, FIXED, SCRIPT, adder, write


def grade(folder, program, *options, status):
    source = write(folder.parent / "entry", {"add.sh": program})
    return dome_json(folder.parent, "grade", folder, source, "--no-cache", *options, status=status)


def verdicts(report):
    return {test["name"]: test["verdict"] for test in report["tests"]}


def only_one_secret(changes):
    return {
        path: None for path in adder() if "/tests/" in path and "small" not in path and "secret1" not in path
    } | changes


@pytest.mark.parametrize("source", ["PRIVATE", "PRIVATE/src", "PRIVATE/src/add.sh"])
def test_the_fixed_version_is_accepted_in_any_form(challenge, source):
    folder = challenge()
    report = dome_json(folder, "grade", folder, folder / source, "--no-cache")
    assert (report["verdict"], report["score"], report["max_score"]) == ("accepted", 10, 10)
    assert len(report["tests"]) == 9


def test_each_test_gets_its_verdict(challenge):
    report = grade(challenge(), BUGGED, "--jobs", 1, status=1)
    assert (report["verdict"], report["score"]) == ("wrong_answer", 0)
    assert {name for name, verdict in verdicts(report).items() if verdict == "accepted"} == {"zero", "nought"}


@pytest.mark.parametrize(
    ("program", "verdict"),
    [
        ("while :; do :; done", "time_limit"),
        ("while :; do sleep 9 & done", "runtime_error"),
        ("python3 -c 'import time; x = b\"x\" * 500_000_000; time.sleep(9)'", "memory_limit"),
        ("yes", "output_limit"),
    ],
)
def test_misbehaviour_gets_its_verdict(challenge, program, verdict):
    limits = '[limits]\ntime = "1s"\nmemory = "64 MB"\nprocesses = 30\n'
    report = grade(challenge(only_one_secret({"challenge.toml": limits})), program, status=1)
    assert verdicts(report) == {"small": verdict, "secret1": verdict}


def test_the_exit_status_is_ignored(challenge):
    assert grade(challenge(), FIXED + "exit 3\n", status=0)["verdict"] == "accepted"


def test_a_test_sees_its_own_input_and_no_answer(challenge):
    folder = challenge(
        {
            "PUBLIC/data.txt": "shared",
            "PUBLIC/tests/small.args": "-x",
            "PRIVATE/tests/secret1.args": "-y",
            "PRIVATE/tests/secret1.key": "7002",
            "PRIVATE/notes.txt": "7002",
            "PRIVATE/tests/secret1.res": "data.txt src/add.sh tests.sh tests/secret1.args tests/secret1.in\n",
        }
    )
    program = "find * -type f -size +0 ! -path 'out/*' | LC_ALL=C sort | xargs"
    assert verdicts(grade(folder, program, status=1))["secret1"] == "accepted"


def test_a_link_in_place_of_the_output_is_not_followed(challenge):
    folder = challenge(only_one_secret({"PUBLIC/answer": "3\n"}))
    assert verdicts(grade(folder, "ln -sf ../answer out/small.out", status=1))["small"] == "wrong_answer"


def test_it_builds_once_and_never_installs(challenge):
    makefile = (
        "install:\n\ttouch installed\ncompile: bin/add\nbin/add: src/add.sh\n\tmkdir bin; cp $< $@; echo x >> count\n"
    )
    script = SCRIPT.replace("sh src/add.sh", "make compile && test `wc -l < count` = 1 -a ! -e installed && sh bin/add")
    assert grade(challenge({"PUBLIC/Makefile": makefile, "PUBLIC/tests.sh": script}), FIXED, status=0)["score"] == 10


def test_a_build_error_shows_the_compilers_words(challenge):
    report = grade(challenge({"PUBLIC/Makefile": "compile:\n\t@sh -n src/add.sh\n"}), "if then", status=1)
    assert {report["verdict"], *verdicts(report).values()} == {"build_error"}
    assert "src/add.sh" in report["notes"][0]


def test_a_build_cannot_stand_in_the_way_of_the_tests(challenge):
    folder = challenge({"challenge.toml": 'build = "sh src/add.sh build"'})
    program = f'if [ "$1" ]; then touch tests out; rm tests.sh; mkdir tests.sh; exit; fi\n{FIXED}'
    assert grade(folder, program, status=0)["verdict"] == "accepted"


def test_the_private_scripts_diff_is_the_one_that_counts(challenge):
    spaced = 'read a b; echo "$((a + b))  "'
    assert grade(challenge(), spaced, status=1)["verdict"] == "wrong_answer"
    folder = challenge({"PRIVATE/tests.sh": "#!/bin/sh\n# diff -w\nfirejail x\ndiff -ub -- a b\n"})
    assert grade(folder, spaced, status=0)["verdict"] == "accepted"


def test_an_input_may_be_a_folder_and_the_script_may_ignore_its_argument(challenge):
    script = "#!/bin/sh\nfor i in tests/*.in; do n=${i#tests/}; cat $i/* | sh src/add.sh > out/${n%.in}.out; done\n"
    changes = {"PUBLIC/tests.sh": script, "PUBLIC/tests/small.in": None, "PRIVATE/tests/secret1.in": None}
    folder = challenge(only_one_secret(changes))
    write(folder, {"PUBLIC/tests/small.in/a": "1 2\n", "PRIVATE/tests/secret1.in/a": "7001 1\n"})
    assert verdicts(grade(folder, FIXED, status=0)) == {"small": "accepted", "secret1": "accepted"}


def test_commands_in_the_manifest_replace_the_scripts(challenge):
    manifest = 'build = "cp src/add.sh built"\nrun = "test -f $1 && sh built"\n'
    folder = challenge({"challenge.toml": manifest, "PUBLIC/tests.sh": None, "PRIVATE/tests.sh": None})
    assert grade(folder, FIXED, status=0)["verdict"] == "accepted"


def test_a_pinned_toolchain_is_fetched_and_comes_first(challenge):
    folder = challenge({"challenge.toml": 'toolchain = ["lua=5.4"]\nrun = "lua src/add.sh"'})
    program = 'assert(_VERSION == "Lua 5.4"); local a, b = io.read("n", "n"); print(a + b)'
    assert grade(folder, program, status=0)["verdict"] == "accepted"


def test_two_tests_with_one_name_are_both_run(challenge):
    folder = challenge({"PRIVATE/tests/small.in": "4 0\n", "PRIVATE/tests/small.res": "4\n"})
    found = verdicts(grade(folder, BUGGED, status=1))
    assert (found["public/small"], found["small"]) == ("wrong_answer", "accepted")


def test_a_second_grading_is_looked_up_unless_the_cache_is_off(challenge, tmp_path):
    folder = challenge(only_one_secret({}))
    source = write(tmp_path / "entry", {"add.sh": f"od -An -N8 -tx8 /dev/urandom # {tmp_path}"})
    first = dome(folder, "grade", folder, source, status=1)
    write(folder, {"PUBLIC/README.md": "Reworded."})
    assert dome(folder, "grade", folder, source, status=1) == first
    assert dome(folder, "grade", folder, source, "--no-cache", status=1) != first


def test_a_file_that_matches_no_source_is_refused(challenge, tmp_path):
    folder = challenge({"PUBLIC/src/more.sh": ""})
    write(tmp_path, {"mine.sh": FIXED})
    assert "one of src/add.sh, src/more.sh" in dome(folder, "grade", folder, tmp_path / "mine.sh", status=2)
    assert "does not exist" in dome(folder, "grade", folder, tmp_path / "absent", status=2)
