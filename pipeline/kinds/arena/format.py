"""How an arena is recognised and opened. The rest of the kind is imported only for a contest that has one."""

from collections.abc import Mapping
from pathlib import Path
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


def _recognises(files: Tree) -> bool:
    if "design.py" in files:
        return True
    # A challenge of another kind may well have either of the first two.
    return bool(("design.js" in files or files.under("engine")) and files.under("house"))


FORMAT = Format(
    looks="a design.py, or house/ with a design.js or engine/",
    recognises=_recognises,
    settings=_settings,
    manifests=lambda files: {},
    open=_open,
    scaffold=bundled.CHALLENGES / "rps",
    has_rivals=True,
    variants={path.name: path for path in sorted(Path(__file__).with_name("scaffold").glob("[a-z]*/"))},
)
