import asyncio
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import pytest

from pipeline.model.history import Settled
from pipeline.model.pushes import Pushes
from pipeline.model.records import Event, Seal
from pipeline.model.spec import Team
from pipeline.publishing.boards import Boards
from pipeline.views.boards import named
from pipeline.views.cells import MAX_SPELLS, Domes
from pipeline.views.freezes import Freeze
from pipeline.views.reveal import reveal
from pipeline.views.scoreboard import scoreboard
from tests.support.boards import Game, spec_of


@pytest.mark.parametrize("grace", [0, 1, 3])
@pytest.mark.parametrize("level", [0, 50, 120])
def test_the_rounds_left_come_true(grace, level):
    spec = spec_of("dome", [Team("a", "A", levels={"energy": Fraction(level)})], 1)
    game, forecasts = Game(replace(spec, grace_rounds=grace)), set()
    while (row := scoreboard(game.board(), Domes()).rows[0]).place.died is None:
        forecasts.add(game.board().round + row.rounds_left)
        game.settle()
    assert forecasts == {row.place.died}


def test_a_guest_is_never_first_and_long_histories_are_cut():
    game = Game(spec_of("points", [Team("g", "G", is_guest=True), Team("a", "A")], 1, rounds=500))
    game.settle({("g", "oxygen"): 1}).freeze()
    for _ in range(200):
        game.settle({("a", "oxygen"): 0})
    view = scoreboard(game.settle({("a", "oxygen"): 1}).thaw().board(), Domes())
    assert [(each.id, each.cell.is_first) for each in view.summaries[0].fixers] == [("g", False), ("a", True)]
    assert len(view.rows[0].dome.cells[0].spells) == MAX_SPELLS
    assert len(view.trends.scores["a"].values) <= 80 and view.trends.scores["a"].values[-1] == 100


def test_a_grant_stays_while_the_frozen_round_is_judged_and_the_reveal_begins_with_it():
    game = Game(spec_of("dome", 2, 1)).settle().happen("grant", team="t1", amounts={"points": Fraction(7)})
    at_freeze = game.history
    sealed = replace(game.clock, round=3, freeze=2, seals=(Seal(2, 0, game.clock.events),), events=())
    sealed = replace(sealed, events=(Event("freeze", 0, ""),))
    waiting = Freeze(game.spec, sealed, at_freeze, at_freeze, Pushes()).interim.results()
    assert [(each.team, each.score) for each in waiting.standings] == [("t1", 7), ("t0", 0)]

    game.freeze().settle({("t0", "oxygen"): 1}).thaw()
    view = scoreboard(game.board(), Domes())
    frames = {
        each.row.place.id: [(frame.rank, frame.score) for frame in each.frames] for each in reveal(view, 1).runners
    }
    assert frames == {"t0": [(2, 0), (1, 10)], "t1": [(1, 7), (2, 7)]}


def test_a_pending_attempt_at_the_end_is_told_unless_the_board_is_frozen():
    board = Game(spec_of("icpc", 2, 1, rounds=1)).settle({("t0", "oxygen"): 0}).board()
    [status] = board.history["t0", "oxygen"]
    pending = replace(board, history={("t0", "oxygen"): (replace(status, tally=replace(status.tally, pending=1)),)})
    told = [
        scoreboard(each, Domes()).progress.is_provisional for each in (board, pending, replace(pending, is_frozen=True))
    ]
    assert told == [False, True, False]


def test_charts_end_at_a_grant_and_the_reveal_closes_up_after_a_disqualification():
    game = Game(spec_of("dome", 3, 2)).settle({("t0", "oxygen"): 1, ("t0", "lighting"): 1, ("t1", "oxygen"): 1})
    game.freeze().settle().happen("disqualification", team="t0")
    game.happen("grant", team="t2", amounts={"points": Fraction(1), "oxygen": Fraction(-400)})
    view = scoreboard(game.thaw().board(), Domes())
    assert view.trends.scores["t2"].values == (0, 0, 1)
    assert view.trends.levels["oxygen"]["t2"].values == (1000, 950, 500)
    assert [[frame.rank for frame in each.frames] for each in reveal(view, 1).runners] == [[1, 1], [2, 2]]


def test_a_frozen_board_is_not_worked_out_again_for_an_idle_round():
    game = Game(spec_of("icpc", 2, 1)).settle({("t0", "oxygen"): 1}).freeze()
    frozen_round = Settled(game.history.last)

    async def one(number):
        return frozen_round

    state = SimpleNamespace(spec=game.spec, pushes=Pushes(), deployments=SimpleNamespace(spec=lambda _: game.spec))
    state.events = lambda: game.history.all_events(game.clock)
    boards = Boards(state, SimpleNamespace(one=one), dict, {}, dict, None, None)

    def shown():
        state.history, state.clock = game.history, game.clock
        return asyncio.run(boards.public_results()).shown

    game.settle({("t1", "oxygen"): 1})
    before = shown()
    game.settle()
    assert shown() is before
    game.happen("disqualification", team="t0")
    assert [(each.team, each.rank, each.score) for each in shown().standings] == [("t1", 1, 0), ("t0", None, 1)]


@pytest.mark.parametrize(
    ("categories", "shown"),
    [("aaaaabbbbb", {"a", "b"}), ("aaaaabbbb", set()), ("aaaaabbbbb ", set()), ("aaaaag", {"a"})],
)
def test_no_category_narrows_an_alias_down_to_a_few_teams(categories, shown):
    teams = [Team(f"t{n}", f"T{n}", each.strip(), is_guest=each == "g") for n, each in enumerate(categories)]
    logins = {team.id: SimpleNamespace(alias=f"Alias {team.id}") for team in teams}
    board = named(Game(spec_of("points", teams, 1)).settle().board(), "aliases", logins)
    assert {team.category for team in board.spec.teams} - {""} == shown
