"""JUnit, seen from outside the sandbox."""

import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pipeline.kinds.at_home import AtHome
from pipeline.kinds.jobs import JobTools, Runner
from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.preparations import VARIABLE
from pipeline.kinds.programs import MissingToolchain
from pipeline.kinds.suite.drivers import DriverRun, Launch, run_to_the_end
from pipeline.kinds.suite.framework import Project, Results
from pipeline.kinds.suite.junit import jars
from pipeline.kinds.suite.junit.building import BUILT, PROGRAMS, JunitBuild, build_of, script
from pipeline.kinds.suite.junit.outlines import is_java
from pipeline.kinds.suite.junit.pom import read_dependencies
from pipeline.kinds.suite.settings import SuiteSettings
from pipeline.model.errors import JudgeError
from pipeline.model.files import File, Tree
from pipeline.model.limits import MIB
from pipeline.sandbox import toolchains

_JAVA = LANGUAGES["java"]
# What Java, JUnit or Mockito would load or obey without being asked to.
_UNASKED = re.compile(r"META-INF|mockito-extensions|junit-platform\.properties|module-info\.java|.*\.class")
_preparing = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class JunitRun(DriverRun):
    semantics = 1

    build: JunitBuild
    # What a test may open while it runs. The source of no test is among it.
    files: Tree

    def launch(self, tools: JobTools) -> Launch:
        if (products := self.build.products(tools)) is None:
            raise JudgeError("The entry was built once, and then did not build.")
        classes = {path: file for path, file in products.items() if path.startswith(BUILT)}
        heap = (self.limits.memory - _JAVA.overhead) // MIB
        argv = "env", f"{VARIABLE}={self._prepared(tools) or ''}", "sh", "-c", script(f"run -Xmx{heap}m")
        return Launch(argv, {**self.files, **classes}, self.build.mounts())

    def _prepared(self, tools: JobTools) -> Path | None:
        """Waits for the archive of classes. It changes objects' hash codes, so no run may come before it."""
        assert self.build.preparation
        if self.build.preparation.is_due:
            with _preparing:
                self.build.preparation.make(tools.sandboxes)
        return self.build.preparation.use()


class Junit:
    """The `Framework` for tests that JUnit runs."""

    def __init__(self, settings: SuiteSettings, reference: Tree) -> None:
        self._settings = settings
        self._reference = reference.where(self.reads)
        self._dependencies = read_dependencies(settings.dependencies)

    def home_files(self, public: Tree) -> Tree:
        files = {"pom.xml": self._dependencies.pom(), ".gitignore": "target/\n"}
        return Tree({path: File.of(text.encode()) for path, text in files.items() if path not in public})

    def commands(self) -> str:
        return " ".join(PROGRAMS)

    def at_home(self) -> AtHome:
        commands = (("Run the visible tests", "mvn test"),)
        return AtHome((_JAVA.version,), commands, self._dependencies.names, packages=("maven",))

    def reads(self, path: str) -> bool:
        # The builder's lists have a path on each line, and our own folders begin with a dot.
        return path.isprintable() and not path.startswith(".") and not any(map(_UNASKED.fullmatch, path.split("/")))

    def libraries(self) -> Mapping[str, Callable[[bool], bool]]:
        return {", ".join(self._dependencies.names): partial(jars.are_fetched, self._dependencies)}

    async def run(self, project: Project, wanted: tuple[str, ...] | None, run: Runner) -> Results:
        toolchain = toolchains.toolchain(self._settings.pinned)
        if missing := [program for program in PROGRAMS if not toolchain.has(program)]:
            raise MissingToolchain("java", _JAVA, missing[0], toolchain.pinned)
        build = build_of(project, self._reference, self._dependencies, self._settings.limits.for_builds(), toolchain)
        built = await run(build)
        if not built.ok:
            return Results(failure=built.notes, log=built.log)
        limits = self._settings.limits.for_tests()
        job = JunitRun(
            wanted=wanted,
            limits=replace(limits, memory=limits.memory + _JAVA.overhead),
            toolchain=toolchain,
            repeat=project.repeat,
            is_run_again=project.is_run_again,
            build=build,
            files=project.sources | project.given.where(lambda path: not is_java(path)),
        )
        return Results(await run_to_the_end(job, run), log=built.log)
