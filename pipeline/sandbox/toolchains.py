"""The read-only programs that a sandbox sees: the host's, and any that a challenge pins."""

import hashlib
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pipeline import conda

# It runs the sandbox's runner, and is the `python3` of last resort.
PYTHON = Path(sys.executable).resolve()
_SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"]
# Toolchains reach into /etc, which also holds the host's secrets.
_ETC = [
    "alternatives",
    "ld.so.*",
    "java*",
    "perl",
    "python3*",
    "php",
    "mono",
    "fpc*.cfg",
    "protocols",
    "services",
]


@cache
def folders(pinned: conda.Packages) -> list[Path]:
    python = Path(sys.base_prefix).resolve()
    found = [Path(name) for name in _SYSTEM] + [path for name in _ETC for path in Path("/etc").glob(name)]
    if not python.is_relative_to("/usr"):
        found += [python / name for name in ("bin", "lib", "lib64")]
    if pinned:
        found.append(conda.prefix(pinned))
    return [path for path in found if path.exists()]


def search_path(pinned: conda.Packages) -> list[Path]:
    first = [conda.prefix(pinned) / "bin"] if pinned else []
    return list(dict.fromkeys([*first, Path("/usr/local/bin"), Path("/usr/bin"), Path("/bin"), PYTHON.parent]))


@dataclass(frozen=True)
class Toolchain:
    pinned: conda.Packages
    # Changes when a program is installed, upgraded or removed.
    fingerprint: str


@cache
def toolchain(pinned: conda.Packages) -> Toolchain:
    """As it was when this process first asked."""
    stamps = [(str(folder), folder.stat().st_mtime_ns) for folder in search_path(pinned) if folder.exists()]
    return Toolchain(pinned, hashlib.sha256(repr(stamps).encode()).hexdigest())
