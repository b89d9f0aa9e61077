"""Control groups, made only beneath our own: exact CPU time and a hard memory limit."""

import itertools
import os
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pipeline.sandbox.runs import Breach

_V1 = ("memory", "pids", "cpu", "cpuacct")
_NEEDED = {"memory", "pids"}
_SYSTEMD_SECONDS = 10
# The numbers start from the clock, since a killed process may have had our id and left groups of those names.
_serial = itertools.count(time.time_ns() // 1000)


@dataclass(frozen=True)
class Cgroup:
    """A control group, as a folder for each controller. Under v2 they are all the same folder."""

    version: int
    folders: dict[str, Path]

    def child(self) -> "Cgroup":
        name = f"gitdome-{os.getpid()}-{next(_serial)}"
        child = Cgroup(self.version, {key: folder / name for key, folder in self.folders.items()})
        for folder in set(child.folders.values()):
            folder.mkdir()
        return child

    def join_files(self) -> list[Path]:
        """Returns the files that a process with one thread writes 0 to, to join the group."""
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

    def event_files(self) -> tuple[Path, Path]:
        """Returns the files in which the kernel counts breaches of the limits on processes and on memory."""
        memory = self.folders["memory"] / ("memory.oom_control" if self.version == 1 else "memory.events")
        return self.folders["pids"] / "pids.events", memory

    def remove(self) -> None:
        for folder in set(self.folders.values()):
            # What is still busy is swept at the next start.
            with suppress(OSError):
                folder.rmdir()


def breach(processes: bytes, memory: bytes) -> Breach | None:
    """Returns the limit that the kernel has had to enforce, if any, from the contents of a group's `event_files`."""
    if processes.split()[1] != b"0":
        return Breach.PROCESSES
    return None if b"oom_kill 0\n" in memory else Breach.MEMORY


def find_cgroup() -> Cgroup | None:
    """Returns our own group if we may make groups beneath it, and removes those that dead processes left there."""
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
    """Returns the folders of this process's groups by v1 controller, and under "" for v2."""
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
    """Returns the v2 group that we may make groups beneath, or None if there is none.

    A group holds processes or limits its children, never both, so we step into a leaf.
    """
    with suppress(OSError):
        if folder.name == "gitdome":
            # We stepped in before, or the process that started us did, perhaps as another user.
            is_ready = _words(folder.parent / "cgroup.subtree_control") >= _NEEDED
            return folder.parent if is_ready and os.access(folder.parent, os.W_OK) else None
        offered = _words(folder / "cgroup.controllers")
        if offered >= _NEEDED and os.access(folder, os.W_OK) and _is_ours(folder):
            (folder / "gitdome").mkdir(exist_ok=True)
            # A start script or `uv run` shares the unit with us, and has to step in too.
            for pid in _words(folder / "cgroup.procs"):
                with suppress(ProcessLookupError):
                    (folder / "gitdome/cgroup.procs").write_text(pid)
            (folder / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in offered & set(_V1)))
            return folder
    return None


def _is_ours(folder: Path) -> bool:
    """Tells whether a writable group is delegated. If not, systemd stops its unit when a test runs out of memory."""
    if folder.suffix in (".service", ".scope"):
        manager = "--user" if any(parent.match("user@*.service") for parent in folder.parents) else "--system"
        if answer := _ask("systemctl", manager, "show", "--property=Delegate", "--", folder.name):
            return answer.strip() == "Delegate=yes"
    # There is no systemd to ask, as in a container.
    return _words(folder / "cgroup.procs") == {str(os.getpid())}


def _new_scope() -> Path | None:
    """Asks systemd for a scope of our own, as `systemd-run --scope -p Delegate=yes` would."""
    unit = f"dome-{os.getpid()}.scope"
    bus = "--user" if os.geteuid() else "--system"
    manager = ["org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"]
    basics = ["PIDs", "au", "1", str(os.getpid()), "Delegate", "b", "true"]
    # Without OOMPolicy, systemd might stop the whole scope when one test runs out of memory. An old one refuses it.
    for properties in (["3", *basics, "OOMPolicy", "s", "continue"], ["2", *basics]):
        request = ["StartTransientUnit", "ssa(sv)a(sa(sv))", unit, "fail", *properties, "0"]
        if _ask("busctl", bus, "call", *manager, *request):
            deadline = time.monotonic() + _SYSTEMD_SECONDS
            while (folder := _own_folders()[""]).name != unit and time.monotonic() < deadline:
                time.sleep(0.01)
            return _delegated(folder) if folder.name == unit else None
    return None


def _ask(*argv: str) -> str:
    """Returns what one of systemd's tools answers, or "" if it is missing, fails or hangs."""
    try:
        return subprocess.run(argv, capture_output=True, text=True, check=True, timeout=_SYSTEMD_SECONDS).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def _words(file: Path) -> set[str]:
    return set(file.read_text().split())
