"""What is where in a task's folder, in either format."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pipeline import wording
from pipeline.kinds.archives import read_zip
from pipeline.kinds.battle import configs, libraries
from pipeline.kinds.battle.settings import BattleSettings
from pipeline.kinds.statements import pictures
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree

PROJECT = "algobattle.toml"
_CONFIG = "config.ini"
_PUBLIC = re.compile(r"starter/.*|(readme|description|statements?)(\.[^/]*|/.*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Task:
    """The organiser's code, as the referee loads it."""

    code: Tree
    # These fields are empty for a classic task.
    library_version: str = ""
    name: str = ""
    location: str = ""
    dependencies: tuple[str, ...] = ()

    @property
    def is_classic(self) -> bool:
        return not self.library_version


@dataclass(frozen=True)
class Layout:
    """A task's folder once it is read. `teams` has the generator's and solver's paths of each team that it names."""

    files: Tree
    task: Task
    settings: BattleSettings
    teams: dict[str, tuple[str, str]]

    @cached_property
    def public(self) -> Tree:
        own = self.files.where(lambda path: bool(_PUBLIC.fullmatch(path)))
        return own | pictures(self.files, own.where(lambda path: "/" not in path))


def _packages(files: Tree) -> list[str]:
    return [path for path in files if path.endswith(".algo") and "/" not in path]


def recognises(files: Tree) -> bool:
    return PROJECT in files or bool(_packages(files)) or ("problem.py" in files and "verifier.py" in files)


def read(files: Tree, settings: BattleSettings) -> Layout:
    if PROJECT not in files and (packages := _packages(files)):
        if len(packages) > 1:
            raise BadInput(f"There are several packages: {wording.some(packages)}. Keep one.")
        files = read_zip(files[packages[0]], packages[0]) | files.where(packages[0].__ne__)
        if PROJECT not in files:
            raise BadInput(f"{packages[0]} holds no {PROJECT}. Make it with `algobattle package problem`.")
    programs = tuple(path[: -len("Dockerfile")] for path in files if path.lower().endswith("/dockerfile"))
    code = files.where(
        lambda path: not (path.startswith(programs) or _PUBLIC.fullmatch(path) or path == "challenge.toml")
    )
    if PROJECT not in files:
        if "__init__.py" not in files:
            raise BadInput("__init__.py is missing. Add it, with a line such as: from .problem import Mine as Problem")
        if settings.battle_type == "improving":
            raise BadInput("A classic task has no improving battles. Set battle_type to iterated or averaged.")
        own: dict[str, Any] = {"limits": configs.read_ini(files[_CONFIG].read(), _CONFIG)} if _CONFIG in files else {}
        return Layout(files, Task(code), settings.over(own), {})
    project = configs.Project.read(files[PROJECT].read(), PROJECT)
    if (location := posixpath.normpath(project.problem.location)) not in code:
        raise BadInput(f"{wording.clip(location)} is missing. Add it, or set `location` under [problem] in {PROJECT}.")
    task = Task(code, libraries.version(), project.match.problem, location, project.problem.dependencies)
    own = project.settings(settings.battle_type if "battle_type" in settings.model_fields_set else None)
    return Layout(files, task, settings.over(own), {name: (t.generator, t.solver) for name, t in project.teams.items()})
