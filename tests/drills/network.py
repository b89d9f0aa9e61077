"""Workers in a network namespace of their own, behind a link with delay that can be cut. It needs root.

The server has a new namespace too, so nothing here touches the machine's own network.
"""

import fcntl
import os
import queue
import struct
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.drills import crashes
from tests.drills.busy import CONFIG, Teams, check_record
from tests.support.commands import run, until
from tests.support.contests import make_contest
from tests.support.workers import PATIENT, Worker, key_file, running, serving, sleeper, stall, wake

# Each way.
DELAY = 0.025
NEAR, FAR = "192.0.2.1", "192.0.2.2"
# From linux/if_tun.h.
_TUNSETIFF, _IFF_TUN, _IFF_NO_PI = 0x400454CA, 0x0001, 0x1000


def drill(scratch, seed):
    return run("unshare", "--net", sys.executable, "-m", __name__, scratch, seed).strip()


class Link:
    """Two TUN devices, between which threads carry each packet. Not every kernel has netem."""

    def __init__(self):
        self.is_cut = True
        near, far = (self._device(name) for name in ("near", "far"))
        for source, target in ((near, far), (far, near)):
            packets = queue.Queue()
            threading.Thread(target=self._take, args=(source, packets), daemon=True).start()
            threading.Thread(target=self._deliver, args=(packets, target), daemon=True).start()

    def _device(self, name):
        device = os.open("/dev/net/tun", os.O_RDWR)
        fcntl.ioctl(device, _TUNSETIFF, struct.pack("16sH22x", name.encode(), _IFF_TUN | _IFF_NO_PI))
        return device

    def _take(self, source, packets):
        with suppress(OSError):  # The far device ends with its namespace.
            while packet := os.read(source, 1 << 16):
                packets.put((time.monotonic() + DELAY, packet))

    def _deliver(self, packets, target):
        while True:
            due, packet = packets.get()
            time.sleep(max(due - time.monotonic(), 0))
            if not self.is_cut:
                os.write(target, packet)


@contextmanager
def far_side():
    """Yields the link. Meanwhile, the workers of tests.support.workers start beyond it."""
    line = ["unshare", "--net", "sh", "-c", "echo; read _"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        link, enter = Link(), ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        run("ip", "link", "set", "far", "netns", holder.pid)
        for prefix, device, address in (([], "near", NEAR), (enter, "far", FAR)):
            run(*prefix, "ip", "address", "add", f"{address}/24", "dev", device)
            for each in ("lo", device):
                run(*prefix, "ip", "link", "set", each, "up")
        link.is_cut = False
        os.environ.update(WORKERS_JOIN_AT=NEAR, WORKERS_START_BY=" ".join(enter))
        yield link


def seconds_until(condition):
    began = time.monotonic()
    until(condition, 120)
    return time.monotonic() - began


def cut_during_a_job(scratch, link):
    with (
        serving(make_contest(scratch / "cut", challenges=PATIENT), "--prefer-workers") as server,
        Worker(key_file(server), "far") as worker,
    ):
        server.ask("start")
        worker.joins(server)
        push, word = stall(server.clone("otters"))
        stranded = sleeper(word, worker)
        link.is_cut = True
        moved = seconds_until(lambda: any(server.process.pid in above for above in running(word).values()))
        wake(push, word, server)
        stopped = moved + seconds_until(lambda: stranded not in running(word))
        link.is_cut = False
        back = seconds_until(lambda: server.log.read_text().count("Worker far offers 1 slot.") == 2)
        wake(*stall(server.clone("herons")), worker)
        assert server.ask("round")["judge_errors"] == {}
        assert [team["score"] for team in server.standings().values()] == [10, 10]
    return f"a cut: the job moved in {moved:.1f} s and stopped in {stopped:.1f} s; its worker was back in {back:.1f} s"


def cuts_in_a_busy_contest(scratch, link, seed):
    with (
        serving(make_contest(scratch / "busy", CONFIG, ["A", "B", "C"]), "--prefer-workers") as server,
        Worker(key := key_file(server), "one"),
        Worker(key, "two") as worker,
    ):
        server.ask("start")
        worker.joins(server)
        with Teams(server, seed) as teams:
            # Dask notices only the longer ones.
            for seconds in (cuts := (0.5, 3, 8, 15)):
                teams.get_through(5)
                link.is_cut = True
                time.sleep(seconds)
                link.is_cut = False
            teams.get_through(5)
        until(lambda: [each["slots"] for each in server.ask("status")["executors"][1:]] == [1, 1])
        rounds = check_record(server, teams)
    return f"{len(cuts)} cuts: {len(teams.told)} acknowledged pushes of {len(teams.made)}, in {rounds} rounds"


if __name__ == "__main__":
    scratch, seed = Path(sys.argv[1]), int(sys.argv[2])
    with far_side() as link:
        print(cut_during_a_job(scratch, link), flush=True)
        print(cuts_in_a_busy_contest(scratch, link, seed), flush=True)
        print(crashes.drill(scratch, 15, seed), flush=True)
        # The one that is left out fetches a toolchain, and there is no way out of here.
        tests = ["tests/grading/test_workers.py", "-k", "not every_kind", "--basetemp", scratch / "tests"]
        print(run(sys.executable, "-m", "pytest", "-q", *tests).splitlines()[-1])
