"""What a push prints, and what is refused."""

import os
import signal
import sys
from pathlib import Path

import pytest

from pipeline.views.push import not_graded
from tests.support.commands import git, run, until
from tests.support.contests import BUGGED, FIXED, adder, make_contest
from tests.support.servers import Server
from tests.support.web import get

LIMITS = """
[push]
file_size = "100 KB"
files = 200
tree_size = "1 MB"
depth = 6
upload_size = "3 MB"
repository_size = "6 MB"
per_minute = 15
"""
TEAMS = [f"t{number}" for number in range(40)]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    challenges = {"adder": adder(), "other": adder({"PUBLIC/link.txt": Path("README.md")})}
    with Server(make_contest(tmp_path_factory.mktemp("pushes") / "contest", LIMITS, TEAMS, challenges)) as server:
        server.ask("start")
        yield server, iter(TEAMS)


@pytest.fixture
def team(shared):
    """The server, a team that has not pushed yet, and its clone."""
    server, unused = shared
    name = next(unused)
    return server, name, server.clone(name)


def verdict_in_next_round(server, name):
    server.ask("round")
    return next(
        row["verdict"] for row in server.ledger("verdicts") if (row["team"], row["challenge"]) == (name, "adder")
    )


def test_the_starter_has_the_public_files_only_and_links_as_files(team):
    clone = team[2]
    tests = [f"tests/{name}.{end}" for name in ("small", "zero") for end in ("in", "res")]
    assert git(clone.folder, "ls-files", "adder").split() == sorted(
        f"adder/{path}" for path in ("README.md", "src/add.sh", "tests.sh", *tests)
    )
    assert git(clone.folder, "ls-files", "--stage", "other/link.txt").startswith("100644")
    assert "eol=lf" in (clone.folder / ".gitattributes").read_text()


def test_only_what_changed_is_graded_and_what_is_ignored_is_named(team):
    clone = team[2]
    output = clone.push({"adder/src/add.sh": FIXED, "other/tests/small.res": "-1\n", "adderr/src/add.sh": FIXED})
    assert "  ok    adder" in output
    assert "  other  " not in output
    assert "Changed, but not read by grading: other/tests/small.res, adderr/." in output
    assert "Nothing that is graded differs" in clone.push({"adder/README.md": "Notes"})


def test_a_team_that_edits_a_kit_in_its_place_is_told_where_a_bot_goes():
    assert "Copy its files to the top" in list(not_graded(False, ["rps/kits/python/bot.py"]))[-1]
    assert "Copy" not in "".join(not_graded(False, ["rps/README.md", "kits/"]))


def test_a_teams_own_tests_and_scripts_are_not_used(team):
    files = {"adder/src/add.sh": BUGGED + "\n", "adder/tests/small.res": "-1\n", "adder/tests.sh": "#!/bin/sh\n"}
    assert "FAIL  adder      public tests 1/2" in team[2].push(files)


def test_export_ignore_hides_nothing(team):
    assert "  ok  " in team[2].push({"adder/src/add.sh": FIXED, ".gitattributes": "adder export-ignore\n"})


def test_a_try_is_graded_and_never_counts(team):
    server, name, clone = team
    output = clone.push({"adder/src/add.sh": FIXED}, "HEAD:try")
    assert "does not count" in output
    assert "  ok    adder" in output
    assert verdict_in_next_round(server, name) == "wrong_answer"


def test_another_branch_is_told_at_once_what_to_type(team):
    output = team[2].push({"adder/src/add.sh": FIXED}, "HEAD:refs/heads/master")
    assert output == "The branch master is kept, but NOT graded: only main is. Type: git push origin HEAD:main"


def test_the_last_push_counts_whatever_its_date_and_a_force_push_erases_nothing(team):
    server, name, clone = team
    clone.push({"adder/src/add.sh": FIXED})
    first = git(clone.folder, "rev-parse", "HEAD")
    git(clone.folder, "reset", "--hard", "HEAD~")
    git(clone.folder, "commit", "--allow-empty", "-m", "Old", env={"GIT_COMMITTER_DATE": "2001-01-01T00:00:00Z"})
    clone.push(ref="+HEAD:main")
    assert verdict_in_next_round(server, name) == "wrong_answer"
    git(server.repo(name), "gc", "--quiet", "--prune=now")
    assert git(server.repo(name), "show", f"{first}:adder/src/add.sh") == FIXED.strip()


