"""From source files to a build and the command that runs it, for any kind."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline.kinds.builds import Build
from pipeline.kinds.languages import CXX, Language
from pipeline.kinds.precompiled import precompiled
from pipeline.model.errors import JudgeError
from pipeline.model.files import File, Tree
from pipeline.model.limits import Limits
from pipeline.model.settings import MIB
from pipeline.sandbox.toolchains import Toolchain, toolchain

# Comments and literals are matched only to be passed over.
_JAVA = re.compile(
    r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|[{}]|\bpackage\s+(?P<package>[\w.]{1,200})"""
    r"|\b(?P<public>public\s+)?(?:final\s+)?class\s+(?P<name>\w{1,60})\b|(?P<main>\bvoid\s+main\b)"
)


class Unbuildable(Exception):
    """The source cannot be built. Each argument is a line that tells its author why."""


class MissingToolchain(JudgeError):
    def __init__(self, name: str, language: Language, program: str) -> None:
        pin = f', or pin toolchain = ["{language.package}"]' * bool(language.package)
        super().__init__(f"The language {name} needs `{program}`, which is missing. Install it under /usr{pin}.")
        self.language = name
        self.for_the_team = f"the server lacks {name}; the organisers are told"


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

    def program(self, files: Tree, name: str, main: str | None = None, alone: bool = False) -> Program:
        """With `alone`, `main` is the only source that is built, and brings in what it needs itself."""
        language = self.languages[name]
        self.require(name)
        sources = [main] if main and alone else self.sources(files, name)
        main = main or next((p for p in sources if re.match(r"(__)?main(__)?\.", p, re.IGNORECASE)), sources[0])
        if main.endswith((".sh", ".bash")):
            files |= {path: script(files[path]) for path in sources}
        stem = posixpath.splitext(main)[0]
        if main.endswith(".java"):
            files, main, stem = _java_entry(files, main, sources)
            sources = [main] if alone else self.sources(files, name)
        is_cxx = "{precompiled}" in language.build
        header = (
            precompiled(CXX, [files[path].text() for path in (sources if alone else files)], self.toolchain)
            if is_cxx
            else None
        )
        names = {"sources": [f"./{path}" for path in sources], "main": [f"./{main}"], "stem": [stem]}
        names["precompiled"] = header.flags if header else []

        def fill(template: str) -> str:
            return re.sub(r"\{(sources|main|stem|precompiled)\}", lambda found: shlex.join(names[found[1]]), template)

        argv = ("sh", "-c", fill(language.build)) if language.build else ()
        build = Build(files, argv, self.limits, self.toolchain, header=header)
        return Program(build, tuple(shlex.split(fill(language.run))), language.overhead)

    def require(self, name: str) -> None:
        if program := self.lacks(name):
            raise MissingToolchain(name, self.languages[name], program)


def _java_entry(files: Tree, main: str, sources: list[str]) -> tuple[Tree, str, str]:
    """Java names a file after its public class, and starts a class. Returns the files, that file and that class."""
    main = next((path for path in (main, *sources) if re.search(r"\bvoid\s+main\b", files[path].text())), main)
    depth, package, current = 0, "", ""
    started = posixpath.basename(main).removesuffix(".java")
    for found in _JAVA.finditer(files[main].text()):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        package = f"{found['package']}." if found["package"] else package
        if found["name"] and not depth:
            current = found["name"]
            if found["public"]:
                file, files = files[main], files.where(main.__ne__)
                main = posixpath.join(posixpath.dirname(main), f"{current}.java")
                files |= {main: file}
        elif found["main"] and depth == 1:
            started = current
    return files, main, package + started


def script(file: File) -> File:
    """Executable, and rid of what Windows editors add, which would break it."""
    content = file.read()
    if b"\0" not in content:
        content = content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return File.of(content, executable=True)
