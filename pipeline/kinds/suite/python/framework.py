"""pytest, seen from outside the sandbox."""

import json
import platform
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path, PurePosixPath

from pipeline.kinds import libraries
from pipeline.kinds.at_home import AtHome
from pipeline.kinds.jobs import JobTools, Runner
from pipeline.kinds.suite.drivers import DriverRun, Launch, run_to_the_end
from pipeline.kinds.suite.framework import Project, Results
from pipeline.kinds.suite.python.interpreter import pinned_python, python_for_pip
from pipeline.kinds.suite.settings import SuiteSettings
from pipeline.model.files import File, Tree
from pipeline.model.guides import Version
from pipeline.sandbox import bubblewrap, toolchains
from pipeline.sandbox.nursery import importable
from pipeline.sandbox.runs import Content, Contents, Sources

PYTEST = "pytest>=9,<10"
_PYTHON_VERSION = "python3 --version"
# The files that pytest takes its settings from, each with the text that marks them as its own.
_CONFIGS = {"pytest.ini": "", ".pytest.ini": "", "pytest.toml": "", ".pytest.toml": ""}
_CONFIGS |= {"pyproject.toml": "[tool.pytest", "tox.ini": "[pytest]", "setup.cfg": "[tool:pytest]"}
# What Python or pytest would run or obey without being asked to.
_UNASKED = re.compile(
    r"(conftest|sitecustomize|usercustomize)(\.py)?|.*\.(pth|pyc|dist-info|egg-info|egg)|EGG-INFO", re.IGNORECASE
)
_TOP_MODULE = re.compile(r"(src/)?(\w+)(/__init__)?\.py")
_DRIVER_FOLDER = ".driver"
_PARTS = ("cases", "driver", "equality", "imports", "reporting", "seal")


@dataclass(frozen=True, kw_only=True)
class PytestRun(DriverRun):
    semantics = 4

    sources: Tree
    given: Tree
    tests: tuple[str, ...]
    dependencies: tuple[str, ...]
    # The names that the challenge's own modules have. They alone may stand in for a library's.
    own_modules: tuple[str, ...]
    # The modules that only the entry has, each with the folder that it is imported from.
    added_modules: tuple[tuple[str, str], ...]
    # The reference's names for the cases of parametrised tests.
    cases: tuple[str, ...]

    def launch(self, tools: JobTools) -> Launch:
        pinned = pinned_python(self.toolchain.pinned)
        about = {
            "libraries": bubblewrap.mount_point(0),
            "sources": list(self.sources),
            "given": list(self.given),
            "tests": self.tests,
            "own_modules": self.own_modules,
            "added_modules": dict(self.added_modules),
            "cases": self.cases,
        }
        ours = {f"{_DRIVER_FOLDER}/{path}": file for path, file in _driver(is_compiled=not pinned).items()}
        files: Sources = {
            **self.sources,
            **self.given,
            **ours,
            f"{_DRIVER_FOLDER}/about.json": Content(json.dumps(about).encode()),
        }
        start = f"import sys; sys.path[0] = {_DRIVER_FOLDER!r}; from {__package__}.driver import main; main()"
        # Of the host's Python, nothing that is installed may be seen: a plugin there would change how tests run.
        argv = (pinned, "-Bs", "-c", start) if pinned else (str(toolchains.PYTHON), "-BS", "-c", start)
        return Launch(argv, files, (libraries.fetched(self.dependencies, python_for_pip(self.toolchain.pinned)),))


