from dataclasses import replace

import pytest

from pipeline.model.errors import BadInput
from pipeline.model.records import Clock
from pipeline.model.spec import Schedule
from pipeline.rounds import clock as clocks

SCHEDULE = Schedule(rounds=3, round_length=5, start=1000)
RUNNING = Clock(round=1, deadline=1005, heartbeat=1002)


def test_it_starts_at_the_scheduled_time_and_not_before():
    assert clocks.tick(Clock(heartbeat=998), SCHEDULE, 999.9).round == 0
    assert clocks.tick(Clock(heartbeat=999.9), SCHEDULE, 1000.4).deadline == 1005
    held = clocks.tick(clocks.pause("", Clock(heartbeat=998), SCHEDULE, 999), SCHEDULE, 1003)
    assert held.round == 0
    assert clocks.tick(clocks.resume(held, SCHEDULE, 1004), SCHEDULE, 1004).deadline == 1009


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


def test_a_pause_keeps_the_rounds_time_through_downtime_and_is_no_part_of_the_elapsed_time():
    paused = clocks.pause("Fire drill", RUNNING, SCHEDULE, 1002)
    assert clocks.pause("Fire drill", paused, SCHEDULE, 1003) == paused
    later = clocks.tick(paused, SCHEDULE, 5000)
    assert (later.round, later.left(5000), [event.type for event in later.events]) == (1, 3, ["pause"])
    resumed = clocks.resume(later, SCHEDULE, 5001)
    assert (resumed.deadline, resumed.origin, resumed.message) == (5004, 3999, "")
    assert clocks.resume(resumed, SCHEDULE, 5002) == resumed
    assert clocks.close_early(later, SCHEDULE, 5000).left(6000) == 5


def test_an_extension_is_a_total_and_ends_with_its_round():
    longer = clocks.extend(60, RUNNING, SCHEDULE, 1002)
    assert clocks.extend(60, longer, SCHEDULE, 1003) == longer
    assert clocks.extend(90, longer, SCHEDULE, 1003).deadline == 1095
    assert "took back the extension of" in clocks.extend(0, longer, SCHEDULE, 1003).events[-1].text
    with pytest.raises(BadInput, match="would end it"):
        clocks.extend(5, longer, SCHEDULE, 1030)
    assert clocks.extend(60, clocks.close_early(longer, SCHEDULE, 1003), SCHEDULE, 1003).deadline == 1068


def test_a_scheduled_freeze_comes_once_and_a_late_one_hides_no_more_than_is_still_hidden():
    schedule = replace(SCHEDULE, freeze_after=1)
    assert clocks.tick(RUNNING, schedule, 1004).frozen_after is None
    frozen = clocks.tick(RUNNING, schedule, 1005)
    assert frozen.frozen_after == 1
    assert clocks.tick(clocks.thaw(frozen, schedule, 1006), schedule, 1011).frozen_after is None
    assert clocks.tick(clocks.tick(RUNNING, SCHEDULE, 1011), schedule, 1012).frozen_after == 2
