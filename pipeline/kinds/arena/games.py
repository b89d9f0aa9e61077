"""Tells which of three things holds an arena's rules, and makes its game."""

import json

from pipeline.kinds.arena.dimensions.game import DESIGN, dimensions_game
from pipeline.kinds.arena.engine.game import FOLDER, EngineGame, engine_program, entry_file
from pipeline.kinds.arena.match import Game
from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.kinds.programs import Compiler
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree

# The design's sandbox gets none of these paths.
NOT_THE_DESIGN = ("house/", "kits/", "README.md", "challenge.toml")


class GameSource:
    """The files of a challenge that hold its rules: a design.py, or else a design.js, or else an engine/ folder."""

    def __init__(self, files: Tree, settings: ArenaSettings) -> None:
        self._settings = settings
        self._main = next((path for path in ("design.py", DESIGN) if path in files), FOLDER)
        viewer = (f"{settings.viewer}/",) if settings.viewer else ()
        if self._main == FOLDER:
            self._files = files.under(FOLDER)
            if not self._files:
                raise BadInput(
                    "design.py is missing, and there is no design.js or engine/ either. "
                    "Add one: `dome new arena NAME` makes a game to start from."
                )
            entry_file(self._files, settings.engine)
        elif "engine" in settings.model_fields_set:
            raise BadInput(f"[engine] is for a game in engine/, and this one has a {self._main}. Take one of them out.")
        else:
            self._files = files.where(lambda path: not path.startswith((*NOT_THE_DESIGN, *viewer)))
        # The folders that no bot runs with, though teams have them.
        self.kept_from_bots = (*viewer, f"{FOLDER}/") if self._main == FOLDER else viewer

    def game(self, compiler: Compiler) -> Game:
        """Returns the game. Call it only once the toolchain has been fetched."""
        settings, files = self._settings, self._files
        # TOML's decimals and dates are converted to what a design would get from JSON.
        configs = json.dumps(
            settings.configs, default=lambda value: float(value) if hasattr(value, "as_tuple") else str(value)
        )
        # A tournament plays again when the design's files change, and so it must when one of these settings does.
        if others := settings.model_dump(include={"engine", "entry"}, exclude_defaults=True):
            files |= {".settings.json": File.of(json.dumps(others).encode())}
        common = files, configs, settings.limits, settings.line_count
        if self._main == FOLDER:
            return EngineGame(*common, program=engine_program(compiler, self._files, settings.engine))
        return dimensions_game(Game(*common), compiler) if self._main == DESIGN else Game(*common)
