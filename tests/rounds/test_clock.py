import pytest

from pipeline.model.errors import BadInput
from pipeline.model.records import Clock
from pipeline.model.terms import Schedule
from pipeline.rounds import clock as clocks

SCHEDULE = Schedule(rounds=3, round_length=5, start=1000)
RUNNING = Clock(round=1, deadline=1005, heartbeat=1002)


def test_it_starts_at_the_scheduled_time_and_not_before():
    assert clocks.tick(Clock(heartbeat=998), SCHEDULE, 999.9).round == 0
    assert clocks.tick(Clock(heartbeat=999.9), SCHEDULE, 1000.4).deadline == 1005


def test_a_server_that_comes_up_late_drains_nobody():
    clock = clocks.tick(Clock(), SCHEDULE, 5000)
    assert (clock.round, clock.deadline, clock.seals) == (1, 5005, ())


def test_a_round_is_sealed_at_its_deadline_and_the_next_does_not_drift():
    assert clocks.tick(RUNNING, SCHEDULE, 1004.999).round == 1
    assert clocks.tick(RUNNING, SCHEDULE, 1005).round == 2
    clock = clocks.tick(RUNNING, SCHEDULE, 1010.5)
    assert ([(seal.round, seal.time) for seal in clock.seals], clock.deadline) == ([(1, 1005), (2, 1010)], 1015)


@pytest.mark.parametrize("now", [4602, 2])
def test_downtime_or_a_stepped_clock_leaves_the_round_its_remaining_time(now):
    clock = clocks.tick(RUNNING, SCHEDULE, now)
    assert (clock.round, clock.deadline - now, [event.type for event in clock.events]) == (1, 3, ["downtime"])


def test_closing_early_gives_the_next_round_its_full_length_until_the_end():
    clock = clocks.close_early(RUNNING, SCHEDULE, 1003)
    assert (clock.round, clock.deadline, clock.seals[0].events[0].type) == (2, 1008, "closed_early")
    over = clocks.close_early(clocks.close_early(clock, SCHEDULE, 1004), SCHEDULE, 1005)
    assert (over.round, over.deadline) == (4, None)
    assert clocks.start(over, SCHEDULE, 1006) == over
    with pytest.raises(BadInput, match="is over"):
        clocks.close_early(over, SCHEDULE, 1006)
