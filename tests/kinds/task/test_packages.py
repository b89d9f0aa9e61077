"""ICPC packages, legacy and 2025-09, through `dome grade` and `dome check`."""

from pathlib import Path

import pytest

from tests.support.commands import dome, dome_json
from tests.support.contests import write
from tests.support.tasks import LARGE_ONLY, RIGHT, SMALL_ONLY, WRONG, grade, package, pins

MODERN = "problem_format_version: 2025-09\nlimits:\n  time_limit: 1\n"
ONE_TEST = {path: None for path in package() if "small/1" not in path and path.startswith("data/")}
# It also checks how it is called.
VALIDATOR = """\
import sys
_, given, answer, feedback, *flags = sys.argv
assert feedback.endswith("/")
a, b = map(int, open(given).read().split())
def write(name, text): open(feedback + name, "a").write(str(text))
"""
INTERACTOR = VALIDATOR + "print(a, b, flush=True)\nsys.exit(42 if sys.stdin.readline().strip() == str(a + b) else 43)\n"
LEGACY_GROUPS = {
    "problem.yaml": "type: scoring\n",
    "data/testdata.yaml": "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample\n",
    "data/secret/testdata.yaml": "grader_flags: first_error accept_if_any_accepted\n",
    "data/secret/small/testdata.yaml": "on_reject: break\naccept_score: 30\ngrader_flags: min\n",
    "data/secret/large/testdata.yaml": "accept_score: 35\n",
}


def result(report):
    return report["verdict"], report["score"], report["max_score"]


def test_pass_fail_gives_the_first_failure_and_grade_still_runs_every_test(tmp_path):
    assert result(grade(tmp_path, package(), RIGHT)) == ("accepted", 100, 100)
    report = grade(tmp_path, package(), SMALL_ONLY + "assert a != 5")
    assert result(report) == ("wrong_answer", 0, 100)
    assert list(report["tests"].items()) == [
        ("sample/1", "accepted"),
        ("secret/large/1", "wrong_answer"),
        ("secret/large/2", "wrong_answer"),
        ("secret/small/1", "accepted"),
        ("secret/small/2", "runtime_error"),
    ]


@pytest.mark.parametrize(
    "changes",
    [
        {"problem.yaml": "validator_flags: float_tolerance 0.01"},
        {"data/testdata.yaml": "output_validator_flags: float_absolute_tolerance 1e-2"},
        {"problem.yaml": MODERN, "data/secret/test_group.yaml": "output_validator_args: [float_tolerance, 0.01]"},
        {"problem.yaml": MODERN, "data/secret/small/1.yaml": "output_validator_args: [float_tolerance, '0.01']"},
    ],
)
def test_flags_reach_the_default_validator(tmp_path, changes):
    assert grade(tmp_path, package(ONE_TEST | changes), "print(7.001)")["verdict"] == "accepted"


def test_legacy_scoring(tmp_path):
    assert result(grade(tmp_path, package(LEGACY_GROUPS), SMALL_ONLY)) == ("partial", 30, 100)
    assert result(grade(tmp_path, package(LEGACY_GROUPS), LARGE_ONLY)) == ("partial", 70, 100)
    assert result(grade(tmp_path, package(LEGACY_GROUPS), "print(0)")) == ("wrong_answer", 0, 100)


def test_a_custom_grader_and_a_validators_scores(tmp_path):
    grader = "import sys\nprint('AC', sum(float(line.split()[1]) for line in sys.stdin) * int(sys.argv[1]))\n"
    changes = {
        "problem.yaml": "type: scoring\nvalidation: custom score\n",
        "output_validators/v/check.py": VALIDATOR + "write('score.txt', b / 2)\nsys.exit(42)\n",
        "output_validators/README.md": "",
        "graders/grader.py": grader,
        "data/testdata.yaml": "range: 0 200\n",
        "data/secret/small/testdata.yaml": "grading: custom\ngrader_flags: 10\n",
    }
    assert result(grade(tmp_path, package(changes), RIGHT)) == ("partial", 1 + 0.5 + 20, 200)


def test_the_lowest_score_can_win(tmp_path):
    changes = {
        "problem.yaml": "type: scoring\nvalidation: custom score\ngrading:\n  objective: min\n",
        "output_validators/v.py": VALIDATOR + "write('score.txt', input())\nsys.exit(42)\n",
        "data/testdata.yaml": "range: 2 10\n",
    }
    assert result(grade(tmp_path, package(ONE_TEST | changes), "print(2)"))[:2] == ("accepted", 2)
    assert result(grade(tmp_path, package(ONE_TEST | changes), "print(4)"))[:2] == ("partial", 4)
    changes["data/testdata.yaml"] = "range: -8 0\n"
    assert result(grade(tmp_path, package(ONE_TEST | changes), "print(-8)"))[:2] == ("accepted", -8)