class Pytest:
    """The `Framework` for tests that pytest runs."""

    def __init__(self, settings: SuiteSettings, reference: Tree) -> None:
        self._settings = settings
        self._reference = reference
        names_pytest = "pytest" in map(_package, settings.dependencies)
        self._dependencies = settings.dependencies if names_pytest else (PYTEST, *settings.dependencies)

    def home_files(self, public: Tree) -> Tree:
        if any(path in public and mark in public[path].text() for path, mark in _CONFIGS.items()):
            return Tree()
        folders = "src ." if any(path.startswith("src/") for path in self._reference) else "."
        return Tree({"pytest.ini": File.of(f"[pytest]\npythonpath = {folders}\ntestpaths = tests\n".encode())})

    def commands(self) -> str:
        return "python3"

    def at_home(self) -> AtHome:
        pinned = pinned_python(self._settings.pinned)
        folder = libraries.fetched(self._dependencies, python_for_pip(self._settings.pinned))
        found = metadata.distributions(path=[str(folder)])
        asked = {_package(requirement) for requirement in self._dependencies}
        versions = sorted((each.name, each.version) for each in found if _package(each.name) in asked)
        requirements = tuple(f"{name}=={version}" for name, version in versions)
        own = [
            Version("pytest --version", f"pytest {version}", False) for name, version in versions if name == "pytest"
        ]
        if not pinned:
            own.insert(0, Version(_PYTHON_VERSION, f"Python {platform.python_version()}", False))
        return AtHome(
            version_commands=(_PYTHON_VERSION,) if pinned else (),
            commands=(
                ("Install the libraries, unless conda has", f"python3 -m pip install {shlex.join(requirements)}"),
                ("Run the visible tests", "pytest"),
            ),
            own_versions=tuple(own),
            packages=() if pinned else (f"python={'.'.join(platform.python_version_tuple()[:2])}",),
            pip=requirements,
            settings={"dependencies": requirements},
        )

    def reads(self, path: str) -> bool:
        parts = path.split("/")
        return path not in _CONFIGS and parts[0] != _DRIVER_FOLDER and not any(map(_UNASKED.fullmatch, parts))

    def libraries(self) -> Mapping[str, Callable[[bool], bool]]:
        def are_fetched(install: bool) -> bool:
            return libraries.are_fetched(self._dependencies, install, python_for_pip(self._settings.pinned))

        return {", ".join(self._dependencies): are_fetched}

    async def run(self, project: Project, wanted: tuple[str, ...] | None, run: Runner) -> Results:
        paths = map(PurePosixPath, (*self._reference, *project.given))
        job = PytestRun(
            wanted=wanted,
            limits=self._settings.limits.for_tests(),
            toolchain=toolchains.toolchain(self._settings.pinned),
            repeat=project.repeat,
            is_run_again=project.is_run_again,
            sources=project.sources,
            given=project.given,
            tests=project.tests,
            dependencies=self._dependencies,
            own_modules=tuple(sorted({_top_module(path) for path in paths if path.suffix == ".py"})),
            added_modules=tuple(sorted(_modules(project.sources) - _modules((*self._reference, *project.given)))),
            cases=tuple(name for name in project.known if "[" in name),
        )
        return Results(await run_to_the_end(job, run))


def _driver(is_compiled: bool) -> Contents:
    """Returns the driver's modules. Compiled ones start sooner, and suit only our own Python."""
    if is_compiled:
        return importable(*(f"{__package__}.{part}" for part in _PARTS))
    folder = str(__package__).replace(".", "/")
    return {f"{folder}/{part}.py": Content(Path(__file__).with_name(f"{part}.py").read_bytes()) for part in _PARTS}


def _package(requirement: str) -> str:
    """Returns the name of the package that a requirement asks for, in one spelling."""
    return re.sub(r"[_.-]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def _top_module(path: PurePosixPath) -> str:
    """Returns the name by which a file, or the package that holds it, is imported."""
    parts = path.with_suffix("").parts
    return parts[1] if parts[0] in ("src", "tests") and len(parts) > 1 else parts[0]


def _modules(paths: Iterable[str]) -> set[tuple[str, str]]:
    """Returns the name and the folder of each module or package that lies at the top, or at the top of src/."""
    return {(found[2], found[1] or ".") for found in map(_TOP_MODULE.fullmatch, paths) if found}
