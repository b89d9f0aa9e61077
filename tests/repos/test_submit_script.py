from dataclasses import replace

from pipeline.views.submit_script import submit_script
from tests.support.boards import spec_of
from tests.support.commands import git, run
from tests.support.contests import commit_all, write


def test_one_task_is_submitted_past_a_teammate_and_an_update_but_not_with_another_in_a_merge(tmp_path):
    script = submit_script(spec_of("icpc", 1, 2).challenges).read()
    origin = write(tmp_path / "origin", {"oxygen/README.md": "1", "submit.sh": script})
    git(origin, "init", "--initial-branch=main")
    git(commit_all(origin), "checkout", "-b", "upstream")
    for clone in ("mine", "theirs"):
        git(tmp_path, "clone", "--branch=main", origin, clone)
    mine = write(tmp_path / "mine", {"oxygen/half.py": "def"})

    def submit(clone, path, status=0):
        return run("sh", "submit.sh", path.partition("/")[0], cwd=write(clone, {path: "pass"}), status=status)

    submit(tmp_path / "theirs", "oxygen/theirs.py")
    submit(mine, "lighting/a.py")
    commit_all(write(origin, {"oxygen/README.md": "2"}))
    git(mine, "pull", "--no-rebase", "--no-edit", "origin", "upstream")
    submit(mine, "lighting/b.py")
    assert git(origin, "ls-tree", "--name-only", "main:oxygen").split() == ["README.md", "theirs.py"]

    commit_all(write(origin, {"oxygen/README.md": "3"}))
    git(mine, "pull", "--no-rebase", "--no-commit", "origin", "upstream")
    assert "would submit this too: oxygen" in submit(commit_all(mine), "lighting/c.py", status=1)
    assert git(origin, "ls-tree", "--name-only", "main:lighting").split() == ["a.py", "b.py"]


def test_a_conflict_with_a_teammate_is_not_submitted(tmp_path):
    script = submit_script(spec_of("icpc", 1, 1).challenges).read()
    origin = write(tmp_path / "origin", {"oxygen/a.py": "0\n", "submit.sh": script})
    git(origin, "init", "--initial-branch=main")
    git(commit_all(origin), "checkout", "--detach")
    for clone in ("mine", "theirs"):
        git(tmp_path, "clone", "--branch=main", origin, clone)
    run("sh", "submit.sh", "oxygen", cwd=write(tmp_path / "theirs", {"oxygen/a.py": "1\n"}))
    mine = write(tmp_path / "mine", {"oxygen/a.py": "2\n"})
    for _ in range(2):
        assert "the same part of:\noxygen/a.py" in run("sh", "submit.sh", "oxygen", cwd=mine, status=1)
    assert git(origin, "show", "main:oxygen/a.py").strip() == "1"
    git(write(mine, {"oxygen/a.py": "3\n"}), "add", "oxygen/a.py")
    run("sh", "submit.sh", "oxygen", cwd=mine)
    assert git(origin, "show", "main:oxygen/a.py").strip() == "3"


def test_a_folders_name_wins_over_another_tasks_label(tmp_path):
    first, added = spec_of("icpc", 1, 2).challenges
    script = submit_script([replace(first, label="A"), replace(added, name="a", label="B")]).read()
    origin = write(tmp_path / "origin", {"submit.sh": script})
    git(origin, "init", "--initial-branch=main")
    git(tmp_path, "clone", commit_all(origin), "mine")
    run("sh", "submit.sh", "--try", "a", cwd=write(tmp_path / "mine", {"a/a.py": "", "oxygen/half.py": ""}))
    assert git(origin, "ls-tree", "--name-only", "try").split() == ["a", "submit.sh"]
    run("sh", "submit.sh", "a", "--try", cwd=write(tmp_path / "mine", {"a/a.py": "again"}))
    assert git(origin, "show", "try:a/a.py") == "again"
