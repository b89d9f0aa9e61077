"""Sandboxes are forks of one process, and must still share nothing."""

import os
import resource
import shutil
import signal
import socket
import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from pipeline.model.errors import JudgeError
from pipeline.model.limits import MIB, Limits
from pipeline.sandbox import box, toolchains
from pipeline.sandbox.bubblewrap import NOBODY, View, mount_point
from pipeline.sandbox.cgroups import Cgroup, find_cgroup
from pipeline.sandbox.kernel import pidfd_send_signal
from pipeline.sandbox.pool import Pool, Sandboxes
from pipeline.sandbox.runs import Command
from tests.support.commands import until
from tests.support.contests import write
from tests.support.servers import alive, family, have_ended

LIMITS = Limits(time=20, wall=20, memory=128 * MIB, output=MIB, disk=8 * MIB, processes=20)


def said(sandbox, script):
    return sandbox.run(Command(("sh", "-c", script), {})).log.decode()


def test_two_sandboxes_share_no_namespace_process_or_descriptor():
    names = "for n in user pid mnt net ipc uts cgroup; do readlink /proc/self/ns/$n; done"
    with closing(Pool(find_cgroup())) as pool, Sandboxes(pool).open(LIMITS) as one, Sandboxes(pool).open(LIMITS) as two:
        assert len({*said(one, names).split(), *said(two, names).split()}) == 14
        assert said(one, "cd /proc; set -- [0-9]*; echo $#; ls self/fd").split() == ["2", "0", "1", "2", "3"]
        # Its process group and its session are those of its own process 1.
        assert said(two, "cut -d' ' -f5,6 /proc/self/stat") == "1 1\n"
        status = dict(line.split(":\t") for line in said(two, "grep -E '^(Cap|Sec|No)' /proc/self/status").splitlines())
        assert {int(value, 16) for name, value in status.items() if name.startswith("Cap")} == {0}
        assert (status["Seccomp"], status["NoNewPrivs"]) == ("2", "1")


def test_a_nursery_that_died_is_replaced_with_its_spare_sandboxes():
    before = family(os.getpid())
    with closing(Pool(None)) as pool:
        pool.prove()
        ours = {pid: line for pid, line in family(os.getpid()).items() if pid not in before and "/runner" in line}
        started = alive(ours)
        os.kill(next(pid for pid, line in ours.items() if "bwrap" not in line), signal.SIGKILL)
        until(lambda: have_ended(started))
        with Sandboxes(pool).open(LIMITS) as sandbox:
            assert said(sandbox, "echo well") == "well\n"


def test_a_fork_that_fails_ends_no_other_sandbox():
    before = family(os.getpid())
    with closing(Pool(find_cgroup())) as pool, Sandboxes(pool).open(LIMITS) as running:
        assert said(running, "echo well") == "well\n"
        ours = {pid: line for pid, line in family(os.getpid()).items() if pid not in before and "/runner" in line}
        nursery = next(pid for pid, line in ours.items() if "bwrap" not in line)
        # Only the nursery's own user is sure to have the right.
        user = {"user": int(NOBODY), "group": int(NOBODY)} if os.geteuid() == 0 else {}
        most = resource.getrlimit(resource.RLIMIT_NPROC)[0]
        subprocess.run(["prlimit", f"--pid={nursery}", "--nproc=0:"], check=True, **user)
        with pytest.raises(JudgeError, match="temporarily unavailable"):
            pool.prove()
        subprocess.run(["prlimit", f"--pid={nursery}", f"--nproc={most}:"], check=True, **user)
        pool.prove()
        assert said(running, "echo well") == "well\n"


def test_a_server_out_of_descriptors_ends_no_other_sandbox(monkeypatch):
    limits, receive = resource.getrlimit(resource.RLIMIT_NOFILE), socket.recv_fds

    def receive_with_no_room(*arguments):
        resource.setrlimit(resource.RLIMIT_NOFILE, (1, limits[1]))
        try:
            return receive(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)

    with closing(Pool(find_cgroup())) as pool, Sandboxes(pool).open(LIMITS) as running:
        assert said(running, "echo well") == "well\n"
        with monkeypatch.context() as patch, pytest.raises(JudgeError, match="Too many open files"):
            patch.setattr(socket, "recv_fds", receive_with_no_room)
            pool.prove()
        pool.prove()
        assert said(running, "echo well") == "well\n"


def test_a_kernel_that_refuses_the_cgroup_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(Cgroup, "event_files", lambda _: ())
    monkeypatch.setattr(Cgroup, "cpu_counter", lambda _: Path("/dev/null"))
    monkeypatch.setattr(Cgroup, "join_files", lambda _: [Path("/dev/full")])
    with closing(Pool(Cgroup(2, {"memory": tmp_path}))) as pool, pytest.raises(JudgeError, match=r"needs Linux 5\.15"):
        pool.prove()


def test_a_secret_folder_that_was_replaced_is_hidden_anew(monkeypatch):
    with TemporaryDirectory(dir="/var/tmp") as name:
        visible, secret = [*toolchains.folders(()), Path(name)], Path(name, "contest")
        Path(name).chmod(0o755)
        monkeypatch.setattr(toolchains, "folders", lambda pinned: visible)
        with closing(Pool(None, [secret])) as pool:
            for _ in range(2):
                write(secret, {"answer": "42"}).chmod(0o755)
                with Sandboxes(pool).open(LIMITS) as sandbox:
                    assert said(sandbox, f"ls {secret}") == ""
                shutil.rmtree(secret)


def test_a_folder_that_was_replaced_is_seen_anew(tmp_path):
    folder = tmp_path / "image"
    with closing(Pool(None)) as pool:
        for text in ("old", "new"):
            write(folder, {"file": text}).chmod(0o755)
            with Sandboxes(pool).open(LIMITS, mounts=(folder,)) as sandbox:
                assert said(sandbox, f"cat {mount_point(0)}/file") == text
            shutil.rmtree(folder)


def test_a_sandbox_whose_runner_is_held_up_is_ended_all_the_same(monkeypatch):
    monkeypatch.setattr(box, "_MILLISECONDS_TO_END", 10)
    with closing(Pool(find_cgroup())) as pool:
        held = pool.take(View(), None)
        held.start(Command(("sleep", "60"), {}), LIMITS, {})
        pidfd_send_signal(held._process, signal.SIGSTOP)
        assert held.close() == ""
