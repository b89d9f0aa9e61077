"""Schedules, ratings and marks. The matches here are decided by the bots' powers, with no processes."""

import asyncio
import time
from collections import Counter
from fractions import Fraction

import pytest

from pipeline.kinds.arena.match import Match
from pipeline.model.displays import Replay, pack, unpack
from tests.support.judging import tree
from tests.support.rivals import arena, bot

LADDERS = [f'rating = "{name}"' for name in ("openskill", "elo", "wins")]
TOURNAMENTS = ['tournament = "ladder"', 'tournament = "round_robin"', 'tournament = "elimination"']
RULES = ["points", "dome"]


def powers(size):
    """All differ, and they come in no order."""
    return [20 + 10 * (n * 37 % 101) for n in range(size)]


def order(fractions):
    return sorted(fractions, key=lambda team: (fractions[team], team))


def by_power(size):
    return order({f"team{n:02}": each for n, each in enumerate(powers(size))})


def games(season):
    return Counter(team for seats, _, _ in season.fixtures() for team in seats)


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("tournament", TOURNAMENTS)
@pytest.mark.parametrize("players", [2, [2, 4], 3])
@pytest.mark.parametrize("size", [0, 1, 2, 3, 5, 8])
def test_any_field_is_ranked_and_each_seed_is_played_from_each_seat(rules, tournament, players, size):
    season = arena(range(20, 20 + size), f"{tournament}\nplayers = {players}", rules=rules)
    fractions = season.round()
    assert len(fractions) == size
    assert not size or fractions[f"team{size - 1:02}"] == max(fractions.values())
    rows = season.fixtures()
    taken = {(seed, team, seat) for seats, seed, _ in rows for seat, team in enumerate(seats)}
    assert all((seed, team, seat) in taken for seats, seed, _ in rows for team in seats for seat in range(len(seats)))


def test_a_round_robin_plays_every_pair_and_an_elimination_halves_the_field():
    season = arena(range(20, 26), 'tournament = "round_robin"')
    season.round()
    assert (len(season.fixtures()), sorted(season.result.displays[0].values.values())) == (30, [0, 20, 40, 60, 80, 100])
    season = arena(powers(11), 'tournament = "elimination"')
    season.round()
    stages = Counter(season.result.displays[0].values.values())
    assert (len(season.fixtures()), stages) == (20, {1: 3, 2: 4, 3: 2, 4: 1, 5: 1})


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("rating", LADDERS)
def test_a_ladder_finds_the_order(rules, rating):
    assert order(arena(powers(6), rating, rules=rules).round()) == by_power(6)


@pytest.mark.parametrize("rules", RULES)
def test_the_budget_holds_and_nobody_waits_long_even_if_others_keep_uploading(rules):
    season, seen = arena(range(20, 220), "matches = 50", rules=rules), Counter()
    for number in range(5):
        season.folders |= {f"team{n:02}": bot(20 + n, f"try={number}") for n in range(80)}
        season.round()
        assert len(season.fixtures()) <= 50
        seen += games(season)
    assert len(seen) >= 195


def test_a_new_upload_keeps_a_bad_rating_and_loses_a_good_one():
    season = arena(powers(60), rules="dome")
    season.round()
    before = season.state["records"]
    season.deploy(season.files | {"challenge.toml": "matches = 10"})
    season.folders = {team: {"bot.sh": files["bot.sh"] + "# Again."} for team, files in season.folders.items()}
    season.round()
    idle = {team: record for team, record in season.state["records"].items() if not record["played"]}
    assert {before[team]["rating"] < 25 for team in idle} == {True, False}
    assert all(record["rating"] == min(before[team]["rating"], 25) for team, record in idle.items())


@pytest.mark.parametrize("settings", [*TOURNAMENTS, "players = [2, 4]"])
def test_a_field_that_fits_the_budget_is_settled_in_the_round_of_the_last_change(settings):
    season = arena([20, 21, 22, 23, 24], settings, luck=30)
    first = season.round()
    for is_final in (False, False, True):
        assert (season.round(is_final), season.fixtures()) == (first, [])
    season.folders["team00"] = bot(99)
    changed = season.round()
    assert changed["team00"] == 1
    assert "elimination" in settings or games(season)["team00"] == len(season.fixtures())
    assert (season.round(), season.fixtures()) == (changed, [])


