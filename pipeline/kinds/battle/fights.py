"""The job that fights: the generator, the solver and the task's code each run in a sandbox of their own."""

import json
from dataclasses import dataclass, replace
from typing import Any

from pipeline import wording
from pipeline.kinds.battle.layout import Task
from pipeline.kinds.battle.programs import BuiltProgram, Image, overhead
from pipeline.kinds.battle.refereeing import RefereeClient, referee
from pipeline.kinds.battle.settings import History
from pipeline.kinds.battle.task_checks import Files
from pipeline.kinds.evidence import joined, log_of
from pipeline.kinds.fightable import ROLES, Fault, Fought, Role
from pipeline.kinds.jobs import Job, JobTools
from pipeline.model.errors import JudgeError
from pipeline.model.excerpts import Excerpt
from pipeline.model.limits import MIB, Limits
from pipeline.model.outcomes import Printed, Verdict
from pipeline.sandbox.runs import LOG_SIZE, Breach, Command, Content, Run

_LEAST_MEMORY = 8 * MIB
# A score beyond this counts as this, so that sums of scores stay finite.
_HIGHEST_SCORE = 1e12
# So many lines are kept of what the task says about one output.
_MOST_LINES = 40


@dataclass(frozen=True)
class Corner:
    """One side of a fight: a program, and the limits of its run."""

    image: Image
    limits: Limits


@dataclass(frozen=True)
class Ring:
    """All that a fight depends on except its programs and its size."""

    task: Task
    verifier_seconds: float
    strict_timeouts: bool
    # Whether the programs' stderr is kept. In a contest's round it is not, since nobody reads it.
    keeps_logs: bool
    # What each program is shown of the earlier fights. Only an improving battle has this.
    history: History | None = None
    # So many bytes are kept of what each program reads and prints.
    kept: int = 0


@dataclass(frozen=True)
class Series:
    """The result of a `Fights` job."""

    fights: tuple[Fought, ...]
    # The bases that stood in for the generator's and the solver's.
    bases: tuple[str, str]


@dataclass(frozen=True)
class Fights(Job[Series]):
    """The job that plays one fight, or all the `count` fights of an improving battle.

    Those are one job because each of them reads the earlier ones, and that history is too large to store.
    """

    result = Series
    semantics = 2

    ring: Ring
    generator: Corner
    solver: Corner
    size: int
    # Programs draw their own lots, so this tells apart fights that are otherwise the same.
    serial: tuple[int, ...]
    count: int = 1
    # The job stops early once either program has used this many seconds.
    bank: float | None = None

    def execute(self, tools: JobTools) -> Series:
        fights: list[Fought] = []
        with referee(tools, self.ring.task, self.ring.verifier_seconds) as judge:
            runner = _FightRunner(self, tools, judge)
            while len(fights) < self.count and not (self.bank and spent(fights, self.bank)):
                fights.append(runner.fight())
                if self.ring.history:
                    runner.remember(self.ring.history, len(fights) - 1, fights[-1])
        return Series(tuple(fights), (str(self.generator.image.base), str(self.solver.image.base)))


def used(fights: list[Fought]) -> list[float]:
    """Returns the seconds that the generator and the solver have used in these fights."""
    return [sum(each.seconds[side] for each in fights) for side in (0, 1)]


def spent(fights: list[Fought], bank: float) -> Role | None:
    """Returns the role that has used up its bank of time, if one has."""
    return next((role for role, seconds in zip(ROLES, used(fights), strict=True) if seconds >= bank), None)


