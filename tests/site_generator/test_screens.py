"""The projector and the reveal, as a room sees them."""

from dataclasses import replace
from fractions import Fraction

import pytest
from selenium.webdriver import ActionChains, Keys

from pipeline.model.spec import Team
from pipeline.views.cells import Domes
from pipeline.views.reveal import reveal
from pipeline.views.scoreboard import scoreboard
from tests.support.boards import Game, spec_of, teams_of
from tests.support.browser import http_server, resize, texts, violations
from tests.support.commands import until

# The names whose every line can be seen: nothing cuts them, covers them or has scrolled them away.
IN_SIGHT = """
    document.getAnimations().forEach((each) => each.finish());
    const isAt = (name, x, y) => name.contains(document.elementFromPoint(x, y));
    const isWhole = (name) => [...name.getClientRects()].every(({left, right, top, bottom}) =>
        isAt(name, left + 2, (top + bottom) / 2) && isAt(name, right - 2, (top + bottom) / 2));
    const names = [...document.querySelectorAll(arguments[0])];
    return names.filter((name) => name.checkVisibility() && isWhole(name)).map((name) => name.textContent);
"""
FOOTER = {"templates/base.html": '{% extends "builtin/base.html" %}{% block footer %}Thanks to Acme{% endblock %}'}


def one_university(count):
    return [replace(team, name=f"Université Polytechnique des Hauts-de-France {team.id}") for team in teams_of(count)]


def forth(browser):
    ActionChains(browser).send_keys(Keys.RIGHT).perform()


def test_the_projector_shows_every_name_whole_in_a_table_at_any_size(site, browser):
    teams = one_university(24)
    site.write(Game(spec_of("icpc", teams, 13)).play(6).board(), FOOTER)
    with http_server(site.folder) as base:
        for size in ((960, 540), (1280, 720), (1920, 1080)):
            resize(browser, *size)
            browser.get(f"{base}projector.html?seconds=999")
            assert texts(browser, "thead .team, .credits") == ["TEAM", "Thanks to Acme"]
            seen = []
            for _ in range(int(texts(browser, "#sheet")[0].split()[-1])):
                seen += browser.execute_script(IN_SIGHT, "#rows .team a bdi")
                forth(browser)
            assert sorted(seen) == sorted(team.name for team in teams)


def test_a_category_is_found_in_any_case_and_an_unknown_one_is_named(site, browser):
    site.write(Game(spec_of("points", [Team("a", "A", "Première année"), Team("b", "B", "Open")], 1)).board())
    with http_server(site.folder) as base:
        for page in ("projector.html", "index.html"):
            browser.get(f"{base}{page}?category=PREMIÈRE+ANNÉE")
            assert texts(browser, "#no-category, #rows .team a") == ["A"]
            assert texts(browser, "#sheet") == (["Première année · 1 / 1"] if page == "projector.html" else [])
            browser.get(f"{base}{page}?category=<i>opn")
            said = "No team is in the category “<i>opn”, so all are shown."
            assert texts(browser, "#no-category, #rows .team a") == [said, "A", "B"]


@pytest.mark.parametrize("rules", ["points", "icpc"])
def test_a_whole_tie_is_called_and_then_the_final_table_shows_every_team(site, browser, rules):
    teams = one_university(30)
    game = Game(spec_of(rules, teams, 2, rounds=3)).settle({(team.id, "oxygen"): 1 for team in teams[:14]}).freeze()
    site.write(game.settle({("t9", "lighting"): 1}).settle().thaw().board(), FOOTER)
    resize(browser, 960, 540)
    called, listed = set(), set()
    with http_server(site.folder) as base:
        browser.get(f"{base}reveal.html")
        until(lambda: texts(browser, "#moment"))
        assert texts(browser, ".credits") == ["Thanks to Acme"]
        for _ in range(12):
            called |= set(browser.execute_script(IN_SIGHT, "#podium bdi"))
            if "2" in texts(browser, "#rows .score") or "200" in texts(browser, "#rows .score"):
                assert called == {team.name for team in teams[:14]}
                listed |= set(browser.execute_script(IN_SIGHT, "#rows .team a bdi"))
            forth(browser)
    assert listed == {team.name for team in teams}


def test_the_first_step_of_a_reveal_is_the_same_however_it_ends():
    def first_step(winner):
        game = Game(spec_of("points", 120, 1, rounds=2)).settle().freeze()
        game.happen("grant", team=winner, amounts={"points in oxygen": Fraction(5)}).settle({(winner, "oxygen"): 1})
        runners = reveal(scoreboard(game.thaw().board(), Domes()), 1).runners
        assert runners[0].cells[0][-1][1].earned == 105
        return {each.row.place.id: (each.frames[0], each.cells[0][0][1].earned) for each in runners}

    assert first_step("t7") == first_step("t99")
    assert len(first_step("t7")) == 120


@pytest.mark.parametrize(
    "colours",
    [
        'paper = "#fdf6ee"\ncard = "#ffffff"',
        'paper = "#202030"\ncard = "#fff"\nink = "#222"\naccent = "#003"\nheader = "#fff"',
        'card = ["#999", "#666"]\nink = "#888"\naccent = "#fd0"\ngood = "#0f0"\nbad = "#800"\nheader = "#e67e22"',
    ],
)
def test_any_colours_can_be_read(site, browser, colours):
    site.write(Game(spec_of("points", 4, 3)).play(5).board(), {"theme.toml": f"[colours]\n{colours}"})
    with http_server(site.folder) as base:
        for page in ("index.html", "projector.html"):
            browser.get(base + page)
            assert violations(browser) == []
