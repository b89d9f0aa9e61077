"""The organiser's pushes."""

import subprocess
import time
from datetime import UTC, datetime

from pipeline import bundled
from tests.support.commands import ENV, dome, git, until
from tests.support.contests import BUGGED, FIXED, adder, commit_all, make_contest, under, write
from tests.support.servers import Server, hold_up
from tests.support.tasks import RIGHT, WRONG, kjudge

TITLE = 'title = "Test Dome"\n'


def at(seconds):
    return datetime.fromtimestamp(time.time() + seconds, UTC).isoformat()


def test_a_broken_commit_is_refused_and_the_last_good_one_runs_on(server):
    server.ask("round")
    good = server.ask("status")["version"]
    for files, words in (
        ({"contest.toml": "title = ", "teams.csv": "name\nA\nA"}, ["contest.toml: ", '"A" is in row 2 too']),
        ({"contest.toml": TITLE + 'rules = "points"\n[schedule]\nrounds = 1'}, ["cannot change them", "at least that"]),
        (under("adder", dict.fromkeys(adder()) | kjudge()), ["another kind of challenge"]),
        (under("adder", {"PRIVATE/src/add.sh": BUGGED}), ["The fixed version (PRIVATE/src) passes"]),
    ):
        output = server.deploy(files, status=1)
        assert [each for each in ("Refused.", *words) if each not in output] == []
        git(server.folder, "reset", "--hard", "--quiet", good)
    git(server.folder, "update-index", "--add", "--cacheinfo", "160000", "1" * 40, "challenges/ghost")
    (server.folder / "challenges/ghost").mkdir()
    assert "challenges/ghost lacks its pinned commit 1111111" in server.deploy({}, status=1)
    git(server.folder, "reset", "--hard", "--quiet", good)

    limit = {"contest.toml": TITLE + '[challenges.adder.limits]\ntime = "1s"'}
    assert "is sound, and NOT deployed" in server.deploy(limit, "HEAD:try")
    assert "NOT deployed" in server.deploy({}, "HEAD:master")
    assert "cannot be deleted" in server.deploy({}, ":main", status=1)
    assert server.ask("status")["version"] == good == git(server.state / "contest.git", "rev-parse", "main")
    assert "HEAD has commits that the server does not run" in dome(server.folder, "status")
    assert "challenges.adder.limits.time: from the default to 1s." in server.deploy({})
    assert "HEAD has" not in dome(server.folder, "status")
    server.ask("round")
    assert server.ledger("round", "main~1")["version"] == good != server.ledger("round")["version"]


def test_what_is_taken_out_loses_nothing_and_updates_merge_over_the_teams_work(tmp_path):
    with Server(make_contest(tmp_path / "contest", challenges={"adder": adder(), "spare": adder()})) as server:
        server.ask("start")
        otters = server.clone("otters")
        otters.push({"adder/src/add.sh": FIXED, "spare/src/add.sh": FIXED})
        server.ask("round")
        main = git(server.repo("herons"), "rev-parse", "main")
        gone = under("spare", dict.fromkeys(adder())) | {"teams.csv": "name\nHerons"}
        git(server.folder, "commit", "--allow-empty", "-m", "Take out team: otters", "-m", "Take out challenge: spare")
        output = server.deploy(gone | under("adder", {"PUBLIC/src/add.sh": "read a b; echo $((b - a))\n"}))
        assert "Teams taken out: otters. Their data is kept" in output
        assert "not the right token" in otters.push({}, status=128)
        server.ask("round")
        assert list(server.standings()) == ["herons"]

        server.deploy({"teams.csv": "name\nOtters\nHerons", "contest.toml": TITLE + "[resources.water]\nloss = 0"})
        server.kill()
        server.launch()
        notice = otters.push({})
        assert "  adder/src/add.sh (you both changed it)" in notice
        git(otters.folder, *notice.splitlines()[-1].split()[1:], status=1)
        otters.commit({"adder/src/add.sh": FIXED})
        assert [(otters.folder / name / "src/add.sh").read_text() for name in ("adder", "spare")] == [FIXED, FIXED]
        assert "organisers'" in otters.push(ref="HEAD:upstream", status=1)
        server.ask("round")
        assert (server.standings()["otters"]["score"], server.standings()["otters"]["resources"]["water"]) == (30, 1000)
        assert git(server.repo("herons"), "rev-parse", "main") == main
    assert "follow from the ledger" in dome(server.folder, "verify")