@pytest.mark.parametrize("settings", [*LADDERS, "players = [2, 4]", "players = 3"])
def test_a_large_field_comes_to_rest_and_a_push_wakes_it_until_that_bot_has_had_its_matches(settings):
    season = arena(powers(24), f"matches = 100\n{settings}", luck=100)
    before = season.rest()
    assert min(record["played"] for record in season.state["records"].values()) >= 60
    assert (season.round(is_final=True), season.fixtures()) == (before, [])
    season.folders["team00"] = bot(5000)
    assert season.round()["team00"] >= Fraction(9, 10)
    assert len({seed for _, seed, _ in season.fixtures()}) <= 30
    assert season.rest()["team00"] == 1
    assert 60 <= season.state["records"]["team00"]["played"] < 120


@pytest.mark.parametrize("size", [12, 40])
def test_a_large_field_without_luck_ends_in_its_true_order_give_or_take_a_place(size):
    fractions = arena(powers(size), "matches = 40").rest()
    assert all(abs(fractions[team] * (size - 1) - place) <= 1 for place, team in enumerate(by_power(size)))


def test_replays_stay_on_show_while_the_field_rests_and_nothing_more_is_stored():
    season = arena([20, 30, 40])
    season.round()
    replays = season.rivalry().replays
    season.round()
    assert season.stored == []
    assert len(replays) >= 6 and season.rivalry().replays == replays


@pytest.mark.parametrize("tournament", TOURNAMENTS)
def test_only_a_change_to_the_game_or_a_rejudge_plays_a_resting_field_again(tournament):
    season = arena([20, 21, 22, 23], tournament, luck=30)
    first = season.round()
    settings = f'{tournament}\ntitle = "New"\npoints = 5\ndue = 2099-01-01T00:00:00Z\nmatches = 200'
    notes = {"README.md": "Fixed.", "docs/rules.md": "More.", "kits/c/bot.c": "", "house/bot.sh": "power=3"}
    season.deploy(season.files | notes | {"challenge.toml": settings})
    assert (season.round(), season.fixtures()) == (first, [])
    for change in (
        {"design.py": season.files["design.py"] + "x = 1"},
        {"challenge.toml": f"{settings}\nconfigs.a = 1"},
    ):
        season.deploy(season.files | change)
        season.round()
        assert len(games(season)) == 4
    rejudged = season.round(salt="first")
    assert len(games(season)) == 4
    assert [season.round(salt=salt) for salt in ("first", "")] == [rejudged] * 2


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("settings", [*LADDERS, *TOURNAMENTS[1:], "players = [2, 4]"])
@pytest.mark.parametrize("size", [3, 16])
def test_teams_that_the_matches_do_not_tell_apart_share_a_place(rules, settings, size):
    season = arena(powers(size), settings, rules=rules)
    season.folders |= {"copy": bot(390), "commented": bot(390, "# Mine."), "rewritten": bot(390, "other=1")}
    for number in range(3):
        if number == 1:
            season.folders["later"] = bot(390, "other=2")
        fractions = season.round()
        equals = [team for team in fractions if not team.startswith("team") or team == "team01"]
        assert len({fractions[team] for team in equals}) == 1
    assert len(set(fractions.values())) > 1


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("tournament", TOURNAMENTS)
def test_copies_share_a_place_whatever_their_luck(rules, tournament):
    season = arena([20, 21, 22], tournament, rules=rules, luck=30)
    season.folders["copy"] = {"bot.sh": "# Copied.\n\npower=21  # The same.\n", "README.md": "Ours."}
    for _ in range(3):
        fractions = season.round()
        assert fractions["copy"] == fractions["team01"]


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("settings", [*LADDERS, TOURNAMENTS[1]])
def test_bots_that_beat_each_other_in_a_ring_share_a_place(rules, settings):
    season = arena([21, 22, 23], settings, rules=rules)
    season.ranks = lambda powers: [(powers[0] - powers[1]) % 3, (powers[1] - powers[0]) % 3]
    assert [set(season.round().values()) for _ in range(2)] == [{Fraction(1, 2)}] * 2


