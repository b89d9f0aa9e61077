"""How a suite is recognised and opened. The rest of the kind is imported only for a contest that has one."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import Language
from pipeline.kinds.protocol import Format, Kind
from pipeline.model.files import Tree
from pipeline.model.outcomes import Grade

if TYPE_CHECKING:
    from pipeline.kinds.suite.settings import SuiteSettings

_SCAFFOLDS = Path(__file__).with_name("scaffold")


def _settings() -> type["SuiteSettings"]:
    from pipeline.kinds.suite.settings import SuiteSettings

    return SuiteSettings


def _open(files: Tree, settings: "SuiteSettings", languages: Mapping[str, Language]) -> Kind:
    from pipeline.kinds.suite.kind import Suite

    return Suite(files, settings)


async def _grade_in_clone(
    folder: Tree, source: Tree, settings: "SuiteSettings", languages: Mapping[str, Language], run: Runner
) -> Grade:
    from pipeline.kinds.suite.in_clone import grade_in_clone

    return await grade_in_clone(folder, source, settings, run)


FORMAT = Format(
    looks='the folders of a debug challenge, and kind = "suite" in challenge.toml',
    # Its folders do not tell it from a debug challenge.
    recognises=lambda files: False,
    settings=_settings,
    manifests=lambda files: {},
    open=_open,
    scaffold=_SCAFFOLDS / "pytest",
    grade_in_clone=_grade_in_clone,
    variants={path.name: path for path in sorted(_SCAFFOLDS.glob("[a-z]*/"))},
)