def test_before_the_start_a_deploy_leaves_no_trace_of_the_one_before_and_survives_a_launch(tmp_path):
    with Server(make_contest(tmp_path / "contest", challenges={"adder": adder(), "draft": adder()})) as server:
        first, otters = git(server.folder, "rev-parse", "HEAD"), server.clone("otters")
        assert "from round 1 on" in server.deploy(
            under("draft", dict.fromkeys(adder())) | {"teams.csv": "name\nOtters\nMoths"}
        )
        git(server.folder, "reset", "--hard", "--quiet", first)
        commit_all(write(server.folder, {"notes": "made without that deploy"}))
        server.stop()
        server.launch()
        assert "upstream" not in git(otters.folder, "ls-remote")
        assert "HEAD has commits that the server does not run" in dome(server.folder, "start", status=2)
        git(server.folder, "reset", "--hard", "--quiet", first)
        dome(server.folder, "start")
        otters.pull()
        assert "draft" not in git(otters.folder, "log", "--all", "--stat")
        assert list(server.standings()) == ["moths", "otters"]


def test_a_submodules_commit_comes_by_a_relative_url_or_is_pushed_to_the_server(server, tmp_path):
    origin = write(tmp_path / "second", adder())
    git(origin, "init", "--quiet")
    commit_all(origin)
    (server.folder / "challenges/second").mkdir()

    def pin(url, status=0):
        git(
            server.folder,
            "update-index",
            "--add",
            "--cacheinfo",
            "160000",
            git(origin, "rev-parse", "HEAD"),
            "challenges/second",
        )
        return server.deploy(
            {".gitmodules": f'[submodule "a.b"]\npath = challenges/second\nurl = {url}\n'}, status=status
        )

    assert "New challenge: second." in pin("../second")
    commit_all(write(origin, {"PUBLIC/README.md": "New"}))
    advice = pin("../nowhere", status=1).rpartition("git push ADDRESS ")[2]
    git(origin, "push", server.state / "contest.git", advice)
    assert "second: changed PUBLIC/README.md." in server.deploy({})


def test_a_challenge_opens_at_its_time(server):
    later = under("later", adder({"challenge.toml": f"opens = {at(10**6)}"}))
    assert "later is hidden until" in server.deploy(later)
    clone = server.clone("otters")
    assert "later" not in git(clone.folder, "log", "--all", "--patch")
    assert "not read by grading: later/" in clone.push({"later/notes": ""})
    server.ask("round")
    assert not any(b"later/" in content for content in server.public_files().values())
    server.deploy({"contest.toml": f"{TITLE}[challenges.later]\nopens = {at(2)}"})
    until((server.state / "site/team/otters/later/index.html").exists)
    clone.pull("origin", "upstream")
    assert "  ok    later" in clone.push({"later/src/add.sh": FIXED})


