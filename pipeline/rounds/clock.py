"""Pure functions that move the clock. The time is an argument, and asking for what is so already changes nothing."""

import math
from collections.abc import Sequence
from dataclasses import replace

from pipeline import wording
from pipeline.model import zones
from pipeline.model.errors import BadInput
from pipeline.model.records import Clock, Event, Seal
from pipeline.model.spec import Schedule
from pipeline.rules.lateness import Window, outage_amounts, step_back_amounts

# A longer gap between heartbeats is downtime: the host slept, its clock stepped or the database was away.
PATIENCE = 10.0
# Two times that are closer than this differ only by rounding.
_ROUNDING = 1e-4


def tick(clock: Clock, schedule: Schedule, now: float, windows: Sequence[Window] = (), last_receipt: int = 0) -> Clock:
    """Starts the contest, seals rounds and freezes the board as they fall due.

    The clock stops at each push on its way, so `last_receipt` is the last push before all that falls due here.
    """
    if was_away(clock, now):
        clock = after_downtime(clock, schedule, now, windows)
    if clock.round == 0 and schedule.start is not None and now >= schedule.start and not clock.paused:
        # A server that comes up late starts late, rather than drain domes that nobody could reach.
        is_on_time = clock.heartbeat < schedule.start and now - schedule.start < PATIENCE
        clock = start(clock, schedule, schedule.start if is_on_time else now)
    clock = _with_deadline(clock, schedule, now)
    while clock.deadline is not None and now >= clock.deadline and not clock.paused:
        deadline = clock.deadline
        # A freeze at the very deadline comes after it, so that the round is shown whole.
        clock = _seal(_freeze_on_time(clock, schedule, deadline - _ROUNDING, last_receipt), schedule, deadline)
    clock = _freeze_on_time(clock, schedule, now, last_receipt)
    # `freeze_after` may have been deployed after that round had closed.
    if clock.freeze is None and clock.deadline and schedule.freeze_after in range(clock.round):
        clock = freeze(clock, schedule, now)
    return replace(clock, heartbeat=now)


def was_away(clock: Clock, now: float) -> bool:
    return abs(now - clock.heartbeat) > PATIENCE


def elapsed(clock: Clock, time: float) -> float:
    """Returns the seconds from the start to that time, less pauses and downtime. The count stands still during both."""
    return round((clock.paused or max(time, clock.heartbeat)) - clock.origin, 3)


def after_downtime(clock: Clock, schedule: Schedule, now: float, windows: Sequence[Window]) -> Clock:
    """Gives the time since the last heartbeat back to the open round, and records what the `windows` lost of it."""
    gap = now - clock.heartbeat
    amounts = outage_amounts(windows, _pushes_missed_since(clock, schedule, now), now)
    if gap < 0 and clock.deadline:
        amounts = step_back_amounts(clock.heartbeat)
    cause = "The server was away for" if gap >= 0 else "The host's clock went back by"
    text = f"{cause} {wording.duration(abs(gap))}."
    clock = replace(clock, heartbeat=now)
    if clock.deadline and not clock.paused:
        clock, text = _shifted(clock, gap), f"{text} Later deadlines moved with it."
    elif not amounts:
        return clock
    return note(clock, Event("downtime", now, text, amounts=amounts))


def _pushes_missed_since(clock: Clock, schedule: Schedule, now: float) -> float:
    """Returns since when a push would have counted, had the server been there. Pushes count during a pause too."""
    if clock.deadline:
        return clock.heartbeat
    if clock.round == 0 and schedule.start and not clock.paused:
        return max(clock.heartbeat, schedule.start)
    return now


def start(clock: Clock, schedule: Schedule, now: float) -> Clock:
    if clock.round:
        return clock
    started = replace(clock, round=1, origin=now, deadline=now + schedule.round_length, paused=None, message="")
    text = "Round 1 opened." if schedule.speaks_of_rounds else "The contest started."
    return note(_with_deadline(started, schedule, now), Event("start", now, text))


def close_early(clock: Clock, schedule: Schedule, now: float) -> Clock:
    """Seals the open round now. That moves the end, unless the contest has a duration."""
    _require_open(clock, schedule)
    if schedule.duration and clock.round >= schedule.rounds:
        raise BadInput("Verdicts count at once, and the ledger takes in the rest at the end. To end now: dome end")
    if schedule.duration:
        return _seal(clock, schedule, now)
    text = f"The jury closed round {clock.round}, {wording.duration(clock.left(now) or 0)} early."
    return _seal(note(clock, Event("closed_early", now, text)), schedule, now)


def end(clock: Clock, schedule: Schedule, now: float) -> Clock:
    """Ends a contest that has a duration ahead of its time, with the open round as its last."""
    if clock.is_over:
        return clock
    _require_open(clock, schedule)
    if not schedule.duration:
        raise BadInput(
            "A contest of rounds ends with its last round. To end it now, "
            f"set rounds = {clock.round} in contest.toml, deploy that, and run `dome round`."
        )
    text = f"The jury ended the contest, {wording.duration(clock.until_due(schedule, now) or 0)} early."
    return _seal(note(clock, Event("closed_early", now, text)), replace(schedule, rounds=clock.round), now)


