"""A correct entry is not rejected for how the tests were saved, and the first `serve` stops on what would reject it."""

import pytest

from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.task.tidying import Tidying
from pipeline.model.files import File
from pipeline.model.outcomes import Verdict
from pipeline.sandbox.toolchains import toolchain
from tests.support.commands import dome
from tests.support.contests import make_contest
from tests.support.judging import check, judge, opened
from tests.support.tasks import RIGHT, kjudge, package

LENGTH = "import sys\nprint(len(sys.stdin.buffer.readline()) - 1)\n"
WORDS = {"sol.py": LENGTH, "tests/sample/1.in": "ab\n", "tests/sample/1.out": "2\n"}


def hidden(given, answer="3\n"):
    return WORDS | {"tests/all/1.in": given, "tests/all/1.out": answer}


@pytest.mark.parametrize("text", ["{}\r\n", "\ufeff{}\n", "\ufeff{}\r\n", "{}\r", "{}\r\r\n", "{}", "{}\r\n\x1a"])
def test_a_test_gives_the_verdict_of_the_clean_file(run, text):
    files = hidden(text.format("abc"), text.format(3))
    assert judge(run, files, LENGTH).verdict is Verdict.ACCEPTED


def test_checkers_and_validators_get_the_clean_files_too(run):
    compare = '#!/bin/sh\ncmp -s "$2" "$3" && [ $(wc -c < "$1") -le 4 ] && echo 1 || echo 0\n'
    assert judge(run, hidden("abc\r\n", "\ufeff3\r\n") | {"compare": compare}, LENGTH).verdict is Verdict.ACCEPTED
    changes = {"problem.yaml": "validator_flags: space_change_sensitive", "data/secret/small/1.ans": "\ufeff7\r\n"}
    assert judge(run, package(changes), RIGHT).verdict is Verdict.ACCEPTED


def test_teams_get_clean_samples():
    starter = opened(hidden("abc\n") | {"tests/sample/1.in": "\ufeffab\r\n"}).kind.starter()
    assert starter["samples/1.in"].read() == b"ab\n"


def test_binary_tests_keep_their_bytes():
    for content in (b"\0\r\n", b"\xef\xbb\xbf\x01\r"):
        assert Tidying(ends_last_line=True).apply(File.of(content)).data == content


def test_a_last_line_stays_unended_if_a_sample_shows_that(run):
    files = hidden("abc", "2") | {"tests/sample/1.in": "abc"}
    assert judge(run, files, LENGTH).verdict is Verdict.ACCEPTED


def test_a_task_about_line_ends_is_told_how_to_keep_them(run):
    files = hidden("ab\r\n")
    assert "set raw_tests = true" in check(run, files, False).problems[0]
    assert not check(run, files | {"challenge.toml": "raw_tests = true"}, False).problems


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (hidden("abc\n", "4\n"), "First rejected: all/1."),
        (hidden("abc\n") | {"tests/sample/1.out": "9\n"}, "fails the sample sample/1"),
        (hidden("abc\n", "3\n".encode("utf-16")) | {"sol.py": None}, "The test all/1 is UTF-16 text"),
        (kjudge({"solutions/floats.py": RIGHT.replace("int,", "float,")}), "solutions/floats.py should get accepted"),
        (kjudge({"compare": "#!/bin/sh\nexit 1\n"}), "The checker ended with status 1"),
        (kjudge({"challenge.toml": 'limits.output = "1 B"'}), "sol.py should get accepted"),
        (package({"data/secret/small/2.ans": "6\n"}), "First rejected: secret/small/2."),
        (package({"include/python3/main.py": "def (", ".timelimit": "5"}), "accepted/sum.py does not build"),
        (kjudge({"challenge.toml": "max_score = 5"}), "max_score is for ICPC packages"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_the_quick_check_finds_what_would_reject_a_correct_entry(run, files, words):
    assert words in check(run, files, False).problems[0]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (kjudge({"solutions/old.py": "print 3"}), "solutions/old.py does not build"),
        (kjudge({"compare": "#!/bin/sh\necho 0.5\n"}), "sol.py should get accepted, and gets partial"),
        (kjudge({"sol.py": None}), "nothing proves the tests"),
        (kjudge({"tests/small/1.in": "3 4 \n"}), "small/1 has a space at the end of an input line"),
        (kjudge({"tests/small/1.in": "3 4\r\n\r\n"}), "small/1 has a blank line at the end"),
        (hidden(b"caf\xe9\n", "4\n"), "all/1 has text that is not UTF-8"),
        (kjudge({"checker.cpp": ""}), "checker.cpp is not used"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_the_quick_check_only_warns_of_the_rest(run, files, words):
    found = check(run, files, False)
    assert not found.problems
    assert [words in warning for warning in found.warnings] == [True]


ENDLESS = "while True: pass\n"
HALF_A_SECOND = {".timelimit": "0.5"}


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (ENDLESS, "gets time limit"),
        ("x = b'x' * (200 << 20)", "gets memory limit"),
        ("print(sum(map(int, raw_input().split())))", "gets runtime error"),
    ],
)
def test_a_solution_that_needs_another_machine_stops_no_launch_while_one_passes(run, source, words):
    changes = {"problem.yaml": "limits: {memory: 64}", "submissions/accepted/other.py": source}
    found = check(run, package(HALF_A_SECOND | changes), False)
    assert not found.problems
    assert words in found.warnings[0]


