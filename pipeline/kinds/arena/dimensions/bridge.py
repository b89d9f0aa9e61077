"""Plays one match of a design.js: the usual referee, with a design that asks Node for each step.

It runs in the design's sandbox. Each request and each reply is a line of JSON, and `host.js` is their other end.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
from math import ceil

from pipeline.kinds.arena import referee
from pipeline.kinds.arena.transcript import to_json
from pipeline.sdk import Design, Match, Status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from pipeline.sdk import Command

# Where our scripts lie in the work folder.
SCRIPTS = ".dimensions"


class Bridge(Design):
    def __init__(self, order: dict[str, Any]) -> None:
        """Loads the design, and changes the order's rules by its engine options."""
        self._seconds = order["rules"]["design"]
        replies, theirs = os.pipe()
        line = f"ulimit -St {ceil(self._seconds)}; exec node {SCRIPTS}/host.js {theirs}"
        self._node = subprocess.Popen(["sh", "-c", line], stdin=subprocess.PIPE, pass_fds=[theirs])
        os.close(theirs)
        self._replies = open(replies, encoding="utf-8")  # noqa: SIM115 (it lasts as long as the process)
        wishes = self._ask(order)
        order["rules"] |= {name: value for name, value in wishes.items() if name not in order["fixed"]}

    def initialize(self, match: Match) -> None:
        self._call("initialize", match)

    def update(self, match: Match, commands: list[Command]) -> Status | None:
        return Status.FINISHED if self._call("update", match, commands) else None

    def get_results(self, match: Match) -> dict[str, Any]:
        results, replay = self._call("finish", match)
        if replay:
            with open(replay["path"], "rb") as file:
                match.attach(replay["name"], file.read())
        return dict(results)

    def _call(self, step: str, match: Match, commands: object = ()) -> Any:
        value, messages, kills, warnings = self._ask((step, commands, [agent.terminated for agent in match.agents]))
        match.messages += map(tuple, messages)
        for agent, reason in kills:
            match.kill(agent, reason)
        for agent, text in warnings:
            match.warn(agent, text)
        return value

    def _ask(self, request: object) -> Any:
        assert self._node.stdin
        try:
            self._node.stdin.write(f"{to_json(request)}\n".encode())
            self._node.stdin.flush()
            return json.loads(self._replies.readline())
        except (BrokenPipeError, json.JSONDecodeError):
            if self._node.wait() == -signal.SIGXCPU:
                sys.exit(f"It used more than {self._seconds:g} s of CPU time.")
            sys.exit("design.js has ended before the match.")


def prepare() -> None:
    """Does nothing, since Node starts anew for each match."""


def main() -> None:
    referee.main(Bridge)