def test_a_team_cannot_see_or_move_our_refs_or_delete_main(team):
    server, name, clone = team
    clone.push({"adder/src/add.sh": FIXED})
    pin = git(server.repo(name), "for-each-ref", "--format=%(refname)", "refs/receipts")
    assert "receipts" not in git(clone.folder, "ls-remote")
    for ref in (f"+HEAD~:{pin}", "HEAD:refs/replace/x", ":main"):
        assert "Refused" in clone.push(ref=ref, status=1)
    assert git(server.repo(name), "rev-parse", pin) == git(clone.folder, "rev-parse", "HEAD")


def test_a_missing_folder_fails_that_challenge_only(team):
    server, name, clone = team
    git(clone.folder, "rm", "-rq", "adder")
    assert "There is no src/ folder" in clone.push({})
    assert verdict_in_next_round(server, name) == "build_error"


def test_windows_line_ends_are_named(team):
    output = team[2].push({".gitattributes": None, "adder/src/add.sh": "read a b\r\necho $((a + b))\r\n"})
    assert "src/add.sh has Windows line ends (CRLF)" in output


def test_escapes_reach_no_screen(team):
    output = team[2].push({"adder/src/add.sh": r"printf '\033[2J\233\r\000'; printf '\033]0;x\007' >&2"})
    assert "FAIL" in output
    assert output.replace("\n", "").isprintable()


