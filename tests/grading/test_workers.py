"""Real workers, behind a real broker, through real pushes."""

import os
import secrets
import shutil
import signal
import sys
from pathlib import Path

import pytest

import pipeline
from pipeline import bundled, conda
from pipeline.model.files import blob_id
from pipeline.sandbox import bubblewrap
from tests.support.arenas import PERFECT_AT_NIM, scaffold
from tests.support.commands import DOME, dome, until
from tests.support.contests import FIXED, adder, commit_all, make_contest
from tests.support.servers import Server
from tests.support.tasks import kjudge
from tests.support.workers import PASSWORD, QUOTED, Valkey, Worker, running, sleeper

PATIENT = {"adder": adder({"challenge.toml": '[limits]\nwall = "5m"\n'})}
LUA = ("lua",)


@pytest.fixture
def broker(tmp_path):
    with Valkey(tmp_path) as valkey:
        yield valkey


def serving(folder, broker, *options):
    return Server(folder, "--jobs", "1", *options, env={"DOME_BROKER_URL": broker.url()})


def stall(clone):
    """Pushes a right entry whose first test sleeps until it is woken. Returns the push, and what it sleeps for."""
    word = f"200.{secrets.randbelow(10**9)}"
    script = f"read a b; [ $a != 1 ] || {{ sleep {word}; }} 2>/dev/null; echo $((a + b))\n"
    return clone.start_push({"adder/src/add.sh": script}), word


def wake(push, word, host):
    """Ends the sleep on that server or worker, and checks that the team hears one verdict."""
    os.kill(sleeper(word, host), signal.SIGKILL)
    assert push.communicate()[1].count("public tests 2/2") == 1


def test_every_kind_runs_on_a_worker_over_tls(tmp_path):
    large = f"7001 1{' ' * 9_000_000}\n"
    challenges = {
        "adder": adder(),
        "sum": kjudge({"tests/large/1.in": large}),
        "moon": kjudge({"challenge.toml": f'toolchain = ["{LUA[0]}"]\n'}),
    }
    config = "[challenges.nim]\nmatches = 10\n[challenges.rps]\nmatches = 10\n[challenges.ballast]\niter_cap = 4\n"
    folder = make_contest(tmp_path / "contest", config, challenges=challenges | {"nim": scaffold("engine")})
    for name in ("rps", "ballast"):
        shutil.copytree(bundled.CHALLENGES / name, folder / "challenges" / name)
    starter = folder / "challenges/ballast/starter"
    programs = {f"ballast/{path.relative_to(starter)}": f"{path.read_text()}# ours\n" for path in starter.glob("*/*")}
    with (
        Valkey(tmp_path, tls=True) as broker,
        serving(commit_all(folder), broker, "--prefer-workers") as server,
        Worker(tmp_path, broker.url(), "far") as worker,
    ):
        server.ask("start")
        # It does not wait for the worker, which has yet to fetch Lua.
        assert "samples 0/1" in server.clone("herons").push({"moon/sum.lua": "print(0)"}, "HEAD:try")
        until(lambda: worker.said("Proved lua") and server.log.read_text().endswith("offers 1 slot.\n"))
        entries = {
            "adder/src/add.sh": f"{FIXED}# ours",
            "sum/sum.c": '#include <stdio.h>\nint main() { int a, b; scanf("%d %d", &a, &b); printf("%d", a + b); }',
            "moon/sum.lua": 'print(io.read("n") + io.read("n"))',
            "nim/MyBot.py": PERFECT_AT_NIM,
            "rps/bot.py": (folder / "challenges/rps/kits/python/bot.py").read_text() + "# ours\n",
        }
        assert server.clone("otters").push(entries | programs).count("  ok  ") == 6
        assert "  ok  " in server.clone("herons").push(programs)
        assert server.ask("round")["judge_errors"] == {}
        verdicts = {row["challenge"]: row["verdict"] for row in server.ledger("verdicts") if row["team"] == "otters"}
        assert [verdicts[name] for name in challenges] == ["accepted"] * 3

        assert "gave no result" not in server.log.read_text()
        came = {path.name for path in (worker.cache / "worker/files").iterdir()}
        assert came >= {blob_id(text.encode()) for text in (large, *entries.values(), *programs.values())}
        ours, theirs = conda.prefix(LUA), worker.cache / "programs" / conda.prefix(LUA).name
        assert sorted(os.listdir(theirs / "conda-meta")) == sorted(os.listdir(ours / "conda-meta"))
        assert any((server.state / "attachments").iterdir())
        # What the worker built has reached the server.
        assert any(b"\x7fELF" in path.read_bytes() for path in (server.state / "builds").iterdir())
        # But not what may hold the path of its own Lua.
        assert not any(b"io.read" in path.read_bytes() for path in (server.state / "builds").iterdir())
        for log in (server.log, worker.log):
            assert "s3cret" not in log.read_text()


