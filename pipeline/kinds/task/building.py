"""Makes programs of a team's source, the jury's solutions and the organiser's checkers."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pipeline import wording
from pipeline.kinds.builds import Build
from pipeline.kinds.jobs import Runner
from pipeline.kinds.jvm import MainClassSearch
from pipeline.kinds.languages import JVM, RUST_STACK
from pipeline.kinds.programs import Compiler, Program, Unbuildable
from pipeline.kinds.sources import cleaned, script, without_public
from pipeline.kinds.task.batch import Rig
from pipeline.kinds.task.kjudge import SCRIPTS
from pipeline.kinds.task.model import Task
from pipeline.kinds.task.settings import TaskSettings
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.files import Tree

# How kjudge runs the file `code` that a script leaves, where it is not a binary.
_RUN_CODE = {
    "java": JVM + " -cp code {class}",
    "python": "python3 code",
    "python2": "python2 code",
    "rust": RUST_STACK + " ./code",
}
# Runs a kjudge problem's compile script, and removes all that it leaves but the file `code`.
_LEAVE_CODE = (
    "sh compile.sh && { [ -f code ] || [ ! -f code.pyc ] || mv code.pyc code; }; status=$?; "
    '[ $status -ne 0 ] || [ -f code ] || { echo "The build left no file named code."; status=1; }; '
    "chmod +x code 2>/dev/null; find . -mindepth 1 -maxdepth 1 ! -name code -exec rm -rf {} +; exit $status"
)


@dataclass(frozen=True)
class Builder:
    """Makes the programs of one task, in the languages and with the scripts and files that this task has."""

    task: Task
    settings: TaskSettings
    compiler: Compiler

    @cached_property
    def allowed(self) -> list[str]:
        """The languages that entries may use. Of two with one extension, the earlier is preferred."""
        table = self.compiler.languages
        if unknown := [name for name in self.settings.languages if name not in table]:
            raise BadInput(f"challenge.toml: languages has {unknown[0]}, which is none of: {', '.join(table)}.")
        # The time limits of ICPC packages assume PyPy.
        order = sorted(table, key=lambda name: name != "pypy") if self.task.dialect == "icpc" else list(table)
        names = [name for name in self.settings.languages or order if name in (self.task.scripts or table)]
        codes = self.task.language_codes
        if not (names := [name for name in names if not codes or self.code(name) in codes]):
            raise BadInput("No language is left for entries. Check `languages`, and the compile scripts.")
        return names

    @cached_property
    def largest_answer(self) -> int:
        return max(case.answer.size for case in self.task.root.cases())

    def code(self, name: str) -> str:
        """Returns the name that ICPC packages have for a language."""
        return self.compiler.languages[name].code or name

    def extensions(self, names: Sequence[str] = ()) -> list[str]:
        return list(dict.fromkeys(self.compiler.languages[name].extensions[0] for name in names or self.allowed))

    def is_source(self, path: str) -> bool:
        end = posixpath.splitext(path)[1]
        return any({end, end.lower()} & {*language.extensions} for language in self.compiler.languages.values())

    def entry(self, files: Tree) -> Program:
        """Returns the program of a team's entry, which must be one file."""
        if len(files) > 1 and all(map(self.is_source, files)):
            raise Unbuildable(
                f"There are several sources: {wording.some(list(files), 5)}. Keep one, and `git rm` the rest."
            )
        if not files:
            raise Unbuildable(
                f"There is no source. Put one file in this folder, such as solution{self.extensions()[0]}."
            )
        name, file = next(iter(files.items()))
        if file.size > (limit := self.settings.limits.source):
            raise Unbuildable(
                f"{name} is {wording.size(file.size)}, and a source may be {wording.size(limit)}. Shorten it."
            )
        # A name from a team goes into commands, and compilers are choosy.
        if self.is_source(name) and not re.fullmatch(r"\w[\w.+-]{0,99}", name, re.ASCII):
            name = f"solution{posixpath.splitext(name)[1]}"
        return self.solution(Tree({name: file}))

    def solution(self, files: Tree, code: str | None = None, main: str | None = None) -> Program:
        """Returns the program of a solution. `code` is its language's ICPC code, and `main` what to start, if known."""
        among = [name for name in self.allowed if not code or self.code(name) == code]
        name = self._language(files, among)
        if self.task.scripts:
            return self._by_script(files, name)
        included = self.task.included.get("default", Tree()) | self.task.included.get(self.code(name), Tree())
        return self.compiler.program(files, name, main, included=included)

    def _language(self, files: Tree, among: list[str]) -> str:
        found = {self.compiler.language_of(path, file, among) for path, file in files.items() if among} - {None}
        names = sorted(map(str, found))
        if len({self.code(name) for name in names}) > 1:
            raise Unbuildable(f"It has sources in several languages: {', '.join(names)}. Keep one.")
        if not names:
            listed = wording.some(list(files))
            raise Unbuildable(
                f"{listed}: not in a language of this task. Use a name that ends in {' '.join(self.extensions())}"
            )
        return names[0]

    def _by_script(self, files: Tree, name: str) -> Program:
        """Returns the program that a kjudge problem's own compile script makes of a source in the language `name`."""
        self.compiler.require(name)
        language, recipe, path = self.compiler.languages[name], self.task.scripts[name], dict(SCRIPTS.values())[name]
        source, search = cleaned(path, files[self.compiler.sources(files, name)[0]]), None
        if name == "java":
            source = without_public(source, unless_in=recipe["compile.sh"].text())
            search = MainClassSearch(("Main",), path, jar="code")
        argv = ("sh", "-c", _LEAVE_CODE)
        build = Build(recipe | {path: source}, argv, self.compiler.limits, self.compiler.toolchain, main_class=search)
        command = tuple(_RUN_CODE.get(name, "./code").split())
        return Program(build, command, language.overhead, language.out_of_memory)

    async def helper(self, role: str, files: Tree, run: Runner) -> Program:
        """Builds and returns one of the organiser's programs. With a `build` or `run` script, it needs no language."""
        if scripts := {name: script(files[name]) for name in ("build", "run") if name in files}:
            argv = ("sh", "-c", "./build") if "build" in scripts else ()
            build = Build(files | scripts, argv, self.compiler.limits, self.compiler.toolchain)
            # It starts through a shell, which also runs a script that has no #! line.
            program = Program(build, ("sh", "-c", 'exec ./run "$@"', "run"))
        else:
            try:
                program = self.compiler.program(files, self._language(files, list(self.compiler.languages)))
            except Unbuildable:
                raise JudgeError(
                    f"The {role} is not in one language that we know: {wording.some(list(files))}."
                ) from None
        if not (built := await program.build.through(run)).ok:
            raise JudgeError("\n  ".join([f"The {role} does not build.", *built.notes]))
        return program

    async def rig(self, run: Runner) -> Rig:
        """Builds the organiser's programs that check a test, and returns them with how each test is run."""
        task = self.task
        checkers = tuple([await self.helper("checker", files, run) for files in task.checkers])
        between = await self.helper("program `between`", task.between, run) if task.between else None
        limits = self.settings.limits.for_checkers()
        # Scores that a package does not ask for are read too, so that `check` can name them.
        reads_scores = task.dialect == "icpc" and task.is_scored and bool(checkers)
        return Rig(task.dialect, task.stages, task.passes, task.is_interactive, checkers, reads_scores, between, limits)
