"""A game whose rules are a design.js, which runs on our own stand-in for the package dimensions-ai."""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from pipeline import conda
from pipeline.kinds.arena.dimensions.bridge import SCRIPTS
from pipeline.kinds.arena.engine.game import EngineGame
from pipeline.kinds.arena.match import DESIGN_MODULES, Game, forked
from pipeline.kinds.builds import Build
from pipeline.kinds.comments import without_comments
from pipeline.kinds.jobs import JobTools
from pipeline.kinds.programs import Compiler, Program
from pipeline.model.files import File, Tree
from pipeline.model.limits import Limits
from pipeline.sandbox.runs import Command
from pipeline.sandbox.toolchains import Toolchain

DESIGN = "design.js"
# A custom design has no steps of its own. It names a program that starts the bots, which is what an engine is.
_CUSTOM = re.compile(rb"\bcreateCustom\s*\(|\boverride\s*:\s*\{")


@dataclass(frozen=True, kw_only=True)
class DimensionsGame(Game):
    toolchain: Toolchain
    # Whether the challenge sets `limits.time`. If not, the design's own timeout holds.
    sets_time: bool

    @property
    def pinned(self) -> conda.Packages:
        return self.toolchain.pinned

    def order(self, ours: Limits) -> dict[str, Any]:
        is_fixed = {"turn": self.sets_time or not self.is_timed, "lines": self.line_count is not None}
        return super().order(ours) | {"fixed": [rule for rule in is_fixed if is_fixed[rule]]}

    def referee(self, tools: JobTools) -> Command:
        return forked(("dimensions.bridge", *DESIGN_MODULES), self.design | _scripts())

    def sandbox_limits(self, players: int) -> tuple[Limits, Limits]:
        ours, theirs = super().sandbox_limits(players)
        return replace(ours, processes=256), theirs


def dimensions_game(game: Game, compiler: Compiler) -> Game:
    """Returns the game that plays the design.js among these files."""
    compiler.require("javascript")
    common = game.design, game.configs, game.limits, game.line_count
    if _CUSTOM.search(without_comments(DESIGN, game.design[DESIGN].read())):
        build = Build(game.design | _scripts(), (), compiler.limits, compiler.toolchain)
        return EngineGame(*common, program=Program(build, ("node", f"{SCRIPTS}/custom.js")))
    return DimensionsGame(*common, toolchain=compiler.toolchain, sets_time="time" in game.limits.model_fields_set)


@cache
def _scripts() -> Tree:
    scripts = {path.name: path.read_bytes() for path in Path(__file__).parent.glob("*.js")}
    # Without this, a package.json of the design's could have Node read our scripts as modules of another type.
    return Tree({name: File.of(data) for name, data in (scripts | {"package.json": b"{}"}).items()}).at(SCRIPTS)