def test_a_killed_worker_and_a_hung_one_lose_nothing_and_double_nothing(tmp_path, broker):
    with (
        serving(make_contest(tmp_path / "contest", challenges=PATIENT), broker, "--prefer-workers") as server,
        Worker(tmp_path, broker.url(), "killed") as killed,
    ):
        server.ask("start")
        killed.joins(server)
        first, first_word = stall(server.clone("otters"))
        sleeper(first_word, killed)
        with Worker(tmp_path, broker.url(), "hung") as hung:
            hung.joins(server)
            second, second_word = stall(server.clone("herons"))
            late = sleeper(second_word, hung)
            hung.process.send_signal(signal.SIGSTOP)
            killed.process.kill()
            killed.process.wait()

            def wake_on_the_server():
                for word in (first_word, second_word):
                    for pid, above in running(word).items():
                        if server.process.pid in above:
                            os.kill(pid, signal.SIGKILL)
                return first.poll() is not None and second.poll() is not None

            try:
                until(wake_on_the_server)
                os.kill(late, signal.SIGKILL)
            finally:
                hung.process.send_signal(signal.SIGCONT)
            assert [push.communicate()[1].count("public tests 2/2") for push in (first, second)] == [1, 1]
            assert not running(first_word)
            hung.joins(server, times=2)
            assert server.ask("round")["judge_errors"] == {}
        assert [team["score"] for team in server.standings().values()] == [10, 10]
        assert "A job failed" not in server.log.read_text()


def test_jobs_are_stopped_and_survive_the_broker(tmp_path, broker):
    broker.kill()
    with serving(make_contest(tmp_path / "contest", challenges=PATIENT), broker) as server:
        server.ask("start")
        otters, herons = server.clone("otters"), server.clone("herons")
        assert "public tests 2/2" in otters.push({"adder/src/add.sh": f"{FIXED}# with no broker"})
        with Worker(tmp_path, broker.url(), "one") as worker:
            broker.launch()
            worker.joins(server)
            # The server's own core goes first, and the worker takes what is left.
            held, held_word = stall(otters)
            sleeper(held_word, server)
            replaced, word = stall(herons)
            sleeper(word, worker)
            newer, newer_word = stall(herons)
            sleeper(newer_word, worker)
            until(lambda: not running(word))
            assert "public tests" not in replaced.communicate()[1]

            broker.kill()
            until(lambda: not running(newer_word))
            broker.launch()
            wake(newer, newer_word, worker)
            wake(held, held_word, server)

            assert server.ask("round")["judge_errors"] == {}
        until(lambda: "Worker one has left" in server.log.read_text())
        assert [team["score"] for team in server.standings().values()] == [10, 10]


def replacing(program, by):
    """A `dome` that sees another file in place of that program."""
    real = Path(shutil.which(program, path="/usr/bin")).resolve()
    return [bubblewrap.program(), "--die-with-parent", "--dev-bind", "/", "/", "--ro-bind", by, real, *DOME]


def test_a_worker_that_differs_or_is_broken_costs_no_team(tmp_path, broker):
    with serving(make_contest(tmp_path / "contest"), broker, "--prefer-workers") as server:
        server.ask("start")
        otters = server.clone("otters")
        with Worker(tmp_path, broker.url(), "odd", "--without", "*", command=replacing("make", "/bin/false")) as odd:
            until(lambda: "has another version of the program make" in server.log.read_text(), 120)
            assert "public tests 2/2" in otters.push({"adder/src/add.sh": f"{FIXED}# odd"})
            assert "offers 1 slot" not in server.log.read_text()
            assert not any((odd.cache / "worker/files").iterdir())
            odd.process.kill()
            odd.process.wait()

        with Worker(tmp_path, broker.url(), "broken") as broken:
            broken.joins(server)
            shutil.rmtree(broken.cache / "worker/files")
            for number in range(3):
                assert "public tests 2/2" in otters.push({"adder/src/add.sh": f"{FIXED}# {number}"})
            assert server.ask("round")["judge_errors"] == {}
            assert server.log.read_text().count("Worker broken gave no result") == 3
        assert "A job failed" not in server.log.read_text()


def test_another_contest_and_another_version_are_refused(tmp_path, broker):
    first, second = make_contest(tmp_path / "first"), make_contest(tmp_path / "second")
    with serving(first, broker):
        output = dome(second, "serve", "--port", "0", "--broker", broker.url(), status=2)
        assert f"in use by the contest at {os.uname().nodename}:{first}" in output

        with (
            Server(second, "--broker", broker.url(1)) as other,
            Worker(tmp_path, broker.url(1), "second's") as worker,
        ):
            worker.joins(other)
        assert "Worker" not in first.with_suffix(".log").read_text()

        copy = tmp_path / "copy/pipeline"
        shutil.copytree(Path(pipeline.__file__).parent, copy, ignore=shutil.ignore_patterns("challenges"))
        with (copy / "kinds/series.py").open("a") as source:
            source.write("SLICE_SECONDS = 3.0\n")
        command = [sys.executable, "-Pc", "from pipeline.cli.main import main; main()"]
        with Worker(tmp_path, broker.url(), "new", command=command, env={"PYTHONPATH": str(copy.parent)}) as worker:
            assert worker.process.wait(60) == 2
            assert worker.said("Install the same on both")


def test_a_broker_that_is_not_safe_is_refused(tmp_path):
    with (
        Valkey(tmp_path, tls=True) as closed,
        Valkey(tmp_path, tls=True, password="") as wide_open,
        Valkey(tmp_path, password="") as open_on_loopback,
    ):
        for url, words in {
            closed.url().replace(QUOTED, "wrong"): "refuses that user and password",
            closed.url().partition("?")[0]: "TLS with the broker",
            closed.url().replace("127.1", "127.0.0.1"): "mismatch",
            wide_open.url().replace("//:", "//default:"): "lets anyone in",
            f"redis://127.0.0.1:{open_on_loopback.port}": "lets anyone in",
        }.items():
            output = dome(tmp_path, "worker", status=2, env={"DOME_BROKER_URL": url}, timeout=120)
            assert words in output
            assert PASSWORD not in output
            assert QUOTED not in output
