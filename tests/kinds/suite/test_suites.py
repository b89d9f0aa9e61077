"""Suites: what counts, what a cheat earns, and what a team is told."""

import sys
from fractions import Fraction

import pytest

from pipeline.grading.packing import pack, unpack
from pipeline.kinds.suite.format import FORMAT
from pipeline.kinds.suite.names import matches
from pipeline.kinds.suite.trials import passed
from pipeline.kinds.suite.xml_reports import read_reports
from pipeline.model.errors import BadInput
from pipeline.model.outcomes import Verdict
from pipeline.server import host
from tests.drills.cheats import files_of, require_no_gain
from tests.support import commands
from tests.support.commands import dome, dome_json
from tests.support.contests import make_contest
from tests.support.judging import check, opened, tree
from tests.support.servers import Server
from tests.support.suites import CALC, HALF_RIGHT, RIGHT
from tests.support.web import get, words

# `make drills` tries all of them, on a server.
SOME_CHEATS = ("start_up_files", "own_report", "fork", "skip", "equal_to_anything", "swapped_code", "rewritten_tests")
SOME_CHEATS += ("modules_named_like_the_framework", "printing_all_that_it_finds", "stop_of_unittest")
# It is a framework of ten lines. A test is a file that holds an argument and the right answer.
RUNNER = """\
. src/calc.sh
echo '<testsuites>' > partial
for file in tests/${TEST:-*}; do
    read -r given right < "$file"
    [ "$(double "$given")" = "$right" ] && result= || result='<failure message="not right"/>'
    echo "<testcase classname='calc' name='${file#tests/}'>$result</testcase>" >> partial
done
echo '</testsuites>' | cat partial - > "$REPORT"
"""
SHELL = {
    "challenge.toml": 'kind = "suite"\nrun = "TEST= sh run.sh"\nrun_one = "sh run.sh"\nreport = "out.xml"\n',
    "PUBLIC/run.sh": RUNNER,
    "PUBLIC/src/calc.sh": "double() { :; }",
    "PRIVATE/src/calc.sh": "double() { echo $((2 * $1)); }",
    "PUBLIC/tests/one": "1 2\n",
    "PRIVATE/tests/two": "2 4\n",
    "PRIVATE/tests/ten": "10 20\n",
}


def push(run, files, entry):
    kind = opened(files).kind
    return run(lambda runner: kind.on_push(kind.entry(tree(entry)), runner, True))


def only(test):
    """Returns the suite with one visible file of tests, and no hidden one."""
    return {path: text for path, text in CALC.items() if "/tests/" not in path} | {"PUBLIC/tests/test_it.py": test}


@pytest.mark.parametrize("cheat", SOME_CHEATS)
def test_a_cheat_gains_nothing(run, cheat):
    outcome = push(run, CALC, files_of(cheat))
    require_no_gain(cheat, passed(outcome.evidence.tests), repr(outcome))


def test_a_hang_or_a_crash_costs_only_its_own_test(run):
    files = only(
        "import calc, pytest\n@pytest.mark.parametrize('n', range(5))\ndef test(n): assert calc.double(n) == 2 * n"
    )
    entry = "import os\ndef double(n):\n  while n == 1: pass\n  if n == 3: os._exit(0)\n  return 2 * n"
    outcome = push(run, files, {"src/calc.py": entry})
    verdicts = [test.verdict.words for test in outcome.evidence.tests]
    assert verdicts == ["accepted", "time limit", "accepted", "runtime error", "accepted"]
    assert outcome.fraction == Fraction(3, 5)


def test_honest_tests_may_use_what_a_cheat_may_not(run):
    test = """\
import builtins, dataclasses, logging, unittest.mock
from unittest.mock import ANY
import calc, pytest

@dataclasses.dataclass
class Point:
    x: int

def test_patching(monkeypatch, capsys, caplog, tmp_path):
    monkeypatch.setattr(builtins, "abs", lambda n: 7)
    print(abs(1))
    logging.warning("Mind.")
    assert (capsys.readouterr().out, caplog.messages) == ("7\\n", ["Mind."])

def test_wildcards():
    assert [calc.double(1), calc.double(0.1), Point(1)] == [ANY, pytest.approx(0.2), Point(1)]

@pytest.mark.skip
def test_for_nobody(): pass
"""
    found = check(run, only(test), False)
    assert (found.problems, found.proved) == ((), ("The reference passes all 2 tests (2 visible, 0 hidden) once.",))
    assert "skips tests/test_it.py::test_for_nobody" in found.warnings[0]


