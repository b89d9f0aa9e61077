"""Process 1 of a sandbox: takes each order, has it carried out, replies, and wipes what the run has left.

It runs inside, so it and its parts import nothing else of ours, and as little of the standard library as they can.
`nursery.py` lists those parts. Each sandbox begins as a fork of it, by `cloning.py`. It keeps the capabilities to give
each run a new tmpfs and a root folder. What it starts has none, and so cannot trace, renice or read it.
"""

import os
import resource
import stat

from pipeline.sandbox.cloning import clone_on_request
from pipeline.sandbox.executing import execute_in_root, execute_in_work, set_limits
from pipeline.sandbox.kernel import SET_DUMPABLE, checked, libc, mount
from pipeline.sandbox.layout import wipe
from pipeline.sandbox.messaging import close_all, host, next_order, reply
from pipeline.sandbox.metering import reap
from pipeline.sandbox.sprinting import sprint

MOST_OPEN_FILES = 32_768


def prepare() -> None:
    """Sets up, once in the nursery, what every sandbox inherits."""
    sigint = 2
    # From inside, process 1 gets only the signals that it handles.
    libc.signal(sigint, None)
    os.umask(0o022)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    files = min(resource.getrlimit(resource.RLIMIT_NOFILE)[1], MOST_OPEN_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
    # These are the host's own, so a time that one run set on them would reach the next.
    remount_bind_read_only = 32 | 4096 | 1
    for name in os.listdir("/dev"):
        if stat.S_ISCHR(os.lstat(device := f"/dev/{name}").st_mode):
            locked = os.statvfs(device).f_flag & (os.ST_NOSUID | os.ST_NOEXEC)
            mount("", device, "", remount_bind_read_only | locked, "")


def lock_down() -> None:
    """Sets up what a sandbox does not inherit from the nursery. No run may read our memory through /proc."""
    checked(libc.prctl(SET_DUMPABLE, 0, 0, 0, 0))
    # A closed port must be free at once for the next run.
    with open("/proc/sys/net/ipv4/tcp_max_tw_buckets", "wb", 0) as setting:
        setting.write(b"0")


def main(cpu_fd: int) -> None:
    lock_down()
    while True:
        order, pipes = next_order()
        set_limits(order)
        if "inputs" in order:
            reply(sprint(order, cpu_fd))
            wipe()
            # We have held the sprint's files, and what we kept of that memory would be missing from later runs' limit.
            del order
            libc.malloc_trim(0)
            continue
        report = (execute_in_root if order["root"] else execute_in_work)(order, pipes, cpu_fd)
        close_all(pipes)
        # Sparse files and hard links take no room here, but would outside.
        if sum(size for _, size, _ in report["files"]) > order["output"]:
            report |= {"breach": "output", "files": []}
        reply(report)
        wipe()


if __name__ == "__main__":
    prepare()
    try:
        main(clone_on_request(host, reap))
    except SystemExit as end:
        if end.code:
            raise
        os._exit(0)  # Python's own way out would copy every page that we share with the nursery.
