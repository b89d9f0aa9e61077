"""Builds a bot, which is an entry file with the folder that it lies in, and plays it against the house."""

import asyncio
import re
from dataclasses import dataclass, replace

from pipeline import wording
from pipeline.kinds.arena.match import Game, Match
from pipeline.kinds.builds import Build
from pipeline.kinds.jobs import Runner
from pipeline.kinds.playable import PlayedMatch
from pipeline.kinds.programs import Compiler, Program, Unbuildable
from pipeline.kinds.sources import script
from pipeline.model.errors import JudgeError
from pipeline.model.files import Tree

_INSTALL = "install.sh"
# There is no network, so a package manager should give up at once. Only a failure of the build that follows counts.
_INSTALLING = f"npm_config_offline=true PIP_NO_INDEX=1 bash {_INSTALL}"


def _is_entry_file(path: str, entry: str) -> bool:
    """Tells whether a file has the name that the setting `entry` gives, in any case."""
    return bool(re.fullmatch(re.escape(entry) + ("" if "." in entry else r"(\.\w+)?"), path, re.IGNORECASE))


def is_started(path: str, entry: str) -> bool:
    """Tells whether a file of this name is one that we run ourselves: an entry file, or the install script."""
    return path == _INSTALL or _is_entry_file(path, entry)


def _entry_file(compiler: Compiler, files: Tree, entry: str) -> str:
    named = [path for path in files if _is_entry_file(path, entry)]
    sources = [path for path in named if compiler.language_of(path, files[path])]
    # Beside its source, one without an extension is what a local build left.
    found = sources or [path for path in named if _is_executable(files, path)]
    if not found:
        wanted = entry if "." in entry else f"{entry}.py, {entry}.js, {entry}.cpp or the like"
        raise Unbuildable(f"There is no {wanted} at the top. Copy a kit's files there.")
    if len(found) > 1:
        raise Unbuildable(f"There are several bots: {wording.some(found)}. Keep one, and `git rm` the rest.")
    return found[0]


def _is_executable(files: Tree, path: str) -> bool:
    return files[path].read().startswith((b"\x7fELF", b"#!"))


def _program(compiler: Compiler, files: Tree, main: str) -> Program:
    if name := compiler.language_of(main, files[main]):
        program = compiler.program(files, name, main, alone=True)
    elif _is_executable(files, main):
        build = Build(files | {main: script(files[main])}, (), compiler.limits, compiler.toolchain)
        program = Program(build, (f"./{main}",))
    else:
        raise Unbuildable(f"{wording.clip(main)} is in no language that we know, and is not an executable.")
    if _INSTALL not in files or main == _INSTALL:
        return program
    build = program.build
    argv = ("sh", "-c", f"{_INSTALLING}; {build.argv[-1] if build.argv else 'true'}")
    return replace(program, build=replace(build, files=build.files | {_INSTALL: script(files[_INSTALL])}, argv=argv))


@dataclass(frozen=True)
class Practice:
    """An arena's game and house bot, with the compiler that builds bots to play it."""

    game: Game
    compiler: Compiler
    house_files: Tree
    # The number of seats at the smallest table.
    fewest: int
    # The name of a bot's entry file.
    entry: str

    async def build(self, files: Tree, run: Runner, main: str | None = None) -> Program:
        """Returns the program of a bot's folder, or raises Unbuildable. Without `main`, it finds the entry file.

        Once it returns, the game is ready to be played too.
        """
        program = _program(self.compiler, files, main or _entry_file(self.compiler, files, self.entry))
        if not (built := await program.build.through(run)).ok:
            raise Unbuildable(*built.notes, log=built.log)
        await self.game.build(run)
        return program

    async def house(self, run: Runner) -> Program:
        try:
            return await self.build(self.house_files, run)
        except Unbuildable as error:
            raise JudgeError("\n  ".join(["The bot in house/ cannot be built.", *error.args])) from None

    async def spar(self, bot: Program, run: Runner, players: int | None = None) -> list[PlayedMatch]:
        """Plays a bot against the house from each seat, by default at the smallest table."""
        house, size = await self.house(run), players or self.fewest
        return await asyncio.gather(*(run(self.match(bot, house, own, size)) for own in range(size)))

    def match(self, bot: Program, house: Program, own: int, size: int) -> Match:
        """Returns the match in which the bot has its `own` seat, and the house all others."""
        names = tuple("you" if seat == own else "house" for seat in range(size))
        return Match(self.game, tuple(bot if seat == own else house for seat in range(size)), names, 0)
