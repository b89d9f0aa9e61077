"""The command line that starts a nursery, and so decides what its sandboxes see."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pipeline import conda
from pipeline.sandbox import image_view, images, toolchains

# We always use our own build: a distribution's may be too old, or barred from passing on a capability.
PACKAGES = ("bubblewrap >=0.11", "libseccomp >=2.6")
NOBODY = "65534"
ETC = {
    "/etc/passwd": b"team:x:1000:1000:team:/tmp:/bin/sh\n",
    "/etc/group": b"team:x:1000:\n",
    "/etc/hosts": b"127.0.0.1 localhost dome\n::1 localhost\n",
}
_DEVICES = [f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom")]
_LINKS = {"/dev/fd": "/proc/self/fd", "/dev/shm": "/tmp", "/var/tmp": "/tmp"}
_LINKS |= {f"/dev/{name}": f"/proc/self/fd/{fd}" for fd, name in enumerate(("stdin", "stdout", "stderr"))}
_BOOT = "import marshal, sys; sys.path.append('/'); exec(marshal.loads(open('/runner', 'rb').read()))"


@dataclass(frozen=True)
class View:
    """What a sandbox sees: a toolchain and some folders, all of it read-only."""

    pinned: conda.Packages = ()
    mounts: tuple[Path, ...] = ()


def mount_point(index: int) -> str:
    return f"/mnt/{index}"


def environment(pinned: conda.Packages) -> dict[str, str]:
    if image := toolchains.image_in(pinned):
        ours = {name: value for name, value in environment(()).items() if name != "PATH"}
        # The image's own home is read-only.
        return ours | images.environment(image) | {"HOME": ours["HOME"]}
    path = ":".join(map(str, toolchains.search_path(pinned)))
    found = {"PATH": path, "HOME": "/tmp", "USER": "team", "LANG": "C.UTF-8", "TZ": "UTC"}
    # This gives a set of strings the same order on every run.
    found["PYTHONHASHSEED"] = "0"
    return found | ({"CONDA_PREFIX": str(conda.prefix(pinned))} if pinned else {})


def own_files(view: View) -> dict[str, bytes]:
    """Returns the small files that we write into a sandbox's root folder."""
    is_on_image = toolchains.image_in(view.pinned)
    return ETC | ({image_view.LAUNCHER: image_view.launcher(toolchains.PYTHON)} if is_on_image else {})


def program() -> Path:
    return conda.prefix(PACKAGES) / "bin/bwrap"


def in_sight(view: View, secrets: Iterable[Path]) -> set[Path]:
    """Returns the secrets that lie within what a sandbox sees, and so must be hidden."""
    visible = toolchains.folders(view.pinned)
    return {secret for secret in map(Path.resolve, secrets) if any(map(secret.is_relative_to, visible))}


def command_line(view: View, hidden: set[Path], files: dict[str, int]) -> list[str]:
    """Returns a command that starts the /runner among `files`, which are open descriptors."""
    visible, image = toolchains.folders(view.pinned), toolchains.image_in(view.pinned)
    mounts = [(str(folder), mount_point(index)) for index, folder in enumerate(view.mounts)]
    is_root = os.geteuid() == 0
    line = [str(program()), "--unshare-all", "--unshare-user", "--as-pid-1", "--new-session"]
    line += ["--uid", "1000", "--gid", "1000", "--hostname", "dome"]
    line += ["--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_NET_ADMIN", "--cap-add", "CAP_SYS_CHROOT", "--clearenv"]
    if mounts:
        # An overlay works in a folder that nobody has access to.
        line += ["--cap-add", "CAP_DAC_OVERRIDE"]
    line += _options("--setenv", environment(() if image else view.pinned).items())
    # On an image, only this one of the host's folders keeps its path.
    in_place = [folder for folder in visible if not image or folder == toolchains.shared_folder()]
    if image:
        line += image_view.mounts(images.root(image), toolchains.PYTHON, [*files, *_LINKS, *map(str, in_place)])
    line += _mounts(in_place)
    line += _options("--ro-bind", ((point if is_root else folder, point) for folder, point in mounts))
    for folder in hidden:
        if folder.is_dir() and not any(parent in hidden for parent in folder.parents):
            place = f"{image_view.PYTHON_ROOT if image else ''}{folder}"
            line += ["--tmpfs", place, "--remount-ro", place]
    # The cache may lie in /var/tmp, which is then a folder already.
    links = [link for link in _LINKS if not any(folder.is_relative_to(link) for folder in in_place)]
    line += _options("--symlink", ((_LINKS[link], link) for link in links))
    line += _options("--file", ((str(fd), name) for name, fd in files.items()))
    if image:
        line += ["--chmod", "0755", image_view.LAUNCHER]
    line += ["--proc", "/proc", "--dir", "/tmp", "--remount-ro", "/", "--chdir", "/"]
    line += _runner_command(view.pinned)
    # Changing the user takes the host's programs, even for an image.
    needed = [*toolchains.folders(()), images.root(image)] if image else visible
    return _as_nobody([*needed, conda.prefix(PACKAGES)], mounts) + line if is_root else line


def _runner_command(pinned: conda.Packages) -> list[str]:
    python, boot = [str(toolchains.PYTHON)], _BOOT
    if toolchains.image_in(pinned):
        python = image_view.python_command(toolchains.PYTHON)
        # The image's variables are for its own programs. One such as PYTHONHOME would keep our Python from starting.
        settings = f"os.environ.update({environment(pinned)!a}); sys.executable = {image_view.LAUNCHER!a}"
        boot = f"import os, sys; {settings}; {_BOOT}"
    # With -I it would ignore PYTHONHASHSEED, which the runs that it forks must have.
    return [*python, "-SBP", "-c", boot]


def _as_nobody(visible: list[Path], mounts: list[tuple[str, str]]) -> list[str]:
    """Returns a prefix that makes root the user nobody, since root's own user namespace is still root on the host.

    That user cannot reach what is under /root, so the change happens in a root folder with only what we need.
    """
    parents = sorted({str(parent) for path in visible for parent in path.parents[:-1]})
    line = [str(program()), *(word for parent in [*parents, "/dev", "/tmp", "/mnt"] for word in ("--dir", parent))]
    line += [*_mounts(visible), *_options("--ro-bind", mounts), "--bind", "/proc", "/proc"]
    return [*line, "setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"]


def _mounts(visible: list[Path]) -> list[str]:
    # Where /bin is a link to usr/bin, it stays one: a second mount would show what we hide in the first.
    links = [path for path in visible if path.is_symlink() and path.resolve().is_relative_to("/usr")]
    return [
        *_options("--ro-bind", ((str(path), str(path)) for path in visible if path not in links)),
        *_options("--symlink", ((str(path.resolve()), str(path)) for path in links)),
        *_options("--dev-bind", ((device, device) for device in _DEVICES)),
    ]


def _options(option: str, pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [word for pair in pairs for word in (option, *pair)]