def pause(message: str, clock: Clock, schedule: Schedule, now: float) -> Clock:
    """Stops the open round's clock. Before the start, it holds back a scheduled start."""
    if clock.round:
        _require_open(clock, schedule)
    if clock.paused and message in ("", clock.message):
        return clock
    event = Event("pause", now, f"The jury paused the contest. {message}".strip())
    return note(replace(clock, paused=clock.paused or now, message=message), event)


def resume(clock: Clock, _: Schedule, now: float) -> Clock:
    if not clock.paused:
        return clock
    event = Event("resume", now, f"The contest goes on, after a pause of {wording.duration(now - clock.paused)}.")
    return note(replace(_shifted(clock, now - clock.paused), paused=None, message=""), event)


def extend(seconds: float, clock: Clock, schedule: Schedule, now: float, days: int = 0, zone: str = "") -> Clock:
    """Makes the open round, or a contest that has a duration, longer by so many seconds and calendar days in all.

    So a repeat adds nothing.
    """
    _require_open(clock, schedule)
    unextended = (clock.due(schedule) or 0) - clock.extension
    seconds += round(zones.days_later(unextended, days, zone) - unextended)
    deadline = unextended + seconds
    if seconds == clock.extension:
        return clock
    what, way_out = f"round {clock.round}", "close the round with `dome round`"
    if schedule.duration:
        what, way_out = "the contest", "end it with `dome end`"
    if deadline <= (clock.paused or now):
        raise BadInput(
            f"{what.capitalize()} is {wording.duration(clock.extension)} longer already, and this would end it. "
            f"Give the whole extension, or {way_out}."
        )
    act = f"made {what} {wording.duration(seconds)} longer in all" if seconds else f"took back the extension of {what}"
    event = Event("extension", now, f"The jury {act}.")
    return note(_with_deadline(replace(clock, deadline=deadline, extension=seconds), schedule, now), event)


def freeze(clock: Clock, schedule: Schedule, now: float, last_receipt: int = 0) -> Clock:
    """Hides the open round and later ones, but for the attempts up to `last_receipt`, which the public has seen."""
    if clock.frozen_after is not None:
        return clock
    if clock.is_over:
        raise BadInput("The contest is over and its standings are public, so there is nothing to freeze.")
    last = max(clock.round - 1, 0)
    text = f"The board is frozen after round {last}." if schedule.speaks_of_rounds else "The board is frozen."
    event = Event("freeze", now, text)
    return note(replace(clock, freeze=last, is_thawed=False, freeze_receipt=last_receipt), event)


def thaw(clock: Clock, _: Schedule, now: float) -> Clock:
    if clock.frozen_after is None:
        return clock
    return note(replace(clock, is_thawed=True), Event("thaw", now, "The board is thawed."))


def forget(clock: Clock, settled: int) -> Clock:
    """Drops the seals that settled rounds now hold."""
    return replace(clock, seals=tuple(seal for seal in clock.seals if seal.round > settled))


def note(clock: Clock, event: Event) -> Clock:
    return replace(clock, events=(*clock.events, event))


def _require_open(clock: Clock, schedule: Schedule) -> None:
    """Raises BadInput if no round is open."""
    if clock.round == 0:
        closed = ", so no round is open" if schedule.speaks_of_rounds else ""
        raise BadInput(f"The contest has not started{closed}. Run `dome start` first.")
    if clock.deadline is None:
        closed = f": all {schedule.rounds} rounds are closed" if schedule.speaks_of_rounds else ""
        raise BadInput(f"The contest is over{closed}.")


def _freeze_on_time(clock: Clock, schedule: Schedule, now: float, last_receipt: int) -> Clock:
    """Freezes the board if the schedule's time for that has come by now."""
    if not schedule.freeze or not clock.deadline or clock.is_past_freeze:
        return clock
    due = (clock.end(schedule) or 0) - schedule.freeze
    if due > (clock.paused or now):
        return clock
    # A deploy may have put that time in the past, and what the public has seen cannot be taken back.
    return replace(freeze(clock, schedule, max(due, clock.heartbeat), last_receipt), is_past_freeze=True)


def _with_deadline(clock: Clock, schedule: Schedule, now: float) -> Clock:
    """Where there is a duration, works out the deadline from the origin, so that nothing makes the end drift."""
    if not schedule.duration or not clock.deadline:
        return clock
    end = clock.origin + schedule.duration + clock.extension
    deadline = end if clock.round >= schedule.rounds else clock.origin + clock.round * schedule.round_length
    if math.isclose(deadline, clock.deadline, rel_tol=0, abs_tol=_ROUNDING):
        return clock
    return replace(clock, deadline=max(deadline, clock.paused or now))


def _shifted(clock: Clock, gap: float) -> Clock:
    return replace(clock, deadline=clock.deadline + gap, origin=clock.origin + gap) if clock.deadline else clock


def _seal(clock: Clock, schedule: Schedule, time: float) -> Clock:
    number, seals = clock.round, (*clock.seals, Seal(clock.round, time, clock.events))
    clock = replace(
        clock, round=number + 1, events=(), seals=seals, extension=clock.extension if schedule.duration else 0.0
    )
    if number >= schedule.rounds:
        return replace(clock, deadline=None, paused=None, message="")
    clock = _with_deadline(replace(clock, deadline=(clock.paused or time) + schedule.round_length), schedule, time)
    return freeze(clock, schedule, time) if number == schedule.freeze_after else clock
