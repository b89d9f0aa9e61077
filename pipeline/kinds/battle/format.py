"""How a battle is recognised and opened. The rest of the kind is imported only for a contest that has one."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from pipeline import bundled
from pipeline.kinds.languages import Language
from pipeline.kinds.protocol import Format, Kind
from pipeline.kinds.statements import StatementFiles, translations
from pipeline.model.files import Tree

if TYPE_CHECKING:
    from pipeline.kinds.battle.settings import BattleSettings


def _recognises(files: Tree) -> bool:
    from pipeline.kinds.battle import layout

    return layout.recognises(files)


def _settings() -> type["BattleSettings"]:
    from pipeline.kinds.battle.settings import BattleSettings

    return BattleSettings


def _open(files: Tree, settings: "BattleSettings", languages: Mapping[str, Language]) -> Kind:
    from pipeline.kinds.battle import kind, layout

    return kind.Battle(layout.read(files, settings))


def _statement(starter: Tree) -> StatementFiles:
    """Takes the README, or else what the task's own format calls its description."""
    found = (translations(starter, name, "md|tex|html|txt|pdf") for name in ("readme", "statements?", "description"))
    return StatementFiles(starter, next(filter(None, found), {}))


FORMAT = Format(
    looks="a problem.py with a verifier.py, an algobattle.toml or a .algo package",
    recognises=_recognises,
    settings=_settings,
    manifests=lambda files: {},
    open=_open,
    scaffold=bundled.CHALLENGES / "ballast",
    has_rivals=True,
    statement=_statement,
)
