"""The clock of a contest that has a duration."""

from dataclasses import replace
from functools import partial

import pytest

from pipeline.contest.config import read_config
from pipeline.model.errors import BadInput
from pipeline.model.records import Clock
from pipeline.rounds import clock as clocks
from tests.support.commands import dome, dome_json
from tests.support.contests import FIXED, adder, make_contest
from tests.support.servers import Server
from tests.support.tasks import RIGHT, kjudge

START = 1_800_000_000.25
HOUR = 3600


def schedule_of(text, rules="icpc"):
    config = read_config(f'title = "T"\nrules = "{rules}"\n[schedule]\n{text}'.encode())
    return config.schedule.schedule(config.adds_up_rounds)


class Run:
    """A started clock, which is moved to so many seconds after the start."""

    def __init__(self, text, rules="icpc"):
        self.schedule = schedule_of(text, rules)
        self.clock = clocks.start(Clock(heartbeat=START), self.schedule, START)

    def to(self, seconds, last_receipt=0):
        while self.clock.heartbeat < START + seconds:
            now = min(self.clock.heartbeat + 7, START + seconds)
            self.clock = clocks.tick(self.clock, self.schedule, now, last_receipt=last_receipt)
        return self

    def act(self, change):
        self.clock = change(self.clock, self.schedule, self.clock.heartbeat)
        return self

    def times(self):
        """When the board froze, and when the contest ended."""
        events = [event for seal in self.clock.seals for event in seal.events]
        return [event.time - START for event in events if event.type == "freeze"], self.clock.seals[-1].time - START


@pytest.mark.parametrize(
    ("duration", "freeze", "frozen", "end"),
    [
        ("5h", "1h", 4 * HOUR, 5 * HOUR),
        ("4h45m", "17m", 16080, 17100),
        ("1:01:01", "0:00:07", 3654, 3661),
        ("9s", "9s", 0, 9),
    ],
)
def test_the_freeze_and_the_end_are_exact(duration, freeze, frozen, end):
    run = Run(f'duration = "{duration}"\nfreeze = "{freeze}"').to(6 * HOUR)
    assert run.clock.is_over
    assert run.times() == ([frozen], end)


def test_pauses_downtime_and_extensions_move_the_freeze_with_the_end():
    run = Run('duration = "4h45m"\nfreeze = "17m"').to(100).act(partial(clocks.pause, "")).to(1100).act(clocks.resume)
    run.clock = clocks.tick(run.clock, run.schedule, START + 1100 + 333)
    run.to(2000).act(partial(clocks.extend, 900)).act(clocks.close_early).to(3000).act(partial(clocks.extend, 70))
    moved = 1000 + 333 + 70
    assert run.clock.until_due(run.schedule, START + 3000) == 17100 + moved - 3000
    assert run.to(16080 + moved - 0.001, last_receipt=4).clock.freeze is None
    assert run.to(16080 + moved, last_receipt=5).to(18000, last_receipt=9).clock.freeze_receipt == 5
    # Once frozen, it stays so, however far the end moves.
    assert run.act(partial(clocks.extend, HOUR + 70)).to(19000).clock.frozen_after is not None
    assert run.to(7 * HOUR).times() == ([16080 + moved], 17100 + moved + HOUR)


def test_the_freeze_comes_once_whatever_the_jury_froze_before():
    run = Run('duration = "1h"\nfreeze = "20m"').to(10).act(clocks.freeze).act(clocks.thaw).to(2500).act(clocks.thaw)
    assert run.to(HOUR).times() == ([10, 2400], HOUR)


@pytest.mark.parametrize("rules", ["points", "dome"])
def test_a_freeze_at_a_deadline_shows_the_round_that_it_closes(rules):
    run = Run('duration = "1h"\nfreeze = "10m"', rules).to(HOUR)
    assert (run.clock.frozen_after, run.times()) == (10, ([3000], HOUR))


def test_a_new_duration_holds_at_once():
    run = Run('duration = "7m"').to(400)
    run.schedule = schedule_of('duration = "31m"\nfreeze = "1m"').continuing(run.schedule)
    assert run.to(HOUR).times() == ([1800], 1860)


def test_only_the_command_for_it_ends_the_contest_early():
    run = Run('duration = "10m"').to(5).act(clocks.close_early)
    with pytest.raises(BadInput, match="dome end"):
        run.act(clocks.close_early)
    assert Run('duration = "5h"\nfreeze = "1h"').to(50).act(clocks.end).times() == ([], 50)


def test_a_server_that_comes_back_after_days_has_no_rounds_to_catch_up_on():
    run = Run('duration = "90d"').to(50)
    clock = clocks.tick(run.clock, run.schedule, START + 50 + 240 * HOUR)
    assert (clock.round, clock.seals) == (1, ())


def test_a_course_that_is_ended_early_settles_only_the_open_round(tmp_path):
    config = 'rules = "points"\n[schedule]\nduration = "90d"\n'
    folder = make_contest(tmp_path / "course", config, challenges={"sum": kjudge(), "adder": adder()})
    with Server(folder) as server:
        server.ask("start")
        server.ask("round")
        server.clone("otters").push({"sum/a.py": RIGHT, "adder/src/add.sh": FIXED})
        assert server.ask("end")["phase"] == "over"
        assert server.ledger("round")["round"] == 2
        assert [each["verdict"] for each in server.ledger("verdicts") if each["team"] == "otters"] == ["accepted"] * 2
        # Neither a later deploy nor a correction by it brings back the rounds that were never played.
        server.deploy({"challenges/adder/PUBLIC/NEWS": "News"})
        dome(folder, "rejudge", "--challenge", "sum")
        dome(folder, "rejudge", "--apply")
        assert server.ask("end")["phase"] == "over"
    report = dome_json(folder, "verify", "--regrade")
    assert (report["rounds"], report["corrections"], report["regraded"]) == (2, 1, True)


def test_a_dome_keeps_its_rounds():
    schedule = schedule_of('duration = "12m"\nfreeze = "1m"', "dome")
    assert schedule == replace(schedule_of('rounds = 3\nround_length = "4m"'), freeze=60)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('duration = "5h"\nrounds = 36', "has both duration and rounds. Give either"),
        ('duration = "5h"\nround_length = "5m"', "has both duration and round_length"),
        ('duration = "5h"\nfreeze_after = 3', "has both duration and freeze_after"),
        ('rounds = 3\nfreeze = "1m"', "has both freeze and rounds"),
        ('freeze = "1h"', "needs a duration"),
        ('duration = "0s"', "needs a duration"),
        ('duration = "1h"\nfreeze = "61m"', "longer than its duration"),
        ("duration = 300", "schedule.duration needs an amount above 0 and a unit"),
        ('duration = "5:00"', "schedule.duration needs an amount above 0 and a unit"),
    ],
)
def test_a_schedule_that_is_unclear_is_refused(text, words):
    with pytest.raises(BadInput, match=words):
        schedule_of(text)
