"""`dome battle`, `check`, `grade` and `new`, and the files that configure a task."""

import sys

import pytest

from pipeline.cli import doctor
from pipeline.model.errors import BadInput
from tests.support.battles import DOUBLES, WRITES, classic, modern, program, up_to, zipped
from tests.support.commands import dome, dome_json, run
from tests.support.contests import make_contest, write


def test_three_teams_with_upstreams_flags_and_one_that_does_not_build(tmp_path):
    task = write(tmp_path / "task", classic())
    write(tmp_path, program("a", up_to(20)) | program("b", up_to(5)) | program("c", "", "FROM python:3\nRUN false"))
    solvers = ",".join(str(tmp_path / team) for team in "abc")
    flags = ["--solvers", solvers, "--team_names", "A,B,C", "--rounds", 1, "--points", 50, "--no_overhead_calculation"]
    done = dome_json(tmp_path, "battle", task, *flags, status=1)
    assert done["points"] == {"A": 40, "B": 10, "C": 0}
    own = [fight for fight in done["fights"] if fight["solver"] == "A"]
    assert [fight["size"] for fight in own] == [4, 5, 9, 18, 34, 19, 23, 20, 21]
    assert {(fight["generator"], fight["round"], fight["score"]) for fight in own} == {("B", 1, 1), ("B", 1, 0)}
    assert "line 2: RUN ended with status 1" in done["unbuilt"]["C"][0]


def test_a_package_with_packaged_programs_shows_progress_and_a_table(tmp_path):
    task = {path: text for path, text in modern("[match.battle]\nmaximum_size = 3").items() if "/" not in path}
    zips = {f"{n}.prog": zipped(program(".", script)) for n, script in (("g", WRITES), ("s", DOUBLES))}
    write(tmp_path, {"double.algo": zipped(task), **zips})
    said = dome(
        tmp_path, "battle", "double.algo", "--generators", tmp_path / "g.prog", "--solvers", tmp_path / "s.prog"
    )
    assert "Fight 1: 0 solving for 0" in said
    assert "Round 3\n0          0       3        3        3\n" in said


def test_a_new_battle_is_sound_and_its_starter_can_be_graded(tmp_path):
    dome(tmp_path, "new", "battle", "mine")
    write(tmp_path / "mine", {"challenge.toml": ""})
    said = dome(tmp_path, "check", "mine")
    assert "The starter's programs score 1 at size 4" in said
    assert "! Before this goes into a contest: The task gives a run 30 s" in said
    graded = dome_json(tmp_path, "grade", "mine", tmp_path / "mine/starter")
    assert [(test["name"], test["verdict"]) for test in graded["tests"]] == [
        ("generator", "accepted"),
        ("solver", "accepted"),
    ]


@pytest.mark.parametrize(
    ("task", "words"),
    [
        (classic() | {"__init__.py": "import missing"}, "No module named 'missing'"),
        (classic() | program("solver", "echo s wrong"), "The solver fails at size 4. Its solution fails verify_"),
        (classic("iter_cap = 3"), "iter_cap is 3, below the task's smallest size. Make it 4 or more."),
        (modern() | {"algobattle.toml": 'match.problem = "Other"'}, "The Other problem is not defined"),
    ],
    ids=["import", "solver", "cap", "name"],
)
def test_check_says_what_is_wrong(engine, task, words):
    [problem] = engine.do(lambda run: engine.open(task).check(run, False)).problems
    assert words in problem


@pytest.mark.parametrize(
    ("task", "words"),
    [
        (modern("[match.solver]\ntimout = 3"), r"algobattle.toml: match.solver.timout .* Did you mean timeout\?"),
        (modern('[match.solver]\nspace = "1,5 GB"'), "match.solver.space should be a number of bytes"),
        (modern('[problem]\ndependencies = ["--index-url=x"]'), "should be a package's name"),
        (classic() | {"config.ini": "cpus = 1"}, r"config.ini: .* under \[run_parameters\]"),
        (classic() | {"config.ini": "[run_parameters]\ntimeout_solver = soon"}, "timeout_solver should be a valid num"),
        ({"task.algo": "no zip"}, "task.algo cannot be read as a zip"),
    ],
    ids=["key", "size", "dependency", "section", "number", "zip"],
)
def test_a_bad_file_is_refused(engine, task, words):
    with pytest.raises(BadInput, match=words):
        engine.open(task)


def test_challenge_toml_overrides_the_tasks_own_limits(engine):
    def brief(task):
        return engine.do(lambda run: engine.open(task).check(run, False)).brief

    ini = {"config.ini": "\ufeff[run_parameters]\r\n# seconds\r\ntimeout_solver = 7\r\n  space_solver=500\r\n"}
    assert "30 s and 2 GiB for a generator, 7 s and 500 MiB for a solver" in brief(classic() | ini)
    task = modern('[match.solver]\ntimeout = "00:01:30"\nspace = "1 GiB"') | {
        "challenge.toml": 'limits.memory = "99 MB"'
    }
    assert "20 s and 99 MiB for a generator, 90 s and 99 MiB for a solver" in brief(task)


def test_a_4x_task_gets_its_dependencies(engine, tmp_path, monkeypatch):
    about = {"METADATA": "Metadata-Version: 2.1\nName: dome-sample\nVersion: 1\n", "RECORD": ""}
    about["WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    wheel = {f"dome_sample-1.dist-info/{name}": text for name, text in about.items()} | {"dome_sample.py": ""}
    write(tmp_path, {"dome_sample-1-py3-none-any.whl": zipped(wheel)})
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    task = modern('[problem]\ndependencies = ["dome-sample"]')
    assert engine.push(task | {"problem.py": f"import dome_sample\n{task['problem.py']}"}, {})[0] == "accepted"


def test_doctor_lists_what_a_battle_needs_to_run_offline(tmp_path):
    task = modern('[problem]\ndependencies = ["never-fetched"]') | {"challenge.toml": 'bases.a.toolchain = ["lua=1"]'}
    config = f'[bases.b]\nimage = "sha256:{"0" * 64}"\n'
    folder = make_contest(tmp_path / "contest", config, ["A"], {"double": task})
    rows = doctor.supplies(folder, doctor.challenges(folder), install=False)
    said = {row.name: row.detail for row in rows if row.ok is False}
    assert "lua=1: not fetched yet. Run `dome doctor --install`" in said["toolchain"]
    assert "never-fetched: not fetched yet. Run `dome doctor --install`" in said["libraries"]
    assert "Run `dome unpack`" in said["image"]


def test_without_the_extra_a_4x_task_gets_the_install_command(tmp_path):
    without = "import pipeline.kinds.battle.libraries as b, pipeline.cli.main as m; b._LIBRARY = 'absent'; m.main()"
    said = run(sys.executable, "-c", without, "battle", write(tmp_path, modern()), status=2)
    assert f"needs the extra gitdome[battle]. Install it with: {sys.executable} -m pip install" in said


def test_lists_of_different_lengths_are_refused(tmp_path):
    said = dome(tmp_path, "battle", write(tmp_path, classic()), "--solvers", "a,b", "--team_names", "x", status=2)
    assert "--solvers has 2, --team_names has 1." in said
