"""Two sandboxes cannot signal through the files that they share, and within one, locks work as they do outside."""

import os
import sys
from contextlib import closing
from pathlib import Path

import pytest

from pipeline.model.limits import MIB, Limits
from pipeline.sandbox.cgroups import find_cgroup
from pipeline.sandbox.pool import Pool, Sandboxes
from pipeline.sandbox.runs import Command, Content
from tests.support import commands

LIMITS = Limits(time=20, wall=30, memory=128 * MIB, output=MIB, disk=8 * MIB, processes=20)
PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="module")
def pool():
    with closing(Pool(find_cgroup())) as sandboxes:
        yield sandboxes


def program(name, *arguments):
    return Command(("python3", "-S", name, *arguments), {name: Content((PROGRAMS / name).read_bytes())})


def test_a_sandbox_sees_no_lock_or_futex_of_anothers(pool):
    sandboxes = Sandboxes(pool)
    (to_holder, from_looker), (to_looker, from_holder) = os.pipe(), os.pipe()
    with sandboxes.open(LIMITS) as holder, sandboxes.open(LIMITS) as looker:
        holder.start(program("signalling.py", "hold"), {0: to_holder, 1: from_holder})
        looker.start(program("signalling.py", "look"), {0: to_looker, 1: from_looker})
        for fd in (to_holder, from_looker, to_looker, from_holder):
            os.close(fd)
        held, seen = holder.finish(), looker.finish()
    assert (held.status, held.log.decode()) == (0, "")
    assert (seen.status, seen.log.decode()) == (0, "saw nothing\n")


def test_locks_within_a_sandbox_behave_as_the_kernels_do(pool, tmp_path):
    outside = commands.run(sys.executable, PROGRAMS / "locking.py", tmp_path)
    with Sandboxes(pool).open(LIMITS) as sandbox:
        assert sandbox.run(program("locking.py", ".")).log.decode() == outside
    assert outside.endswith("done\n")


def test_a_host_that_intercepts_calls_itself_has_a_sandbox_and_is_told_what_that_lacks():
    script = """
import ctypes, platform, struct
from pipeline.cli import doctor
print(doctor._sandbox(), "THEN")
libc, seccomp = ctypes.CDLL(None), {"x86_64": 317, "aarch64": 277}[platform.machine()]
allow_all = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000))
no_new_privileges, set_filter, with_listener = 38, 1, 8
libc.prctl(no_new_privileges, 1, 0, 0, 0)
assert libc.syscall(seccomp, set_filter, with_listener, struct.pack("HP", 1, ctypes.addressof(allow_all))) > 0
print(doctor._sandbox())
"""
    usual, intercepted = commands.run(sys.executable, "-c", script).split("THEN")
    assert ("file locks" in usual, "file locks" in intercepted, "isolated" in intercepted) == (False, True, True)
