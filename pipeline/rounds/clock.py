"""How the clock moves. Pure: the time is always an argument."""

from dataclasses import replace

from pipeline.model import wording
from pipeline.model.errors import BadInput
from pipeline.model.records import Clock, Event, Seal
from pipeline.model.terms import Schedule

# A longer gap between heartbeats is downtime: the host slept, its clock stepped or the database was away.
PATIENCE = 10.0


def tick(clock: Clock, schedule: Schedule, now: float) -> Clock:
    """Starts the contest and seals rounds as they fall due."""
    if abs(now - clock.heartbeat) > PATIENCE:
        clock = resume(clock, now)
    if clock.round == 0 and schedule.start is not None and now >= schedule.start:
        # A server that comes up late starts late, rather than drain domes that nobody could reach.
        clock = start(clock, schedule, schedule.start if now - schedule.start < PATIENCE else now)
    while clock.deadline is not None and now >= clock.deadline:
        clock = _seal(clock, schedule, clock.deadline)
    return replace(clock, heartbeat=now)


def resume(clock: Clock, now: float) -> Clock:
    """Gives back to the open round the time since the last heartbeat."""
    if clock.deadline is None:
        return replace(clock, heartbeat=now)
    gap = now - clock.heartbeat
    cause = "The server was away for" if gap >= 0 else "The host's clock went back by"
    event = Event("downtime", now, f"{cause} {wording.duration(abs(gap))}. Later deadlines moved with it.")
    return note(replace(clock, deadline=clock.deadline + gap, origin=clock.origin + gap, heartbeat=now), event)


def start(clock: Clock, schedule: Schedule, now: float) -> Clock:
    """Changes nothing if the contest has started."""
    if clock.round:
        return clock
    return note(
        replace(clock, round=1, origin=now, deadline=now + schedule.round_length),
        Event("start", now, "Round 1 opened."),
    )


def close_early(clock: Clock, schedule: Schedule, now: float) -> Clock:
    if clock.round == 0:
        raise BadInput("The contest has not started, so no round is open. Run `dome start` first.")
    if clock.deadline is None:
        raise BadInput(f"The contest is over: all {schedule.rounds} rounds are closed.")
    text = f"The jury closed round {clock.round}, {wording.duration(clock.deadline - now)} early."
    return _seal(note(clock, Event("closed_early", now, text)), schedule, now)


def forget(clock: Clock, settled: int) -> Clock:
    """Drops the seals that settled rounds now hold."""
    return replace(clock, seals=tuple(seal for seal in clock.seals if seal.round > settled))


def note(clock: Clock, event: Event) -> Clock:
    return replace(clock, events=(*clock.events, event))


def _seal(clock: Clock, schedule: Schedule, time: float) -> Clock:
    deadline = time + schedule.round_length if clock.round < schedule.rounds else None
    seals = (*clock.seals, Seal(clock.round, time, clock.events))
    return replace(clock, round=clock.round + 1, deadline=deadline, events=(), seals=seals)
