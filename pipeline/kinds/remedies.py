"""Tells an organiser which `toolchain`, or which image, brings a program or a library that a challenge lacks."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline import conda, wording
from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.missing import Lack, Sort
from pipeline.kinds.scripts import words_in
from pipeline.sandbox.toolchains import image_in, package_name


class _Packages(NamedTuple):
    """What brings something, on conda-forge and in Debian. Each is empty if we know of none."""

    conda: str = ""
    debian: str = ""
    # Whether the names only follow a custom, and may not exist.
    is_guess: bool = False


# The first language that needs a program is the one that brings it.
_ON_CONDA_FORGE = {program: row.package for row in reversed(list(LANGUAGES.values())) for program in row.needs}
_ON_CONDA_FORGE |= {name: name for name in ("bc", "clang", "cmake", "gawk", "gfortran", "jq", "make", "ocaml")}
_ON_CONDA_FORGE |= {"cc": "gcc", "c++": "gxx", "clang++": "clangxx", "cargo": "rust", "mvn": "maven"}
_ON_CONDA_FORGE |= {"python": "python", "Rscript": "r-base", "sqlite3": "sqlite", "strings": "binutils"}
_SAME_IN_DEBIAN = "bc cargo ccache clang cmake g++ gawk gfortran ghc jq make nodejs ocaml perl pkg-config pypy3 python3"
_IN_DEBIAN = {name: name for name in f"{_SAME_IN_DEBIAN} ruby rustc sqlite3".split()}
_IN_DEBIAN |= {"gcc": "gcc,libc6-dev", "cc": "gcc,libc6-dev", "c++": "g++", "clang++": "clang", "strings": "binutils"}
_IN_DEBIAN |= {"java": "default-jdk-headless", "javac": "default-jdk-headless", "kotlinc": "kotlin", "mvn": "maven"}
_IN_DEBIAN |= {"node": "nodejs", "tsc": "node-typescript", "go": "golang-go", "mcs": "mono-mcs", "mono": "mono-runtime"}
_IN_DEBIAN |= {"lua": "lua5.4", "luac": "lua5.4", "php": "php-cli", "fpc": "fp-compiler", "Rscript": "r-base-core"}
_IN_DEBIAN |= {"python": "python-is-python3"}
# The tools that shell scripts use, and that Debian's essential packages lack.
_IN_DEBIAN |= {name: name for name in ("bzip2", "cpio", "openssl", "unzip", "xxd", "zip")}
_IN_DEBIAN |= {"awk": "mawk", "xz": "xz-utils", "hexdump": "bsdextrautils", "compress": "ncompress"}
_IN_DEBIAN |= {"ar": "binutils", "objdump": "binutils", "uuencode": "sharutils", "uudecode": "sharutils"}
_IN_DEBIAN |= {"crc32": "libarchive-zip-perl", "exiftool": "libimage-exiftool-perl", "ps": "procps"}
# For some programs: the last release before a change that broke much code, and how it differs from the next.
_OLD_RELEASES = {
    "node": ("nodejs=10", "whose sort is not stable"),
    "java": ("openjdk=8", "which has no modules"),
    "python": ("python=2.7", "in which print is a statement"),
    "ruby": ("ruby=2.7", "which takes a hash for keyword arguments"),
    "php": ("php=7.4", "which compares strings with numbers more loosely"),
}


def older_releases(scripts: Iterable[str], pinned: conda.Packages) -> Iterator[str]:
    """Yields a line for each program of the scripts whose release is left to chance, and is known to matter."""
    with_a_release = {package_name(pin) for pin in pinned if pin != package_name(pin)}
    for word in () if image_in(pinned) else words_in(scripts):
        pin, difference = _OLD_RELEASES.get(plain := _plain_name(word), ("", ""))
        if pin and package_name(pin) not in with_a_release:
            setting = _toolchain(tuple(each for each in pinned if each != package_name(pin)), [pin])
            rename = "" if word == plain else f", and call `{plain}` in place of `{word}`"
            yield f"If it was written for an old {plain}, such as one {difference}, try {setting}{rename}."


def remedies(lacks: Iterable[Lack], pinned: conda.Packages, scripts: Iterable[str] = ()) -> list[str]:
    """Returns lines that say how to get these things. An image must also have all else that the `scripts` call."""
    found = {lack: _packages(lack) for lack in sorted(lacks)}
    if all(each.conda for each in found.values()) and not image_in(pinned):
        setting = _toolchain(pinned, [each.conda for each in found.values()])
        lines = [f"To fetch it from conda-forge, put in challenge.toml: {setting}"]
    else:
        lines = [*_by_an_image(found, pinned, scripts), *_by_another_name(found, pinned)]
    if guessed := [lack.name for lack, each in found.items() if each.is_guess]:
        lines.append(f"For {wording.some(guessed)}, that package name is the usual one, and a guess.")
    return lines


def _toolchain(pinned: conda.Packages, more: Sequence[str]) -> str:
    """Returns the setting with more packages. One that is pinned already keeps its version."""
    known = set(map(package_name, pinned))
    added = dict.fromkeys(pin for pin in more if package_name(pin) not in known)
    return f"toolchain = {json.dumps([*pinned, *added])}"


def _by_another_name(lacks: Iterable[Lack], pinned: conda.Packages) -> Iterator[str]:
    """Yields advice for each missing program that conda-forge has under another name than the script calls."""
    for name, sort in () if image_in(pinned) else lacks:
        plain = _plain_name(name)
        if sort is Sort.PROGRAM and plain != name and (package := _ON_CONDA_FORGE.get(plain)):
            yield f"Or call `{plain}` in place of `{name}`, with {_toolchain(pinned, [package])}."


def _plain_name(command: str) -> str:
    """Returns the name that conda-forge has for a program, which a script may call by its path or by Debian's name."""
    return re.sub(r"^/.*/", "", command).replace("nodejs", "node")


