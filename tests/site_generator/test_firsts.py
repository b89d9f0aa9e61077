"""Who is first, what the pages say of "up", and whom an arena's page leaves out."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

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
from tests.support.commands import until
from tests.support.contests import FIXED, adder, make_contest
from tests.support.servers import Server
from tests.support.web import get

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


def test_luck_makes_nobody_first_and_neither_a_freeze_nor_a_restart_tells_of_more(tmp_path):
    """The half fix passes every private test, so it is up in every round."""

    def fixers():
        page = server.public_files()["challenge/adder/index.html"].decode()
        listed = re.search(r'(?s)id="fixers">.*?</ol>', page)[0]
        return [Markup(each).striptags() for each in re.findall(r"<li>(.*?)</li>", listed, re.DOTALL)]

    def stars_as_the_reveal_begins():
        page = server.public_files()["reveal.html"].decode()
        return re.findall(r'data-step="0"[^>]*><a class="up first" href="team/(\w+)', page)

    half = "read a b; [ $a = 5 ] || echo $((a + b))\n"
    entries = {"otters": half, "herons": FIXED, "newts": f"{half}#\n"}
    barren = {"adder": adder({"challenge.toml": "produces = { oxygen = 0 }"})}
    with Server(make_contest(tmp_path / "contest", "grace_rounds = 0", map(str.title, entries), barren)) as server:
        server.ask("start")
        for team, entry in entries.items():
            server.clone(team).push({"adder/src/add.sh": entry})
            server.ask("round")
        lucky, first = "Otters up not a whole fix", "Herons ★ first round 2"
        until(lambda: fixers() == [first, "Newts round 3", lucky])

        server.ask("freeze")
        server.ask("grant", team="herons", amounts={"oxygen": "-100000"}, reason="A leak")
        server.ask("round")
        # The proof that the Newts were lucky would tell that the Herons are dead.
        jury = server.login("_jury")
        until(lambda: get(f"{server.url}jury/challenge/adder/index.html", jury)[1].count("not a whole fix") == 2)
        server.ask("announce", text="This has the site written again.")
        assert fixers() == [first, "Newts round 3", lucky]

        server.ask("thaw")
        thawed = ["Herons dead round 2", "Newts up not a whole fix", lucky]
        until(lambda: fixers() == thawed)
        server.stop()
        server.launch()
        until(lambda: fixers() == thawed)
        assert stars_as_the_reveal_begins() == ["herons"]


def test_the_star_waits_for_the_proof_of_the_earliest_entry_and_stays_when_a_later_one_breaks():
    game, domes = game_of(drawn_tests=1).settle({A: 1}, entry={"a": "x"}).settle({B: 1}, entry={"b": "y"}), Domes()
    x, y = ("oxygen", "x"), ("oxygen", "y")
    for proofs, star in (({}, []), ({y: True}, []), ({x: False}, []), ({x: False, y: True}, ["b"]), ({x: True}, ["a"])):
        assert firsts(game.board(proofs=proofs), domes) == star
    assert firsts(game.settle({A: 0}, entry={"a": "z"}).board(), domes) == ["a"]
    assert firsts(game.settle({A: 0}, entry={"a": "x"}).board(), domes) == ["b"]


def test_a_fix_needs_no_proof_without_a_draw_and_a_tournament_has_none():
    assert firsts(game_of(drawn_tests=0).settle({A: 1, B: 1}).board(proofs={})) == ["a", "b"]
    assert firsts(game_of("points", policy=None).settle({A: 1}).board(proofs={})) == ["a"]
    assert firsts(game_of(has_rivals=True, drawn_tests=0).settle({A: 1}).board()) == []


def test_the_star_passes_on_from_the_dead_and_the_disqualified_and_follows_a_rejudge():
    teams = Team("a", "A", levels={"energy": Fraction(0)}), Team("b", "B"), Team("c", "C")
    game, domes = game_of(teams=teams, drawn_tests=0, produces={}), Domes()
    assert firsts(game.settle({A: 1}).board(), domes) == ["a"]
    assert firsts(game.settle({B: 1}).settle({("c", "oxygen"): 1}).board(), domes) == ["b"]
    assert firsts(game.happen("disqualification", team="b").board(), domes) == ["c"]
    assert firsts(board := game.happen("reinstatement", team="b").board(), domes) == ["b"]
    assert firsts(replace(board, history={**board.history, B: board.history[B][:1]}), domes) == ["c"]


def test_a_freeze_neither_gives_a_star_nor_takes_one():
    game, domes = game_of().settle({A: 1}, entry={"a": "x"}).freeze(), Domes()
    assert firsts(game.settle({A: 0, B: 1}, entry={"a": "x"}).board(), domes) == ["a"]
    assert firsts(game.thaw().board(), domes) == ["b"]


def test_the_reveal_begins_with_the_frozen_stars_which_tell_of_no_later_death():
    def stars(game):
        runners = reveal(scoreboard(game.thaw().board(), Domes()), game.clock.freeze).runners
        return [[each.row.place.id for each in runners if each.cells[0][end][1].is_first] for end in (0, -1)]

    teams = Team("a", "A", levels={"energy": Fraction(150)}), Team("b", "B")
    doomed = game_of(teams=teams, drawn_tests=0, produces={}).settle({A: 1}).settle({B: 1}).freeze()
    assert stars(doomed.settle().settle().settle()) == [["a"], ["b"]]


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
    site.write(game.settle({B: 1}).board(proofs={("oxygen", "2"): True, ("oxygen", "4"): False}))
    listed = re.findall(r"<li>(.*?)</li>", site.read("challenge/oxygen/index.html"), re.DOTALL)
    assert [Markup(each).striptags() for each in listed] == [
        "D dead round 1",
        "G guest round 1",
        "A ★ first round 2",
        "B up not a whole fix",
    ]
