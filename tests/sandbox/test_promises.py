"""Each promise of the sandbox, with a cgroup where this user can have one, and with watched limits."""

import os
import socket
import sys
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from pipeline.model.limits import MIB, Limits
from pipeline.sandbox.bubblewrap import NOBODY, mount_point
from pipeline.sandbox.cgroups import find_cgroup
from pipeline.sandbox.pool import Pool, Sandboxes
from pipeline.sandbox.runs import Breach, Command, Content
from tests.support import commands
from tests.support.commands import until

LIMITS = Limits(time=0.5, wall=5, memory=128 * MIB, output=MIB, disk=8 * MIB, processes=20)
PATIENT = replace(LIMITS, time=20, wall=20)


@pytest.fixture(scope="module", params=["best", "watched"])
def pool(request):
    with closing(Pool(find_cgroup() if request.param == "best" else None)) as sandboxes:
        yield sandboxes


def shell(script, **options):
    return Command(("sh", "-c", script), options.pop("files", {}), **options)


def python(script):
    return Command(("python3", "-S", "-c", script), {})


@contextmanager
def runs(pool, limits):
    with Sandboxes(pool).open(limits) as sandbox:
        yield sandbox.run


def once(pool, command, limits=PATIENT):
    with runs(pool, limits) as run:
        return run(command)


