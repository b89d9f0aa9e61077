"""Turns source files into a build and the command that runs its product, for any kind."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline.kinds.builds import MAIN_CLASS, Build
from pipeline.kinds.jvm import MainClassSearch
from pipeline.kinds.languages import Language
from pipeline.kinds.missing import Lack
from pipeline.kinds.precompiled import USUAL, Precompiled, precompiled
from pipeline.kinds.preparations import VARIABLE, Preparation
from pipeline.kinds.remedies import remedies
from pipeline.kinds.sources import cleaned, is_name_in_the_way, is_pascal_unit, java_file_name, java_outline, moved
from pipeline.model.errors import JudgeError
from pipeline.model.excerpts import Excerpt
from pipeline.model.files import File, Tree
from pipeline.model.limits import MIB, Limits
from pipeline.sandbox.runs import Breach, Run
from pipeline.sandbox.toolchains import Toolchain, image_in, toolchain

# In MiB. The JVM refuses a larger stack, and Node counts one of 2 GiB wrongly.
_LARGEST_STACK = 1024
_NO_FILES = Tree()
_PREPARED = re.compile(rf"\$(?:{VARIABLE}\b|\{{{VARIABLE}\}})")


class Unbuildable(Exception):
    """The source cannot be built. Each argument is a line that tells its author why."""

    def __init__(self, *lines: str, log: Excerpt | None = None) -> None:
        super().__init__(*lines)
        # What the build printed, if it was run.
        self.log = log


class MissingToolchain(JudgeError):
    def __init__(self, name: str, language: Language, program: str, pinned: tuple[str, ...]) -> None:
        pin = f', or pin toolchain = ["{language.package}"]' if language.package else ""
        advice = remedies([Lack(program)], pinned)[0] if image_in(pinned) else f"Install it under /usr{pin}."
        super().__init__(f"The language {name} needs `{program}`, which is missing. {advice}")
        self.language = name
        self.for_the_team = f"the server lacks {name}; the organisers are told"


@dataclass(frozen=True)
class Program:
    """A build, and the command that runs what it makes."""

    build: Build
    # The command, with {memory}, {stack}, {class} and $PREPARED still to be filled in.
    argv: tuple[str, ...]
    overhead: int = 0
    # What its runtime writes to stderr when the heap that we gave it is full.
    out_of_memory: str = ""

    def command(self, limits: Limits) -> tuple[str, ...]:
        """Returns the command for this machine. Call it where the job runs, since that may be a worker."""
        prepared = self.build.preparation and self.build.preparation.use()
        words = (with_sizes(word, limits) for word in self.argv)
        kept = (word for word in words if prepared or not _PREPARED.search(word))
        return _with_main_class([_PREPARED.sub(lambda _: str(prepared), word) for word in kept])

    def within(self, limits: Limits) -> Limits:
        return replace(limits, memory=limits.memory + self.overhead)

    def breach(self, failed: Run) -> Breach | None:
        """Returns the limit that a failed run has passed, if any. A full heap counts as the memory limit.

        Ask only about a run that crashed or answered wrongly: a program may recover from a full heap.
        """
        is_heap_full = self.out_of_memory and self.out_of_memory.encode() in failed.log + failed.log_end
        return failed.breach or (Breach.MEMORY if is_heap_full else None)


@dataclass(frozen=True)
class Compiler:
    """Makes programs of source files, in the languages that one challenge can build."""

    languages: Mapping[str, Language]
    pinned: tuple[str, ...]
    limits: Limits

    @property
    def toolchain(self) -> Toolchain:
        """The toolchain, looked up only when it is needed: a pinned one is fetched after the challenge is read."""
        return toolchain(self.pinned)

    def lacks(self, name: str) -> str | None:
        return next((program for program in self.languages[name].needs if not self.toolchain.has(program)), None)

    def language_of(self, path: str, file: File, among: Sequence[str] = ()) -> str | None:
        """Returns the file's language by its extension. Of several, its #! line picks one, else the first installed."""
        extension = posixpath.splitext(path)[1]
        for spelling in (extension, extension.lower()):
            if found := [name for name in among or self.languages if spelling in self.languages[name].extensions]:
                line = file.text().removeprefix("\ufeff").partition("\n")[0] if len(found) > 1 else ""
                shebangs = {name: self.languages[name].shebang for name in found if line.startswith("#!")}
                named = (name for name, word in shebangs.items() if word and word in line)
                return next(named, None) or next((name for name in found if not self.lacks(name)), found[0])
        return None

    def sources(self, files: Tree, name: str) -> list[str]:
        extensions = self.languages[name].extensions
        return [path for path in files if path.endswith(extensions) or path.lower().endswith(extensions)]

    def program(
        self, files: Tree, name: str, main: str | None = None, alone: bool = False, included: Tree = _NO_FILES
    ) -> Program:
        """Returns how to build and run `files` in the language `name`.

        `main` is the file or the class to start. With `alone`, it is the only source that is built, and brings in what
        it needs itself. The jury's `included` files replace any of the same name, and a driver among them is started
        whatever the other files are called.
        """
        language = self.languages[name]
        self.require(name)
        driver = _named_main(self.sources(included, name))
        named_classes = (main,) if main and main not in files and not driver else ()
        own = self.sources(files, name)
        if not main or main not in files:
            main = _named_main(own) or min(own, key=lambda path: is_pascal_unit(path, files[path]))
        is_imported = bool(driver) and not driver.endswith((".go", ".java"))
        if len(own) == 1 and not is_imported and not alone:
            # Nothing refers to this file by its name, so it can have any that its compiler takes.
            better = _plain_name(main, files[main], language)
            if better not in included:
                files, main = moved(files, main, better), better
        files, main = _tidied(files, self.sources(files, name), main)
        included, driver = _tidied(included, self.sources(included, name), driver)
        files, main = files | included, driver or main
        sources = [main] if alone else self.sources(files, name)
        header = None
        if "{precompiled}" in language.build:
            header = precompiled([files[path].text() for path in (sources if alone else files)])
            flags = header.flags if header else ""
            language = language.model_copy(update={"build": language.build.replace("{precompiled}", flags)})
        build = Build(files, (), self.limits, self.toolchain, self._preparation(name, header))
        return _with_commands(build, language, main, sources, named_classes)

    def _preparation(self, name: str, header: Precompiled | None) -> Preparation | None:
        """Returns what to prepare for a language, if its commands use anything."""
        language = self.languages[name]
        command = language.prepare if VARIABLE in language.build + language.run else ""
        command = header.command if header else command
        # Challenges that pin other programs share what is prepared for the host's own language.
        is_pinned = any(self.toolchain.identity(each) != toolchain(()).identity(each) for each in language.needs)
        return Preparation(name, command, language.needs, self.pinned if is_pinned else ()) if command else None

    def preparations(self, names: Iterable[str]) -> Iterator[Preparation]:
        """Yields what programs are likely to use, in those of these languages that are installed."""
        for name in names:
            headers = USUAL if "{precompiled}" in self.languages[name].build else (None,)
            if not self.lacks(name):
                yield from filter(None, (self._preparation(name, header) for header in headers))

    def require(self, name: str) -> None:
        if program := self.lacks(name):
            raise MissingToolchain(name, self.languages[name], program, self.pinned)