def test_due_dates_late_factors_and_one_teams_extension(tmp_path):
    def config(due):
        tables = (
            f"[challenges.{name}]\ndue = {due}\nlate_factor = {factor}\npoints = 10\n"
            for name, factor in factors.items()
        )
        return 'rules = "points"\n' + "".join(tables)

    def marks():
        return {
            (row["team"], row["challenge"]): row["fraction"]
            for row in server.ledger("verdicts")
            if row["fraction"] != "0"
        }

    factors = {"adder": 0.5, "strict": 0, "sum": 0.25, "exam": 0}
    challenges = {"adder": adder(), "strict": adder(), "sum": kjudge(), "exam": kjudge()}
    right = {"adder/src/add.sh": FIXED, "strict/src/add.sh": FIXED, "sum/a.py": RIGHT, "exam/a.py": RIGHT}
    with Server(make_contest(tmp_path / "contest", config(at(10**6)), challenges=challenges)) as server:
        server.ask("start")
        otters, herons = server.clone("otters"), server.clone("herons")
        assert "a later push earns 50%" in (otters.folder / "README.md").read_text()
        otters.push(right)
        server.deploy({"contest.toml": TITLE + config(at(0))})
        otters.push({"adder/src/add.sh": f"{FIXED}# tidied", "strict/src/add.sh": BUGGED, "sum/a.py": WRONG})
        output = herons.push(right)
        for words in (
            "so this earns 50% of its score",
            "so this does not count",
            "earns 25%",
            "not judged: it was due at",
        ):
            assert words in output
        server.ask("round")
        in_time = {("otters", name): "1" for name in challenges}
        assert marks() == in_time | {("herons", "adder"): "1/2", ("herons", "sum"): "1/4"}

        assert "has no due date" in dome(
            server.folder, "extend", "1d", "--team", "herons", "--challenge", "x", status=2
        )
        dome(server.folder, "extend", "1d", "--team", "herons")
        server.ask("extend", seconds=0, team="herons", challenge="sum")
        server.ask("round")
        assert marks() == in_time | {("herons", name): "1" for name in challenges} | {("herons", "sum"): "1/4"}


def test_only_the_push_that_moves_main_is_deployed(server, tmp_path):
    gate = tmp_path / "gate"
    hold_up(server, "pre-receive", gate)
    commit_all(write(server.folder, {"teams.csv": "name\nOtters\nHerons\nLosers"}))
    line = ["git", "-C", server.folder, "push", ".dome/contest.git", "HEAD:main"]
    with subprocess.Popen(line, env=ENV, stderr=subprocess.PIPE, text=True) as slow:
        until(gate.exists)
        hook = server.state / "shared/hooks/pre-receive"
        write(hook.parent, {hook.name: (bundled.HOOKS / hook.name).read_text()})
        git(server.folder, "reset", "--hard", "--quiet", "HEAD~1")
        server.deploy({"teams.csv": "name\nOtters\nHerons\nWinners"})
        gate.unlink()
        assert "remote rejected" in slow.stderr.read()
    assert server.ask("round")["never_pushed"] == ["otters", "herons", "winners"]

    (server.state / "shared/hooks/post-receive").unlink()
    server.deploy({"teams.csv": "name\nOtters"})
    until(lambda: server.ask("status")["never_pushed"] == ["otters"])


def test_shares_are_of_the_open_challenges_and_a_rejudge_leaves_them_as_they_were(tmp_path):
    start = at(10**6)
    config = f"[schedule]\nstart = {start}\n[resources.oxygen]\nstart = 100\n[challenges.later]\nopens = 3\n"
    with Server(make_contest(tmp_path / "contest", config, challenges={"adder": adder(), "later": adder()})) as server:
        clone, soon = server.clone("otters"), at(2)
        output = server.deploy(
            {"contest.toml": f"{TITLE}{config.replace(start, soon)}due = {start}\n[challenges.adder]\nopens = {soon}"}
        )
        assert "Mind that later is due after the contest ends" in output
        until(lambda: server.ask("status")["open_round"])
        clone.pull()
        assert (clone.folder / "adder/README.md").exists()
        clone.push({"adder/src/add.sh": FIXED})
        levels = [server.ask("round")["teams"][0]["resources"]["oxygen"] for _ in range(3)]
        assert levels == [125, 150, 137.5]
        assert server.ask("preview_rejudge", challenge="adder", team=None, first=1, last=None)["standings"] == []