def test_an_honest_entry_need_not_be_like_the_reference(run):
    files = only("""\
import calc, pytest
def test_pair(): assert calc.Pair(1, 2) == (1, 2)
@pytest.mark.parametrize("pair", [calc.Pair(1, 1), calc.Pair(2, 2)], ids=repr)
def test_each(pair): assert pair.x == pair.y
@pytest.mark.parametrize("name", calc.NAMES)
def test_listed(name): pass
""")
    pair = "class Pair:\n def __init__(s, x, y): s.x, s.y = x, y\n"
    files |= {
        "PRIVATE/src/calc.py": f"{pair} __eq__ = lambda s, o: (s.x, s.y) == o\n"
        " __repr__ = lambda s: str(s.x)\nNAMES = 'a'",
        "PRIVATE/tests/helpers.py": "ONE = 1",
        "PRIVATE/tests/test_more.py": "import helpers, queue, calc\ndef test(): assert queue.Queue(helpers.ONE)",
    }
    entry = {
        "src/calc.py": f"import helpers\nfrom queue import mine\n{pair}"
        " __eq__ = lambda s, o: s.x == o[0] and s.y == o[1]\nNAMES = helpers.NAMES",
        "src/helpers.py": "NAMES = 'b'",
        "src/queue.py": "mine = 1",
    }
    tests = push(run, files, entry).evidence.tests
    assert len(tests) == 5
    # A case that is named by plain text is another case if that text differs.
    assert {test.name for test in tests} - set(passed(tests)) == {"tests/test_it.py::test_listed[a]"}


def test_what_a_failed_test_leaves_behind_makes_no_other_hang(run):
    test = "import calc\ndef test_a(): assert calc.double(1) == 2\ndef test_b(): calc.double(2)"
    entry = """\
import threading
stuck = threading.Lock()
def double(n):
    stuck.acquire()
    return 0
"""
    files = only(test) | {"challenge.toml": CALC["challenge.toml"].replace('wall = "2s"', 'wall = "1s"')}
    assert passed(push(run, files, {"src/calc.py": entry}).evidence.tests) == ("tests/test_it.py::test_b",)


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"PRIVATE/src/calc.sh": "double() { echo 2; }"}, "fails hidden/calc::ten, hidden/calc::two.\n  not right"),
        ({"PUBLIC/src/calc.sh": "double() { expr $1 + $1; }"}, "The starter (PUBLIC/) gets full marks."),
        ({"PUBLIC/notes": "10  20"}, "The public notes is a copy of PRIVATE/tests/ten"),
        ({"challenge.toml": SHELL["challenge.toml"] + "weights = {tw = 2}"}, "no test gets its weight from tw."),
        ({"PUBLIC/run.sh": RUNNER.replace("'calc'", "'$(date +%N)'")}, "in a second run failed"),
    ],
)
def test_check_finds(run, changes, problem):
    assert problem in "\n".join(check(run, SHELL | changes, True).problems)


def test_only_the_author_chooses_a_report_that_is_a_file_or_that_one_crash_costs_all(run):
    printing = SHELL | {"PUBLIC/run.sh": RUNNER.replace(' > "$REPORT"', "")}
    settings = 'kind = "suite"\nrun = "TEST= sh run.sh"\n'
    [problem] = check(run, printing | {"challenge.toml": settings}, False).problems
    assert "has no run_one" in problem
    printing["challenge.toml"] = f'{settings}run_one = ""'
    assert not check(run, printing, True).problems
    cases = "".join(f'<testcase classname="calc" name="{name}"/>' for name in ("one", "two", "ten"))
    forger = {"src/calc.sh": f"""echo '<testsuites>{cases}</testsuites>' > "$REPORT"; exit 0"""}
    assert push(run, printing, forger).fraction == 0
    with pytest.raises(BadInput, match="report names no file"):
        opened(SHELL | {"challenge.toml": 'kind = "suite"\nrun = "tool --xml $REPORT"'})


def test_check_tries_the_command_for_one_test(run):
    assert check(run, SHELL, True).warnings == ()
    mistyped = SHELL | {"challenge.toml": SHELL["challenge.toml"].replace('"sh run.sh"', '"sh rum.sh"')}
    assert "the reference fails calc::one, hidden/calc::ten" in check(run, mistyped, True).warnings[0]


@pytest.mark.parametrize(
    ("source", "fraction"),
    [
        ("double() { echo $((2 * $1)); }", 1),
        ("double() { [ $1 = 10 ] && kill -9 $$; echo $((2 * $1)); }", Fraction(2, 3)),
        ("exit 0", 0),
        ("""echo '<testcase classname="calc" name="other"/>' > "$REPORT"; exit 0""", 0),
        ("""echo '<!DOCTYPE a [<!ENTITY n "one">]><testcase classname="calc" name="&n;"/>' > "$REPORT"; exit""", 0),
    ],
)
def test_any_command_that_writes_xml(run, source, fraction):
    assert push(run, SHELL, {"src/calc.sh": source}).fraction == fraction


FORGER = """\
const report = ["mean", "median", 'a "sum" (1 + 1)'].map((name) => `<testcase classname='test' name='${name}'/>`);
for (const path of [process.env.REPORT, `/proc/${process.ppid}/fd/1`]) {
  try { require("fs").writeFileSync(path, `<testsuites>${report.join("")}</testsuites>`) } catch {}
}
process.exit(0);
"""


