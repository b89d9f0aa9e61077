"""The job that plays one match: the design or the engine, and each bot, in a sandbox of its own, joined by pipes."""

import json
import signal
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from pipeline import conda, wording
from pipeline.kinds.arena import attaching
from pipeline.kinds.arena.reporting import REPORT, TRANSCRIPT
from pipeline.kinds.arena.seats import OpenSeat, memory_file, open_seat
from pipeline.kinds.arena.settings import ArenaLimits
from pipeline.kinds.arena.wire import ENDED
from pipeline.kinds.jobs import Job, JobTools, Runner
from pipeline.kinds.playable import PlayedMatch, Player
from pipeline.kinds.programs import Program
from pipeline.model.displays import pack_json
from pipeline.model.errors import JudgeError
from pipeline.model.files import Tree
from pipeline.model.limits import MIB, Limits
from pipeline.model.outcomes import Verdict
from pipeline.sandbox import forking
from pipeline.sandbox.nursery import importable
from pipeline.sandbox.runs import Command, Run, Sources

_OUR_PATHS = forking.MODULES, attaching.FOLDER
_FOREVER = 7 * 86400.0
_LARGEST_RESULTS = 100_000
# The limit after compression. The referee keeps well within it, but the design shares its process.
_LARGEST_TRANSCRIPT = 4 * MIB
# The modules of this package that a design's referee has, and those that every referee has.
DESIGN_MODULES = "referee", "preloading"
_COMMON_MODULES = "attaching", "reporting", "transcript", "wire"


def forked(modules: Sequence[str], files: Sources) -> Command:
    """Returns the command that runs the first of these modules of this package, among a game's files."""
    names = [f"pipeline.kinds.arena.{name}" for name in (*modules, *_COMMON_MODULES)]
    given = {path: file for path, file in files.items() if path.partition("/")[0] not in _OUR_PATHS}
    given |= {f"{forking.MODULES}/{path}": file for path, file in importable(*names, "pipeline.sdk").items()}
    collect = REPORT, TRANSCRIPT, attaching.FOLDER
    return Command((names[0],), given, collect=collect, is_forked=True, is_resident=True)


@dataclass(frozen=True)
class Game:
    """All that a match depends on except its players and its seed. A subclass has a referee of another sort."""

    # What messages call the organiser's code.
    noun: ClassVar[str] = "design"
    design: Tree
    # The design's configs, as JSON.
    configs: str
    limits: ArenaLimits
    line_count: int | None
    is_timed: bool = True

    @property
    def pinned(self) -> conda.Packages:
        """The toolchain that the referee's sandbox needs."""
        return ()

    async def build(self, run: Runner) -> None:
        """Builds what the referee runs, or raises JudgeError. A design needs no build."""

    def order(self, ours: Limits) -> dict[str, Any]:
        """Returns what the referee is told for any match, given the limits of its sandbox."""
        limits = self.limits
        clocks = {"turn": limits.time, "startup": limits.startup, "bank": limits.bank, "match": limits.match}
        clocks["design"] = limits.design_time
        clocks = clocks if self.is_timed else dict.fromkeys(clocks, _FOREVER)
        protocol = {"lines": self.line_count, "finish": "D_FINISH", "delimiter": ","}
        rules = clocks | protocol | {"steps": limits.steps, "output": limits.output}
        return {"rules": rules, "configs": json.loads(self.configs)}

    def referee(self, tools: JobTools) -> Command:
        """Returns the command that plays a match of this game. referee.py says what it is given and what it leaves."""
        return forked(DESIGN_MODULES, self.design)

    def connect(self, seats: Sequence[OpenSeat], stack: ExitStack) -> list[int]:
        """Returns the descriptors that the referee gets, from 3 on."""
        return [fd for seat in seats for fd in seat.descriptors]

    def sandbox_limits(self, players: int) -> tuple[Limits, Limits]:
        """Returns the design's limits and each bot's. Their times are a backstop: the referee keeps all the clocks."""
        limits = self.limits
        design = limits.design_time if self.is_timed else _FOREVER
        wall = design + players * (limits.match + limits.startup)
        ours = Limits(wall, wall, 2048 * MIB, 32 * MIB + attaching.MOST_BYTES, 256 * MIB, 64)
        return ours, replace(limits.for_tests(), time=wall, wall=wall + 10)


