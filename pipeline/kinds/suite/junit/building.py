"""The job that compiles an entry and one side's tests, by the tools in java/ and the commands in commands.sh."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pipeline.kinds.builds import Build
from pipeline.kinds.preparations import Preparation
from pipeline.kinds.sources import cleaned
from pipeline.kinds.suite.framework import Project
from pipeline.kinds.suite.junit import jars
from pipeline.kinds.suite.junit.namesakes import apart_from
from pipeline.kinds.suite.junit.outlines import is_java, names_in, needed_tests
from pipeline.kinds.suite.junit.pom import Dependencies
from pipeline.kinds.suite.layout import TESTS
from pipeline.kinds.suite.turns import RunsNoEntry
from pipeline.model.files import File, Tree
from pipeline.model.limits import Limits
from pipeline.sandbox.bubblewrap import mount_point
from pipeline.sandbox.toolchains import Toolchain

# The folder of a build's products.
BUILT = ".built/"
PROGRAMS = ("javac", "java", "jar")
_HERE = Path(__file__).parent


@dataclass(frozen=True, kw_only=True)
class JunitPreparation(Preparation):
    """Compiles our tools, and archives the classes that a typical build and run load, for a quicker start."""

    dependencies: Dependencies

    def files(self) -> Tree:
        sample = _files_in("sample")
        tests = sample.where(lambda path: path.startswith(TESTS))
        return _work_folder(Project(sample.under("src").at("src"), tests, tuple(tests)), sample)

    def mounts(self) -> tuple[Path, ...]:
        return (jars.folder(self.dependencies),)


@dataclass(frozen=True, kw_only=True)
class JunitBuild(Build, RunsNoEntry):
    dependencies: Dependencies

    def mounts(self) -> tuple[Path, ...]:
        return (jars.folder(self.dependencies),)


def build_of(
    project: Project, reference: Tree, dependencies: Dependencies, limits: Limits, toolchain: Toolchain
) -> JunitBuild:
    # With the reference, a test that does not compile is the teacher's mistake, and must not be passed over.
    is_strict = project.sources == reference
    argv = "sh", "-c", script(f"build -Dstrict={is_strict} && rm -r .tools .lists")
    preparation = _preparation(dependencies, toolchain)
    return JunitBuild(_work_folder(project, reference), argv, limits, toolchain, preparation, dependencies=dependencies)


def script(line: str) -> str:
    """Returns a shell script that ends with this line, which may call the functions of commands.sh."""
    return f"JARS={mount_point(0)}\n{_text('commands.sh')}\n{line}"


@cache
def _preparation(dependencies: Dependencies, toolchain: Toolchain) -> JunitPreparation:
    # A preparation is named by its command, so that has to name all else that it reads.
    inputs = f"# {dependencies} {_files_in('java')} {_files_in('sample')}"
    command = script("\n".join([inputs, _text("../../recipes/jvm.sh"), _text("prepare.sh")]))
    return JunitPreparation("JUnit", command, PROGRAMS, toolchain.pinned, dependencies=dependencies)


def _work_folder(project: Project, reference: Tree) -> Tree:
    """Returns the Java files, our tools, and the lists that Builder.java reads."""
    provided = project.given.where(lambda path: is_java(path) and path.startswith("src/"))
    tests = needed_tests(project.given.where(lambda path: path.startswith(TESTS)), project.tests)
    # Only the names in the reference go in, and no further than the build.
    classes, words = names_in(reference.where(is_java) | provided)
    sources = apart_from(tests, project.sources.where(is_java), classes) | provided
    lists: Mapping[str, Iterable[str]] = {
        "sources": sources,
        "test-sources": tests,
        "test-sources-to-run": project.tests,
        "expected-classes": classes,
        "expected-words": words,
    }
    files = {path: cleaned(path, file) for path, file in (sources | tests).items()}
    files |= {f".lists/{name}": _lines(sorted(lines)) for name, lines in lists.items()}
    return Tree(files) | _files_in("java").at(".tools")


def _lines(lines: Iterable[str]) -> File:
    return File.of("".join(f"{line}\n" for line in lines).encode(errors="replace"))


@cache
def _files_in(folder: str) -> Tree:
    top = _HERE / folder
    return Tree({str(path.relative_to(top)): File.of(path.read_bytes()) for path in top.rglob("*.java")})


@cache
def _text(name: str) -> str:
    return (_HERE / name).read_text()