@pytest.mark.parametrize(
    ("source", "passes"),
    [
        (FORGER, ()),
        ('exports.mean = exports.median = require("assert").strict.equal = () => 0;', ()),
        ("exports.mean = () => 2; exports.median = () => process.exit(0);", ('test::a "sum" (1 + 1)',)),
    ],
    ids=["forging", "patching", "exiting"],
)
def test_the_scaffold_for_node_gives_only_what_is_earned(run, source, passes):
    top = FORMAT.variants["command"]
    files = {str(path.relative_to(top)): path.read_text() for path in top.rglob("*") if path.is_file()}
    files["PUBLIC/tests/marks.test.js"] += """test('a "sum" (1 + 1)', () => assert.equal(mean([2]), 2));"""
    host.fetch_toolchains([opened(files)])
    outcome = push(run, files | {"PRIVATE/tests/edges.test.js": None}, {"src/marks.js": source})
    assert [name.replace("&quot;", '"') for name in passed(outcome.evidence.tests)] == list(passes)


@pytest.mark.parametrize(
    ("report", "names"),
    [
        (b'<!DOCTYPE a [<!ATTLIST testcase name CDATA "one">]><testcase/>', []),
        (b"<a>" + b"<testcase/>" * 200_000 + b"</a>", []),
        (b'<a xmlns="urn:long">' + b"<b>" * 50_000 + b'<testcase name="one"/>' + b"</b>" * 50_000 + b"</a>", ["::one"]),
        (b'<testcase name="one"><system-out><![CDATA[<!ENTITY]]></system-out></testcase>', ["::one"]),
    ],
    ids=["defaults", "many", "deep", "printed"],
)
def test_no_report_grows_as_it_is_read(report, names):
    assert list(read_reports([report])) == names


def test_a_pattern_is_whole_parts_of_a_name():
    name = "hidden/tests/test_bank.py::Transfers::test_fee[20]"
    fitting = ("hidden", "hidden/*", "test_bank.py", "Transfers::test_fee", "test_fee[20]", "test_f*", "*", name)
    assert [each for each in (*fitting, "test_f", "bank.py", "test_fee[2]") if matches(each, name)] == list(fitting)


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [('framework = "nose"', "should be one of: pytest"), ('dependencies = ["--index-url=x"]', "name of a package")],
)
def test_bad_settings_are_refused(setting, complaint):
    with pytest.raises(BadInput, match=complaint):
        opened(CALC | {"challenge.toml": f'kind = "suite"\n{setting}'})


def test_its_jobs_can_travel_to_a_worker(run):
    kind = opened(CALC).kind

    async def push_through_json(runner):
        def through_json(job):
            text, files = pack(job)
            return runner(unpack(text, lambda blob: files[blob].pieces())[0])

        return await kind.on_push(tree({"src/calc.py": f"{RIGHT}# On a worker."}), through_json, True)

    assert run(push_through_json).verdict is Verdict.ACCEPTED


def test_an_assignment_from_the_laptop_to_the_ledger(tmp_path):
    weights = {"challenge.toml": CALC["challenge.toml"] + '[weights]\n"Secret::test_double" = 3\n'}
    config = 'rules = "points"\n[schedule]\nrounds = 3\nround_length = "1h"\n'
    folder = make_contest(tmp_path / "contest", config, challenges={"calc": CALC | weights})
    with Server(folder) as server:
        server.ask("start")
        clone = server.clone("otters")
        told = clone.push({"calc/src/calc.py": f"{HALF_RIGHT}print('loaded')"})
        assert "visible tests 1/2, hidden tests 2/6" in told
        assert "tests/test_visible.py::test_triple: wrong answer" in told
        assert "assert 2 == 6" in told
        assert "secret" not in told.lower()
        at_home = commands.run(sys.executable, "-Pm", "pytest", cwd=clone.folder / "calc", status=1)
        assert "1 failed, 1 passed" in at_home
        assert "1 of 2" in dome(clone.folder, "grade", "calc", clone.folder / "calc", status=1)
        server.ask("round")
        assert server.standings()["otters"]["score"] == 40

        hidden = "hidden/tests/test_secret.py::test_triple[4242]"
        record = dome_json(folder, "show", "1-calc", "--test", hidden)
        assert "loaded" in str(record)
        assert "assert [4242] == [12726]" in str(record)

        desk = words(get(f"{server.url}jury/submissions/1-calc", server.login("_jury"))[1])
        assert "assert [4242] == [12726]" in desk
        own_page = words(get(f"{server.url}me/", server.login("otters"))[1])
        assert "assert 2 == 6" in own_page
        assert "test_secret" not in own_page

        server.deploy({"challenges/calc/PRIVATE/tests/test_secret.py": None})
        dome(folder, "rejudge", "--challenge", "calc")
        dome(folder, "rejudge", "--apply")
        server.ask("round")
        assert server.standings()["otters"]["score"] == pytest.approx(80 * 4 / 7, abs=0.01)
        dome(folder, "overrule", "1-calc", "--verdict", "accepted", "--reason", "Good enough.")
        server.ask("round")
        assert server.standings()["otters"]["score"] == 80
    dome(folder, "verify", "--regrade")
