"""Reads the results.json that an engine leaves. It runs in the engine's sandbox."""

from __future__ import annotations

import json
import sys

from pipeline.kinds.arena.reporting import check_ranks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RESULTS = "results.json"
# A reason's first word gives its verdict. Any other is for an invalid move.
_VERDICTS = {"crash": "runtime_error", "timeout": "time_limit"}


def read_results(players: int) -> dict[str, Any]:
    """Returns the engine's results, or ends the match as a judge error that says what is wrong with them."""
    try:
        with open(RESULTS, "rb") as file:
            results: dict[str, Any] = json.load(file, parse_constant=_refuse)
    except OSError:
        sys.exit(f"It ended without writing {RESULTS} in the folder where it started.")
    except (ValueError, RecursionError) as error:
        sys.exit(f"Its {RESULTS} is not JSON: {error}.")
    check_ranks(results, players, RESULTS)
    reasons = results.get("reasons", [None] * players)
    if not isinstance(reasons, list) or len(reasons) != players or not {*map(type, reasons)} <= {str, type(None)}:
        sys.exit(f'In {RESULTS}, "reasons" must be a list with a text or null for each agent.')
    if type(results.get("turns", 0)) is not int:
        sys.exit(f'In {RESULTS}, "turns" must be a whole number.')
    return results


def verdict_of(reason: str) -> str:
    found = (verdict for word, verdict in _VERDICTS.items() if reason.lower().startswith(word))
    return next(found, "wrong_answer" if reason else "accepted")


def _refuse(constant: str) -> None:
    raise ValueError(f"it has {constant}")