@pytest.mark.parametrize("tournament", TOURNAMENTS)
def test_bots_that_only_tie_each_other_share_a_place_whoever_met_the_winner(tournament):
    season = arena([*range(20, 39), 99], tournament)
    season.ranks = lambda powers: [-(each == 99) for each in powers]
    fractions = season.round(is_final=True)
    assert fractions.pop("team19") == 1
    assert "elimination" in tournament or len(set(fractions.values())) == 1


@pytest.mark.parametrize("rules", RULES)
def test_a_final_mark_rests_on_enough_matches_whatever_the_budget(rules):
    season = arena(powers(30), "matches = 10", rules=rules)
    season.round()
    season.folders["team00"] = bot(5000)
    assert season.round(is_final=True)["team00"] >= Fraction(4, 5)
    assert min(record["played"] for record in season.state["records"].values()) >= 12


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("settings", [*LADDERS, *TOURNAMENTS[1:], "players = [2, 4]"])
@pytest.mark.parametrize("size", [4, 16])
def test_a_late_entry_meets_the_final_field(rules, settings, size):
    season = arena(powers(size), settings, rules=rules)
    season.folders["absent"] = {}
    fractions, state = season.round(is_final=True), repr(season.state)
    for team in ("absent", "team00"):
        assert season.late(team, bot(5000)).fraction == 1
        assert season.late(team, bot(390)).fraction == fractions["team01"]
        assert season.late(team, bot(390, "other=1")).fraction == fractions["team01"]
        assert season.late(team, bot(3)).fraction <= min(fractions[other] for other in by_power(size)[1:])
    assert season.late("joined", bot(5000)).fraction == 1
    assert season.late("absent", bot(3, "broken")).verdict == "build_error"
    assert season.late("absent", bot(13)).verdict == "judge_error"
    # Its own old entry was the best, and is no rival.
    assert season.late(by_power(size)[-1], bot(sorted(powers(size))[-1] - 1)).fraction == 1
    assert sum(isinstance(job, Match) for job in season.jobs) <= 60
    assert repr(season.state) == state


@pytest.mark.parametrize("tournament", TOURNAMENTS)
def test_a_late_entry_in_an_empty_field_outranks_those_that_have_no_bot(tournament):
    season = arena([], tournament)
    season.folders = {"a": {}, "b": {}}
    season.round(is_final=True)
    assert [season.late(team, bot(1)).fraction for team in ("a", "joined")] == [1, 1]


@pytest.mark.parametrize("rules", RULES)
def test_merging_our_files_or_editing_notes_is_no_new_upload(rules):
    season = arena([20, 30, 40], rules=rules)
    season.deploy(season.files | {"README.md": "Tpyo.", "tools.py": ""})
    season.folders["team02"] |= {"README.md": "Tpyo.", "tools.py": ""}
    season.round()
    season.deploy({path: text for path, text in season.files.items() if path != "README.md"})
    for change in ({}, {"README.md": "Typo."}, {"kits/old/bot.py": "", "design.py": "", "notes.txt": "", "TODO": ""}):
        before = season.state["records"]["team02"]
        season.folders["team02"] |= change
        season.round()
        after = season.state["records"]["team02"]
        assert after["rating"] >= before["rating"]
        assert after["played"] == before["played"] + (12 if rules == "dome" else 0)
    season.folders["newcomer"] = bot(25)
    season.round()
    playing = [each for job in season.jobs if isinstance(job, Match) for each in job.bots]
    assert any("notes.txt" in each.build.files for each in playing)


def test_a_bot_that_uses_a_file_of_ours_is_a_new_upload_when_that_changes():
    season = arena([20, 30])
    season.folders["user"] = {"bot.sh": ". kits/shell/bot.sh", "kits/shell/bot.sh": "power=3"}
    assert season.round()["user"] == 0
    season.folders["user"]["kits/shell/bot.sh"] = "power=99"
    assert season.round()["user"] == 1


