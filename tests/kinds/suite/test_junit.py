"""Suites in Java, with the real JUnit that Maven fetches."""

import shutil
import subprocess
from pathlib import Path

import pytest

from pipeline.kinds.suite.format import FORMAT
from pipeline.kinds.suite.junit import jars
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.outcomes import Verdict
from pipeline.server import host
from tests.support.contests import write
from tests.support.judging import opened, tree
from tests.support.maven import ASSERTJ, JUNIT_4, has_debian_jars, maven_environment
from tests.support.tasks import pins

HERE = Path(__file__).with_name("junit")
SETTINGS = pins("java") + f'kind = "suite"\nframework = "junit"\ndependencies = ["{ASSERTJ}", "{JUNIT_4}"]\n'


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


SHOP = files_in(HERE / "shop") | {"challenge.toml": SETTINGS + 'limits.time = "2s"\nlimits.memory = "64 MB"\n'}


@pytest.fixture(autouse=True, scope="module")
def java():
    host.fetch_toolchains([opened(SHOP)])


@pytest.fixture(autouse=True)
def mirror(monkeypatch, tmp_path):
    for name, value in maven_environment(tmp_path).items():
        monkeypatch.setenv(name, value)


def try_out(run, entry):
    kind = opened(SHOP).kind
    return run(lambda runner: kind.on_push(kind.entry(tree(entry)), runner, counts=False))


def grade(run, entry):
    """Returns the message of each test that fails, and the names of those that pass."""
    tests = run(lambda runner: opened(SHOP).kind.grade(tree(entry), False, runner)).tests
    failed = {test.name: " ".join(test.notes) for test in tests if test.verdict is not Verdict.ACCEPTED}
    return failed, {test.name for test in tests} - failed.keys()


def test_a_test_that_does_not_compile_costs_only_itself_and_shows_no_source(run):
    failed, passed = grade(run, files_in(HERE / "unfinished"))
    assert failed.keys() == {
        "shop.TillTest::Stacks::push",
        "hidden/shop.SecretTest::discounts",
        "hidden/shop.StackTest::isEmpty",
    }
    # Without its own Stack, the test would have compiled against java.util.Stack, and passed.
    assert "you have no class Stack" in failed["shop.TillTest::Stacks::push"]
    assert "cannot find symbol; symbol:   method discount(int)" in failed["hidden/shop.SecretTest::discounts"]
    assert "4711" not in str(failed)
    assert passed >= {
        "shop.TillTest::each[3]",
        "shop.TillTest::made[1][2]",
        "shop.TillTest::wasDisabled",
        "hidden/shop.SecretTest::prices",
        "hidden/shop.OldTest::prices",
    }


def test_names_and_files_of_the_entry_change_no_test(run):
    failed, passed = grade(run, files_in(HERE / "impostors"))
    assert passed == {"shop.TillTest::Stacks::push", "hidden/shop.StackTest::isEmpty"}
    assert "expected: <2> but was: <-1>" in failed["shop.TillTest::each[1]"]
    assert "your own assertEquals hides" in failed["hidden/shop.SecretTest::prices"]


def test_a_class_of_the_entry_may_have_the_name_of_a_hidden_one(run):
    entry = files_in(HERE / "shop/PRIVATE")
    till = entry["src/shop/Till.java"].decode().rstrip().removesuffix("}")
    entry["src/shop/Till.java"] = till + "static { shop.SecretTest.own(); SecretTest.own(); } }"
    entry["src/shop/SecretTest.java"] = "package shop; public class SecretTest { static void own() {} }"
    failed, passed = grade(run, entry)
    assert not failed
    assert "hidden/shop.SecretTest::prices" in passed


def test_each_way_out_of_a_test_costs_that_test_and_no_other(run):
    entry = files_in(HERE / "shop/PRIVATE") | files_in(HERE / "escapes")
    tests = {test.name: test for test in try_out(run, entry).evidence.tests}
    failed = {name: test.verdict for name, test in tests.items() if test.verdict is not Verdict.ACCEPTED}
    assert failed == {
        "shop.TillTest::each[2]": Verdict.RUNTIME_ERROR,
        "shop.TillTest::made[1][1]": Verdict.TIME_LIMIT,
        "shop.TillTest::each[3]": Verdict.WRONG_ANSWER,
        "shop.TillTest::wasDisabled": Verdict.RUNTIME_ERROR,
    }
    assert len(tests) == 8


def test_an_entry_that_does_not_compile_gets_the_compilers_message(run):
    outcome = try_out(run, {"src/shop/Till.java": "package shop;\nclass Till { int }"})
    assert outcome.verdict is Verdict.BUILD_ERROR
    assert "src/shop/Till.java:2: error" in str(outcome.details)


def test_maven_runs_the_visible_tests_of_the_scaffold_at_home(tmp_path):
    scaffold = FORMAT.variants["junit"]
    folder = write(tmp_path / "marks", {p: f.read() for p, f in opened(files_in(scaffold)).kind.starter().items()})
    shutil.copytree(scaffold / "PRIVATE/src", folder / "src", dirs_exist_ok=True)
    program, environment = jars.maven()
    # Debian has only an older Surefire than the file names.
    options = ["-Dsurefire.version=2.22.3"] if has_debian_jars() else []
    done = subprocess.run([program, "--batch-mode", *options, "test"], cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()[-3000:]
    assert b"Tests run: 2, Failures: 0, Errors: 0, Skipped: 0" in done.stdout


@pytest.mark.parametrize(
    ("dependencies", "said"),
    [
        (["assertj"], "a group, an artifact and one fixed version"),
        (["a:b:LATEST"], "one fixed version"),
        (["a:b:1</version>"], "one fixed version"),
        (["org.junit:junit-bom:5.7.2"], "the oldest that works is 5.8.0"),
        (["org.junit:junit-bom:5.10.0", "org.junit.jupiter:junit-jupiter:5.9.2"], "Keep one version"),
    ],
)
def test_unclear_dependencies_are_refused(dependencies, said):
    with pytest.raises(BadInput, match=said):
        opened(SHOP | {"challenge.toml": f'kind = "suite"\nframework = "junit"\ndependencies = {dependencies}'})


def test_a_library_that_cannot_be_fetched_is_named(monkeypatch, tmp_path):
    write(tmp_path, {"offline/.m2/settings.xml": "<settings><offline>true</offline></settings>"})
    monkeypatch.setenv("MAVEN_OPTS", f"-Duser.home={tmp_path}/offline -XX:TieredStopAtLevel=1")
    kind = opened(SHOP | {"challenge.toml": SETTINGS.replace(ASSERTJ, "no.such:library:1")}).kind
    [is_fetched] = kind.libraries().values()
    with pytest.raises(JudgeError, match=r"(?s)could not fetch JUnit .*, library 1.*offline"):
        is_fetched(True)
    assert not is_fetched(False)
