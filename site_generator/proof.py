"""Tries a theme on small boards of every sort, to find its mistakes before a contest does."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from fractions import Fraction

from pipeline.model.board import Board, Snapshot
from pipeline.model.displays import Display, Ratings
from pipeline.model.files import Tree
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Clock, Event, Gauge, Standing, Status, Tally
from pipeline.model.spec import Challenge, ContestSpec, Policy, Resource, Schedule, Team
from pipeline.model.statements import Statement, Translation
from pipeline.views.cells import Domes
from pipeline.views.scoreboard import scoreboard
from site_generator.pages import Page, Sitemap
from site_generator.rendering import Renderer
from site_generator.theme import read_theme


def prove(tree: Tree, resources: Collection[str] | None) -> None:
    """Renders the sample boards in a theme, and raises BadInput for its mistakes."""
    renderer = Renderer(read_theme(tree, resources))
    renderer.compile()
    for board in _boards() if renderer.theme.templates else ():
        files = Sitemap().sections(scoreboard(board, Domes()), renderer)
        for source in (each for section in files for each in section.values()):
            if isinstance(source, Page):
                renderer.render_strictly(source.template, source.values)


def _boards() -> Iterator[Board]:
    one, nought = Fraction(1), Fraction(0)
    for rules in ("dome", "points", "icpc"):
        resources = {"oxygen": Resource(one, one, one), "energy": Resource(one, one, one)} if rules == "dome" else {}
        policy = None if resources else Policy("best", "icpc", None, 0)
        challenge = Challenge("pump", "Pump", "Fix it.", "C", one, dict.fromkeys(resources, one), policy)
        teams = Team("a", "A", "open"), Team("b", "B"), Team("c", "C", is_guest=True)
        spec = ContestSpec("Sample", rules, 1, Schedule(3, 60, None), resources, teams, (challenge,))
        gauges = dict.fromkeys(resources, Gauge(one, -one))
        standings = [
            Standing("a", 1, one, gauges),
            Standing("b", 2, nought, gauges, 2 if resources else None),
            Standing("c", None, nought, gauges),
        ]
        snapshot = Snapshot.of(standings)
        waiting = Board(replace(spec, challenges=()), Clock(), 0, 0, standings, [snapshot], {}, ())
        tallies = {"a": Tally(Verdict.ACCEPTED, one, 1, solved=1), "b": Tally(Verdict.WRONG_ANSWER, nought, 1)}
        running = Board(
            spec,
            Clock(3, 180.0),
            2,
            2,
            standings,
            [snapshot] * 3,
            {(team, "pump"): (Status(team, "pump", 2, "", "", tally),) for team, tally in tallies.items()},
            [Display("pump", 2, Ratings({"a": 1.0}))],
            {"pump": Statement((Translation("", "README.md", "<p>Fix it.</p>"),))},
            [Event("announcement", 0.0, "Hello.")],
            last_move=2,
        )
        yield replace(running, thawed_from=1)
        yield replace(running, closed=3, clock=Clock(4), is_frozen=True, hidden={("b", "pump"): 1})
        yield waiting