def with_sizes(command: str, limits: Limits) -> str:
    """Returns a command, or a word of one, with {memory} and {stack} filled in."""
    memory = limits.memory // MIB
    sizes = {"memory": memory, "stack": min(memory, _LARGEST_STACK)}
    return re.sub(r"\{(memory|stack)(\+\d+)?\}", lambda found: str(sizes[found[1]] + int(found[2] or 0)), command)


def _tidied(files: Tree, sources: Sequence[str], main: str) -> tuple[Tree, str]:
    """Returns the files with their `sources` as the compiler needs them, and the path that `main` then has."""
    # A bot may bring thousands of files from npm, which need no cleaning.
    files |= {path: cleaned(path, files[path]) for path in sources if "node_modules/" not in path}
    # The main file goes first, so that an old copy of it cannot take its name.
    for path in sorted(sources, key=lambda path: path != main):
        if path.endswith(".java") and (right := java_file_name(path, files[path])) not in files:
            files = moved(files, path, right)
            main = right if path == main else main
    return files, main


def _with_commands(
    build: Build, language: Language, main: str, sources: list[str], named_classes: tuple[str, ...]
) -> Program:
    """Fills in the language's commands for the files of a build that has no command yet."""
    stem, run, classes = posixpath.splitext(main)[0], language.run, _likely_classes(main, build.files[main])
    if main.endswith(".java"):
        stem, run = classes[0], re.sub(r"(?<!\S)\{stem\}(?!\S)", "{class}", run)
    names = {"sources": [f"./{path}" for path in sources], "main": [f"./{main}"], "stem": [stem]}

    def fill(template: str) -> str:
        return re.sub(r"\{(sources|main|stem)\}", lambda found: shlex.join(names[found[1]]), template)

    if language.build:
        build = replace(build, argv=("sh", "-c", fill(language.build)))
    if language.build and "{class}" in shlex.split(run):
        jar = next((word for word in shlex.split(run) if word.endswith(".jar")), "")
        build = replace(build, main_class=MainClassSearch((*named_classes, *classes), posixpath.basename(main), jar))
    else:
        run = run.replace("{class}", "{stem}")
    return Program(build, tuple(shlex.split(fill(run))), language.overhead, language.out_of_memory)


def _with_main_class(words: Sequence[str]) -> tuple[str, ...]:
    """Returns a command that runs `words`, with the class that the build has found in place of the word {class}."""
    if "{class}" not in words:
        return tuple(words)
    line = " ".join('"$class"' if word == "{class}" else shlex.quote(word) for word in words)
    return "sh", "-c", f'read -r class < {MAIN_CLASS}; exec {line} "$@"', words[0]


def _named_main(sources: Sequence[str]) -> str:
    """Returns the source whose name says that it is the one to start, if any: __main__.*, or main.* in any case."""
    # In a folder, __main__.py would be a part of some library.
    named = [path for path in sources if re.fullmatch(r"(__main__|(.*/)?main)\.[^/]*", path, re.IGNORECASE)]
    return min(named, key=lambda path: (path.count("/"), not path.startswith("__"), path), default="")


def _plain_name(path: str, file: File, language: Language) -> str:
    """Returns a name under which a program of one file builds and runs. That is its own, wherever it will do."""
    stem, extension = posixpath.splitext(path)
    if extension not in language.extensions:
        extension = extension.lower()
    return f"solution{extension}" if is_name_in_the_way(stem + extension, file) else stem + extension


def _likely_classes(main: str, file: File) -> tuple[str, ...]:
    """Returns the classes of a main source that its author would start, the likeliest first."""
    if not main.endswith(".java"):
        return ()
    outline, stem = java_outline(file.text()), posixpath.basename(main).removesuffix(".java")
    names = [name for name in (outline.public, "Main", stem, *outline.types) if name in outline.types] or [stem]
    return tuple(outline.package + name for name in dict.fromkeys(names))
