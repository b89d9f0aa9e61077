"""The referee, seen from a job. Loading a task is slow, so one referee stays in its sandbox for many jobs."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pipeline import wording
from pipeline.kinds.battle import libraries
from pipeline.kinds.battle.layout import Task
from pipeline.kinds.battle.referee import patience, receive, send
from pipeline.kinds.battle.settings import LARGEST_SIZE
from pipeline.kinds.jobs import Job, JobTools
from pipeline.model.errors import JudgeError
from pipeline.model.limits import MIB, Limits
from pipeline.sandbox import bubblewrap, toolchains
from pipeline.sandbox.nursery import importable
from pipeline.sandbox.pool import Sandbox
from pipeline.sandbox.runs import Command, contents

_MODULES = [f"pipeline.kinds.battle.{name}" for name in ("task_checks", "classic", "modern", "referee")]
_START = "import sys; sys.path.append('/tmp/work'); from pipeline.kinds.battle.referee import main; main()"
# The referee keeps the clock for each check, so the times here are a backstop.
_LIMITS = Limits(30 * 86400.0, 30 * 86400.0, 2048 * MIB, MIB, 512 * MIB, 64)
_LOADING_SECONDS = 60


class RefereeClient:
    """Sends orders to a task's referee, and starts that if it is not running."""

    def __init__(self, sandbox: Sandbox, task: Task, seconds: float) -> None:
        self._sandbox, self._task, self._seconds = sandbox, task, seconds

    def _command(self) -> Command:
        task = self._task
        mounted = list(map(bubblewrap.mount_point, range(len(libraries.folders(task.dependencies)))))
        about = json.dumps({"name": task.name, "location": task.location, "libraries": mounted})
        files = contents(task.code.at("task")) | importable(*_MODULES)
        return Command((str(toolchains.PYTHON), "-SBP", "-c", _START, about), files)

    def check(self, do: str, **order: Any) -> dict[str, Any]:
        """Sends an order and returns the answer. If that has a "reason", the output that was checked has failed."""
        # The referee may rate twice, after the check itself.
        seconds = 3 * patience(self._seconds) if order.get("files") else _LOADING_SECONDS
        line = self._sandbox.connect_resident(self._command)
        line.settimeout(seconds)
        began = time.monotonic()
        try:
            with line.makefile("rwb") as stream:
                send(stream, {"do": do, "limit": self._seconds} | order)
                return receive(stream)
        except (OSError, EOFError) as error:
            run = self._sandbox.stop_resident()
            trace = wording.ends(run.log.decode(errors="replace"))
            trace += [run.breach.explain(_LIMITS)] if run.breach else []
            if isinstance(error, TimeoutError):
                trace.append(f"It was still at work after {seconds:g} s.")
            reason = "Its output made the task's checks hang, crash or run out of memory."
            return {"reason": reason, "trace": trace, "wall": time.monotonic() - began, "files": {}}

    def ask(self, do: str, **order: Any) -> dict[str, Any]:
        """Returns the answer to an order that no team has a part in, and raises JudgeError if it fails."""
        if "reason" in (answer := self.check(do, **order)):
            raise JudgeError("\n  ".join(["The task's code failed.", *map(wording.clip, answer["trace"])]))
        return answer


@contextmanager
def referee(tools: JobTools, task: Task, seconds: float) -> Iterator[RefereeClient]:
    """Opens the task's sandbox, and yields a client of its referee. `seconds` is the limit of each check."""
    with tools.sandboxes.open(_LIMITS, owner=repr(task), mounts=libraries.folders(task.dependencies)) as sandbox:
        yield RefereeClient(sandbox, task, seconds)


@dataclass(frozen=True)
class Facts:
    name: str
    min_size: int
    is_approximable: bool


@dataclass(frozen=True)
class Survey(Job[Facts]):
    """The job that loads the task, and returns the facts that it states of itself."""

    result = Facts
    semantics = 1

    task: Task

    def execute(self, tools: JobTools) -> Facts:
        with referee(tools, self.task, _LOADING_SECONDS) as loaded:
            found = loaded.ask("describe")
        if type(size := found["min_size"]) is not int or not 0 <= size <= LARGEST_SIZE:
            said = wording.clip(repr(size))
            raise JudgeError(f"The task's smallest size is {said}. Make it a number from 0 to {LARGEST_SIZE}.")
        return Facts(wording.clip(found["name"]), max(size, 1), bool(found["approximable"]))
