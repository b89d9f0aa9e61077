"""Setting up a contest."""

import os
import re
import subprocess
import sys

from pipeline.cli import check
from pipeline.contest.config import read_config
from pipeline.kinds.table import KINDS
from pipeline.repos.disk import hash_file
from tests.support.commands import DOME, dome, dome_json, git, run
from tests.support.contests import adder, commit_all, make_contest, write
from tests.support.servers import Server


def repository(folder, files):
    git(write(folder, files), "init", "--quiet")
    return commit_all(folder)


def test_a_new_contest_with_a_new_challenge_is_sound_and_committed(tmp_path):
    folder = tmp_path / 'Spring "27"'
    nameless = {f"GIT_{who}_{what}": None for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    run("env", *(f"--unset={name}" for name in nameless), sys.prefix + "/bin/dome", "init", folder)
    assert "no challenges" in dome(folder, "check", status=2)
    dome(folder, "new", "debug", "readings")
    assert "All is sound." in dome(folder, "check")
    assert git(folder, "status", "--porcelain") == ""
    assert dome_json(folder, "teams") == [{"id": "otters", "name": "Otters"}, {"id": "herons", "name": "Herons"}]
    assert "is a contest already" in dome(tmp_path, "init", folder, status=2)
    assert "exists already" in dome(folder, "new", "debug", "readings", status=2)
    assert "cannot name a challenge" in dome(folder, "new", "debug", "../up", status=2)
    assert "Choose from: debug, arena, task, battle" in dome(folder, "new", "golf", "x", status=2)


def uncomment(folder):
    config = (folder / "contest.toml").read_text()
    commit_all(write(folder, {"contest.toml": re.sub(r"(?m)^# ", "", config)}))


def test_a_new_course_is_sound_and_so_are_its_commented_examples(tmp_path):
    dome(tmp_path, "init", "--course")
    config = read_config((tmp_path / "contest.toml").read_bytes())
    assert (config.rules, config.names, config.public_statements) == ("points", "aliases", "none")
    assert config.schedule.duration == 12 * 7 * 24 * 3600
    assert (tmp_path / "teams.csv").read_text().startswith("name,student number,e-mail\n")
    assert [team["name"] for team in dome_json(tmp_path, "teams")] == ["Student 1", "Student 2"]
    dome(tmp_path, "new", "debug", "homework-1")
    assert "All is sound." in dome(tmp_path, "check")
    uncomment(tmp_path)
    assert "All is sound." in dome(tmp_path, "check")


def test_check_points_out_a_due_date_that_has_passed(tmp_path):
    folder = make_contest(tmp_path)
    for year, has_passed in ((2020, True), (2090, False)):
        config = f'title = "T"\nrules = "points"\n[challenges.adder]\ndue = {year}-01-11T23:59:00Z\n'
        assert ("That has passed" in dome(write(folder, {"contest.toml": config}), "check")) == has_passed


def test_a_team_is_told_when_no_challenge_is_open_yet(tmp_path):
    folder = make_contest(tmp_path / "contest")
    commit_all(write(folder, {"contest.toml": 'title = "Later"\n[challenges.adder]\nopens = 2\n'}))
    with Server(folder) as server:
        server.ask("start")
        clone = server.clone("otters").folder
        [merging] = re.findall(r"None is open yet.*\n\n(.*)", (clone / "README.md").read_text())
        server.ask("round")
        run("sh", "-c", merging, cwd=clone)
        assert "- `adder/`" in (clone / "README.md").read_text()


def test_usage_lines_mark_what_is_optional_or_repeated_once(tmp_path):
    for command in ("add", "check", "match", "credentials", "grant", "restore"):
        assert not re.search(r"\[\[|\.\.\..\.\.\.", dome(tmp_path, command, "--help").splitlines()[0])


def test_the_help_of_new_names_every_kind(tmp_path):
    assert set(KINDS) <= set(re.findall(r"\w+", dome(tmp_path, "new", "--help")))


def test_the_commented_examples_of_a_new_contest_are_sound(tmp_path):
    dome(tmp_path, "init")
    dome(tmp_path, "new", "debug", "cooling")
    uncomment(tmp_path)
    assert read_config((tmp_path / "contest.toml").read_bytes()).schedule.freeze_after == 30
    assert "All is sound." in dome(tmp_path, "check")


def test_add_makes_a_real_submodule_and_commits_nothing_else(tmp_path):
    folder = make_contest(tmp_path / "contest")
    write(folder, {"draft.txt": "not yet"})
    git(folder, "add", "draft.txt")
    origin = repository(tmp_path / "origin", adder())
    dome(folder, "add", "origin", "sums", cwd=tmp_path)
    assert git(folder, "ls-tree", "HEAD", "challenges/sums").split()[:3] == [
        "160000",
        "commit",
        git(origin, "rev-parse", "HEAD"),
    ]
    assert git(folder, "status", "--porcelain") == "A  draft.txt"

    git(tmp_path, "clone", "--quiet", folder, "copy")
    assert "submodule update --init" in dome(tmp_path / "copy", "check", status=2)
    with Server(tmp_path / "copy") as server:
        server.ask("start")
        assert (server.clone("otters").folder / "sums/README.md").read_text() == "Add two numbers.\n"
    git(tmp_path / "copy", "-c", "protocol.file.allow=always", "submodule", "update", "--init")
    assert "ok    sums" in dome(tmp_path / "copy", "check")


def test_serve_takes_a_submodule_at_its_pinned_commit(tmp_path):
    folder = make_contest(tmp_path / "contest")
    dome(folder, "add", repository(tmp_path / "sums", adder()))
    commit_all(write(folder / "challenges/sums", {"PUBLIC/README.md": "A later draft."}))
    with Server(folder) as server:
        server.ask("start")
        assert (server.clone("otters").folder / "sums/README.md").read_text() == "Add two numbers.\n"


def test_a_failed_add_changes_nothing(tmp_path):
    folder = make_contest(tmp_path / "contest")
    before = sorted(folder.rglob("*"))
    assert "This is not a challenge" in dome(folder, "add", repository(tmp_path / "essay", {"a.txt": ""}), status=2)
    assert "does not exist" in dome(folder, "add", tmp_path / "absent", status=2)
    assert sorted(folder.rglob("*")) == before


def test_a_challenge_can_be_removed_and_added_again(tmp_path):
    folder, origin = make_contest(tmp_path / "contest"), write(tmp_path / "sums", adder())
    assert "is not a git repository yet" in dome(folder, "add", origin, status=2)
    repository(origin, {})
    for _ in range(2):
        dome(folder, "add", origin)
        assert git(folder, "status", "--porcelain") == ""
        assert git(folder, "ls-tree", "HEAD", "challenges/sums").startswith("160000")
        git(folder, "rm", "--quiet", "challenges/sums")
        commit_all(folder)


def test_the_start_is_refused_while_the_server_is_behind_or_the_date_long_past(tmp_path):
    with Server(make_contest(tmp_path / "contest")) as server:
        commit_all(write(server.folder, {"contest.toml": 'title = "T"\nschedule.start = 2020-03-01T09:00:00Z'}))
        assert "the server does not run" in run(*DOME, "start", cwd=server.folder / "challenges", status=2)
    assert "would start at once" in dome(server.folder, "serve", "--port", 0, status=2)


def test_serve_refuses_a_broken_contest_and_leaves_nothing(tmp_path):
    challenges = {"adder": adder({"PUBLIC/Makefile": "compile:\n\tnitc x\n"})}
    folder = make_contest(tmp_path, "[schedule]\nrounds = -1\n", challenges=challenges)
    assert "contest.toml: schedule.rounds" in dome(folder, "serve", "--port", 0, status=2)
    commit_all(write(folder, {"contest.toml": 'title = "T"'}))
    assert "missing on this machine: nitc" in dome(folder, "serve", "--port", 0, status=2)
    assert not (folder / ".dome").exists()


def test_commands_say_what_they_need(tmp_path, server):
    assert "dome init" in dome(tmp_path, "serve", status=2)
    assert "Go to your contest's folder" in dome(tmp_path, "status", status=2)
    assert "No server is running" in dome(make_contest(tmp_path / "idle"), "status", status=2)
    assert "It is in no contest" in dome(tmp_path, "new", "task", "astray")
    assert "absent.csv: No such file" in dome(tmp_path, "teams", "absent.csv", status=2)
    assert "The contest has adder" in dome(server.folder, "check", "addr", status=2)
    assert "Choose another --port" in dome(make_contest(tmp_path / "other"), "serve", "--port", server.port, status=2)


def test_a_source_that_does_not_build_is_told_that_no_test_ran(tmp_path):
    source = write(tmp_path / "team", {"notes.md": ""})
    assert "Build error: no test was run. Score 0 of" in dome(
        tmp_path, "grade", KINDS["arena"].scaffold, source, status=1
    )


def test_a_reader_that_has_gone_changes_no_exit_status():
    printing = (
        "from pipeline.cli import main, terminal; main._run = lambda: terminal.say_file(b'csv') or 0; main.main()"
    )
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as output:
        done = subprocess.run([sys.executable, "-E", "-c", printing], stdout=output, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_watch_goes_on_after_a_file_was_saved_during_a_check(tmp_path, monkeypatch, capsys):
    folder = make_contest(tmp_path / "contest")
    (notes := folder / "notes.md").write_text("first " * 1000)

    def check_once(*arguments):
        if "second" in notes.read_text():
            raise KeyboardInterrupt
        file = hash_file(str(notes))
        notes.write_text("second " * 1000)
        file.read()

    monkeypatch.setattr(check, "once", check_once)
    assert check.watch(folder, [], None, False) == 0
    assert "changed while it was in use. Try again.\nWatching for changes." in capsys.readouterr().err


def test_help_imports_nothing_heavy():
    output = run(sys.executable, "-X", "importtime", sys.prefix + "/bin/dome", "--help")
    assert "credentials" in output
    assert not [name for name in ("pydantic", "pymongo", "pygit2", "aiohttp", "jinja2") if name in output]


def test_grading_a_task_imports_nothing_of_a_server_a_statement_or_another_kind():
    """Imports are a third of the time that it takes on 500 tiny tests."""
    task = KINDS["task"].scaffold
    solution = next(task.glob("submissions/accepted/*"))
    output = run(sys.executable, "-X", "importtime", sys.prefix + "/bin/dome", "grade", task, solution)
    assert "Accepted" in output
    libraries = ("pymongo", "pygit2", "dulwich", "aiohttp", "jinja2", "markdown_it", "rich")
    ours = ("pipeline.contest.contest", "pipeline.model.records", "pipeline.model.statements", "pipeline.statements")
    of_other_kinds = (f"pipeline.kinds.{kind}.settings" for kind in KINDS if kind != "task")
    assert not set(re.findall(r"\| +([\w.]+)$", output, re.MULTILINE)) & {*libraries, *ours, *of_other_kinds}
