"""A task is scored by its format's own rules, and a key that is not acted on is refused by name."""

import asyncio
from fractions import Fraction

import pytest

from pipeline.kinds.task import decimals
from pipeline.model.documents import decode, encode
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.model.outcomes import Outcome, Verdict
from tests.support.judging import check, judge, opened, push
from tests.support.tasks import LARGE_ONLY, RIGHT, SMALL_ONLY, kjudge, package

MODERN = "problem_format_version: 2025-09\n"
TIMED = MODERN + "limits: {time_limit: 5}\n"
SECRET, SMALL, LARGE = (f"data/secret/{folder}test_group.yaml" for folder in ("", "small/", "large/"))
GROUPS = {"problem.yaml": TIMED + "type: scoring\n", LARGE: "max_score: 60\n", SMALL: "max_score: 40\n"}
LEGACY = {"problem.yaml": "type: scoring\n", ".timelimit": "5"}
DRAFT = "problem_format_version: 2023-07-draft\ntype: scoring\nlimits: {time_limit: 5}\n"
INI = "domjudge-problem.ini"


def busy(seconds):
    return f"import time\nwhile time.process_time() < {seconds}: pass\n"


def test_the_minimum_counts_the_groups_after_one_that_failed_in_part(run):
    changes = {SECRET: "score_aggregation: min", LARGE: "{max_score: 100, score_aggregation: sum}"}
    files = package(GROUPS | changes | {SMALL: "max_score: 100"})
    assert judge(run, files, LARGE_ONLY + "assert a != 7002").score == 0
    assert judge(run, files, RIGHT + "assert a != 7002").score == 50


def test_a_pass_fail_secret_keeps_what_its_groups_require(run):
    changes = {SECRET: "score_aggregation: pass-fail", SMALL: "{max_score: 40, require_pass: [sample, secret/large]}"}
    assert judge(run, package(GROUPS | changes), RIGHT).score == 100
    assert judge(run, package(GROUPS | changes), RIGHT + "assert a != 1").score == 0


