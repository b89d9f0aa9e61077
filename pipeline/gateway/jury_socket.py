"""The jury's socket, which only the owner of the state folder can reach.

A request is one line of JSON, and so is its answer. Before that, a long command sends lines with its progress.
"""

import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from pipeline import progress
from pipeline.gateway import sockets
from pipeline.model.errors import BadInput, JudgeError

if TYPE_CHECKING:
    import asyncio

SOCKET = "desk.sock"
_SECONDS_BETWEEN_REPORTS = 0.25
Commands = Mapping[str, Callable[..., Awaitable[Any]]]


class NoServer(BadInput):
    pass


async def answer_desk(commands: Commands, reader: "asyncio.StreamReader", writer: "asyncio.StreamWriter") -> None:
    import asyncio  # Slow to import, and a command that only asks has no need of it.

    if not (line := await reader.readline()).endswith(b"\n"):
        return
    reporting = asyncio.create_task(_send_reports(watched := progress.Progress(), writer))
    try:
        request = json.loads(line)
        with progress.watched_by(watched):
            reply = {"value": await commands[request["command"]](**request["arguments"])}
    except BadInput as error:
        reply = {"problems": error.problems}
    except Exception as error:
        logging.getLogger(__name__).exception("A command of the jury's failed.")
        reply = {"failure": str(error)}
    finally:
        reporting.cancel()
    writer.write(_line(reply))


async def _send_reports(watched: progress.Progress, writer: "asyncio.StreamWriter") -> None:
    """Sends the progress of a command for as long as its caller listens."""
    import asyncio

    with suppress(ConnectionError):
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_REPORTS)
            if (report := watched.report()).step:
                writer.write(_line({"progress": report}))
                await writer.drain()


def _line(message: Mapping[str, object]) -> bytes:
    return json.dumps(message).encode() + b"\n"


def ask(run_folder: Path, command: str, **arguments: object) -> Any:
    try:
        with sockets.call(run_folder / SOCKET) as connection:
            connection.sendall(_line({"command": command, "arguments": arguments}))
            reply = _read_reply(connection.makefile("rb"))
    except (FileNotFoundError, ConnectionError):
        folder = run_folder.parents[1]
        raise NoServer(
            f"No server is running for {folder}. Run `dome serve` there, or name another folder with -C."
        ) from None
    if "problems" in reply:
        raise BadInput(*reply["problems"])
    if "failure" in reply:
        raise JudgeError(f"The server failed: {reply['failure']}")
    return reply["value"]


def _read_reply(lines: BinaryIO) -> Any:
    """Returns the server's answer, and passes on the progress that comes before it."""
    while (line := lines.readline()).endswith(b"\n"):
        if "progress" not in (message := json.loads(line)):
            return message
        progress.current().relay(progress.Report(*message["progress"]))
    raise JudgeError("The server stopped before it answered. Once it is back, see `dome status`.")
