"""A contest's rounds, as the kind sees them."""

from types import SimpleNamespace

from pipeline.kinds.protocol import Heat
from pipeline.model.exhibits import Exhibit
from pipeline.views.exhibits import showcase
from tests.support.arenas import highest, names
from tests.support.battles import classic, program, up_to


def test_pairs_are_kept_until_one_changes_while_teams_come_and_go(engine):
    kind = engine.open(classic("rounds = 1\niter_cap = 9"), '[schedule]\nround_length = "10h"')
    a, b, c = (kind.entry(engine.tree(classic() | program("solver", up_to(most)))) for most in (9, 4, 5))

    async def rounds(run):
        first = await kind.on_round(Heat("1", {"a": a, "b": b, "c": engine.tree({})}, None), run)
        known = {job.key for job in engine.jobs}
        again = await kind.on_round(Heat("2", {"a": a, "b": b, "c": engine.tree({})}, first.state), run)
        assert {job.key for job in engine.jobs} == known
        assert again == first
        return first, await kind.on_round(Heat("3", {"a": a, "d": c, "e": a}, again.state), run)

    first, last = engine.do(rounds)
    assert [round(float(first.outcomes[team].fraction), 4) for team in "abc"] == [0.6923, 0.3077, 0]
    assert first.outcomes["c"].verdict == "build_error"
    assert sorted(meeting["teams"] for meeting in last.state) == [["a", "d"], ["a", "e"], ["d", "e"]]
    assert round(float(last.outcomes["d"].fraction), 4) == round(5 / 14, 4)

    # The board may be shown under aliases, and after a team has been removed.
    terms = SimpleNamespace(teams=[SimpleNamespace(id=team, name=f"Team {team}") for team in "AD"])
    exhibits = [Exhibit("task", 3, block.renamed(str.upper)) for block in last.exhibits]
    show = showcase(terms, SimpleNamespace(name="task", title="", description=""), exhibits)
    assert (show.matrix.teams, show.matrix.cells) == (("Team A", "Team D"), (("", "9 : 5"), ("5 : 9", "")))
    assert [(each.solver, each.result) for each in show.battles.battles] == [("Team A", "9"), ("Team D", "5")]
    assert show.battles.battles[1].fights == ((1, 4, 1, "won"), (1, 5, 1, "won"), (1, 6, 0, "lost"))


def test_a_generator_that_stalls_runs_out_of_time_and_gives_its_rival_the_cap(engine):
    kind = engine.open(classic('budget = "1s"'))
    slow = kind.entry(engine.tree(classic() | program("generator", "sleep 99") | program("solver", up_to(4))))
    fair = kind.entry(engine.tree(classic() | program("solver", up_to(4))))
    done = engine.do(lambda run: kind.on_round(Heat("1", {"fair": fair, "slow": slow}, None), run))
    [meeting] = done.state
    assert meeting["results"] == [[50_000], [4] * 5]
    assert done.outcomes["fair"].summary == "against 1 rival, with 4 s a battle and 1 s a run at most"
    assert len(done.exhibits[-1].battles[0].fights) <= 4


def test_teams_come_and_go_in_an_arena_too(engine):
    kind = engine.open(highest("matches = 10"))
    bots = {team: engine.tree({"bot.sh": names(number)}) for number, team in enumerate("abc")}

    async def rounds(run):
        first = await kind.on_round(Heat("1", {team: bots[team] for team in "ab"}, None), run)
        return await kind.on_round(Heat("2", {team: bots[team] for team in "ac"}, first.state), run)

    done = engine.do(rounds)
    assert {team: outcome.fraction for team, outcome in done.outcomes.items()} == {"a": 0, "c": 1}
    assert done.state["records"].keys() == {"a", "c"}
