"""How a debug challenge is recognised and opened. The rest of the kind is imported only for a contest that has one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.kinds.debug import layout
from pipeline.kinds.debug.layout import DebugSettings
from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import Language
from pipeline.kinds.protocol import Format, Kind
from pipeline.model.files import Tree
from pipeline.model.outcomes import Grade


def _open(files: Tree, settings: DebugSettings, languages: Mapping[str, Language]) -> Kind:
    from pipeline.kinds.debug.kind import Debug

    return Debug(files, settings)


def _clone_settings() -> type[DebugSettings]:
    from pipeline.kinds.debug.at_home import CloneSettings

    return CloneSettings


async def _grade_in_clone(
    folder: Tree, source: Tree, settings: Any, languages: Mapping[str, Language], run: Runner
) -> Grade:
    from pipeline.kinds.debug.at_home import grade_in_clone

    return await grade_in_clone(folder, source, settings, run)


FORMAT = Format(
    looks="PUBLIC/ and PRIVATE/ folders",
    recognises=layout.recognises,
    settings=lambda: DebugSettings,
    manifests=layout.manifests,
    open=_open,
    scaffold=Path(__file__).with_name("scaffold"),
    grade_in_clone=_grade_in_clone,
    clone_settings=_clone_settings,
)
