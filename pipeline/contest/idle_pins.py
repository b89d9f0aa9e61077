"""Finds the pins that changed nothing. A pin only puts programs on the PATH, where the challenge may never look."""

import json
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from pipeline import conda, wording
from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.scripts import words_in
from pipeline.model.files import Tree
from pipeline.model.streams import start_of
from pipeline.sandbox.toolchains import package_name, toolchain

# These packages may be in use though no script names them: other compilers call them, and so do make's built-in rules.
_CALLED_UNSEEN = {"gcc", "gxx"}
_MOST_READ_OF_A_FILE = 1 << 17


class _Fetched:
    """What conda's records say of the packages of one toolchain."""

    def __init__(self, pinned: conda.Packages) -> None:
        records = (json.loads(path.read_bytes()) for path in conda.prefix(pinned).glob("conda-meta/*.json"))
        self._records = {record["name"]: record for record in records}

    def programs(self, names: Iterable[str]) -> set[str]:
        paths = (path for name in names for path in self._records.get(name, {}).get("files", ()))
        return {posixpath.basename(path) for path in paths if posixpath.dirname(path) == "bin"}

    def with_dependencies(self, names: Iterable[str]) -> list[str]:
        found = list(names)
        for name in found:
            found += {package_name(each) for each in self._records.get(name, {}).get("depends", ())} - set(found)
        return found


def idle_pins(pinned: conda.Packages, own: Collection[str], scripts: Mapping[str, str], files: Tree) -> Iterator[str]:
    """Yields a warning for each pinned package whose program the scripts take from the host instead.

    It also warns of each of the challenge's `own` pins that it never uses. The contest's may be for other challenges.
    """
    fetched, called = _Fetched(pinned), set(words_in(scripts.values()))
    # The program under test may start another.
    named = called | _words_of_sources(files)
    if "CONDA_PREFIX" in " ".join(named):
        return
    has_makefile = any(place.endswith("Makefile") for place in scripts)

    def is_used(name: str) -> bool:
        is_called = called & fetched.programs(fetched.with_dependencies([name])) or named & fetched.programs([name])
        return bool(is_called) or (name in _CALLED_UNSEEN and has_makefile)

    in_use = fetched.with_dependencies(filter(is_used, map(package_name, pinned)))
    languages = {package_name(row.package) for row in LANGUAGES.values()} - _CALLED_UNSEEN
    for pin in pinned:
        programs = fetched.programs([name := package_name(pin)])
        if called.isdisjoint(programs) and (warning := _passed_by(pin, programs, scripts)):
            yield warning
        # Beside a pin that is used, another may be its library.
        elif pin in own and name not in in_use and (not in_use or name in languages):
            brings = wording.some(sorted(programs, key=lambda each: (len(each), each))) or "no program"
            yield (
                f"The pin {pin} changed nothing: it brings {brings}, and the challenge calls nothing that comes with "
                "it. Remove it. If it is a library, pin the compiler or the interpreter too."
            )


def _passed_by(pin: str, programs: set[str], scripts: Mapping[str, str]) -> str:
    """Returns a warning if a script calls the host's copy of a pinned program, by its path or by another name."""
    for place, script in scripts.items():
        for word in words_in([script]):
            program = re.sub(r"^(/usr(/local)?)?/bin/", "", word)
            stem = re.sub(r"-?[\d.]+$", "", program)
            twins = [each for each in (program, stem) if each in programs]
            if stem == package_name(pin):
                twins += sorted((each for each in programs if stem.startswith(each)), key=len)
            if twins and toolchain(()).has(program):
                return (
                    f"The pin {pin} changed nothing: {place} calls `{word}`, and the host's ran. "
                    f"Call `{twins[0]}`, which the pin brings."
                )
    return ""


def _words_of_sources(files: Tree) -> set[str]:
    sources = (file for path, file in files.items() if not path.endswith((".md", ".txt", ".in", ".res")))
    return set(words_in(start_of(file, _MOST_READ_OF_A_FILE).decode(errors="replace") for file in sources))
