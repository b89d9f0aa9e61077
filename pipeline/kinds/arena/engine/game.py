"""A game whose rules are an engine's, and the program that a challenge's engine/ folder makes."""

import re
import shlex
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from pipeline import conda, wording
from pipeline.kinds.arena.match import Game, forked
from pipeline.kinds.arena.seats import OpenSeat
from pipeline.kinds.arena.settings import EngineSettings
from pipeline.kinds.builds import Build
from pipeline.kinds.jobs import JobTools, Runner
from pipeline.kinds.programs import Compiler, Program
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.files import Tree
from pipeline.model.limits import Limits
from pipeline.sandbox.runs import Command

FOLDER = "engine"
_NOT_STARTED = ".h", ".hpp", ".o", ".md", ".txt", ".json", ".toml"
_MODULES = "engine.supervisor", "engine.clock", "engine.processes", "engine.results", "engine.seat_command"


@dataclass(frozen=True, kw_only=True)
class EngineGame(Game):
    """A game that an engine plays. Its field `design` holds the engine's source."""

    noun: ClassVar[str] = "engine"
    program: Program

    @property
    def pinned(self) -> conda.Packages:
        return self.program.build.toolchain.pinned

    async def build(self, run: Runner) -> None:
        if not (built := await self.program.build.through(run)).ok:
            raise JudgeError("\n  ".join(["The engine cannot be built.", *built.notes]))

    def order(self, ours: Limits) -> dict[str, Any]:
        return super().order(ours) | {"command": self.program.command(ours)}

    def referee(self, tools: JobTools) -> Command:
        if (products := self.program.build.products(tools)) is None:
            raise JudgeError("The engine cannot be built on this machine.")
        return replace(forked(_MODULES, products), deep_stack=True)

    def sandbox_limits(self, players: int) -> tuple[Limits, Limits]:
        ours, theirs = super().sandbox_limits(players)
        # An engine may have a thread for each core and each bot, and each seat's command has two.
        return replace(ours, processes=512), theirs

    def connect(self, seats: Sequence[OpenSeat], stack: ExitStack) -> list[int]:
        """Sends the seats' descriptors in messages, so that none stays open on the way, and a bot's input can end."""
        ours, theirs = map(stack.enter_context, socket.socketpair(type=socket.SOCK_SEQPACKET))
        for seat in seats:
            socket.send_fds(ours, [b"."], [*seat.descriptors, seat.control])
            seat.input.close()
        return [theirs.fileno()]


def entry_file(files: Tree, settings: EngineSettings) -> str:
    """Returns the file that starts an engine, or nothing if a setting has its command. Raises BadInput for neither."""
    if settings.run:
        return ""
    sources = [path for path in files if not path.endswith(_NOT_STARTED)]
    # An engine.py may stand beside the main.cpp of the game that it starts.
    named = ([path for path in sources if re.fullmatch(rf"(?i){stem}\.\w+", path)] for stem in ("engine", "main"))
    found = next(filter(None, named), [])
    if len(found) != 1:
        has = f"has {wording.some(found)}" if found else "has no engine.py, main.cpp or the like at its top"
        raise BadInput(f"{FOLDER}/ {has}. Keep one such file, or give the command as `run` under [engine].")
    return found[0]


def engine_program(compiler: Compiler, files: Tree, settings: EngineSettings) -> Program:
    if not (main := entry_file(files, settings)):
        # The seats' commands follow, as its arguments.
        argv = "sh", "-c", f'{settings.run.strip()} "$@"', FOLDER
        program = Program(Build(files, (), compiler.limits, compiler.toolchain), argv)
    elif language := compiler.language_of(main, files[main]):
        program = compiler.program(files, language, main, alone=bool(settings.build))
    else:
        raise JudgeError(f"{FOLDER}/{main} is in no language that we know. Give its command as `run` under [engine].")
    if not settings.build:
        return program
    steps = ("sh", "-c", settings.build), program.build.argv
    argv_of_build = "sh", "-c", " && ".join(map(shlex.join, filter(None, steps)))
    return replace(program, build=replace(program.build, argv=argv_of_build))
