"""A ladder that is too large for all to meet: its pairing, its ratings over time, and its budget."""

import copy
import random
from collections import Counter
from dataclasses import replace
from statistics import fmean

import pytest

from pipeline.kinds.arena.ratings import SYSTEMS, Record
from pipeline.kinds.arena.state import State, Tally
from tests.support.ladders import Field
from tests.support.rivals import arena, bot

RULES = ["points", "dome"]


def ranked(**options):
    field = Field(100, **options)
    field.matches_to_rank(Field.round)
    return field


@pytest.mark.parametrize("players", [2, 4])
def test_it_keeps_a_field_ranked_with_half_the_matches_of_random_pairing(players):
    counts = []
    for play in (Field.round, Field.random_round):
        field = Field(100, players, noise=0.3)
        field.matches_to_rank(play)
        counts.append(field.matches_to_stay_ranked(play))
    assert counts[0] <= counts[1] / 2


def test_a_game_in_which_equals_always_tie_is_ranked_too():
    assert Field(100, noise=0.05, margin=0.8).matches_to_rank(Field.round, 3000) < 3000


@pytest.mark.parametrize(("upset", "pools"), [({}, 3), ({("a", "d"): Tally(wins=2)}, 6)])
def test_a_chain_of_ties_shares_a_place_only_if_no_result_breaks_it(upset, pools):
    state = State({team: Record(team, 25.0, likeness=team) for team in "abcdefg"})
    state.tallies = {tuple(pair): Tally(ties=2) for pair in ("ab", "bc", "cd", "ef")} | upset
    assert len(state.pools()) == pools


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("rating", ["openskill", "elo"])
def test_a_new_bot_goes_from_last_to_the_top_in_one_round(rules, rating):
    field = ranked(rules=rules, rating=rating, noise=0.3)
    last = min(field.strengths, key=field.strengths.get)
    field.push({last: 3})
    field.round()
    assert field.lead(last) > -0.1


def test_percentages_come_from_rivals_drawn_by_lot():
    field = Field(100, rating="wins", each=12)
    for _ in range(8):
        field.round()
    assert field.wrong_pairs() < 0.08


def test_a_rating_that_is_sure_and_wrong_does_not_stay():
    field = ranked(noise=0.3)
    best = max(field.strengths, key=field.strengths.get)
    field.state.change([best], rating=0.0, doubt=0.5, played=10_000)
    for _ in range(40):
        field.round()
    assert field.lead(best) > -0.1


def test_pushing_until_lucky_gains_nothing():
    field, leads = ranked(), []
    teams = list(field.strengths)[:10]
    for number in range(60):
        field.push({team: field.strengths[team] for team in teams[number % 5 :: 5] if field.lead(team) <= 0})
        field.round()
        leads += map(field.lead, teams)
    assert fmean(leads) < 0


def test_a_round_without_a_bot_does_not_wipe_out_a_teams_earlier_uploads():
    season = arena(range(20, 50), "matches = 200", rules="dome")
    season.round()
    records = season.state["records"]
    season.folders |= {"team00": bot(20, "broken"), "team01": {}}
    season.round()
    season.folders |= {"team00": bot(20), "team01": bot(21)}
    season.round()
    assert "absent" not in season.state
    assert all(records[team]["played"] and season.state["records"][team]["retries"] for team in ("team00", "team01"))


def test_a_late_push_leaves_most_of_the_rehearsed_matches():
    def matches(field):
        def ranks(seats):
            dice = random.Random(str(seats))
            return tuple(-field.strengths[team] - dice.gauss(0, 0.5) for team in seats)

        field.ranks = ranks
        return {(meeting.seats, meeting.seed) for meeting in field.round()}

    field = Field(300, each=6)
    for _ in range(12):
        field.round()
    rehearsed = matches(copy.deepcopy(field))
    field.replace(["team7"])
    assert len(matches(field) - rehearsed) < len(rehearsed) / 4


def test_a_tie_brings_two_ratings_closer_and_no_order_of_the_matches_matters():
    records = {"a": Record("", 40.0, 3.0, 30), "b": Record("", 10.0, 3.0, 30), "c": Record("", 25.0)}
    after = SYSTEMS["openskill"].after
    tied = after(records, [(("a", "b"), (1, 1))])
    assert 10 < tied["b"].rating < tied["a"].rating < 40
    results = [(("a", "b", "c"), (2, 3, 1)), (("c", "a"), (2, 1)), (("b", "c"), (1, 1))]
    assert after(records, results) == after(records, results[::-1])
    retried = after(records | {"c": replace(records["c"], retries=3)}, results)
    assert retried["c"].rating < after(records, results)["c"].rating


@pytest.mark.parametrize(
    ("settings", "seconds", "first", "later"),
    [
        ("", 0.495, 100, 150),
        ("", 0.0, 100, 1000),
        ('budget = "60s"', 0.495, 100, 60),
        ('budget = "1s"', 30, 100, 10),
        ('budget = "60s"\nmatches = 40', 0.495, 40, 40),
        ("matches = 200", 30, 200, 200),
    ],
)
def test_the_budget_pays_for_as_many_matches_as_the_earlier_rounds_pace_allows(settings, seconds, first, later):
    season = arena(range(20, 140), settings, rules="dome")
    season.seconds = lambda _: seconds
    season.round()
    assert len(season.fixtures()) == first
    season.round()
    assert len(season.fixtures()) == later


def test_the_time_that_a_rounds_own_matches_take_changes_none_of_them():
    seasons = [arena(range(20, 80), 'budget = "60s"', rules="dome") for _ in range(2)]
    for season, seconds in zip(seasons, (0.1, 9), strict=True):
        season.seconds = lambda _: 0.5
        season.round()
        season.seconds = lambda _, seconds=seconds: seconds
    assert len({(repr(season.round()), repr(season.fixtures())) for season in seasons}) == 1


def test_a_slow_bot_that_is_pushed_in_every_round_takes_the_others_few_matches():
    season = arena([*range(20, 79), 99], 'budget = "100s"', rules="dome")
    season.seconds = lambda power: 20 if power == 99 else 0.1
    for number in range(8):
        season.folders["team59"] = bot(99, f"try={number}")
        season.round()
    games = Counter(team for seats, _, _ in season.fixtures() for team in seats)
    assert 2 <= games["team59"] <= 6
    assert len(games) >= 30


def test_a_bot_that_only_brings_judge_errors_lets_the_others_rest():
    season = arena([13, *range(20, 50)], "matches = 200", luck=10)
    before = season.rest()
    assert (season.round(), season.result.outcomes["team00"].verdict) == (before, "judge_error")


@pytest.mark.parametrize("rules", RULES)
def test_a_large_ladder_of_an_earlier_release_goes_on_from_its_ratings(rules):
    season = arena(range(20, 60), "matches = 100", rules=rules)
    season.round()
    kept = ("entry", "upload", "likeness", "manner")
    for number, (team, record) in enumerate(sorted(season.state["records"].items())):
        old = {"rating": 5.0 + number, "doubt": 25 / 3, "played": 12, "is_settled": rules == "points"}
        season.state["records"][team] = {key: record[key] for key in kept} | old
    fractions = season.round()
    assert bool(season.fixtures()) == (rules == "dome")
    most = 0 if rules == "points" else 4
    assert all(abs(39 * fractions[f"team{number:02}"] - number) <= most for number in range(40))
