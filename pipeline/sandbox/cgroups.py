"""Control groups, made only beneath our own: exact CPU time and a hard memory limit."""

import itertools
import os
import shutil
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pipeline.sandbox.runs import Breach

_V1 = ("memory", "pids", "cpu", "cpuacct")
_serial = itertools.count()


@dataclass(frozen=True)
class Cgroup:
    """A folder for each controller. Under v2 they are all the same one."""

    version: int
    folders: dict[str, Path]

    def child(self) -> "Cgroup":
        name = f"gitdome-{os.getpid()}-{next(_serial)}"
        child = Cgroup(self.version, {key: folder / name for key, folder in self.folders.items()})
        for folder in set(child.folders.values()):
            folder.mkdir()
        return child

    def doors(self) -> list[Path]:
        """A process with one thread joins by writing 0 to each of these."""
        # Unlike cgroup.procs, `tasks` does not wait for a lock that is shared by the whole machine.
        return [folder / ("tasks" if self.version == 1 else "cgroup.procs") for folder in {*self.folders.values()}]

    def cpu_counter(self) -> Path:
        return self.folders["cpuacct"] / ("cpuacct.usage" if self.version == 1 else "cpu.stat")

    def limit(self, memory: int, processes: int) -> None:
        folder = self.folders["memory"]
        (self.folders["pids"] / "pids.max").write_text(str(processes))
        (folder / ("memory.limit_in_bytes" if self.version == 1 else "memory.max")).write_text(str(memory))
        no_swap = folder / ("memory.swappiness" if self.version == 1 else "memory.swap.max")
        if no_swap.exists():
            no_swap.write_text("0")

    def breach(self) -> Breach | None:
        """The limit that the kernel has had to enforce, if any."""
        if (self.folders["pids"] / "pids.events").read_bytes().split()[1] != b"0":
            return Breach.PROCESSES
        events = self.folders["memory"] / ("memory.oom_control" if self.version == 1 else "memory.events")
        return None if b"oom_kill 0\n" in events.read_bytes() else Breach.MEMORY

    def remove(self) -> None:
        for folder in set(self.folders.values()):
            # What is still busy is swept at the next start.
            with suppress(OSError):
                folder.rmdir()


def find_cgroup() -> Cgroup | None:
    """Our own group, if we may make groups beneath it."""
    own = _own_folders()
    if all(name in own and os.access(own[name], os.W_OK) for name in _V1):
        group = Cgroup(1, {name: own[name] for name in _V1})
    elif "" in own and "memory" not in own and (folder := _delegated(own[""]) or _new_scope()):
        group = Cgroup(2, dict.fromkeys(_V1, folder))
    else:
        return None
    for folder in set(group.folders.values()):
        for stale in folder.glob("gitdome-*-*"):
            if not Path("/proc", stale.name.split("-")[1]).exists():
                with suppress(OSError):
                    stale.rmdir()
    return group


def _own_folders() -> dict[str, Path]:
    """By v1 controller, and under "" for v2."""
    rows = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    paths = {name: Path(path) for _, names, path in rows for name in names.split(",")}
    folders = {}
    for line in Path("/proc/self/mountinfo").read_text().splitlines():
        mount, _, filesystem = line.partition(" - ")
        root, point = mount.split()[3:5]
        kind, *_, options = filesystem.split()
        for name in {"cgroup": options.split(","), "cgroup2": [""]}.get(kind, []):
            if name in paths and paths[name].is_relative_to(root):
                folders[name] = point / paths[name].relative_to(root)
    return folders


def _delegated(folder: Path) -> Path | None:
    """Under v2 a group holds processes or limits its children, never both, so we step into a leaf."""
    if folder.name == "gitdome":
        return folder.parent
    try:
        offered = set((folder / "cgroup.controllers").read_text().split())
        if not {"memory", "pids"} <= offered or (folder / "cgroup.procs").read_text().split() != [str(os.getpid())]:
            return None
        (folder / "gitdome").mkdir(exist_ok=True)
        (folder / "gitdome/cgroup.procs").write_text("0")
        (folder / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in offered & set(_V1)))
    except OSError:
        return None
    return folder


def _new_scope() -> Path | None:
    """Asks systemd for a scope of our own, as `systemd-run --scope -p Delegate=yes` would."""
    if not shutil.which("busctl"):
        return None
    unit = f"dome-{os.getpid()}.scope"
    manager = ["org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"]
    # Without OOMPolicy, systemd would stop the whole scope when one test runs out of memory.
    basics = ["PIDs", "au", "1", str(os.getpid()), "Delegate", "b", "true"]
    for properties in (
        ["3", *basics, "OOMPolicy", "s", "continue"],
        ["2", *basics],
    ):  # The second: before v253.
        request = ["StartTransientUnit", "ssa(sv)a(sa(sv))", unit, "fail", *properties, "0"]
        bus = "--user" if os.geteuid() else "--system"
        if not subprocess.run(["busctl", bus, "call", *manager, *request], capture_output=True).returncode:
            for _ in range(200):
                if (folder := _own_folders()[""]).name == unit:
                    return _delegated(folder)
                time.sleep(0.01)
    return None
