"""What a toolchain offers a job, in terms that can be compared between machines.

A job's key holds only a fingerprint of the server's toolchain, which means nothing elsewhere. So a worker's result may
be stored under that key only if the worker has all that the server has.
"""

import asyncio
import hashlib
import os
import platform
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from importlib import metadata
from pathlib import Path

import pipeline
from pipeline import conda, wording
from pipeline.grading.cache import ResultCache
from pipeline.grading.local import LocalExecutor
from pipeline.kinds.languages import LANGUAGES, Language
from pipeline.kinds.programs import Compiler
from pipeline.kinds.proofs import LanguageProof, Proof
from pipeline.model.documents import decode, encode
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox import toolchains

_PROGRAMS = ("/bin", "/usr/bin", "/usr/local/bin")
_LIBRARIES = ["include/*", "lib/*-linux-gnu/lib*.so", "lib64/lib*.so"]
_LIBRARIES += ["lib/python3*/*-packages/*", "lib/node_modules/*", "share/java/*", "share/perl5/*"]
# The processor's features that a compiler or a runtime may use. A program then crashes on a machine that lacks one.
_INSTRUCTIONS = {"sse4_2", "popcnt", "abm", "avx", "avx2", "bmi1", "bmi2", "fma", "avx512f", "sve"}
# What a sandbox may import from among gitdome's own packages.
_SHARED_PACKAGES = ("algobattle-base", "pydantic")
# The programs that a worker must have, whatever its --without says.
_NEVER_EXCUSED = {"sh", "make", "as", "ld", *(program for row in LANGUAGES.values() for program in row.needs)}


@dataclass(frozen=True)
class Inventory:
    """What a toolchain offers. A worker needs all the essentials and packages, but may be excused from extras."""

    # These map each name to what tells one version from another.
    essentials: dict[str, str]
    extras: dict[str, str]
    packages: conda.Packages


@cache
def our_version() -> str:
    """Returns gitdome's version with a hash of the source, since two checkouts can have one number, and Dask's."""
    root = Path(pipeline.__file__).parent
    sources = sorted(path for path in root.rglob("*.py") if "bundled" not in path.relative_to(root).parts)
    digest = hashlib.sha256(b"\0".join(path.read_bytes() for path in sources if path.is_file()))
    return f"{metadata.version('gitdome')}+{digest.hexdigest()[:10]} on Dask {metadata.version('distributed')}"


def our_places() -> dict[str, str]:
    """Returns the paths that a sandbox sees, and that differ between machines."""
    return {"python": str(toolchains.PYTHON), "cache": str(conda.cache_folder())}


def is_pinned(compiler: Compiler, name: str) -> bool:
    """Tells whether a language comes from the compiler's packages or image, and not from the host."""
    if toolchains.image_in(compiler.pinned):
        return not compiler.lacks(name)
    programs = compiler.languages[name].needs
    return bool(compiler.pinned) and any((conda.prefix(compiler.pinned) / "bin" / each).exists() for each in programs)


async def take_inventory(pinned: conda.Packages, local: LocalExecutor) -> Inventory:
    """Returns what a toolchain offers here. For a pinned one, that is only what it adds to the host's."""
    if toolchains.image_in(pinned):
        return Inventory({}, {}, ())  # An image is the same wherever it has the same digest.
    untried = {name: row.model_copy(update={"proof": ""}) for name, row in LANGUAGES.items()}
    essentials = {name: proved.detail for name, proved in (await _prove(untried, pinned, local)).items()}
    if pinned:
        return Inventory(essentials, {}, conda.installed(pinned))
    extras = await asyncio.to_thread(lambda: dict([*_programs(), *_libraries()]))
    essentials |= {f"the program {name}": extras.pop(name) for name in sorted(_NEVER_EXCUSED) if name in extras}
    essentials |= {"processor": platform.machine(), "gitdome's Python": ".".join(platform.python_version_tuple()[:2])}
    with suppress(metadata.PackageNotFoundError):
        essentials |= {f"the Python package {name}": metadata.version(name) for name in _SHARED_PACKAGES}
    flags = _INSTRUCTIONS.intersection(Path("/proc/cpuinfo").read_text().split())
    return Inventory(essentials, extras | {f"cpu-{flag}": "" for flag in flags}, ())


async def broken_languages(pinned: conda.Packages, local: LocalExecutor) -> dict[str, str]:
    """Returns the languages that are installed but cannot build and run a small program, each with the reason."""
    if toolchains.image_in(pinned):
        return {}  # An image has the same faults on every machine.
    return {name: proved.detail for name, proved in (await _prove(LANGUAGES, pinned, local)).items() if not proved.ok}


def shortfall(ours: Inventory, servers: Inventory, without: Sequence[str]) -> str:
    """Describes what the server has and we lack, if anything, but for the extras that `without` matches."""
    wanted = {name: mark for name, mark in servers.extras.items() if not any(fnmatchcase(name, g) for g in without)}
    wanted = servers.essentials | dict.fromkeys(servers.packages, "") | wanted
    found = ours.extras | dict.fromkeys(ours.packages, "") | ours.essentials
    missing = [name for name in wanted if name not in found]
    other = [name for name, mark in wanted.items() if found.get(name, mark) != mark]
    gaps = {"lacks": missing, "has another version of": other}
    return "; ".join(f"{words} {wording.some(names, 20)}" for words, names in gaps.items() if names)


async def _prove(
    table: Mapping[str, Language], pinned: conda.Packages, local: LocalExecutor
) -> dict[str, LanguageProof]:
    """Tries each installed language. A proof that passed stands until a program is installed, upgraded or removed."""
    compiler = Compiler(table, pinned, LimitSettings().for_builds())
    passed = ResultCache(conda.cache_folder() / "proofs")
    found: dict[str, LanguageProof] = {}
    for name in table:
        if not compiler.lacks(name) and (not pinned or is_pinned(compiler, name)):
            proof = Proof(compiler, name)
            key = f"{proof.key}-{compiler.toolchain.fingerprint}"
            proved = decode(LanguageProof, known) if (known := await passed.get(key)) else await local.execute(proof)
            if proved.ok and not known:
                await passed.put(key, encode(proved))
            found[f"the language {name}"] = proved
    return found


def _programs() -> Iterator[tuple[str, str]]:
    """Yields each program's name with a hash of its size and first page, where a binary's build id lies.

    The last of each name is the one that a sandbox finds.
    """
    visible = tuple(f"{folder.resolve()}/" for folder in toolchains.folders(()))
    for folder in dict.fromkeys(Path(name).resolve() for name in _PROGRAMS):
        for path in sorted(folder.glob("*")):
            with suppress(OSError):
                real = os.path.realpath(path)
                info = os.stat(real)
                if real.startswith(visible) and stat.S_ISREG(info.st_mode) and info.st_mode & 0o005 == 0o005:
                    with open(real, "rb") as file:
                        yield path.name, hashlib.sha256(b"%d %b" % (info.st_size, file.read(4096))).hexdigest()[:16]


def _libraries() -> Iterator[tuple[str, str]]:
    """Yields each library by its path alone. The path of a Python package's metadata holds its version."""
    for pattern in _LIBRARIES:
        for path in sorted([*Path("/usr").glob(pattern), *Path("/usr/local").glob(pattern)]):
            if path.name != "__pycache__":
                yield str(path), ""
