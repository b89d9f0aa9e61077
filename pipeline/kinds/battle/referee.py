"""The program that runs in a task's sandbox, for one fight after another. It takes orders on descriptor 3."""

import json
import logging
import signal
import socket
import sys
import time
import traceback
from collections.abc import Callable
from io import BufferedIOBase
from typing import Any

from pipeline.kinds.battle.task_checks import Checks, Rejected

_MOST_NOTES = 8
_LONGEST_LINE = 1 << 30
Message = dict[str, Any]


def send(stream: BufferedIOBase, message: Message) -> None:
    """Sends a message between a job and its referee: a line of JSON, and then the bytes of each file that it lists."""
    files = message.get("files", {})
    header = {**message, "files": {path: len(data) for path, data in files.items()}}
    stream.writelines([json.dumps(header).encode(), b"\n", *files.values()])
    stream.flush()


def receive(stream: BufferedIOBase) -> Message:
    if not (line := stream.readline(_LONGEST_LINE)).endswith(b"\n"):
        raise EOFError
    message: Message = json.loads(line)
    files = {path: stream.read(size) for path, size in message["files"].items()}
    if any(len(files[path]) < size for path, size in message["files"].items()):
        raise EOFError
    return message | {"files": files}


def patience(limit: float) -> float:
    """Returns the seconds by the clock for a check with this limit of CPU time. They leave room for a busy host."""
    return 4 * limit + 3


class Overdue(BaseException):
    """A check has run out of time. It is a BaseException, so that no `except Exception` in the task catches it."""


def _interrupt(*_: object) -> None:
    raise Overdue


class Referee(logging.Handler):
    """Answers a job's orders by running the task's checks, each under a time limit."""

    def __init__(self, checks: Checks) -> None:
        super().__init__(logging.WARNING)
        self._checks = checks
        self._notes: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        """Keeps a logged warning as a note, since a classic verifier gives its reasons to the log."""
        if len(self._notes) < _MOST_NOTES and (note := record.getMessage()[:300]) not in self._notes:
            self._notes.append(note)

    def answer(self, order: Message) -> Message:
        checks, limit, began = self._checks, order["limit"], time.monotonic()
        match order["do"]:
            case "describe":
                return {"name": str(checks.name), "min_size": checks.min_size, "approximable": checks.is_approximable}
            case "begin":
                checks.begin(order["size"])
                found = self._attempt(limit, lambda: {r: checks.memory(r, mb) for r, mb in order["memory"].items()})
            case "generator":
                found = self._attempt(limit, lambda: {"files": checks.take_instance(order["files"])})
            case "solver":
                found = self._attempt(limit, lambda: checks.take_solution(order["files"])) or self._rate(limit)
            case _:
                found = self._attempt(limit, lambda: {"files": checks.history()})
        return found | {"wall": time.monotonic() - began}

    def _rate(self, limit: float) -> Message:
        checks = self._checks
        found = self._attempt(limit, lambda: {"score": checks.rate(checks.solution)})
        # A certificate that cannot be rated against itself would make every solver fail.
        if "reason" in found and checks.certificate is not None:
            own = self._attempt(limit, lambda: {"score": checks.rate(checks.certificate)})
            return own | {"role": "generator"} if "reason" in own else found
        return found

    def _attempt(self, limit: float, work: Callable[[], Message | None]) -> Message:
        self._notes = []
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, limit)
                signal.setitimer(signal.ITIMER_REAL, patience(limit))
                return work() or {}
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
                signal.setitimer(signal.ITIMER_REAL, 0)
        except Rejected as error:
            return {"reason": error.args[0], "notes": [*(note[:300] for note in error.args[1:]), *self._notes]}
        except BaseException as error:
            what = f"take over {limit:g} s" if isinstance(error, Overdue) else f"raise {type(error).__name__}"
            return {"reason": f"Its output made {self._checks.step} {what}.", "trace": _trace(error)}


def _trace(error: BaseException) -> list[str]:
    """Returns the last lines of an error's traceback, without our own frames."""
    parts = traceback.format_exception(error.__cause__ or error)
    own = (part for part in parts[1:] if not part.startswith("  File ") or '"/tmp/work/task/' in part)
    return [line[:300] for line in "".join(own).replace("/tmp/work/task/", "").splitlines()[-12:]]


def _load(task: Message) -> Checks:
    sys.path += task["libraries"]
    if task["location"]:
        from pipeline.kinds.battle.modern import Modern

        return Modern(task["name"], f"/tmp/work/task/{task['location']}")
    from pipeline.kinds.battle.classic import Classic

    return Classic("/tmp/work/task")


def main() -> None:
    try:
        referee = Referee(_load(json.loads(sys.argv[1])))
    except Exception as error:
        sys.exit("\n".join(_trace(error)))
    logging.getLogger().addHandler(referee)
    signal.signal(signal.SIGPROF, _interrupt)
    signal.signal(signal.SIGALRM, _interrupt)
    line = socket.socket(fileno=3).makefile("rwb")
    while True:
        order, used = receive(line), time.process_time()
        send(line, referee.answer(order) | {"cpu": time.process_time() - used})
