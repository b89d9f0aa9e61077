"""Real workers, with a real scheduler, through real pushes."""

import asyncio
import os
import shlex
import shutil
import signal
import socket
import ssl
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from distributed.core import connect, send_recv

import pipeline
from pipeline import bundled, conda
from pipeline.grading.remote.cluster import configure
from pipeline.grading.worker_keys import read_file
from pipeline.model.files import blob_id
from pipeline.sandbox import bubblewrap
from tests.support.arenas import PERFECT_AT_NIM, scaffold
from tests.support.commands import DOME, dome, git, run, until
from tests.support.contests import FIXED, adder, commit_all, make_contest
from tests.support.tasks import kjudge
from tests.support.workers import PATIENT, Worker, key_file, running, scheduler_of, serving, sleeper, stall, wake

LUA = ("lua",)
ONE_SLOT = ("--jobs", "1")


def test_every_kind_runs_on_a_worker(tmp_path):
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
        serving(commit_all(folder), *ONE_SLOT, "--prefer-workers") as server,
        Worker(key_file(server), "far") as worker,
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
            assert "PRIVATE KEY" not in log.read_text()


def test_a_killed_worker_and_a_hung_one_lose_nothing_and_double_nothing(tmp_path):
    with (
        serving(make_contest(tmp_path / "contest", challenges=PATIENT), *ONE_SLOT, "--prefer-workers") as server,
        Worker(key_file(server), "killed") as killed,
    ):
        server.ask("start")
        killed.joins(server)
        first, first_word = stall(server.clone("otters"))
        sleeper(first_word, killed)
        with Worker(key_file(server), "hung") as hung:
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


def test_jobs_are_stopped_and_survive_the_scheduler_and_a_revoked_file(tmp_path):
    with serving(make_contest(tmp_path / "contest", challenges=PATIENT), *ONE_SLOT) as server:
        server.ask("start")
        otters, herons = server.clone("otters"), server.clone("herons")
        with Worker(key := key_file(server), "one") as worker:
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

            os.kill(scheduler_of(server), signal.SIGKILL)
            until(lambda: not running(newer_word))
            sleeper(newer_word, worker)

            # The shell's file would be readable by all.
            run(
                "sh",
                "-c",
                f"umask 022; {shlex.join(map(str, DOME))} credentials --worker --reset > new.key",
                cwd=server.folder,
            )
            assert (server.folder / "new.key").stat().st_mode & 0o777 == 0o600
            assert git(server.folder, "status", "--porcelain") == ""
            assert worker.process.wait(60) == 2
            assert worker.said("this file was revoked")
        with pytest.raises(OSError, match=r"(?i)closed|unknown.ca"):
            # Nor does the old key open the door for one who trusts the new server.
            call(replace(read_file(key), trusted=read_file(server.folder / "new.key").trusted), "identity")
        with Worker(key_file(server), "two") as worker:
            worker.joins(server)
            wake(held, held_word, server)
            # It has been lost twice.
            wake(newer, newer_word, server)
            assert server.ask("round")["judge_errors"] == {}
        until(lambda: "Worker two has left" in server.log.read_text())
        assert [team["score"] for team in server.standings().values()] == [10, 10]


def call(keys, handler):
    async def main():
        comm = await connect(f"tls://{keys.address}", **configure(keys).get_connection_args("worker"))
        try:
            return await send_recv(comm, op=handler)
        finally:
            comm.abort()

    return asyncio.run(main())


def replacing(program, by):
    """A `dome` that sees another file in place of that program."""
    real = Path(shutil.which(program, path="/usr/bin")).resolve()
    return [bubblewrap.program(), "--die-with-parent", "--dev-bind", "/", "/", "--ro-bind", by, real, *DOME]


def test_a_worker_that_differs_or_is_broken_costs_no_team(tmp_path):
    with serving(make_contest(tmp_path / "contest"), *ONE_SLOT, "--prefer-workers") as server:
        server.ask("start")
        otters = server.clone("otters")
        with Worker(key_file(server), "odd", "--without", "*", command=replacing("make", "/bin/false")) as odd:
            until(lambda: "has another version of the program make" in server.log.read_text(), 120)
            assert "public tests 2/2" in otters.push({"adder/src/add.sh": f"{FIXED}# odd"})
            assert "offers 1 slot" not in server.log.read_text()
            assert not any((odd.cache / "worker/files").iterdir())
            odd.process.kill()
            odd.process.wait()

        with Worker(key_file(server), "broken") as broken:
            broken.joins(server)
            shutil.rmtree(broken.cache / "worker/files")
            for number in range(3):
                assert "public tests 2/2" in otters.push({"adder/src/add.sh": f"{FIXED}# {number}"})
            assert server.ask("round")["judge_errors"] == {}
            assert server.log.read_text().count("Worker broken gave no result") == 3
        assert "A job failed" not in server.log.read_text()

        copy = tmp_path / "copy/pipeline"
        shutil.copytree(Path(pipeline.__file__).parent, copy, ignore=shutil.ignore_patterns("challenges"))
        with (copy / "kinds/series.py").open("a") as source:
            source.write("SLICE_SECONDS = 3.0\n")
        command = [sys.executable, "-Pc", "from pipeline.cli.main import main; main()"]
        with Worker(key_file(server), "new", command=command, env={"PYTHONPATH": str(copy.parent)}) as worker:
            assert worker.process.wait(60) == 2
            assert worker.said("Install the same on both")


def ports_of(pid):
    return [each.laddr.port for each in psutil.Process(pid).net_connections() if each.status == "LISTEN"]


def test_one_port_listens_and_takes_only_our_keys_and_our_handlers(tmp_path):
    with serving(make_contest(tmp_path / "contest")) as server, Worker(key_file(server), "one") as worker:
        worker.joins(server)
        keys = read_file(key_file(server))
        host, port = keys.address.split(":")
        hosts = server.process.pid, scheduler_of(server), worker.process.pid
        assert [ports_of(pid) for pid in hosts] == [[server.port], [int(port)], []]

        assert call(keys, "identity")["type"] == "Scheduler"
        for handler in ("run_function", "broadcast", "feed", "terminate", "register_worker_plugin", "dump_state"):
            with pytest.raises(ValueError, match="explicitly disallowed"):
                call(keys, handler)
        with_no_key = ssl.create_default_context(cadata=keys.trusted)
        with_no_key.check_hostname = False
        with (
            with_no_key.wrap_socket(socket.create_connection((host, port))) as stranger,
            pytest.raises(ssl.SSLError, match="CERTIFICATE_REQUIRED"),
        ):
            stranger.recv(1)

        output = dome(make_contest(tmp_path / "second"), "serve", "--port", "0", "--workers", keys.address, status=2)
        assert f"Cannot listen for workers on {keys.address}: Address already in use." in output
