"""How a task is recognised and opened. The rest of the kind is imported only for a contest that has one."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import Language
from pipeline.kinds.protocol import Format, Kind
from pipeline.kinds.statements import StatementFiles
from pipeline.kinds.task.settings import PROBLEM, TaskSettings
from pipeline.model.files import Tree
from pipeline.model.outcomes import Grade

_OF_KJUDGE = re.compile(r"tests/.+|[^/]+\.zip|\.stages|compile_\w+\.sh")


def _recognises(files: Tree) -> bool:
    # Beside a problem.py, tests/ holds a battle's unit tests.
    return PROBLEM in files or ("problem.py" not in files and any(map(_OF_KJUDGE.fullmatch, files)))


def _manifests(files: Tree) -> Mapping[str, Mapping[str, Any]]:
    from pipeline.kinds.task import kjudge, package

    return (package.manifests if PROBLEM in files else kjudge.manifests)(files)


def _reads(files: Tree, path: str) -> bool:
    from pipeline.kinds.task import package

    return PROBLEM not in files or package.reads(path)


def _statement(starter: Tree) -> StatementFiles:
    from pipeline.kinds.task.statements import statement_of

    return statement_of(starter)


def _open(files: Tree, settings: TaskSettings, languages: Mapping[str, Language]) -> Kind:
    from pipeline.kinds.task.kind import JudgedTask

    return JudgedTask(files, settings, languages)


def _clone_settings() -> type[TaskSettings]:
    from pipeline.kinds.task.at_home import CloneSettings

    return CloneSettings


async def _grade_in_clone(
    folder: Tree, source: Tree, settings: Any, languages: Mapping[str, Language], run: Runner
) -> Grade:
    from pipeline.kinds.task.at_home import grade_in_clone

    return await grade_in_clone(folder, source, settings, languages, run)


FORMAT = Format(
    looks="a problem.yaml, or its tests in tests/ or a zip",
    recognises=_recognises,
    settings=lambda: TaskSettings,
    manifests=_manifests,
    open=_open,
    scaffold=Path(__file__).with_name("scaffold"),
    reads=_reads,
    statement=_statement,
    grade_in_clone=_grade_in_clone,
    clone_settings=_clone_settings,
)
