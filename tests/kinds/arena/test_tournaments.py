"""Schedules and ratings. The matches here are decided by the teams' numbers, with no processes."""

import asyncio
from collections import Counter

import pytest

from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.kinds.arena.tournaments import Tournament
from pipeline.model.errors import JudgeError


async def higher_wins(seats, seed):
    if "t013" in seats:
        return None
    return tuple(-int(team[1:]) if team else 1 for team in seats)


def hold(size, before=None, uploads=(), seed="s", **settings):
    entries = {f"t{n:03}": f"entry{n in uploads}" for n in range(size)}
    played = {team for meeting in before.meetings for team in meeting.seats} if before else set()
    idle = {team: before.idle.get(team, 0) + 1 for team in entries if team not in played} if before else {}
    tournament = Tournament(
        ArenaSettings(**settings), seed, entries, higher_wins, before.records if before else {}, idle
    )
    return tournament, asyncio.run(tournament.hold())


@pytest.mark.parametrize("tournament", ["ladder", "round_robin", "elimination"])
@pytest.mark.parametrize("players", [2, [2, 4], 3])
@pytest.mark.parametrize("size", [0, 1, 2, 3, 5, 8])
def test_any_field_is_ranked_and_each_seed_is_played_from_each_seat(tournament, players, size):
    held, ratings = hold(size, tournament=tournament, players=players)
    assert len(ratings) == size
    assert size < 2 or max(ratings, key=ratings.get) == f"t{size - 1:03}"
    seats = Counter((meeting.seed, team, seat) for meeting in held.meetings for seat, team in enumerate(meeting.seats))
    assert all(seats[m.seed, team, seat] for m in held.meetings for team in m.seats for seat in range(len(m.seats)))


def test_a_round_robin_plays_every_pair_and_an_elimination_halves_the_field():
    held, ratings = hold(6, tournament="round_robin")
    assert (len(held.meetings), list(ratings.values())) == (30, [0, 20, 40, 60, 80, 100])
    held, ratings = hold(11, tournament="elimination")
    assert (len(held.meetings), sorted(Counter(ratings.values()).items())) == (
        20,
        [(1, 3), (2, 4), (3, 2), (4, 1), (5, 1)],
    )


@pytest.mark.parametrize("rating", ["openskill", "elo", "wins"])
def test_a_ladder_finds_the_order(rating):
    held = None
    for number in range(4):
        held, ratings = hold(6, held, seed=str(number), rating=rating)
    assert sorted(ratings, key=ratings.get) == sorted(ratings)


def test_the_budget_holds_at_any_size_and_nobody_waits_long_even_if_others_keep_uploading():
    held, seen = None, Counter()
    for number in range(5):
        held, _ = hold(500, held, uploads=range(200) if number % 2 else (), seed=str(number))
        assert len(held.meetings) <= 100
        seen.update({team for meeting in held.meetings for team in meeting.seats})
    assert len(seen) >= 490


def test_a_new_upload_owes_nothing_to_old_matches_and_a_judge_error_moves_no_rating():
    first, _ = hold(14)
    assert (first.records["t013"].rating, first.records["t013"].played) == (25, 0)
    second, _ = hold(14, first, uploads=[12], seed="next")
    games = Counter(team for meeting in second.meetings for team in meeting.seats)
    assert second.records["t012"].played == games["t012"]
    assert second.records["t011"].played == first.records["t011"].played + games["t011"]


def test_a_new_upload_keeps_a_bad_rating_and_loses_a_good_one():
    first, before = hold(200, matches=200)
    second, after = hold(200, first, uploads=range(200), seed="next", matches=10)
    idle = [team for team, record in second.records.items() if not record.played]
    assert {before[team] < 25 for team in idle} == {True, False}
    assert all(after[team] == min(before[team], 25) for team in idle)


def test_a_judge_error_knocks_nobody_out():
    with pytest.raises(JudgeError, match="t013"):
        hold(14, tournament="elimination")
