"""Makes the work folder a root folder of its own, for a run. It is a part of the runner.

All that is written lies on the run's tmpfs, so it counts towards the limits and goes with the run. An image is the
lower layer of an overlay. The host's programs are linked to, since an overlay would show what the sandbox hides.
"""

from __future__ import annotations

import os
import stat

from pipeline.sandbox.kernel import mount

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_HOST = "/.host"
_UPPER = "/tmp/upper"
_RECURSIVE_BIND = 4096 | 16384
_READ_ONLY = 1
_OPAQUE = "user.overlay.opaque"
_NOT_LINKED = ("/runner", "/pipeline", "/proc", "/dev")
# On the host's programs, these are real folders. Parents come first.
_WRITABLE = ["", "/etc", "/home", "/opt", "/root", "/srv", "/var", "/usr", "/usr/src", "/usr/local"]
_WRITABLE += [f"/usr/local/{name}" for name in ("bin", "etc", "include", "lib", "share", "src")]


class RootFolder:
    """The root folder of one run, made of a base, a layer and the command's files."""

    def __init__(self, order: dict[str, Any], work: str) -> None:
        """Makes the mount points, and leaves us in the folder that the layer's files go into."""
        self._order, self._work = order, work
        self._layer = _UPPER if order["image"] else work
        self._mounted = {"proc": "/proc", "dev": "/dev"} | ({} if order["image"] else {_HOST[1:]: "/"})
        self._outside = os.open("/", os.O_PATH)
        self._folder = -1
        for name in self._mounted:
            os.makedirs(f"{self._layer}/{name}")
        os.chdir(self._layer)

    def assemble(self) -> None:
        """Adds the layer's links and puts the base beneath it. Call it once the layer's files are written."""
        for path, target in self._order["links"].items():
            if path.endswith("/"):
                os.setxattr(path[:-1], _OPAQUE, b"y")
            elif target:
                os.symlink(target, path)
            else:
                os.mknod(path, stat.S_IFCHR)
        if not os.path.lexists("tmp"):
            os.mkdir("tmp")
        if image := self._order["image"]:
            os.mkdir("/tmp/spare")
            options = f"lowerdir={image},upperdir={_UPPER},workdir=/tmp/spare,userxattr"
            mount("overlay", self._work, "overlay", 0, options)
        else:
            _link_to_the_host()

    def enter(self) -> None:
        os.chroot(self._work)
        os.chdir(self._folder if self._folder >= 0 else "/")

    def leave(self) -> None:
        os.chdir(self._outside)
        os.chroot(".")
        os.chdir(self._work)

    def add_files(self, write_files: Callable[[], None]) -> None:
        """Writes the run's files from inside, before /proc is mounted: paths may lead through the entry's links."""
        self.enter()
        try:
            write_files()
            os.makedirs(self._order["folder"], exist_ok=True)
            self._folder = os.open(self._order["folder"], os.O_PATH | os.O_DIRECTORY)
        finally:
            self.leave()
        for name, source in self._mounted.items():
            mount(source, name, "", _RECURSIVE_BIND, "")
        if not self._order["image"]:
            # From there, a run could put a link in the place of its root folder, for us to follow.
            mount("tmpfs", f".{_HOST}/tmp", "tmpfs", _READ_ONLY, "")

    def changes(self) -> tuple[list[tuple[str, int, bool]], dict[str, str]]:
        """Returns the files and the links that the layer has now, and leaves us in its folder."""
        os.chdir(self._layer)
        files, links = [], {}
        paths = [name for name in os.listdir() if name not in self._mounted]
        while paths:
            info = os.lstat(path := paths.pop())
            if stat.S_ISDIR(info.st_mode):
                os.chmod(path, 0o755)
                paths += [f"{path}/{name}" for name in os.listdir(path)]
                files.append((f"{path}/", 0, False))
                if self._order["image"] and _OPAQUE in os.listxattr(path):
                    links[f"{path}/"] = ""
            elif stat.S_ISREG(info.st_mode):
                os.chmod(path, info.st_mode | 0o400)
                files.append((path, info.st_size, bool(info.st_mode & 0o100)))
            elif stat.S_ISCHR(info.st_mode) and self._order["image"]:
                links[path] = ""
            elif stat.S_ISLNK(info.st_mode) and (target := os.readlink(path)) != f"{_HOST}/{path}":
                links[path] = target
        return files, links

    def close(self) -> None:
        os.close(self._outside)
        if self._folder >= 0:
            os.close(self._folder)


def _link_to_the_host() -> None:
    """Makes the writable folders, and in them a link to each of the host's entries that the layer lacks."""
    real = []
    for folder in _WRITABLE:
        if folder and folder.rpartition("/")[0] not in real:
            continue
        if not os.path.lexists(f".{folder}"):
            os.mkdir(f".{folder}")
        if stat.S_ISDIR(os.lstat(f".{folder}").st_mode):
            real.append(folder)
    for folder in real:
        for name in os.listdir(f"{folder}/") if os.access(f"{folder}/", os.R_OK) else ():
            if (path := f"{folder}/{name}") not in _NOT_LINKED:
                try:
                    os.symlink(_HOST + path, f".{path}")
                except FileExistsError:
                    continue  # The layer's own comes first.


def make_way(path: str) -> str:
    """Returns the path to write a file to, and removes what is there. "a//b" means a/b if a is a folder, else a."""
    place, either, name = path.partition("//")
    if either:
        # The host's programs are not there yet, so a link to them leads nowhere.
        is_the_hosts = os.path.islink(place) and not os.path.exists(place)
        path = f"{place}/{name}" if is_the_hosts or os.path.isdir(place) else place
    if not path.endswith("/") and os.path.lexists(path):
        os.unlink(path)
    return path