@pytest.mark.parametrize("tournament", TOURNAMENTS)
def test_no_match_knows_a_teams_id_and_no_order_on_show_follows_the_ids(tournament):
    season = arena([20] * 12 + [30] * 12, tournament)
    season.round()
    assert "team" not in repr(season.jobs)
    ratings = season.result.displays[0]
    assert list(ratings.values)[:12] != sorted(list(ratings.values)[:12])
    assert ("Player 0", "Player 1") in {getattr(job, "names", None) for job in season.jobs}


def test_a_replay_whose_design_knew_the_ids_shows_nothing_under_aliases():
    old = Replay(("otters", "owls"), (1, 2), 7, pack({"steps": [[[], [], [[], "otters win"]]], "is_whole": True}))
    assert unpack(old.renamed(str.upper).transcript) == {"steps": [], "is_whole": False}


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("tournament", TOURNAMENTS)
@pytest.mark.parametrize("size", [3, 14])
def test_an_exception_is_a_judge_error_of_that_entry_or_match_alone(rules, tournament, size):
    season = arena([13, *powers(size)], tournament, rules=rules)
    season.folders["odd"] = bot(50, "unreadable")
    run = season.run

    async def failing(job):
        if "unreadable" in "".join(file.text() for file in getattr(job, "files", {}).values()):
            raise KeyError("\ud800")
        return await run(job)

    season.run = failing
    season.round(is_final=True)
    errors = {team for team, outcome in season.result.outcomes.items() if outcome.verdict == "judge_error"}
    assert errors == {"team00", "odd"}
    assert "did not count. ZeroDivisionError: unlucky" in season.result.failure


@pytest.mark.parametrize("rules", RULES)
def test_a_state_of_the_first_release_goes_on(rules):
    season = arena([20, 30, 40, 20], rules=rules)
    ratings = dict(zip(season.folders, (10.0, 30.0, 60.0, 14.0), strict=True))
    records = {
        team: {"entry": tree(folder).id, "rating": ratings[team], "doubt": 1.0, "played": 120}
        for team, folder in season.folders.items()
    }
    season.state = {"records": records, "idle": {}}
    assert list(season.round().values()) == [Fraction(1, 6), Fraction(2, 3), 1, Fraction(1, 6)]
    assert season.state["records"]["team02"]["rating"] == pytest.approx(60, abs=1)
    assert season.state["records"]["team02"]["played"] >= 120


@pytest.mark.parametrize("rules", RULES)
def test_a_large_field_has_a_small_state_and_leaves_the_event_loop_free(rules):
    season = arena(range(20, 2020), "matches = 200", rules=rules)
    on_round, spent = season.kind.on_round, []

    async def watched(round_input, run):
        task = asyncio.create_task(on_round(round_input, run))
        while not task.done():
            began = time.thread_time()
            await asyncio.sleep(0.001)
            spent.append(time.thread_time() - began)
        return task.result()

    season.kind.on_round = watched
    season.round()
    assert max(spent) < 1
    assert len(repr(season.state)) < 250 * len(season.folders)


def test_a_deploy_that_mends_a_map_named_only_in_the_configs_plays_everything_again():
    season = arena([1, 5], '[configs]\nboard = "small.txt"')
    season.deploy(season.files | {"small.txt": "#.#"})
    season.rest()
    season.deploy(season.files | {"small.txt": "..."})
    season.round()
    assert season.fixtures()


def test_a_bot_that_a_note_keeps_from_building_leaves_the_field_and_voids_no_match():
    season = arena([9, 5, 1])
    season.rest()
    season.folders["team00"] |= {"NOTES.md": "broken"}
    season.folders["team02"] = bot(20)
    assert season.round() == {"team00": 0, "team01": Fraction(1, 2), "team02": 1}
    assert not season.result.failure


@pytest.mark.parametrize("edited", ["bot.sh", "strategy.sh"])
def test_a_starter_bot_at_the_top_of_the_challenge_plays_once_its_team_has_changed_it(edited):
    season = arena([20])
    starter = bot(30, ". ./strategy.sh\n") | {"strategy.sh": "depth=1\n", "README.md": "Play."}
    season.deploy(season.files | starter)
    season.folders["idle"] = starter | {"README.md": "We will play."}
    season.folders["busy"] = starter | {edited: starter[edited] + "depth=2\n"}
    assert not season.kind.entry(tree(season.folders["idle"])).folder
    assert season.round()["busy"] == 1
