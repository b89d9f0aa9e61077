"""What every referee leaves for `match.py`. It runs in the sandbox of the design or the engine."""

from __future__ import annotations

import sys

from pipeline.kinds.arena.transcript import to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    # A bot's verdict, the reason for it, its seconds, and the warnings for its log.
    Fate = tuple[str, str, float, Sequence[str]]

REPORT, TRANSCRIPT = ".report.json", ".transcript.json"


def check_ranks(results: object, players: int, source: str) -> None:
    """Ends the match as a judge error unless the results rank every bot. `source` names what gave them."""
    ranks = results.get("ranks") if isinstance(results, dict) else None
    if not isinstance(ranks, list) or len(ranks) != players or not {*map(type, ranks)} <= {int, float}:
        sys.exit(f'{source} must give an object whose "ranks" is a list with a number for each agent.')
    if any(rank != rank or rank in (float("inf"), float("-inf")) for rank in ranks):
        sys.exit(f"{source} gave the ranks {ranks}. Each must be a finite number.")


def leave_report(results: object, turns: int, fates: Sequence[Fate], transcript: str) -> None:
    report = to_json({"results": results, "turns": turns, "agents": fates})
    for path, text in ((TRANSCRIPT, transcript), (REPORT, report)):
        with open(path, "wb") as file:
            file.write(text.encode())