def _by_an_image(found: dict[Lack, _Packages], pinned: conda.Packages, scripts: Iterable[str]) -> Iterator[str]:
    """Yields the lines that say how to make an image that has the missing things."""
    wanted = [each.debian for each in found.values() if each.debian]
    if not image_in(pinned):
        called = (_IN_DEBIAN.get(posixpath.basename(word), "") for word in words_in(scripts))
        packages = _listed(["make", *called, *wanted])
        yield "To run the challenge on an image of Debian's packages, put in challenge.toml the line that this prints:"
        yield f"  mmdebstrap --variant=essential --include={packages} stable image.tar && dome unpack image.tar"
        if pinned:
            yield "An image takes the place of `toolchain`, so remove that."
    elif wanted:
        yield f"Make the image again, with Debian's {_listed(wanted)} too, and name the new one in challenge.toml."
    if unknown := [lack for lack, each in found.items() if not each.debian]:
        for lack in unknown:
            search = f"apt-file search {shlex.quote(_path_of(lack))}"
            yield f"The image needs {lack.name} as well. To find Debian's package: {search}"
        yield (
            "If there is none, build it from its source into a FOLDER that has a bin/, and give mmdebstrap "
            "--customize-hook='sync-in FOLDER /usr/local', with the packages that its README asks for."
        )


def _listed(packages: Sequence[str]) -> str:
    return shlex.quote(",".join(dict.fromkeys(name for each in packages if each for name in each.split(","))))


def _packages(lack: Lack) -> _Packages:
    top = lack.name.replace(".", "/").partition("/")[0].lower().replace("_", "-")
    match lack.sort:
        case Sort.PROGRAM:
            # A pin goes on the PATH, and so does nothing for a program that is called by its path.
            return _Packages(_ON_CONDA_FORGE.get(lack.name, ""), _IN_DEBIAN.get(posixpath.basename(lack.name), ""))
        case Sort.PERL_MODULE:
            return _Packages("", f"lib{lack.name.removesuffix('.pm').replace('/', '-').lower()}-perl", is_guess=True)
        case Sort.PYTHON_MODULE:
            return _Packages(top, f"python3-{top}", is_guess=True)
        case Sort.NODE_MODULE if top.isidentifier():
            return _Packages("", f"node-{top}", is_guess=True)
        case Sort.RUBY_LIBRARY if top:
            return _Packages("", f"ruby-{top}", is_guess=True)
    return _Packages()


def _path_of(lack: Lack) -> str:
    """Returns a part of the path that a package would have it under."""
    if lack.name.startswith("-l"):
        return f"lib{lack.name[2:]}.so"
    return f"bin/{posixpath.basename(lack.name)}" if lack.sort is Sort.PROGRAM else lack.name