def test_a_crash_on_some_tests_stops_a_launch(run):
    files = kjudge({"solutions/whole.py": "a, b = map(int, open(0).read().split())\nprint(a + b)"})
    assert "First rejected: small/2." in check(run, files | {"tests/small/2.in": "5 0\nend\n"}, False).problems[0]


def test_a_limit_that_no_solution_meets_stops_a_launch_unless_it_may_assume_pypy(run):
    files = package(HALF_A_SECOND | {"submissions/accepted/sum.py": ENDLESS})
    found = check(run, files, False)
    if toolchain(()).has("pypy3"):
        assert "raise limits.time" in found.problems[0]
    else:
        assert not found.problems
        assert 'pin toolchain = ["pypy3.9"]' in found.warnings[0]
    files |= {"submissions/accepted/sum.py": None, "submissions/accepted/sum.sh": "while :; do :; done"}
    assert "raise limits.time" in check(run, files, False).problems[0]


def test_the_quick_check_leaves_slow_solutions_once_the_task_is_proved(run):
    in_c = '#include <stdio.h>\nint main() { int a, b; scanf("%d%d", &a, &b); printf("%d", a + b); }'
    files = package(HALF_A_SECOND | {"submissions/accepted/sum.py": ENDLESS, "submissions/accepted/z.c": in_c})
    found = check(run, files, False)
    assert (found.problems, found.warnings) == ((), ())
    assert "accepted/sum.py should get accepted" in check(run, files, True).problems[0]


def test_a_limit_that_is_long_for_want_of_pypy_stops_a_launch(run):
    slow = RIGHT + "import time\nwhile a == 5 and time.process_time() < 1.1: pass\n"
    problems = check(run, package({"submissions/accepted/sum.py": slow}), False).problems
    assert any("since accepted/sum.py is slow" in text for text in problems) != toolchain(()).has("pypy3")


def test_no_limit_is_worked_out_without_the_language_of_a_correct_solution(run, monkeypatch):
    monkeypatch.setitem(LANGUAGES, "lua", LANGUAGES["lua"].model_copy(update={"needs": ("no-such-lua",)}))
    files = package({"submissions/accepted/sum.lua": "print(3)"})
    [problem] = check(run, files, False).problems
    assert "cannot be worked out without accepted/sum.lua" in problem
    for choice in (HALF_A_SECOND, {"challenge.toml": 'languages = ["python"]'}):
        assert not check(run, files | choice, False).problems


def test_a_solution_that_hangs_holds_up_the_working_out_of_a_limit_only_once(run, monkeypatch):
    monkeypatch.setattr("pipeline.kinds.task.trials.CALIBRATION_SECONDS", 2.0)
    changes = {"data/testdata.yaml": "on_reject: continue", "submissions/accepted/slow.py": ENDLESS}
    task, verdicts = opened(package(changes)).kind, []

    async def launch(runner):
        async def watched(job):
            result = await runner(job)
            verdicts.extend(test.verdict for test in getattr(result, "tests", ()))
            return result

        return await task.check(watched, False)

    assert not run(launch).problems
    # The limit is worked out first, and then the same job is asked for again, to report on it.
    assert verdicts.count(Verdict.TIME_LIMIT) == 2


@pytest.mark.parametrize("changes", [{"problem.yaml": "tags: [dp]"}, {"domjudge-problem.ini": "short-name = A"}])
def test_a_key_that_only_describes_a_package_stops_no_launch(run, changes):
    assert not check(run, package(changes), False).problems


def test_a_solution_that_takes_most_of_its_groups_limit_gets_a_warning(run):
    slow = RIGHT + "import time\nwhile a == 5 and time.process_time() < 0.6: pass\n"
    files = kjudge({"sol.py": slow, "challenge.toml": 'limits.time = "9s"\ngroups.large = {}\ngroups.small = {}'})
    assert not check(run, files, True).warnings
    files["challenge.toml"] = files["challenge.toml"].replace("small = {}", 'small.limits.time = "1s"')
    [warning] = check(run, files, True).warnings
    assert "on small/2, most of the time limit of 1 s" in warning


def test_the_first_serve_refuses_a_wrong_answer_file(tmp_path):
    folder = make_contest(tmp_path / "contest", challenges={"sum": kjudge({"tests/large/2.out": "1\n"})})
    assert "First rejected: large/2." in dome(folder, "serve", "--port", 0, status=2, timeout=120)
