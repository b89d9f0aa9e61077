"""A contest's rounds, as the kind sees them."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from pipeline.kinds.protocol import RoundInput
from pipeline.model.displays import Display
from pipeline.model.spec import Team
from pipeline.views.displays import showcase
from tests.support.arenas import highest, names
from tests.support.battles import classic, modern, program, up_to
from tests.support.rivals import Season, solver


def test_pairs_are_kept_until_one_changes_while_teams_come_and_go(engine):
    kind = engine.open(classic("rounds = 1\niter_cap = 9"))
    a, b, c = (kind.entry(engine.tree(classic() | program("solver", up_to(most)))) for most in (9, 4, 5))

    async def rounds(run):
        first = await kind.on_round(RoundInput("1", {"a": a, "b": b, "c": engine.tree({})}, None), run)
        known = {job.key for job in engine.jobs}
        again = await kind.on_round(RoundInput("2", {"a": a, "b": b, "c": engine.tree({})}, first.state), run)
        assert {job.key for job in engine.jobs} == known
        assert again == replace(first, displays=tuple(each for each in first.displays if each.form != "matches"))
        return first, await kind.on_round(RoundInput("3", {"a": a, "d": c, "e": a}, again.state), run)

    first, last = engine.do(rounds)
    assert [round(float(first.outcomes[team].fraction), 4) for team in "abc"] == [0.6923, 0.3077, 0]
    assert first.outcomes["c"].verdict == "build_error"
    assert sorted(meeting["teams"] for meeting in last.state) == [["a", "d"], ["a", "e"], ["d", "e"]]
    assert round(float(last.outcomes["d"].fraction), 4) == round(5 / 14, 4)

    # The board may be shown under aliases, and after a team has been removed.
    spec = SimpleNamespace(teams=[Team(team, f"Team {team}") for team in "AD"])
    displays = [Display("task", 3, block.renamed(str.upper)) for block in last.displays]
    show = showcase(spec, SimpleNamespace(name="task", title="", description=""), displays)
    assert (show.matrix.teams, show.matrix.cells) == (("Team A", "Team D"), (("", "9 : 5"), ("5 : 9", "")))
    assert [(each.solver, each.result) for each in show.battles.battles] == [("Team A", "9"), ("Team D", "5")]
    assert show.battles.battles[1].fights == ((1, 4, 1, "won"), (1, 5, 1, "won"), (1, 6, 0, "lost"))


def test_a_generator_that_stalls_runs_out_of_time_and_gives_its_rival_the_cap(engine):
    kind = engine.open(classic('bank = "4s"'))
    slow = kind.entry(engine.tree(classic() | program("generator", "sleep 99") | program("solver", up_to(4))))
    fair = kind.entry(engine.tree(classic() | program("solver", up_to(4))))
    done = engine.do(lambda run: kind.on_round(RoundInput("1", {"fair": fair, "slow": slow}, None), run))
    [meeting] = done.state
    assert meeting["results"] == [[50_000], [4] * 5]
    assert done.outcomes["fair"].summary == "against 1 rival"
    assert len(done.displays[-1].battles[0].fights) <= 4


def test_an_averaged_battle_that_runs_out_of_time_is_the_mean_of_what_was_fought(engine):
    settings = 'battle_type = "averaged"\napprox_iterations = 1000\nbank = "1s"'
    kind = engine.open(classic(settings))
    steady = kind.entry(engine.tree(classic() | program("solver", "sleep 0.05; echo s ab")))
    done = engine.do(lambda run: kind.on_round(RoundInput("1", {"steady": steady}, None), run))
    [battle] = done.displays[-1].battles
    won = [end == "won" for *_, end in battle.fights]
    assert len(won) <= 100
    assert done.state[0]["results"][0] == [round(sum(won) / len(won), 6)]


def test_teams_are_told_the_limits_of_a_round_and_a_push_is_held_to_them(engine):
    def brief(settings):
        return engine.do(lambda run: engine.open(classic(settings), round_length="5m").check(run, False)).brief

    assert "1.25 s and 2 GiB for a solver, and each has 5 s for a whole battle. A build has 60 s" in brief("")
    assert "9 s and 2 GiB for a solver, and each has 36 s for" in brief('limits.solver_time = "9s"')
    assert engine.push(classic('bank = "1s"'), program("solver", "sleep 2; echo s ab"))[0] == "time_limit"


@pytest.mark.parametrize(
    ("task", "length", "stated"),
    [
        (classic(), "5m", 30),
        (modern(), "5m", 20),
        (classic('limits.generator_time = "1s"'), "5m", 30),
        (classic(), "2h", None),
        (classic('bank = "5s"'), "5m", None),
        (classic('limits.time = "20s"'), "5m", None),
        (modern("generator.timeout = 1\nsolver.timeout = 1"), "5m", None),
    ],
)
def test_check_has_the_organiser_choose_if_the_default_bank_cuts_the_tasks_time(engine, task, length, stated):
    problems = engine.do(lambda run: engine.open(task, round_length=length).check(run, False)).problems
    assert len(problems) == bool(stated)
    if stated:
        assert f"gives a run {stated} s, but the default bank for rounds of this length leaves it 1.25 s" in problems[0]
        assert re.findall(r'bank = "(\d+)s"', problems[0]) == [str(4 * stated), "5"]


def test_choosing_the_bank_that_was_the_default_moves_no_mark():
    rules = 'battle_type = "averaged"\napprox_iterations = 1\napprox_inst_size = 1000\n'
    season = Season(classic(rules), luck=50)
    season.folders = {f"team{number}": solver(100 * number) for number in range(1, 5)}
    before, state = season.round(), season.state
    season.deploy(classic(f'{rules}bank = "5s"'))
    assert (season.round(), season.state) == (before, state)


def test_a_round_that_is_run_again_fights_the_same_pairs_afresh(engine):
    kind = engine.open(classic('rounds = 1\niter_cap = 4\nbudget = "1s"'))
    entries = dict.fromkeys("abcdef", kind.entry(engine.tree(classic())))

    async def rounds(run):
        first = await kind.on_round(RoundInput("1", entries, None), run)
        return first, await kind.on_round(RoundInput("2", entries, first.state), run)

    first, second = engine.do(rounds)
    doctored = [meeting | {"results": [[1], [9]]} for meeting in first.state]
    again = engine.do(lambda run: kind.on_round(RoundInput("2", entries, doctored, salt="again"), run))
    assert [meeting["teams"] for meeting in again.state] == [meeting["teams"] for meeting in second.state]
    assert again.outcomes == second.outcomes


def test_teams_come_and_go_in_an_arena_too(engine):
    kind = engine.open(highest("matches = 10"))
    bots = {team: engine.tree({"bot.sh": names(number)}) for number, team in enumerate("abc")}

    async def rounds(run):
        first = await kind.on_round(RoundInput("1", {team: bots[team] for team in "ab"}, None), run)
        return await kind.on_round(RoundInput("2", {team: bots[team] for team in "ac"}, first.state), run)

    done = engine.do(rounds)
    assert {team: outcome.fraction for team, outcome in done.outcomes.items()} == {"a": 0, "c": 1}
    assert done.state["records"].keys() == {"a", "c"}