def test_a_link_within_the_folder_is_graded_as_its_file(team):
    assert "  ok  " in team[2].push({"adder/src/add.sh": Path("../mine.sh"), "adder/mine.sh": FIXED})


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"adder/big.bin": b"x" * 300_000}, "adder/big.bin is 293 KiB, and the limit for a file is 100 KiB"),
        ({f"node_modules/{n}": "" for n in range(300)}, "more than 200 files and folders"),
        ({f"data/{n}": b"x" * 90_000 for n in range(20)}, "add up to 1.7 MiB, and the limit is 1 MiB"),
        ({"a/b/c/d/e/f/g": ""}, "a/b/c/d/e/f/g is more than 6 levels deep"),
        ({"adder/src/add.sh": Path("/etc/passwd")}, "adder/src/add.sh is a link to /etc/passwd, which leaves"),
        ({"adder/src/add.sh": Path("../../other/src/add.sh")}, "which leaves the folder"),
        ({"adder/src/loop": Path("../src")}, "round in a circle"),
        ({"adder/far": Path("src/../" * 500 + "README.md")}, "or too far"),
        ({f"adder/{n}": Path("README.md") for n in range(101)}, "there are 101 links"),
        ({os.fsdecode(b"adder/src/caf\xe9"): ""}, "not printable UTF-8"),
        ({"adder/src/\x1b[2J": ""}, "adder/src/\\x1b[2J has a name"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_a_refusal_names_the_commit_the_cause_and_the_way_out(team, files, words):
    server, name, clone = team
    before = git(server.repo(name), "rev-parse", "main")
    commit = clone.commit(files)
    output = clone.push(status=1)
    assert f"Refused. In commit {commit[:7]}, " in output
    assert words in output
    assert git(server.repo(name), "rev-parse", "main") == before
    git(clone.folder, "rm", "-rq", "--", *files)
    assert "Counts for round" in clone.push({})


def test_folders_that_passed_before_still_count_toward_the_limits(team):
    clone, many = team[2], {f"first/{n}": "" for n in range(120)}
    assert "Counts for round" in clone.push(many | {f"large/{n}": b"x" * 90_000 for n in range(7)})
    more = {f"larger/{n}": b"y" * 80_000 for n in range(7)}
    assert "the limit is 1 MiB. Remove the large ones, such as large/6" in clone.push(more, status=1)
    assert "Remove some, such as first." in clone.push({f"early/{n}": "" for n in range(120)}, status=1)


def test_the_hooks_pass_on_any_name_unchanged(team):
    # The shell has uses of its own for some of these bytes.
    name = "āĂăĄĆćĈą-%s-$x-`'\""
    assert name in team[2].push({}, ref=f"HEAD:refs/heads/{name}")


def test_a_submodule_is_refused(team):
    clone = team[2]
    git(clone.folder, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},adder/src/lib")
    git(clone.folder, "commit", "-m", "Lib")
    assert "adder/src/lib is a submodule" in clone.push(status=1)


def test_a_tiny_pack_with_a_huge_tree_is_refused(team):
    clone = team[2]
    tree = git(clone.folder, "rev-parse", "HEAD:adder/src")
    for _ in range(4):
        tree = git(clone.folder, "mktree", input="".join(f"040000 tree {tree}\t{n}\n" for n in range(150)).encode())
    commit = git(clone.folder, "commit-tree", tree, "-p", "HEAD", "-m", "Half a billion files")
    assert "more than 200 files" in clone.push(ref=f"{commit}:main", status=1)


def test_a_huge_commit_message_is_refused(team):
    clone = team[2]
    git(clone.folder, "commit", "-q", "--allow-empty", "-F-", input=b"x" * 5_000_000)
    assert "is over 4 MiB" in clone.push(status=1)


def test_a_later_push_replaces_one_that_is_still_being_graded(team):
    clone = team[2]
    stuck = clone.start_push({"adder/src/add.sh": "sleep 100"})
    assert "Received" in stuck.stderr.readline()
    assert "  ok  " in clone.push({"adder/src/add.sh": f"{FIXED}# in time"})
    assert "a later push of yours has replaced it" in stuck.communicate()[1]


def test_a_large_upload_is_refused_with_a_way_out_that_works(team):
    clone = team[2]
    output = clone.push({"adder/src/add.sh": FIXED, "video": os.urandom(5_000_000)}, status=1)
    assert "uploads more than 3 MiB" in output
    git(clone.folder, "reset", "--soft", "origin/main")
    git(clone.folder, "rm", "-r", "--cached", "video")
    git(clone.folder, "commit", "-m", "Again")
    assert "  ok  " in clone.push()


def test_chunked_uploads_work_until_the_repository_is_full(team):
    clone = team[2]
    for status in (0, 0, 1):
        clone.commit({"video": os.urandom(2_500_000)})
        output = clone.push({"video": None}, status=status)
    assert "the limit is 6 MiB" in output


def test_pushing_too_often_is_refused(team):
    clone = team[2]
    for _ in range(15):
        clone.push({})
    assert "The limit is 15 pushes a minute. Push again in" in clone.push({}, status=1)


def test_a_local_push_runs_the_hooks_whatever_the_global_hooks_path(team, tmp_path):
    server, name, clone = team
    (tmp_path / "config").write_text(f"[core]\nhooksPath = {tmp_path}\n")
    clone.commit({"adder/src/add.sh": FIXED})
    line = ["git", "-C", clone.folder, "push", server.repo(name), "main"]
    assert "  ok    adder" in run(*line, env={"GIT_CONFIG_GLOBAL": str(tmp_path / "config")})


def test_a_ref_that_is_moved_by_hand_gets_a_receipt(team):
    server, name, clone = team
    clone.push({"adder/src/add.sh": FIXED}, "HEAD:refs/heads/side")
    git(server.repo(name), "update-ref", "refs/heads/main", "side")
    until(lambda: git(server.repo(name), "for-each-ref", "refs/receipts"), 20)
    assert verdict_in_next_round(server, name) == "accepted"
    assert "moved_ref" in [event["type"] for event in server.ledger("events")]


def test_a_long_job_says_where_its_result_will_be_and_ctrl_c_loses_nothing(team):
    server, name, clone = team
    push = clone.start_push({"adder/src/add.sh": f"sleep 4; {FIXED}", "other/src/add.sh": FIXED})
    lines = []
    while "The result will be at" not in (line := push.stderr.readline()):
        assert line
        lines.append(line)
    os.killpg(push.pid, signal.SIGINT)
    push.communicate()
    assert "Still grading adder" in lines[-1]
    address, token = line.split()[6], server.clone_url(name).split(":")[2].split("@")[0]
    until(lambda: "ok    adder      public tests 2/2" in get(address, (name, token))[1])
    assert get(address)[0] == 401
    assert verdict_in_next_round(server, name) == "accepted"


def test_a_push_is_let_go_when_its_jobs_outlast_the_wait(tmp_path):
    impatient = "import pipeline.pushes.feedback as f, pipeline.cli.main as m; f.WAIT_SECONDS = 3.2; m.main()"
    with Server(make_contest(tmp_path / "contest"), command=[sys.executable, "-c", impatient]) as server:
        server.ask("start")
        assert "It goes on without you." in server.clone("otters").push({"adder/src/add.sh": f"sleep 5; {FIXED}"})
        with server.database() as db:
            assert until(lambda: db.receipts.find_one().get("replies"))["adder"]["outcome"]["verdict"] == "accepted"
