from dataclasses import replace
from fractions import Fraction

import pytest

from pipeline.model.terms import Team
from pipeline.views.cells import MAX_SPELLS, Domes
from pipeline.views.scoreboard import scoreboard
from tests.support.boards import Game, terms_of


@pytest.mark.parametrize("grace", [0, 1, 3])
@pytest.mark.parametrize("level", [0, 50, 120])
def test_the_rounds_left_come_true(grace, level):
    terms = terms_of("dome", [Team("a", "A", levels={"energy": Fraction(level)})], 1)
    game, forecasts = Game(replace(terms, grace_rounds=grace)), set()
    while (row := scoreboard(game.board(), Domes()).rows[0]).place.died is None:
        forecasts.add(game.board().round + row.rounds_left)
        game.settle()
    assert forecasts == {row.place.died}


def test_a_guest_is_never_first_and_long_histories_are_cut():
    game = Game(terms_of("points", [Team("g", "G", is_guest=True), Team("a", "A")], 1, rounds=500))
    game.settle({("g", "oxygen"): 1}).freeze()
    for _ in range(200):
        game.settle({("a", "oxygen"): 0})
    view = scoreboard(game.settle({("a", "oxygen"): 1}).thaw().board(), Domes())
    assert [(each.id, each.cell.is_first) for each in view.summaries[0].fixers] == [("g", False), ("a", True)]
    assert len(view.rows[0].dome.cells[0].spells) == MAX_SPELLS
    assert len(view.trends.scores["a"].values) <= 65 and view.trends.scores["a"].values[-1] == 100
