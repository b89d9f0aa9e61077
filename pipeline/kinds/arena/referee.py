"""Plays one match: the program that runs in the design's sandbox.

It reads its order as JSON from stdin, and leaves what `reporting.py` describes, and any attachments. Each bot has
three descriptors, from 3 on: its output, its input and its meter. The sandbox calls `prepare` once, and `main` in a
fork for each match.
"""

from __future__ import annotations

import json
import os
import signal
import sys
from importlib import import_module

from pipeline.kinds.arena.attaching import attach
from pipeline.kinds.arena.preloading import preload
from pipeline.kinds.arena.reporting import check_ranks, leave_report
from pipeline.kinds.arena.transcript import Transcript
from pipeline.kinds.arena.wire import Seat, Table
from pipeline.sdk import Design, Match, Status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MOST_WARNINGS = 100


class DesignClock:
    """Samples our CPU time, and leaves out the talk with the bots, which they could make costly."""

    TICK = 0.02

    def __init__(self, limit: float) -> None:
        self.is_running, self._limit, self._used = True, limit, 0.0
        signal.signal(signal.SIGPROF, self._tick)
        signal.setitimer(signal.ITIMER_PROF, self.TICK, self.TICK)

    def _tick(self, *_: object) -> None:
        if self.is_running:
            self._used += self.TICK
        if self._used > self._limit:
            os.write(2, f"It used more than {self._limit:g} s of CPU time.\n".encode())
            os._exit(1)


def load() -> Design:
    found = vars(import_module("design")).values()
    designs = {each for each in found if isinstance(each, type) and issubclass(each, Design)} - {Design}
    leaves = [each for each in designs if not any(other is not each and issubclass(other, each) for other in designs)]
    if len(leaves) != 1:
        sys.exit(f"design.py must define one subclass of pipeline.sdk.Design, and has {len(leaves)}.")
    return leaves[0]()


def play(order: dict[str, Any], make_design: Callable[[dict[str, Any]], Design]) -> None:
    rules, transcript = order["rules"], Transcript(len(order["names"]))
    clock, design = DesignClock(rules["design"]), make_design(order)
    match = Match(order["names"], order["configs"], order["seed"])
    table = Table([Seat(agent, [3 * agent.id + n for n in (3, 4, 5)], rules) for agent in match.agents], rules)
    warnings: list[list[str]] = [[] for _ in match.agents]
    commands: list[tuple[str, int]] = []
    status = None
    design.initialize(match)
    while True:
        clock.is_running = False
        goes_on = status is not Status.FINISHED and match.time_step < rules["steps"]
        if goes_on:
            table.send(match.time_step + 1, match.messages)
        # The last step is written down while the bots think.
        transcript.add(commands, match.messages, match.frame)
        for agent, text in match.warnings:
            if len(warnings[agent]) < MOST_WARNINGS:
                warnings[agent].append(f"Turn {match.time_step}: {text[:300]}")
        if not goes_on:
            break
        commands = table.answers()
        clock.is_running = True
        status = match.step(design, commands)
    if status is not Status.FINISHED and not design.can_stop_early:
        sys.exit(f"The design has not ended the match after {match.time_step} steps. See limits.steps.")

    clock.is_running = True
    results = design.get_results(match)
    check_ranks(results, len(match.agents), "get_results")
    attach(match.attachments)
    agents = [
        (
            seat.verdict or ("wrong_answer" if seat.agent.terminated else "accepted"),
            str(seat.agent.terminated or "")[:1000],
            seat.total,
            said,
        )
        for seat, said in zip(table.seats, warnings, strict=True)
    ]
    leave_report(results, match.time_step, agents, transcript.as_json())


def prepare() -> None:
    preload("design")


def main(make_design: Callable[[dict[str, Any]], Design] = lambda order: load()) -> None:
    # The work folder comes last, so that a team's random.py at home does not replace Python's.
    sys.path.append("")
    play(json.loads(sys.stdin.buffer.read()), make_design)
