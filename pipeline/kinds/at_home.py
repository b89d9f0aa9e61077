"""What a kind says of how a team builds and runs its entry on its own computer."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from pipeline.kinds.languages import LANGUAGES, Language
from pipeline.kinds.preparations import VARIABLE
from pipeline.kinds.programs import Compiler, with_sizes
from pipeline.kinds.scripts import words_in
from pipeline.model.guides import Version
from pipeline.model.limits import Limits
from pipeline.sandbox.toolchains import Toolchain

# Compilers and interpreters that are in no row of the table of languages, and that answer `--version`.
_OTHER_PROGRAMS = """
    cc c++ clang clang++ gfortran nodejs python gawk cargo dotnet scala scalac mvn gradle ocaml ocamlopt swipl guile
    sbcl racket Rscript julia luajit elixir dart nim nitc sqlite3
"""
# The parts of a language's command that only make it quicker on the server.
_SHORTCUTS = re.compile(rf"\$\{{{VARIABLE}:\+[^}}]*\}};? ?|\{{precompiled\}} ?")
_PREPARED_WORDS = re.compile(rf"\S*\$\{{?{VARIABLE}\b\S* ?")


@dataclass(frozen=True)
class AtHome:
    """The tools and commands that a team needs for one challenge. All of this is handed to every team."""

    # Shell commands that each print the version of a program which judging uses. The server runs them in its sandbox.
    version_commands: tuple[str, ...]
    # Pairs of a purpose and a command, as it is typed in the challenge's folder of a clone.
    commands: tuple[tuple[str, str], ...]
    # What the kind fetches itself, each with its version.
    libraries: tuple[str, ...] = ()
    # Sentences that go below the commands, in Markdown.
    remarks: tuple[str, ...] = ()
    # The programs that the kind brings itself, and that are on no sandbox's path.
    own_versions: tuple[Version, ...] = ()
    # What environment.yml needs besides the challenge's `toolchain`, from conda-forge and from pip.
    packages: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    # The settings that `Format.grade_in_clone` needs besides the toolchain and the limits, as JSON. With None, a
    # clone lacks what it takes to grade this challenge.
    settings: Mapping[str, Any] | None = None


@runtime_checkable
class RunsAtHome(Protocol):
    def at_home(self) -> AtHome:
        """Returns what teams need at home. Call it once the challenge's toolchain has been fetched. It may block."""


def version_commands_in(scripts: Iterable[str], toolchain: Toolchain) -> tuple[str, ...]:
    """Returns a command for each compiler and interpreter that these scripts name outside comments."""
    known = {name: f"{name} --version" for name in _OTHER_PROGRAMS.split()}
    known |= {name: language.version for language in LANGUAGES.values() for name in language.needs[:1]}
    known["java"] = LANGUAGES["java"].version
    programs = map(posixpath.basename, words_in(scripts))
    return tuple(dict.fromkeys(known[name] for name in programs if name in known and toolchain.has(name)))


def installed(compiler: Compiler, names: Iterable[str]) -> dict[str, Language]:
    return {name: compiler.languages[name] for name in names if not compiler.lacks(name)}


def version_commands_of(languages: Mapping[str, Language]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(language.version for language in languages.values() if language.version))


def commands_of(languages: Mapping[str, Language], stem: str, limits: Limits) -> Iterator[tuple[str, str]]:
    """Yields how each language builds and runs a program of one file, whose name has that stem."""
    for name, language in languages.items():
        # The server renames a Java file for its public class, which javac at home would refuse under another name.
        source = "Main.java" if language.extensions[0] == ".java" else shlex.quote(stem + language.extensions[0])
        # Kotlin makes a class of a file's functions.
        start = f"{stem.capitalize()}Kt" if source.endswith(".kt") else "Main"
        names = {"sources": source, "main": source, "stem": stem, "class": start}
        templates = (_without_shortcuts(each) for each in (language.build, language.run) if each)
        commands = with_sizes("\n".join(templates), limits)
        for key, value in names.items():
            commands = commands.replace(f"{{{key}}}", value)
        yield f"{'Build and run' if language.build else 'Run'} {name}", commands


def _without_shortcuts(command: str) -> str:
    return re.sub(r'^"(\w+)"', r"\1", _PREPARED_WORDS.sub("", _SHORTCUTS.sub("", command)).strip())
