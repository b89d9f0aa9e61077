"""How an arena is recognised and opened. The rest of the kind is imported only for a contest that has one."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from pipeline import bundled
from pipeline.kinds.languages import Language
from pipeline.kinds.protocol import Format, Kind
from pipeline.model.files import Tree

if TYPE_CHECKING:
    from pipeline.kinds.arena.settings import ArenaSettings


def _settings() -> type["ArenaSettings"]:
    from pipeline.kinds.arena.settings import ArenaSettings

    return ArenaSettings


def _open(files: Tree, settings: "ArenaSettings", languages: Mapping[str, Language]) -> Kind:
    from pipeline.kinds.arena.kind import Arena

    return Arena(files, settings, languages)


FORMAT = Format(
    looks="a design.py",
    recognises=lambda files: "design.py" in files,
    settings=_settings,
    manifests=lambda files: {},
    open=_open,
    scaffold=bundled.CHALLENGES / "rps",
    has_rivals=True,
)
