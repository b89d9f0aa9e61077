"""What each team can read of its own matches and pairs, from round to round."""

import json
import os
from dataclasses import replace
from fractions import Fraction

import pytest

from pipeline.kinds.battle import charts
from pipeline.kinds.battle.battles import FoughtBattle
from pipeline.kinds.fightable import Fault, Fight, Fought
from pipeline.model.matches import Matches
from pipeline.model.on_show import after_round, file_ids
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Status, Tally
from pipeline.model.spec import Challenge
from pipeline.store.attachments import AttachmentStore
from pipeline.views.matches import placing_in_words
from pipeline.views.team import challenge_line
from tests.support.rivals import arena, battle, solver


def matches_on_show(season):
    return [match for each in season.shown if isinstance(each.block, Matches) for match in each.block.matches]


def test_each_team_keeps_its_last_ten_matches_and_is_told_when_it_was_idle():
    season, played = arena(range(20, 60), "matches = 10", rules="dome"), []
    for _ in range(30):
        season.round()
        played += [(season.number, seats) for seats, _, _ in season.fixtures()]
    rivalry = season.rivalry()
    for team in season.folders:
        own = [(number, (set(seats) - {team}).pop()) for number, seats in played if team in seats]
        form = rivalry.form(team)
        assert [(each.round, each.rivals[0].id) for each in form.matches] == own[::-1][:10]
        assert [each.result == "win" for each in form.matches] == [team > rival for _, rival in own[::-1][:10]]
        assert form.is_idle == (own[-1][0] < 30)
        assert form.ratings.rounds[-1] <= own[-1][0]
    assert len(matches_on_show(season)) == len(rivalry.replays) < len(played)


def test_status_speaks_of_places_and_wins():
    season = arena([20, 30, 40], "tournament = 'round_robin'", rules="dome")
    fraction, rivalry = season.round()["team01"], season.rivalry()
    challenge = Challenge("game", "", "", "", Fraction(10), {}, has_rivals=True)
    status = Status("team01", "game", 1, "", "", Tally(Verdict.PARTIAL, fraction))
    placing = placing_in_words(rivalry.placing("team01"), rivalry.form("team01"))
    lines = [challenge_line(challenge, status, placing, 0, 0, is_frozen, 4, "") for is_frozen in (False, True)]
    assert lines[0] == "  game   5 of 10 points, place 2 of 3: won 2, tied 0, lost 2 of the last 4"
    assert lines[1] == "  game   hidden while the board is frozen"


def test_the_oldest_replays_give_way_to_the_budget_and_their_results_stay():
    season = arena([20, 30], 'matches = 10\nreplay_space = "100 KiB"', rules="dome")
    season.round()
    assert [each.has_replay for each in season.rivalry().form("team00").matches] == [True] * 3 + [False] * 7
    assert len(list(file_ids(season.shown))) == len(season.rivalry().replays) == 3


@pytest.mark.parametrize("make", [arena, battle])
def test_matches_survive_a_rejudge_that_goes_through_rounds_whose_tables_are_deleted(make):
    season = make([20, 30, 40])
    season.round()
    lasting = [each for each in season.stored if each.block.form in ("ratings", "matches")]
    assert list(after_round((), lasting)) == lasting


def test_the_store_keeps_what_is_on_show_and_the_newest_others_that_fit(tmp_path):
    store, ids = AttachmentStore(tmp_path / "files", tmp_path), [str(n) * 64 for n in range(5)]
    for number, id in enumerate(ids):
        store.put({id: b"x" * 65536})
        os.utime(store.folder / id, (number, number))
    store.trim({ids[0]}, 150_000)
    assert [bool(store.read(id)) for id in ids] == [True, False, False, True, True]


def test_a_resting_field_of_an_earlier_release_keeps_its_replays():
    season = arena([20, 30])
    marks = season.round()
    seats, seed, ranks = season.fixtures()[0]
    season.state["shown"], season.shown = json.loads(json.dumps([{"seats": seats, "seed": seed, "ranks": ranks}])), ()
    assert season.round() == marks
    assert [each.players for each in season.rivalry().replays.values()] == [seats]
    assert (season.fixtures(), season.state["shown"]) == ([], [])


def test_every_team_of_a_large_battle_has_its_pairs_and_no_row_is_blank():
    season = battle(range(100, 700, 10), rules="dome")
    for _ in range(3):
        season.round()
        assert all(any(row) for row in season.result.displays[1].cells)
    season.folders["team00"] = solver(999)
    season.round()
    rivalry = season.rivalry()
    for team in season.folders:
        rivals = [(set(each["teams"]) - {team}).pop() for each in season.state if team in each["teams"]]
        pairs = rivalry.form(team).pairs
        assert rivals and sorted(each.rival.id for each in pairs) == sorted(rivals)
        for pair in pairs:
            assert f"{pair.solving.fights[0][2]:.0%}" == pair.solving.reached
            assert (pair.result == "win") == (pair.solving.fights[0][2] > pair.generating.fights[0][2])
    assert len(matches_on_show(season)) == len(season.state)


def test_why_a_fight_was_lost_holds_nothing_that_a_program_chose():
    crash = Fault("solver", Verdict.RUNTIME_ERROR, "It ended with status 77.", ("the rival's instance",))
    won, lost = Fought(4, 1, 1, (0.1, 0.1)), Fought(9, 0, 0, (0.1, 2.0), crash)
    fights = [Fight("a", "b", 1, each, each is won) for each in (won, lost, replace(lost, size=6))]
    bout = charts.bout(FoughtBattle((4,), tuple(fights)), 4.0)
    assert bout.losses == (("solver", "crash", 2, 6), ("solver", "bank", 1, 6))