def processes_with(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [path.parent] * (path.read_bytes() == f"sleep\0{word}\0".encode())
    return found


def test_files_go_in_and_come_out(pool):
    files = {"in/put": Content(b"\0bytes\xff"), "tool": Content(b"#!/bin/sh\ncat; exit 7", executable=True)}
    run = once(pool, Command(("./tool",), files, stdin="in/put", stdout="out", collect=("out",)))
    assert (run.status, run.breach, run.files) == (7, None, {"out": Content(b"\0bytes\xff")})


def test_a_missing_program_is_named(pool):
    run = once(pool, Command(("no-such-program",), {}))
    assert (run.status, run.log) == (127, b"no-such-program: No such file or directory\n")


def test_it_sees_no_host_file_or_variable(pool, tmp_path, monkeypatch):
    monkeypatch.setenv("DOME_SECRET", "hunter2")
    places = [tmp_path, __file__, "/etc/shadow", "/etc/ssh", "/run", "/sys", "/var/log", "/dev/tty"]
    script = f"env; for p in {' '.join(map(str, places))}; do test -e $p && echo SEEN $p; done; echo done"
    log = once(pool, shell(script)).log
    assert log.endswith(b"done\n")
    assert b"SEEN" not in log
    assert b"hunter2" not in log


def test_a_secret_folder_within_the_toolchain_is_hidden():
    assert os.listdir("/usr/share")
    with closing(Pool(None, [Path("/usr/share")])) as sandboxes:
        assert once(sandboxes, shell("ls /usr/share")).log == b""


def test_only_its_scratch_folder_is_writable(pool):
    script = "for p in / /usr /dev /etc /tmp; do touch $p/x 2>/dev/null && echo $p; done"
    assert once(pool, shell(script)).log == b"/tmp\n"


def test_it_has_its_own_loopback_and_no_other_network(pool):
    with socket.create_server(("127.0.0.1", 0)) as outside:
        script = f"""
import socket
print([name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))])
print(socket.socket().connect_ex(("127.0.0.1", {outside.getsockname()[1]})) != 0)
own = socket.create_server(("localhost", 0))
print(socket.socket().connect_ex(own.getsockname()))
"""
        assert once(pool, python(script)).log == b"[]\nTrue\n0\n"


def test_it_is_not_root_on_the_host(pool):
    thread = threading.Thread(target=once, args=(pool, shell(f"exec sleep 1.{os.getpid()}")))
    thread.start()
    [process] = until(lambda: processes_with(f"1.{os.getpid()}"))
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    thread.join()
    assert "0" not in status["Uid"].split() + status["Gid"].split()
    assert int(status["CapEff"], 16) == int(status["CapPrm"], 16) == 0


@pytest.mark.parametrize(
    ("command", "limits", "breach"),
    [
        (shell("while :; do :; done"), LIMITS, Breach.TIME),
        (shell("for i in 1 2 3 4; do (while :; do :; done) & done; wait"), LIMITS, Breach.TIME),
        (shell("sleep 60"), replace(LIMITS, wall=0.3), Breach.WALL),
        (shell("kill -STOP $$"), replace(LIMITS, wall=0.3), Breach.WALL),
        (python("import time; x = b'x' * 400_000_000; time.sleep(5)"), PATIENT, Breach.MEMORY),
        (
            python("import os, time; os.fork(); os.fork(); x = b'x' * 60_000_000; time.sleep(5)"),
            PATIENT,
            Breach.MEMORY,
        ),
        (
            python("import mmap, time; m = mmap.mmap(-1, 1 << 29); m[::4096] = b'x' * (1 << 17); time.sleep(5)"),
            PATIENT,
            Breach.MEMORY,
        ),
        (shell("while :; do sleep 9 & done"), PATIENT, Breach.PROCESSES),
        (shell("yes > out", collect=("out",)), PATIENT, Breach.OUTPUT),
        (shell("truncate -s 1T out", collect=("out",)), PATIENT, Breach.OUTPUT),
        (shell("yes >&2"), PATIENT, Breach.DISK),
        (shell("yes > /dev/shm/x"), PATIENT, Breach.DISK),
        (shell("i=0; while :; do i=$((i+1)); true > $i; done"), PATIENT, Breach.DISK),
    ],
    ids=lambda value: value.argv[-1] if isinstance(value, Command) else "",
)
def test_each_limit_has_its_breach_and_the_next_run_is_well(pool, command, limits, breach):
    with runs(pool, limits) as run:
        assert run(command).breach is breach
        after = run(shell("echo well"))
    assert (after.breach, after.log) == (None, b"well\n")


def test_ignoring_sigchld_does_not_hide_cpu_time(pool):
    script = """
import os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range(20):
    if not os.fork():
        while time.process_time() < 0.2:
            pass
        os._exit(0)
    time.sleep(0.25)
"""
    assert once(pool, python(script), replace(LIMITS, wall=20)).breach is Breach.TIME


def test_the_files_that_we_give_do_not_count_against_the_limits(pool):
    files = {"data": Content(b"x" * 40 * MIB)}
    run = once(pool, shell("wc -c < data", files=files), replace(PATIENT, memory=16 * MIB))
    assert (run.breach, int(run.log)) == (None, 40 * MIB)


def test_the_memory_limit_is_close_and_a_sprint_takes_nothing_from_it(monkeypatch):
    monkeypatch.setattr("pipeline.sandbox.pool._LONGEST_IN_A_SPRINT", 20)
    quick = shell("cat", files={"program": Content(bytes(4 * MIB))}, stdin="in", stdout="out", collect=("out",))

    def holding(megabytes):
        return replace(quick, argv=("dd", "if=/dev/zero", "of=/dev/null", f"bs={megabytes}M", "count=1"), stdin=None)

    with closing(Pool(find_cgroup())) as pool, Sandboxes(pool).open(replace(PATIENT, memory=32 * MIB)) as sandbox:
        for _ in range(3):
            assert sandbox.sprint(quick, [bytes(16_000)] * 4).runs
        assert sandbox.run(holding(31)).breach is None
        # Watched limits are only sampled, so they may miss so short a run.
        assert sandbox.run(holding(35)).breach is Breach.MEMORY or not pool.cgroup


def test_a_long_log_keeps_its_start_and_its_end(pool):
    run = once(pool, shell("echo first; for i in 1 2 3; do head -c 1000000 /dev/zero; sleep 0.03; done; echo last"))
    assert (run.log[:6], len(run.log), run.log_end[-5:]) == (b"first\n", 16_384, b"last\n")
    assert once(pool, shell("echo short")).log_end == b""


def test_the_disk_limit_raises_the_count_of_files_but_not_of_those_brought_back(pool):
    making = python("import os\nos.mkdir('out')\nfor n in range(41_000): os.mknod(f'out/{n}')")
    with runs(pool, replace(PATIENT, disk=256 * MIB)) as run:
        made = run(making)
        assert (made.status, made.breach) == (0, None)
        assert run(replace(making, collect=("out",))).breach is Breach.DISK


def test_a_large_address_space_is_not_a_large_memory(pool):
    run = once(pool, python("import mmap; mmap.mmap(-1, 1 << 35, mmap.MAP_PRIVATE, 0); print('fine')"))
    assert run.log == b"fine\n"


def test_the_next_run_starts_clean(pool):
    listen = """
import socket
server = socket.socket()
server.bind(("127.0.0.1", 7000))
server.listen()
client = socket.create_connection(("127.0.0.1", 7000))
server.accept()[0].close()
print("bound")
"""
    word = f"77.{os.getpid()}"
    with runs(pool, PATIENT) as run:
        run(shell(f"touch left /tmp/left; chmod 0 /tmp/work /tmp; setsid sleep {word} & sleep 0.1"))
        assert not processes_with(word)
        assert run(shell("find /tmp")).log == b"/tmp\n/tmp/work\n"
        assert run(python(listen)).log == run(python(listen)).log == b"bound\n"


def test_each_run_of_a_sprint_starts_clean_and_reaches_no_earlier_one(pool, monkeypatch):
    monkeypatch.setattr("pipeline.sandbox.pool._LONGEST_IN_A_SPRINT", 20)
    script = """
        read word; echo /tmp/* /tmp/work/* /tmp/../tmp/* /proc/1/cwd/* /proc/1/fd/*/* /proc/self/fd/*/used $word
        true > left; true > /tmp/left; sleep 9 &
    """
    command, inputs = shell(script, stdin="in", stdout="out", collect=("out",)), [b"a\n", b"b\n", b"c\n"]
    runs = []
    with Sandboxes(pool).open(PATIENT) as sandbox:
        while len(runs) < len(inputs):
            done = sandbox.sprint(command, inputs[len(runs) :])
            assert not done.is_cut_short
            runs += done.runs
        assert sandbox.run(shell("grep -c ' /tmp' /proc/self/mounts")).log == b"1\n"
    seen = b"/tmp/work /tmp/work/in /tmp/work/out /tmp/../tmp/work /proc/1/cwd/* /proc/1/fd/*/* /proc/self/fd/*/used "
    assert [run.output.data for run in runs] == [seen + word for word in inputs]


@pytest.mark.parametrize(
    "trick",
    [
        "mkdir out; ln -s /etc/passwd out/passwd",
        "ln -s /etc out",
        "mkdir out; mkfifo out/passwd",
        "rmdir /tmp/work",
        "mkdir out; touch out/passwd; chmod 0 out/passwd out . /tmp",
        "ln -s 0 out; python3 -c 'import os; [os.symlink(str(n + 1), str(n)) for n in range(1500)]'",
    ],
)
def test_only_plain_files_are_collected(pool, trick):
    run = once(pool, shell(trick, collect=("out/passwd",)))
    assert (run.status, run.files) == (0, {})


def test_a_run_cannot_touch_its_runner_or_leave_its_meter(pool):
    script = """
import ctypes, os, resource, signal, socket
libc = ctypes.CDLL(None)
for attempt in [
    "open('/proc/1/mem', 'rb')",
    "os.readlink('/proc/1/fd/0')",
    "open('/proc/1/oom_score_adj', 'w').write('1000')",
    "resource.prlimit(1, resource.RLIMIT_NOFILE, (1, 1))",
    "resource.setrlimit(resource.RLIMIT_NPROC, (9999, 9999))",
    "os.setpriority(os.PRIO_PROCESS, 1, 19); assert os.getpriority(os.PRIO_PROCESS, 1) == 19",
    "os.sched_setaffinity(1, {0})",
    "os.memfd_create('x')",
    "socket.socket(socket.AF_VSOCK)",
    "assert libc.ptrace(16, 1, 0, 0) == 0",
    "assert libc.shmget(0, 4096, 0o1600) >= 0",
    "assert libc.unshare(0x10000000) == 0",
    "assert libc.mount(b'x', b'/tmp', b'tmpfs', 0, None) == 0",
]:
    try:
        exec(attempt)
        print("allowed:", attempt)
    except (OSError, ValueError, AssertionError):
        pass
# A flood of any signal that the runner handled would keep it from its meter.
assert "SigCgt:\\t0000000000000000" in open("/proc/1/status").read()
for number in range(1, signal.NSIG):
    os.kill(1, number)
print("done")
"""
    with runs(pool, PATIENT) as run:
        assert run(python(script)).log == b"done\n"
        assert run(shell("echo alive")).log == b"alive\n"


def test_waiting_for_a_core_is_not_charged(pool):
    core = min(os.sched_getaffinity(0))
    pin = f"import os, time\nos.sched_setaffinity(0, {{{core}}})\n"
    hog = python(pin + "end = time.time() + 3\nwhile time.time() < end: pass")
    hogs = [threading.Thread(target=once, args=(pool, hog)) for _ in range(4)]
    for thread in hogs:
        thread.start()
    limits = replace(LIMITS, time=0.8, wall=1)
    run = once(pool, python(pin + "while time.process_time() < 0.5: pass"), limits)
    for thread in hogs:
        thread.join()
    assert run.breach is None
    assert run.wall > limits.wall


def test_a_sandbox_is_used_again_by_its_owner_only(pool):
    def first_pid(owner):
        with Sandboxes(pool).open(PATIENT, owner=owner) as sandbox:
            return int(sandbox.run(shell("echo $$")).log)

    assert [first_pid(owner) for owner in ("a", "a", "b", "", "", "a")] == [3, 4, 3, 3, 3, 5]


def test_the_hosts_devices_work_and_cannot_carry_a_timestamp(pool):
    script = """
import glob, os
devices = [path for path in glob.glob("/dev/*") if not os.path.islink(path)]
print(len(devices), [path for path in devices if not os.statvfs(path).f_flag & os.ST_RDONLY])
print(open("/dev/null", "w").write("x"), len(open("/dev/urandom", "rb").read(2)))
"""
    assert once(pool, python(script)).log == b"5 []\n1 2\n"


def test_it_cannot_watch_or_hold_up_those_who_open_a_shared_file(pool, tmp_path):
    script = """
import ctypes, fcntl, os, sys
libc, folder = ctypes.CDLL(None), sys.argv[1]
print(
    libc.inotify_add_watch(libc.inotify_init(), folder.encode(), 32) >= 0,
    libc.fcntl(os.open(folder, os.O_RDONLY), fcntl.F_NOTIFY, fcntl.DN_ACCESS) == 0,
    libc.fcntl(os.open(f"{folder}/canary", os.O_RDONLY), fcntl.F_SETLEASE, fcntl.F_WRLCK) == 0,
)
"""
    (tmp_path / "canary").touch()
    tmp_path.chmod(0o755)
    if not os.geteuid():
        os.chown(tmp_path / "canary", int(NOBODY), int(NOBODY))
    assert commands.run(sys.executable, "-c", script, tmp_path) == "True True True\n"
    with Sandboxes(pool).open(PATIENT, mounts=(tmp_path,)) as sandbox:
        assert sandbox.run(Command(("python3", "-c", script, mount_point(0)), {})).log == b"False False False\n"


def test_what_cannot_be_laid_out_or_started_fails_that_run_alone(pool):
    with runs(pool, PATIENT) as run:
        clash = run(shell("true", files={"a/": Content(b""), "a": Content(b"x"), "b": Content(b"y")}))
        assert (clash.status, clash.log) == (126, b"a cannot be written: File exists.")
        assert b"too deep" in run(shell("true", files={"a/" * 1500: Content(b"")})).log
        assert b"cannot be started" in run(Command(("",), {})).log
        assert run(shell("echo well")).log == b"well\n"
