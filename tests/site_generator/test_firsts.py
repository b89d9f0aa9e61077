"""Who is first, what the pages say of "up", and whom an arena's page leaves out."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import pytest
from markupsafe import Markup

from pipeline.model.displays import Battle, Battles, Display, Matrix, Ratings, Replay, pack
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Attempt, Status
from pipeline.model.spec import Policy, Team
from pipeline.rules.attempts import tally
from pipeline.views.cells import Domes
from pipeline.views.reveal import reveal
from pipeline.views.scoreboard import scoreboard
from tests.support.boards import Game, spec_of

A, B = ("a", "oxygen"), ("b", "oxygen")


def game_of(rules="dome", teams=(Team("a", "A"), Team("b", "B")), **settings):  # noqa: B008
    spec = spec_of(rules, teams, 1)
    return Game(replace(spec, challenges=(replace(spec.challenges[0], **settings),)))


def firsts(board, domes=None):
    """Whatever `domes` has seen before, it must give what a new one does."""
    used, new = (
        sorted(row.place.id for row in scoreboard(board, each).rows if row.dome.cells[0].is_first)
        for each in (domes or Domes(), Domes())
    )
    assert used == new
    return new


@pytest.mark.parametrize(
    ("rounds", "stars"),
    [
        # Each round of team a: its entry, in capitals where it passes. Team b has the real fix from round 2.
        ("XXXXXX", "- - a a a a"),
        ("XxXXXX", "- - - b b b"),
        ("xXXXXX", "- - - b b b"),
        ("XXXXxX", "- - a a b b"),
        ("XYYYYY", "- - - ab ab ab"),
        ("XXYYYY", "- - - b b b"),
        ("XXXyyy", "- - a a a a"),
    ],
)
def test_luck_makes_nobody_first(rounds, stars):
    game, domes, seen, before = game_of(drawn_tests=1), Domes(), [], None
    for number, entry in enumerate(rounds, 1):
        shares = {A: int(entry.isupper())} if entry != before else {}
        shares |= {B: 1} if number == 2 else {}
        game.settle(shares, entry={"a": entry.lower()})
        seen.append("".join(firsts(game.board(), domes)) or "-")
        before = entry
    assert " ".join(seen) == stars


def test_one_round_proves_a_fix_without_a_draw_and_one_draw_for_good_proves_none():
    assert firsts(game_of(drawn_tests=0).settle({A: 1}).board()) == ["a"]
    assert firsts(game_of("points", policy=None).settle({A: 1}).board()) == ["a"]
    for game in (game_of("points", policy=None, drawn_tests=1), game_of(has_rivals=True, drawn_tests=0)):
        assert firsts(game.settle({A: 1}).settle().settle().board()) == []


def test_a_judge_error_neither_proves_a_fix_nor_delays_its_date():
    game = game_of().settle({A: 1}).settle({B: 1}).settle().settle()
    board = game.board()
    [up] = board.history[A]
    failed = (up, replace(up, round=2, provisional=True))
    assert firsts(replace(board, history={**board.history, A: failed})) == ["b"]
    assert firsts(replace(board, history={**board.history, A: (*failed, replace(up, round=3))})) == ["a"]


def test_the_star_passes_on_from_the_dead_and_the_disqualified_and_follows_a_rejudge():
    teams = Team("a", "A", levels={"energy": Fraction(0)}), Team("b", "B"), Team("c", "C")
    game, domes = game_of(teams=teams, drawn_tests=0, produces={}), Domes()
    assert firsts(game.settle({A: 1}).board(), domes) == ["a"]
    assert firsts(game.settle({B: 1}).settle({("c", "oxygen"): 1}).board(), domes) == ["b"]
    assert firsts(game.happen("disqualification", team="b").board(), domes) == ["c"]
    assert firsts(board := game.happen("reinstatement", team="b").board(), domes) == ["b"]
    assert firsts(replace(board, history={**board.history, B: board.history[B][:1]}), domes) == ["c"]


def test_a_freeze_neither_gives_a_star_nor_takes_one():
    for rounds, star in ((2, []), (3, ["a"])):
        for later in ({}, {A: 0}):
            game, domes = game_of().settle({A: 1}, entry={"a": "x"}), Domes()
            for _ in range(rounds - 1):
                game.settle()
            assert firsts(game.freeze().settle(later, entry={"a": "x"}).settle().board(), domes) == star
            assert firsts(game.thaw().board(), domes) == ([] if later else ["a"])


def test_the_reveal_begins_with_the_frozen_stars_which_tell_of_no_later_death_or_proof():
    def stars(game):
        runners = reveal(scoreboard(game.thaw().board(), Domes()), game.clock.freeze).runners
        return [[each.row.place.id for each in runners if each.cells[0][end][1].is_first] for end in (0, -1)]

    teams = Team("a", "A", levels={"energy": Fraction(150)}), Team("b", "B")
    doomed = game_of(teams=teams, drawn_tests=0, produces={}).settle({A: 1}).settle({B: 1}).freeze()
    assert stars(doomed.settle().settle().settle()) == [["a"], ["b"]]
    assert stars(game_of(drawn_tests=1).settle({A: 1}).freeze().settle().settle()) == [[], ["a"]]


def test_a_task_goes_by_receipts_whichever_round_took_the_verdict_in():
    policy = Policy("groups", "none", None, 0)
    game, half = game_of("points", policy=policy).settle().settle(), Fraction(1, 2)

    def history(key, number, *attempts):
        return {key: (Status(*key, number, "", "", tally(policy, attempts, game.spec.schedule), False, attempts),)}

    whole = Attempt(2, 60, Verdict.ACCEPTED, Fraction(1), {"x": half, "y": half})
    parts = [Attempt(receipt, 60, Verdict.PARTIAL, half, {group: half}) for receipt, group in ((1, "x"), (3, "y"))]
    for number in (1, 2):
        assert firsts(game.board(history=history(A, number, whole) | history(B, 1, *parts))) == ["a"]
    assert firsts(game.board(history=history(B, 1, *parts))) == ["b"]


def test_a_tournaments_page_leaves_out_the_disqualified_and_the_removed():
    teams = Team("a", "A"), Team("g", "G", is_guest=True), Team("b", "B")
    order = "a", "gone", "g", "b"
    pairs = list(pairwise(order))
    blocks = [
        Ratings({team: 100 - place for place, team in enumerate(order)}),
        Matrix("", order, tuple(tuple(row + column for column in order) for row in order)),
        Battles(tuple(Battle(*pair, "", ()) for pair in (*pairs, ("a", "b"))), True),
        *(Replay(pair, (1, 2), 0, pack({})) for pair in (*pairs, ("a", "b"))),
    ]
    game = game_of(teams=teams, has_rivals=True).settle({A: 1}, [Display("oxygen", 1, block) for block in blocks])
    before = scoreboard(game.board(), Domes()).showcases["oxygen"]
    assert (before.ratings, before.guests) == ((("A", 100), ("G", 98), ("B", 97)), {1})
    show = scoreboard(game.freeze().happen("disqualification", team="a").board(), Domes()).showcases["oxygen"]
    assert (show.ratings, show.guests) == ((("G", 98), ("B", 97)), {0})
    assert [line.name for line in show.lines] == list(show.matrix.teams) == ["G", "B"]
    assert show.matrix.cells == (("gg", "gb"), ("bg", "bb"))
    assert [replay.players for _, replay in show.replays] == [("G", "B")]
    assert [(each.solver, each.generator) for each in show.battles.battles] == [("G", "B")]
    assert scoreboard(game.happen("reinstatement", team="a").board(), Domes()).showcases["oxygen"] == before


def test_a_challenges_page_tells_a_fix_from_luck_and_who_cannot_be_first(site):
    teams = Team("d", "D", levels={"energy": Fraction(0)}), Team("g", "G", is_guest=True), *game_of().spec.teams
    game = game_of(teams=teams, produces={}).settle({("d", "oxygen"): 1, ("g", "oxygen"): 1}).settle({A: 1}).settle()
    site.write(game.settle({B: 1}).board())
    listed = re.findall(r"<li>(.*?)</li>", site.read("challenge/oxygen/index.html"), re.DOTALL)
    assert [Markup(each).striptags() for each in listed] == [
        "D dead round 1",
        "G guest round 1",
        "A ★ first round 2",
        "B up no proven fix",
    ]
