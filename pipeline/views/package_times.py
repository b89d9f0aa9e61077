"""The times of a CLICS package. Its readers go by contest time, which stands still in pauses and outages."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.model.board import Board
from pipeline.model.history import History
from pipeline.model.records import Clock, Event, Receipt
from pipeline.views import clics, freezes

_MILLISECOND = 0.001


@dataclass(frozen=True)
class Times:
    stages: clics.Stages
    # In seconds of contest time: all of the contest, and the part of it that the freeze hides.
    duration: float
    freeze_duration: float
    # The latest moment that the package tells of, and its contest time.
    latest: float
    latest_elapsed: float


def times_of(board: Board, clock: Clock, history: History, pushes: Sequence[Receipt], is_whole: bool) -> Times:
    """Returns a package's times, given its submissions' pushes, oldest first. If `is_whole`, it lacks no result."""
    stages, events = clics.stages(board, clock, history, is_whole), history.all_events(clock)
    started = stages["started"] or clock.origin
    last_seal = (clock.seals[-1] if clock.seals else history.last.seal).time
    end = clock.end(board.spec.schedule)
    if not end:
        # A last pause that was never ended has not moved the clock's origin.
        pauses = _pauses(events, last_seal)
        end = pauses[-1][0] if pauses and pauses[-1][1] == last_seal else last_seal
    # Readers drop a submission at the very end, as is one in that last pause.
    last_elapsed = max((push.elapsed for push in pushes), default=0)
    duration = round(max(end - clock.origin, last_elapsed + _MILLISECOND), 3)
    frozen = stages["frozen"]
    freeze = _freeze(clock, events, pushes, started, frozen, duration) if frozen else duration
    if stages["finalized"] and clock.frozen_after is None:
        stages["end_of_updates"] = stages["finalized"] + _MILLISECOND
    if clock.is_over:
        return Times(stages, duration, duration - freeze, max(filter(None, stages.values())), duration)
    return Times(stages, duration, duration - freeze, pushes[-1].time if pushes else started, last_elapsed)


def _freeze(
    clock: Clock, events: Sequence[Event], pushes: Sequence[Receipt], started: float, frozen: float, duration: float
) -> float:
    """Returns the contest time of the freeze: after each push that the public has seen, and after no hidden one.

    Where one pause has both, those that were seen are hidden too.
    """
    shown = [push for push in pushes if not freezes.hides(clock, push.round or 0, push.number)]
    first_hidden = min((push.elapsed for push in pushes[len(shown) :]), default=duration)
    since, elapsed = (shown[-1].time, shown[-1].elapsed) if shown else (started, 0)
    paused = sum(max(min(end, frozen) - max(start, since), 0) for start, end in _pauses(events, frozen))
    # No record has the length of an outage, so one just before the freeze puts that later, up to the next push.
    return round(min(elapsed + max(frozen - since - paused, _MILLISECOND), first_hidden), 3)


def _pauses(events: Sequence[Event], until: float) -> list[tuple[float, float]]:
    """Returns when each pause began and ended. One that nothing has ended lasts until that time."""
    found, since = [], None
    for event in events:
        if event.type == "pause":
            since = since or event.time
        elif since and event.type in ("resume", "start"):
            found.append((since, event.time))
            since = None
    return [*found, (since, until)] if since else found
