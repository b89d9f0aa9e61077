"""From source files to a build and the command that runs it, for any kind."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline.kinds.builds import Build
from pipeline.kinds.languages import CXX, Language
from pipeline.kinds.precompiled import Precompiled
from pipeline.model.errors import JudgeError
from pipeline.model.files import File, Tree
from pipeline.model.limits import Limits
from pipeline.model.settings import MIB
from pipeline.sandbox.toolchains import Toolchain, toolchain

_SLOW_HEADER = "bits/stdc++.h"


class MissingToolchain(JudgeError):
    def __init__(self, name: str, language: Language, program: str) -> None:
        pin = f', or pin toolchain = ["{language.package}"]' * bool(language.package)
        super().__init__(f"The language {name} needs `{program}`, which is missing. Install it under /usr{pin}.")
        self.language = name


@dataclass(frozen=True)
class Program:
    build: Build
    # With {memory} still to be filled in.
    argv: tuple[str, ...]
    overhead: int = 0

    def command(self, limits: Limits) -> tuple[str, ...]:
        return tuple(word.replace("{memory}", str(limits.memory // MIB)) for word in self.argv)

    def within(self, limits: Limits) -> Limits:
        return replace(limits, memory=limits.memory + self.overhead)


@dataclass(frozen=True)
class Compiler:
    """The languages that one challenge can build."""

    languages: Mapping[str, Language]
    pinned: tuple[str, ...]
    limits: Limits

    @property
    def toolchain(self) -> Toolchain:
        """Not before it is needed: a pinned one is fetched after the challenge is read."""
        return toolchain(self.pinned)

    def lacks(self, name: str) -> str | None:
        return next((program for program in self.languages[name].needs if not self.toolchain.has(program)), None)

    def language_of(self, path: str, file: File, among: Sequence[str] = ()) -> str | None:
        """Of those that share its extension: the one that its #! line names, or else the first that is installed."""
        extension = posixpath.splitext(path)[1]
        for spelling in (extension, extension.lower()):
            if found := [name for name in among or self.languages if spelling in self.languages[name].extensions]:
                line = file.text().partition("\n")[0] if len(found) > 1 else ""
                named = (
                    n for n in found if line.startswith("#!") and (word := self.languages[n].shebang) and word in line
                )
                return next(named, None) or next((name for name in found if not self.lacks(name)), found[0])
        return None

    def sources(self, files: Tree, name: str) -> list[str]:
        extensions = self.languages[name].extensions
        return [path for path in files if path.endswith(extensions) or path.lower().endswith(extensions)]

    def program(self, files: Tree, name: str, main: str | None = None) -> Program:
        language = self.languages[name]
        self.require(name)
        sources = self.sources(files, name)
        main = main or next((p for p in sources if re.match(r"(__)?main(__)?\.", p, re.IGNORECASE)), sources[0])
        if main.endswith((".sh", ".bash")):
            files |= {path: script(files[path]) for path in sources}
        stem = posixpath.splitext(main)[0]
        if main.endswith(".java"):
            files, main, stem = _java_entry(files, main, sources)
            sources = self.sources(files, name)
        header = Precompiled(CXX, _SLOW_HEADER, self.toolchain)
        names = {"sources": [f"./{path}" for path in sources], "main": [f"./{main}"], "stem": [stem]}
        names["precompiled"] = [str(header.folder)]

        def fill(template: str) -> str:
            return re.sub(r"\{(sources|main|stem|precompiled)\}", lambda found: shlex.join(names[found[1]]), template)

        is_slow = "{precompiled}" in language.build and any(_SLOW_HEADER in file.text() for file in files.values())
        argv = ("sh", "-c", fill(language.build)) if language.build else ()
        build = Build(files, argv, self.limits, self.toolchain, header=header if is_slow else None)
        return Program(build, tuple(shlex.split(fill(language.run))), language.overhead)

    def require(self, name: str) -> None:
        if program := self.lacks(name):
            raise MissingToolchain(name, self.languages[name], program)


def _java_entry(files: Tree, main: str, sources: list[str]) -> tuple[Tree, str, str]:
    """Java names a file after its public class, and starts a class. Returns the files, that file and that class."""
    starts = {path: re.search(r"\bvoid\s+main\s*\(", files[path].text()) for path in (main, *sources)}
    main = next((path for path, found in starts.items() if found), main)
    text, start = files[main].text(), starts[main]
    classes = re.findall(r"^(?:public +|final +)*class +(\w+)", text[: start.start() if start else 0], re.MULTILINE)
    if public := re.search(r"^(?:final +)?public +(?:final +)?class +(\w{1,100})\b", text, re.MULTILINE):
        file, files = files[main], files.where(main.__ne__)
        main = posixpath.join(posixpath.dirname(main), f"{public[1]}.java")
        files |= {main: file}
    package = re.search(r"^package +([\w.]+);", text, re.MULTILINE)
    name = classes[-1] if classes else posixpath.basename(main).removesuffix(".java")
    return files, main, f"{package[1]}.{name}" if package else name


def script(file: File) -> File:
    """Executable, and rid of what Windows editors add, which would break it."""
    content = file.read()
    if b"\0" not in content:
        content = content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return File.of(content, executable=True)
