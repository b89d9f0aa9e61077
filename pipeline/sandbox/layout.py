"""Gives each run a new tmpfs with its files, and finds those that it leaves. It is a part of the runner."""

from __future__ import annotations

import os
import stat

from pipeline.sandbox.kernel import PAGE, checked, libc, mount

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from pipeline.sandbox.messaging import Listing

SCRATCH = "/tmp"
WORK = "/tmp/work"
# A build may make this many files. Another run may make one for each page of its disk limit, if that is more.
FEWEST_FILES = 20_000


def make_room(files: Listing, links: int, disk: int, is_build: bool) -> None:
    """Mounts a new tmpfs, with room for the run's own files beside those that it is given."""
    size = disk + PAGE * (links + sum(-(-size // PAGE) for _, size, _ in files))
    own = FEWEST_FILES if is_build else max(FEWEST_FILES, disk // PAGE)
    inodes = own + links + sum(path.count("/") + 1 for path, _, _ in files)
    nosuid_nodev = 2 | 4
    mount("tmpfs", SCRATCH, "tmpfs", nosuid_nodev, f"size={size},nr_inodes={inodes}")
    os.mkdir(WORK)
    os.chdir(WORK)


def write(files: Listing, receive: Callable[[int], bytes], make_way: Callable[[str], str] = str) -> None:
    """Writes these files. It receives all their bytes, even if one cannot be written."""
    folders = {""}
    left = sum(size for _, size, _ in files)
    try:
        for given, size, executable in files:
            folder, _, name = (path := make_way(given)).rpartition("/")
            if folder not in folders:
                os.makedirs(folder, exist_ok=True)
                folders.add(folder)
            if name:
                fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755 if executable else 0o644)
                while size:
                    left -= len(piece := receive(min(size, 1 << 18)))
                    size -= os.write(fd, piece)
                # All files get the same time, so that `make` decides the same way on every run.
                os.utime(fd, (1e9, 1e9))
                os.close(fd)
    finally:
        while left:
            left -= len(receive(min(left, 1 << 18)))


def find(roots: list[str]) -> Listing:
    """Returns the plain files and folders at and under `roots`. No link is followed."""
    found: Listing = []
    paths = [root for root in roots if "/" not in root or not any(map(os.path.islink, _parents(root)))]
    while paths:
        path = os.path.normpath(paths.pop())
        try:
            info = os.lstat(path)
            if stat.S_ISDIR(info.st_mode):
                paths += [f"{path}/{name}" for name in os.listdir(path)]
                if path != ".":
                    found.append((f"{path}/", 0, False))
            elif stat.S_ISREG(info.st_mode) and os.access(path, os.R_OK):
                found.append((path, info.st_size, bool(info.st_mode & 0o100)))
        except OSError:
            continue  # What we cannot read is missing.
    return found


def wipe() -> None:
    """Takes away the last tmpfs that was mounted, and all that lies in it."""
    detach = 2
    os.chdir("/")
    checked(libc.umount2(SCRATCH.encode(), detach))


def _parents(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]