def test_modern_scoring_with_dependencies_and_multipliers(tmp_path):
    changes = {
        "problem.yaml": MODERN + "type: scoring\n",
        "data/secret/large/test_group.yaml": "max_score: 40\n",
        "data/secret/small/test_group.yaml": "max_score: 60\nscore_aggregation: sum\nrequire_pass: secret/large\n",
    }
    assert result(grade(tmp_path, package(changes), SMALL_ONLY)) == ("wrong_answer", 0, 100)
    assert result(grade(tmp_path, package(changes), RIGHT + "assert a != 5")) == ("partial", 70, 100)
    changes["output_validator/v.py"] = VALIDATOR + "if a == 5: write('score_multiplier.txt', 0.5)\nsys.exit(42)\n"
    assert result(grade(tmp_path, package(changes), RIGHT)) == ("partial", 85, 100)
    changes["output_validator/v.py"] = VALIDATOR + "if a == 5: write('score.txt', 31)\nsys.exit(42)\n"
    write(tmp_path / "task", changes)
    assert "does not fit the max_score" in dome(tmp_path, "grade", "task", tmp_path / "entry.py", status=3)


def test_arguments_files_constants_and_included_code(tmp_path):
    changes = {
        "problem.yaml": MODERN + "constants:\n  extra: 4\nlanguages: [python3]\n",
        "data/secret/small/1.yaml": "args: [numbers.txt]",
        "data/secret/small/1.files/numbers.txt": "3",
        "include/python3/main.py": "import sys, entry\nprint(entry.add(int(open(sys.argv[1]).read()), {{extra}}))\n",
    }
    assert grade(tmp_path, package(ONE_TEST | changes), "def add(a, b): return a + b")["verdict"] == "accepted"
    assert "ends in .py" in dome(tmp_path, "grade", "task", write(tmp_path / "c", {"a.c": ""}), status=2)


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        (RIGHT, "accepted"),
        (WRONG, "wrong_answer"),
        ("print(0, flush=True)\nwhile True: print(0)", "wrong_answer"),
        ("input()\nprint(0, flush=True)\ninput()", "wrong_answer"),
        ("raise SystemExit(1)", "runtime_error"),
        ("import os, time\nos.close(1)\ntime.sleep(0.2)\nos._exit(1)", "runtime_error"),
        (RIGHT + "import sys\nsys.stdout.flush()\nsys.exit(1)", "runtime_error"),
        (RIGHT + "print('x' * 3_000_000)", "accepted"),
        ("input()\ninput()", "time_limit"),
        ("while True: pass", "time_limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_interactive_verdicts_in_their_order_of_precedence(tmp_path, source, verdict):
    changes = {"problem.yaml": "validation: custom interactive", "output_validators/v.py": INTERACTOR}
    changes["challenge.toml"] = 'limits = { time = "1s", wall = "2s" }'
    assert grade(tmp_path, package(ONE_TEST | changes), source)["verdict"] == verdict


def test_an_interactor_may_close_its_output_and_its_crash_comes_first(tmp_path):
    closer = INTERACTOR.replace("\nsys.exit(", "\nimport os; os.close(1)\nos._exit(")
    changes = ONE_TEST | {"problem.yaml": MODERN + "type: interactive", "output_validator/v.py": closer}
    assert grade(tmp_path, package(changes), "print(sum(map(int, open(0).read().split())))")["verdict"] == "accepted"
    write(tmp_path, {"task/output_validator/v.py": "exit(0)", "entry.py": "exit(1)"})
    assert "ended with status 0, not 42 or 43" in dome(tmp_path, "grade", "task", tmp_path / "entry.py", status=3)


def test_multi_pass(tmp_path):
    validator = VALIDATOR.replace("a, b = map(int, open(given).read().split())\n", "") + (
        "import os\nsaid = input()\nif os.path.exists(feedback + 'state'): sys.exit(42 if said == '17' else 43)\n"
        "write('state', 1)\nwrite('nextpass.in', said + ' 10')\nsys.exit(42)\n"
    )
    changes = ONE_TEST | {"problem.yaml": MODERN + "type: multi-pass", "output_validator/v.py": validator}
    assert grade(tmp_path, package(changes), RIGHT)["verdict"] == "accepted"
    assert grade(tmp_path, package(changes), WRONG)["verdict"] == "wrong_answer"
    for ending, words in [("42", "more than 2 passes"), ("43", "nextpass.in although it rejected")]:
        write(tmp_path, {"task/output_validator/v.py": VALIDATOR + f"write('nextpass.in', '1 1')\nsys.exit({ending})"})
        assert words in dome(tmp_path, "grade", "task", tmp_path / "entry.py", status=3)


def test_a_validator_with_build_and_run_scripts(tmp_path):
    changes = {"problem.yaml": MODERN, "output_validator/build": "echo 'exit 42' > run\r\nchmod +x run\r\n"}
    assert grade(tmp_path, package(changes), WRONG)["verdict"] == "accepted"


def test_the_stack_is_as_large_as_memory_and_the_slow_header_may_be_included_twice(tmp_path):
    source = """\
#include <bits/stdc++.h>
#include <bits/stdc++.h>
int dive(int n) { volatile char page[4096]; page[0] = 0; return n ? dive(n - 1) + page[0] : 7; }
int main() { std::cout << dive(20000); }
"""
    files = package(ONE_TEST | {"challenge.toml": pins("cpp") + 'limits.time = "5s"'})
    assert grade(tmp_path, files, source, "deep.cpp")["verdict"] == "accepted"


def test_the_time_limit_is_given_or_worked_out(tmp_path):
    busy = "import time\nwhile time.process_time() < {}: pass\n" + RIGHT
    files = package(ONE_TEST | {"submissions/accepted/sum.py": busy.format(0.45)})
    assert grade(tmp_path, files, busy.format(1.5))["verdict"] == "accepted"
    for changes, limit in [
        ({}, 3),
        ({"problem.yaml": "problem_format_version: 2025-09"}, 1),
        ({".timelimit": "2.5\r\n"}, 2.5),
    ]:
        [row] = dome_json(write(tmp_path / "task", changes), "check")["challenges"][0]["solutions"]
        assert (row["time_limit"], row["seconds"]) == (limit, pytest.approx(0.47, abs=0.025))


def test_check_shows_each_solution_and_passes_over_strays(tmp_path):
    changes = LEGACY_GROUPS | {
        "submissions/partially_accepted/small.py": SMALL_ONLY,
        "submissions/wrong_answer/zero/main.py": "print(0)",
        "submissions/run_time_error/fine.py": RIGHT,
        "submissions/accepted/sum.exe": b"MZ\0",
        "submissions/slow_accepted/other.py": "",
        "input_validators/tool": Path("../../elsewhere"),
    }
    output = dome(write(tmp_path, package(changes)), "check", status=1)
    rows = [line.split() for line in output.splitlines() if " of 1 s" in line]
    assert [(row[0], row[-1]) for row in rows] == [
        ("accepted/sum.py", "s"),
        ("partially_accepted/small.py", "s"),
        ("run_time_error/fine.py", "<--"),
        ("wrong_answer/zero", "s"),
    ]
    assert "partial (30)" in output
    assert "Not run, since it is not in one language of this task: accepted/sum.exe." in output
    assert "run_time_error/fine.py should get runtime error, and gets accepted" in output


def test_check_holds_solutions_to_submissions_yaml(tmp_path):
    rules = """\
mixed/{small,other}.py:
  secret/small: {permitted: [AC]}
  secret/large: {required: [WA]}
mixed/other.py:
  score: [0, 10]
"""
    changes = {"problem.yaml": MODERN + "type: scoring", "submissions/submissions.yaml": rules}
    changes |= {"submissions/mixed/small.py": SMALL_ONLY, "submissions/mixed/other.py": SMALL_ONLY}
    changes |= {"submissions/wrong_answer/crash.py": "exit(1)"}
    [report] = dome_json(write(tmp_path, package(changes)), "check", status=1)["challenges"]
    assert [problem.partition(". Fix")[0] for problem in report["problems"]] == [
        "mixed/other.py should score 0 to 10, and scores 50",
        "wrong_answer/crash.py may get only AC, WA, and gets RTE on sample/1",
    ]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"problem.yaml": "name: [x"}, "Fix the YAML there"),
        ({"problem.yaml": "embargo_until: 2025-02-30"}, "Fix the YAML there"),
        ({"problem.yaml": "limits:\n  memory: lots"}, "problem.yaml: limits.memory should be a valid number"),
        ({"problem.yaml": "validation: custom"}, "asks for an output validator, and the package has none"),
        ({"problem.yaml": "validator_flags: float_tolerence 1"}, '"float_tolerence" is not a flag'),
        ({"problem.yaml": MODERN + "type: submit-answer"}, "type submit-answer is not supported"),
        ({"data/secret/small/1.ans": None}, "data/secret/small/ has no .ans file for 1.in"),
        ({"data/secret/small/1.in": Path("gone")}, "data/secret/small/1.in is a link to gone, which does not exist"),
        ({"data/secret/testdata.yaml": "on_reject: stop"}, "data/secret/testdata.yaml: on_reject should be"),
        (
            {"problem.yaml": "type: scoring\nvalidation: custom score", "output_validators/v.py": ""},
            "The score has no upper bound. Set `max_score`",
        ),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_bad_package_says_where_and_what_to_do(tmp_path, changes, words):
    assert words in dome(write(tmp_path, package(changes)), "check", status=2)
