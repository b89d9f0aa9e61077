"""The read-only programs that a sandbox sees: the host's and any that a challenge pins, or else an image's.

A toolchain is named by what is `pinned`: nothing, packages of conda-forge, or the digest of one image.
"""

import hashlib
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pipeline import conda
from pipeline.sandbox import image_view, images

# This Python runs the sandbox's runner, and is the `python3` of last resort.
PYTHON = Path(sys.executable).resolve()
_SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/var/lib/ghc"]
# Toolchains reach into /etc, which also holds the host's secrets.
_ETC = ["alternatives", "ld.so.*", "protocols", "services"]
_ETC += ["java*", "perl", "python3*", "php", "mono", "fpc*", "ghc*"]


def image_in(pinned: conda.Packages) -> str:
    """Returns the digest of the image that is pinned, or nothing for a toolchain on the host's programs."""
    return pinned[0] if pinned and images.is_digest(pinned[0]) else ""


def package_name(pin: str) -> str:
    return re.split(r"[^\w.-]", pin)[0]


def shared_folder() -> Path:
    """Returns the folder for what is prepared for toolchains, such as a precompiled header."""
    return conda.cache_folder() / "programs/prepared"


def make_shared_folder() -> None:
    """Makes that folder if it can. It is a cache, which its owner may delete while we run."""
    with suppress(OSError):
        shared_folder().mkdir(parents=True, exist_ok=True)
        shared_folder().chmod(0o755)


@cache
def folders(pinned: conda.Packages) -> list[Path]:
    """Returns what a sandbox sees of this machine. Raises JudgeError for an image that is not here."""
    make_shared_folder()
    if image := image_in(pinned):
        return list(filter(Path.exists, [*image_view.python_files(PYTHON), shared_folder(), images.root(image)]))
    python = Path(sys.base_prefix).resolve()
    found = [Path(name) for name in _SYSTEM] + [path for name in _ETC for path in Path("/etc").glob(name)]
    if not python.is_relative_to("/usr"):
        found += [python / name for name in ("bin", "lib", "lib64")]
    found += [shared_folder(), conda.prefix(pinned)] if pinned else [shared_folder()]
    return [path for path in found if path.exists()]


@cache
def sees_shared_folder(pinned: conda.Packages) -> bool:
    return shared_folder() in folders(pinned) and not conda.is_cache_hidden()


def search_path(pinned: conda.Packages) -> list[Path]:
    first = [conda.prefix(pinned) / "bin"] if pinned else []
    return list(dict.fromkeys([*first, Path("/usr/local/bin"), Path("/usr/bin"), Path("/bin"), PYTHON.parent]))


@cache
def python_packages(pinned: conda.Packages) -> list[tuple[str, int]]:
    """Returns the folders of installed Python packages with their times. A package need not bring a program."""
    if image_in(pinned):
        return []  # An image never changes.
    found = (path for folder in search_path(pinned) for path in sorted(folder.parent.glob("lib/py*/*-packages")))
    return [(str(path), path.stat().st_mtime_ns) for path in found]


@dataclass(frozen=True)
class Toolchain:
    pinned: conda.Packages
    # A hash that changes when a program is installed, upgraded or removed. An image needs none.
    fingerprint: str

    def has(self, program: str) -> bool:
        """Tells whether a sandbox can run a program. A link from /usr/local/bin into /opt leads nowhere there."""
        return bool(self.identity(program))

    @cache  # noqa: B019 (`toolchain` keeps each instance anyway)
    def identity(self, program: str) -> str:
        """Returns what tells this build of a program from any other here, or nothing if a sandbox cannot run it."""
        if image := image_in(self.pinned):
            return str(images.which(image, program) or "")
        for folder in search_path(self.pinned):
            if found := shutil.which(program, path=folder):
                path = Path(found).resolve()
                if any(path.is_relative_to(top.resolve()) for top in folders(self.pinned)):
                    return f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}"
        return ""


@cache
def toolchain(pinned: conda.Packages) -> Toolchain:
    """Returns the toolchain with these packages, as it was when this process first asked."""
    if image_in(pinned):
        return Toolchain(pinned, "")
    stamps = [(str(folder), folder.stat().st_mtime_ns) for folder in search_path(pinned) if folder.exists()]
    return Toolchain(pinned, hashlib.sha256(repr(stamps).encode()).hexdigest())