class _FightRunner:
    """Plays the fights of one job, and keeps the history that they are shown."""

    def __init__(self, job: Fights, tools: JobTools, judge: RefereeClient) -> None:
        self._job, self._tools, self._judge = job, tools, judge
        self._corners = dict(zip(ROLES, (job.generator, job.solver), strict=True))
        self._history: dict[Role, Files] = {role: {"battle_data/": b""} if job.ring.history else {} for role in ROLES}
        # Each program's input and run in the fight that is under way, if the ring keeps those.
        self._runs: list[tuple[Files, Run]] = []

    def fight(self) -> Fought:
        job, is_classic = self._job, self._job.ring.task.is_classic
        given = {role: corner.limits.memory / MIB for role, corner in self._corners.items()}
        memory = self._judge.ask("begin", size=job.size, memory=given)
        files = {"stdin" if is_classic else "max_size.txt": str(job.size).encode()}
        seconds, self._runs = dict.fromkeys(ROLES, 0.0), []
        for role, corner in self._corners.items():
            limits = replace(corner.limits, memory=max(round(memory[role] * MIB), _LEAST_MEMORY))
            answer, fault, seconds[role] = self._turn(role, limits, files)
            if fault:
                break
            files = answer["files"]
        score, worth = (float(fault.role == "generator"),) * 2 if fault else map(_bounded, answer["score"])
        times = round(seconds["generator"], 3), round(seconds["solver"], 3)
        printed = tuple(_printed(*each, job.ring.kept) for each in self._runs)
        return Fought(job.size, score, worth, times, fault, tuple(run.memory for _, run in self._runs), printed)

    def _turn(self, role: Role, limits: Limits, files: Files) -> tuple[dict[str, Any], Fault | None, float]:
        """Runs a program and has its output checked. Returns the referee's answer, any fault, and the seconds used."""
        ring, image = self._job.ring, self._corners[role].image
        if not (program := image.program(self._tools)):
            return {}, Fault(role, Verdict.BUILD_ERROR, "It no longer builds."), image.limits.wall
        command = self._classic(program, files) if ring.task.is_classic else self._modern(program, files, role, limits)
        with image.base.open(self._tools, limits, image.key) as sandbox:
            run = sandbox.run(
                replace(command, deep_stack=True, log_size=max(LOG_SIZE, ring.kept) if ring.keeps_logs else 0)
            )
        if ring.kept:
            self._runs.append((files, run))
        seconds = overhead(program.root)
        # A run that took its sandbox down with it has no times.
        seconds += run.seconds if run.wall else limits.wall
        is_late = run.breach in (Breach.TIME, Breach.WALL)
        breach = Fault(role, run.breach.verdict, run.breach.explain(limits), _log(run)) if run.breach else None
        if breach and not (is_late and command.may_be_late):
            return {}, breach, seconds
        crash = f"It ended with status {run.status}."
        if run.status and not is_late and not ring.task.is_classic:
            return {}, Fault(role, Verdict.RUNTIME_ERROR, crash, _log(run)), seconds
        names = {path: "stdout" if ring.task.is_classic else path.removeprefix("output/") for path in run.files}
        answer = self._judge.check(role, files={names[p]: f.data for p, f in run.files.items() if not p.endswith("/")})
        if "reason" not in answer:
            return answer, None, seconds + answer["cpu"]
        # A check that has hung may have used no CPU time, so one that has failed is charged by the clock.
        seconds += answer["wall" if "trace" in answer else "cpu"]
        notes, trace = (tuple(map(wording.clip, answer.get(key, ())[:_MOST_LINES])) for key in ("notes", "trace"))
        reason = wording.clip(answer["reason"], 400)
        if answer.get("role", role) != role:
            return {}, Fault("generator", Verdict.WRONG_ANSWER, reason, (), trace), seconds
        if is_late:
            return {}, breach, seconds
        verdict = Verdict.RUNTIME_ERROR if run.status else Verdict.WRONG_ANSWER
        reason = f"{reason} {crash}" if run.status else reason
        return {}, Fault(role, verdict, reason, notes + _log(run) if ring.keeps_logs else (), trace), seconds

    def _classic(self, program: BuiltProgram, files: Files) -> Command:
        """Returns the command of a classic task's program, which reads its stdin and writes its stdout."""
        given = {".stdin": Content(files["stdin"]), ".stdout": Content(b"")}
        return Command(program.argv, given, "/.stdin", "/.stdout", (".stdout",), root=program.root)

    def _modern(self, program: BuiltProgram, files: Files, role: Role, limits: Limits) -> Command:
        """Returns the command of a 4.x task's program, which reads files in /input and leaves its own in /output."""
        cpus = round(limits.time / limits.wall)
        info = json.dumps({"max_size": self._job.size, "timeout": limits.wall, "space": limits.memory, "cpus": cpus})
        inputs = files | self._history[role] | {"info.json": info.encode()}
        given = {f"input/{path}": Content(data) for path, data in inputs.items()} | {"output/": Content(b"")}
        # Under Docker these two are mounts, which hide whatever the image has there.
        root = program.root_without("input", "output")
        may_be_late = not self._job.ring.strict_timeouts
        return Command(program.argv, given, collect=("output",), may_be_late=may_be_late, root=root)

    def remember(self, shown: History, number: int, fought: Fought) -> None:
        """Adds the fight that has just ended to each program's history, as far as that program is `shown` it."""
        found: Files = self._judge.check("history")["files"]
        found |= {f"{role}/score.txt": str(fought.score).encode() for role in ROLES}
        for role, history in self._history.items():
            parts = tuple(
                f"{role}/{key.removesuffix('s')}" for key in History.model_fields if role in getattr(shown, key)
            )
            folder = f"battle_data/{number}/"
            history[folder] = b""
            history |= {folder + path.partition("/")[2]: data for path, data in found.items() if path.startswith(parts)}


def _bounded(score: float) -> float:
    if not score >= 0:
        raise JudgeError(f"The task's code gave the score {score}.")
    return min(float(score), _HIGHEST_SCORE)


def _printed(given: Files, run: Run, most: int) -> Printed:
    inputs = joined({path: Content(data) for path, data in given.items()})
    outputs = {path: file for path, file in run.files.items() if not path.endswith("/")}
    output = Excerpt.of(joined(outputs), most) if outputs else None
    return Printed(output, log_of(run, most), input=Excerpt.of(inputs, most))


def _log(run: Run) -> tuple[str, ...]:
    return tuple(wording.ends(run.log.decode(errors="replace")))
