"""What a sandbox sees when its challenge names an image: that image's files, read-only, in place of the host's.

The runner is a Python of ours, which the image lacks. It lies aside, under PYTHON_ROOT, and is started by the host's
loader with the host's libraries. So an image can be of any age or distribution, and a run costs what any other does.
"""

import re
import shlex
import sys
import sysconfig
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path, PurePosixPath

PYTHON_ROOT = "/.python"
# A script that starts our Python. It is the runner's `sys.executable`.
LAUNCHER = f"{PYTHON_ROOT}/python"
_WHOLE_IMAGE = "/.image"
# The last of these is left out since the host's loader, which starts our Python, would obey it.
_NEVER_FROM_THE_IMAGE = ("/dev", "/proc", "/sys", "/tmp", "/mnt", "/pipeline", _WHOLE_IMAGE, "/etc/ld.so.preload")


@cache
def _loaded(pattern: str) -> Path:
    """Returns the file of this process's loader or C library."""
    return Path(re.findall(rf"/\S*/{pattern}$", Path("/proc/self/maps").read_text(), re.MULTILINE)[0])


def _loader() -> Path:
    return _loaded(r"ld-[\w.-]*so[\d.]*")


def _library_folders() -> list[Path]:
    prefix = Path(sys.base_prefix).resolve()
    own = [] if prefix == Path("/usr") else [prefix / "lib", prefix / "lib64"]
    return [*filter(Path.exists, own), _loaded(r"libc[.-][\d.]*so[\d.]*").parent]


def python_files(python: Path) -> list[Path]:
    """Returns the host's files and folders that our Python needs."""
    needed = {python, _loader(), Path(sysconfig.get_path("stdlib")).resolve(), *_library_folders()}
    return sorted(path for path in needed if needed.isdisjoint(path.parents))


def python_command(python: Path) -> list[str]:
    libraries = ":".join(f"{PYTHON_ROOT}{folder}" for folder in _library_folders())
    # The program's own RPATH would lead into the image.
    options = ["--inhibit-cache", "--inhibit-rpath", "", "--library-path", libraries]
    return [f"{PYTHON_ROOT}{_loader()}", *options, f"{PYTHON_ROOT}{python}"]


def launcher(python: Path) -> bytes:
    return f'#!/bin/sh\nunset LD_PRELOAD\nexec {shlex.join(python_command(python))} "$@"\n'.encode()


def mounts(image: Path, python: Path, ours: Collection[str]) -> list[str]:
    """Returns the options of bubblewrap that lay out the image and our Python, and leave the paths `ours` free."""
    taken = {PurePosixPath(path) for path in (*ours, *_NEVER_FROM_THE_IMAGE, PYTHON_ROOT)}
    line = ["--ro-bind", str(image), _WHOLE_IMAGE, *_entries(image, PurePosixPath("/"), taken)]
    return line + [word for path in python_files(python) for word in ("--ro-bind", str(path), f"{PYTHON_ROOT}{path}")]


def _entries(folder: Path, place: PurePosixPath, taken: set[PurePosixPath]) -> Iterator[str]:
    """Lays out one folder of the image. A folder that something of ours goes into is laid out entry by entry."""
    for entry in sorted(folder.iterdir()):
        if (path := place / entry.name) in taken:
            continue
        if any(path in each.parents for each in taken):
            if entry.is_dir() and not entry.is_symlink():
                yield from _entries(entry, path, taken)
        elif entry.is_symlink():
            yield from ("--symlink", str(entry.readlink()), str(path))
        elif place.name:
            # Each sandbox copies every mount, and /etc alone has a hundred entries.
            yield from ("--symlink", f"{_WHOLE_IMAGE}{path}", str(path))
        else:
            yield from ("--ro-bind", str(entry), str(path))