def test_groups_add_up_over_attempts_only_where_the_score_is_their_sum(run):
    changes = LEGACY | {"data/testdata.yaml": "{on_reject: continue, grader_flags: ignore_sample}"}
    for mode, groups in [("sum", {"large": 0, "small": Fraction(1, 2)}), ("max", {})]:
        changes["data/secret/testdata.yaml"] = f"grader_flags: {mode} always_accept"
        assert push(run, package(changes), SMALL_ONLY).groups == groups


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (GROUPS | {SMALL: "{max_score: 40, require_pass: large}"}, "require_pass names large, which is no group"),
        (GROUPS | {LARGE: "{max_score: 60, require_pass: secret/small}"}, "Choose among sample."),
        (GROUPS | {SMALL: "{max_score: 40, require_pass: secret}"}, "require_pass names secret,"),
        (GROUPS | {SMALL: "{max_score: 40, require_pass: secret/small}"}, "require_pass names secret/small,"),
        (GROUPS | {SMALL: "{max_score: 40, require-pass: sample}"}, "Did you mean require_pass?"),
        (GROUPS | {SMALL: "max_score: 41"}, "max_score is 100, and its groups can give 101"),
        (GROUPS | {SMALL: "score_aggregation: sum"}, "secret/small needs a max_score too"),
        (GROUPS | {SMALL: None}, "max_score cannot be shared between tests and groups"),
        (GROUPS | {SMALL: "{max_score: 40, accept_score: 3}"}, "accept_score is not acted on"),
        (GROUPS | {SECRET: "score_aggregation: pass-fail", SMALL: "score_aggregation: sum"}, "since secret is pass"),
        (GROUPS | {"data/secret/huge/test_group.yaml": "max_score: 0"}, "the group has no tests that git keeps"),
        (GROUPS | {"data/sample/test_group.yaml": "max_score: 5"}, "Only data/secret and its groups have it"),
        (GROUPS | {"data/secret/small/1.yaml": "max_score: 5"}, "small/1.yaml: max_score is not acted on"),
        (GROUPS | {"data/testdata.yaml": "on_reject: continue"}, "testdata.yaml, which is read instead"),
        (GROUPS | {"data/secret/test_group.yml": "max_score: 5"}, "must end in .yaml"),
        (GROUPS | {SECRET: "static_validation: true"}, "static_validation is not acted on"),
        (GROUPS | {"problem.yaml": TIMED}, "max_score is not acted on. It is for scoring problems"),
        (GROUPS | {"problem.yaml": "type: scoring"}, "Add `problem_format_version: 2025-09`"),
        (GROUPS | {"data/secret/small/1 copy.in": "", "data/secret/small/1 copy.ans": ""}, "1 copy.in is run here"),
        ({"problem.yaml": DRAFT, "data/secret/small/testdata.yaml": "scoring: {score: 30}"}, "scoring is not acted"),
        ({"problem.yaml": DRAFT, SECRET: "scoring: {aggregation: min}"}, "It is from a draft of the format"),
        ({"problem.yaml": DRAFT, "data/testdata.yaml": "input_validator_flags: x"}, "so each test is worth 1"),
        ({"problem.yaml": DRAFT + "scoring: {objective: min}"}, "scoring.objective is not acted on"),
        (LEGACY | {"data/secret/testdata.yaml": "grader_flags: minn"}, "secret/testdata.yaml: grader_flags: minn"),
        (LEGACY | {"data/secret/testdata.yaml": "max_score: 30"}, "max_score is not acted on"),
        ({"problem.yaml": "{type: scoring, grading: {accept_score: 5}}"}, "grading.accept_score is not acted on"),
        ({"data/testdata.yaml": "accept_score: 5"}, "Add `type: scoring`"),
        ({"data/testdata.yaml": "output_validator_flag: case_sensitive"}, "Did you mean output_validator_flags?"),
        ({"problem.yaml": "time_limit: 2"}, "Did you mean time_limit, under `limits`?"),
        ({"problem.yaml": "limits: {timelimit: 2}"}, "limits.timelimit is not acted on"),
        ({"problem.yaml": "validation: default multipass"}, "Did you mean multi-pass?"),
        ({"problem.yaml": TIMED + "validation: custom"}, "the package has no output validator"),
        ({"output_validators/v.py": ""}, "The output validator is not used"),
        ({"problem.yaml": TIMED, "submissions/submissions.yaml": "x: {use_for_timelimit: no}"}, "use_for_timelimit"),
        ({INI: "timelimit = 2,5"}, 'timelimit = "2,5" is not acted on'),
        ({INI: "timelimit: 2"}, '"timelimit: 2" is not acted on'),
        ({INI: "special_compare = float"}, "special_compare"),
        ({INI: "points = 3"}, "Set `points` in challenge.toml"),
        ({INI: "timelimit = 2".encode("utf-16")}, "may be UTF-16"),
        ({"challenge.toml": "max_score = 5"}, "max_score is for scoring problems"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_is_not_acted_on_is_refused_by_name_but_still_opens(changes, words):
    kind = opened(package(changes)).kind
    with pytest.raises(BadInput) as refusal:
        asyncio.run(kind.grade(Tree({"a.py": File.of(b"")}), True, None))
    assert words in str(refusal.value)


def test_both_forms_of_check_refuse_such_a_key(run):
    files = package(GROUPS | {SMALL: "{max_score: 40, require_pass: large}"})
    for thorough in (False, True):
        [problem] = check(run, files, thorough).problems
        assert problem.startswith(f"{SMALL}: require_pass names large")


def test_a_drafts_key_is_named_where_it_keeps_the_package_from_opening():
    with pytest.raises(BadInput, match="scoring is not acted on"):
        opened(package({"problem.yaml": DRAFT, SMALL: "scoring: {score: 30}"}))


def test_a_score_that_the_package_does_not_ask_for_is_named(run):
    validator = "import sys\nopen(sys.argv[3] + 'score.txt', 'w').write('7')\nsys.exit(42)"
    files = package(
        LEGACY | {"problem.yaml": "{type: scoring, validation: custom}", "output_validators/v.py": validator}
    )
    assert judge(run, files, RIGHT).score == 5
    assert "add `score` to `validation`" in check(run, files, False).problems[0]


def test_groups_that_cannot_reach_the_maximum_get_a_warning(run):
    found = check(run, package(GROUPS | {SMALL: "max_score: 30"}), False)
    assert (found.problems, "scores 90 of 100" in found.warnings[0]) == ((), True)


def test_files_that_the_format_ignores_are_no_tests(run):
    strays = {f"data/secret/{name}.in": "" for name in ("._1", "-old", ".old/1", "small/1_BASE_71")}
    strays |= {"data/invalid_input/1.in": "", "data/invalid_input/testdata.yaml": "max_score: 1"}
    assert len(judge(run, package(strays | {".timelimit": "5"}), RIGHT).tests) == 5
    strays = {"tests/small/._1.in": "x", "tests/.ipynb_checkpoints/1.in": "y", "compare.py~": "", "sol_BASE_7.py": ""}
    found = check(run, kjudge(strays), True)
    assert (found.problems, found.proved[0][:7], len(found.solutions)) == ((), "5 tests", 1)


@pytest.mark.parametrize(
    ("changes", "seconds"),
    [
        ({INI: "name = Sum\ntimelimit = 2.5\ncolor = #ff0000\npoints = 1\nallow_submit = 1\n"}, 2.5),
        ({INI: "\ufefftimelimit='3'\r\n"}, 3),
        ({INI: '; timelimit = 9\ntimelimit = "4" ; seconds'}, 4),
        ({INI: "timelimit = 2", ".timelimit": "\ufeff6\r\n"}, 6),
        ({INI: "name = Sum\rtimelimit = 7\r"}, 7),
        ({INI: "timelimit = 2", "problem.yaml": TIMED}, 5),
    ],
)
def test_domjudges_time_limit_counts_unless_there_is_another(run, changes, seconds):
    found = check(run, package(changes), False)
    assert (found.problems, found.brief.partition(" s ")[0]) == ((), str(seconds))


@pytest.mark.parametrize(
    ("folder", "rules", "seconds"),
    [
        ("wrong_answer", "", 2),
        ("wrong_answer", "wrong_answer: {use_for_time_limit: false}", 1),
        ("mixed", "mixed: {secret/small: {permitted: [AC, WA]}}", 2),
        ("mixed", "mixed: {secret/large: {permitted: [WA]}}", 1),
        ("rejected", "", 1),
    ],
)
def test_a_worked_out_limit_counts_each_solution_where_it_may_not_time_out(run, folder, rules, seconds):
    # It is wrong from the first test on, and slow only on the last.
    source = "if input() == '5 0':\n    " + busy(0.55).replace("\n", "\n    ") + "\nprint(-1)\n"
    changes = {"problem.yaml": MODERN, f"submissions/{folder}/late.py": source, "submissions/submissions.yaml": rules}
    assert check(run, package(changes), False).settled == {"limits": {"time": f"{seconds}.0s"}}


def test_an_expected_score_holds_for_each_group_that_its_glob_matches(run):
    rules = "accepted/sum.py: {'secret/s*': {score: 40}, 'secret/*': {score: [50, 60]}}"
    report = str(check(run, package(GROUPS | {"submissions/submissions.yaml": rules}), True))
    assert "should score 50 to 60 in secret/small, and scores 40" in report
    assert "should score 40" not in report and "in secret/large" not in report


def test_a_kjudge_checker_may_open_its_files_by_name(run):
    test = '[ "$*" = "input expected output" ] && [ -s input ] && cmp -s expected output'
    compare = f"#!/bin/sh\necho; {test} && echo 1 || echo 0\n"
    assert judge(run, kjudge({"compare": compare}), SMALL_ONLY).score == 50


def test_a_share_just_below_one_is_not_accepted(run):
    outcome = push(run, kjudge({"compare": f"#!/bin/sh\necho 0.{'9' * 5000}\n"}), RIGHT)
    assert (outcome.verdict, 0.999 < outcome.fraction < 1) == (Verdict.PARTIAL, True)


def test_a_long_product_has_few_digits(run):
    # Equal tests are run once.
    tests = {f"tests/small/{n}.{end}": "1 1\n" for n in range(3, 301) for end in ("in", "out")}
    settings = 'groups.small = { weight = 1, mode = "product" }\ngroups.large.weight = -1'
    files = kjudge(tests | {"compare": "#!/bin/sh\necho 0.9993333333333333\n", "challenge.toml": settings})
    outcome = push(run, files, RIGHT)
    assert outcome.fraction == pytest.approx(0.9993333333333333**300)
    assert len(str(outcome.fraction)) < 130
    assert decode(Outcome, encode(outcome)) == outcome
    assert judge(run, files, RIGHT).score == pytest.approx(0.9993333333333333**300)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1e-999999999", 0),
        ("1e-" + "9" * 5000, 0),
        ("1e999999999", None),
        ("9" * 5000, None),
        ("0" * 5000 + ".5" + "0" * 5000, Fraction(1, 2)),
        ("0." + "9" * 5000, 1 - Fraction(1, 10**60)),
        ("2.5E+001", 25),
        ("1_0", None),
        ("inf", None),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_number_of_any_length_is_bounded_or_refused(text, number):
    assert decimals.parse(text) == number


def test_a_range_with_a_huge_exponent_is_refused():
    with pytest.raises(BadInput, match="should be two numbers"):
        opened(package(LEGACY | {"data/testdata.yaml": "range: 0 1e999999999"}))


def test_a_glob_with_too_many_choices_is_refused():
    changes = {"problem.yaml": TIMED, "submissions/submissions.yaml": "accepted/{1..99999}.py: {permitted: [AC]}"}
    with pytest.raises(BadInput, match=r"submissions\.yaml: the braces in accepted/"):
        opened(package(changes))
