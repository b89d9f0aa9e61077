import re
import sys

from pipeline.sandbox.bubblewrap import program
from pipeline.server.host import namespace_fix
from tests.support.commands import DOME, run
from tests.support.contests import make_contest
from tests.support.ordinary_user import as_ordinary_user


def test_an_ordinary_user_gets_every_promise_and_a_whole_contest(tmp_path):
    tests = ["tests/sandbox/test_promises.py", "tests/sandbox/test_roots.py"]
    tests += ["tests/sandbox/test_shared_files.py"]
    tests += ["tests/rounds/test_contest.py::test_a_whole_contest"]
    options = ["-q", "-p", "no:cacheprovider", "-k", "not watched", "--basetemp", tmp_path / "tmp"]
    output = run(*as_ordinary_user(tmp_path), sys.executable, "-m", "pytest", *options, *tests)
    assert " passed" in output


def test_without_a_cgroup_other_machines_are_not_served(tmp_path):
    folder = make_contest(tmp_path / "contest")
    without_cgroups = "import pipeline.server.host as h, pipeline.cli.main as m; h.find_cgroup = lambda: None; m.main()"
    line = [sys.executable, "-c", without_cgroups, "-C", folder, "serve", "--port", "0"]
    assert "needs a cgroup" in run(*line, "--url", "https://contest.example/", status=2)
    assert not (folder / ".dome").exists()


def test_a_host_that_blocks_user_namespaces_gets_the_fix(tmp_path):
    blocked = [program(), "--unshare-user", "--disable-userns", "--dev-bind", "/", "/"]
    output = run(*as_ordinary_user(tmp_path), *blocked, *DOME, "doctor", status=1)
    assert "FAIL  sandbox" in output
    assert "apparmor_parser" in output
    assert "user.max_user_namespaces" in output
    assert "writable-cgroups=true" in output


def test_the_apparmor_fix_names_the_real_path_whatever_is_in_it(tmp_path):
    (real := tmp_path.resolve() / "Zoë's [disk]").mkdir()
    (tmp_path / "cache").symlink_to(real)
    [command] = re.findall(r"printf .*(?= \| sudo tee)", namespace_fix(tmp_path / "cache/bwrap"))
    path = rf"{real.parent}/Zoë's \[disk\]/bwrap"
    assert run("sh", "-c", command) == f'abi <abi/4.0>, profile gitdome "{path}" flags=(unconfined) {{ userns, }}\n'
