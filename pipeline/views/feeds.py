"""The public board in other programs' formats. Guests and the disqualified have no rank, so they are left out."""

import hashlib
from datetime import datetime
from fractions import Fraction
from typing import Any

from pipeline.model import wording
from pipeline.model.board import Board
from pipeline.model.chronicle import Chronicle
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Clock, Standing, Tally
from pipeline.model.terms import Challenge

_UNTRIED = Tally(Verdict.BUILD_ERROR, Fraction(0))


def ctftime(board: Board) -> dict[str, Any]:
    names = {team.id: team.name for team in board.terms.teams}
    ranked = (standing for standing in board.standings if standing.rank)
    return {"standings": [{"pos": s.rank, "team": names[s.team], "score": wording.number(s.score)} for s in ranked]}


def clics(board: Board, clock: Clock, chronicle: Chronicle) -> dict[str, Any]:
    """The scoreboard of the Contest API, version 2026-01."""
    times = {event.type: event.time for event in chronicle.all_events(clock)}
    closed = chronicle.last.seal.time
    ended = closed if clock.is_over and board.closed + 1 == clock.round else None
    thawed = times.get("thaw") if clock.is_thawed else None
    final = ended and not board.is_frozen and max(ended, thawed or 0)
    moments = {"started": times.get("start"), "frozen": times.get("freeze"), "ended": ended, "thawed": thawed}
    moments |= {"finalized": final or None, "end_of_updates": None}
    return {
        "time": _instant(closed),
        "contest_time": _span(max(closed - clock.origin, 0) if board.closed else 0),
        "state": {name: time and _instant(time) for name, time in moments.items()},
        "rows": [_row(board, standing) for standing in board.standings if standing.rank],
    }


def _row(board: Board, standing: Standing) -> dict[str, Any]:
    problems = [_problem(board, standing.team, challenge) for challenge in board.terms.challenges]
    if board.terms.rules == "icpc":
        solved = sum(problem["solved"] for problem in problems)
        score: dict[str, Any] = {"num_solved": solved, "total_time": _span(standing.penalty * 60)}
    else:
        solved, score = bool(standing.score), {"score": wording.number(standing.score)}
    score["time"] = _span(standing.minute * 60) if solved else None
    return {"rank": standing.rank, "team_id": standing.team, "score": score, "problems": problems}


def _problem(board: Board, team: str, challenge: Challenge) -> dict[str, Any]:
    history = board.history.get((team, challenge.name))
    tally = history[-1].tally if history else _UNTRIED
    name = challenge.name
    found: dict[str, Any] = {
        # An id has at most 36 characters.
        "problem_id": name if len(name) <= 36 else f"{name[:27]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}",
        "num_judged": tally.tries if challenge.policy else int(bool(history)),
        "num_pending": tally.pending + board.hidden.get((team, name), 0),
    }
    if board.terms.rules == "icpc":
        found["solved"] = tally.fraction == 1
    else:
        found["score"] = wording.number(challenge.points * tally.fraction)
    return found | ({"time": _span(tally.minute * 60)} if found.get("solved") or found.get("score") else {})


def _instant(time: float) -> str:
    return datetime.fromtimestamp(time).astimezone().isoformat(timespec="milliseconds")


def _span(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