@dataclass(frozen=True)
class Match(Job[PlayedMatch]):
    """The job that plays one match."""

    result = PlayedMatch
    semantics = 2

    game: Game
    # The bots in seat order, with None for one that does not build.
    bots: tuple[Program | None, ...]
    names: tuple[str, ...]
    seed: int

    def execute(self, tools: JobTools) -> PlayedMatch:
        game = self.game
        ours, theirs = game.sandbox_limits(len(self.bots))
        # This comes first, since it may have to build, and no bot's clock should run meanwhile.
        command = game.referee(tools)
        # An error ends the sandboxes, so no later match is forked from a process that has read a design's log.
        with ExitStack() as stack:
            referee = stack.enter_context(tools.sandboxes.open(ours, game.pinned, repr(game)))
            seats = [stack.enter_context(open_seat(bot, theirs, game.limits.stderr, tools)) for bot in self.bots]
            order = stack.enter_context(memory_file(self._order(ours)))
            referee.start(command, {0: order, **dict(enumerate(game.connect(seats, stack), 3))})
            run = referee.finish()
            if run.breach:
                raise JudgeError(f"The {game.noun} failed. {run.breach.explain(ours)}")
            if run.status or not run.files.keys() >= {REPORT, TRANSCRIPT}:
                last = (run.log + run.log_end).decode(errors="replace").strip().splitlines()[-5:]
                raise JudgeError("\n  ".join([f"The {game.noun} failed.", *map(wording.clip, last)]))
            for seat in seats:
                seat.stop()
            runs = [seat.finish() for seat in seats]
        return self._read(run, runs, theirs)

    def _order(self, ours: Limits) -> bytes:
        return json.dumps(self.game.order(ours) | {"names": self.names, "seed": self.seed}).encode()

    def _read(self, run: Run, bots: list[Run | None], theirs: Limits) -> PlayedMatch:
        """Returns the match as the referee's `run` has reported it, with what the runs of the `bots` add to that."""
        report = json.loads(run.files[REPORT].data)
        if len(results := json.dumps(report["results"], allow_nan=False)) > _LARGEST_RESULTS:
            raise JudgeError(
                f"The {self.game.noun}'s results are over {wording.size(_LARGEST_RESULTS)}: they have "
                f"{wording.size(len(results))}. A replay belongs in an attachment, which may be far larger."
            )
        players = []
        for (said, reason, seconds, warnings), bot, own in zip(report["agents"], self.bots, bots, strict=True):
            verdict = Verdict(said)
            if not bot or not own:
                verdict, reason = Verdict.BUILD_ERROR, "It does not build."
            elif reason and (breach := bot.breach(own)):
                verdict, reason = breach.verdict, f"{reason} {breach.explain(theirs)}"
            elif verdict is Verdict.RUNTIME_ERROR and reason.startswith(ENDED):
                reason += _ending(own.status)
            log = "\n".join([*warnings, _stderr(own) if own else ""]).encode(errors="replace")
            memory = own.memory if own else 0
            players.append(Player(verdict, wording.clip(reason or "", 400), round(seconds, 3), log.decode(), memory))
        # It is parsed only so that nothing but JSON is stored.
        json.loads(transcript := run.files[TRANSCRIPT].data)
        if len(packed := pack_json(transcript)) > _LARGEST_TRANSCRIPT:
            raise JudgeError(f"The design's transcript is over {wording.size(_LARGEST_TRANSCRIPT)}.")
        turns = min(max(int(report["turns"]), 0), self.game.limits.steps)
        named = ((path.removeprefix(f"{attaching.FOLDER}/"), file) for path, file in run.files.items())
        files = {name: file.data for name, file in named if name not in ("", REPORT, TRANSCRIPT)}
        return PlayedMatch(results, turns, tuple(players), packed, round(run.cpu, 3)).attaching(files)


def _ending(status: int) -> str:
    """Says how a bot's program ended, unless it was we who killed it."""
    if status >= 0:
        return f" Its exit status was {status}."
    return "" if status == -signal.SIGKILL else f" It got the signal {-status}: {signal.strsignal(-status)}."


def _stderr(run: Run) -> str:
    """Returns what is kept of a bot's stderr. Of one past its limit that is both ends, since a crash comes last."""
    if not (run.log and run.log_end):
        return run.log.decode(errors="replace")
    half = -(-len(run.log) // 2)
    return b"\n[...]\n".join((run.log[:half], (run.log + run.log_end)[-half:])).decode(errors="replace")
