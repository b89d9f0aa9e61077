"""How the pages read on a phone and on a large screen, and what they say of their own words."""

import re
from dataclasses import replace

import pytest

from pipeline.contest.contest import gather_contest
from pipeline.model.deployments import CheckResult
from pipeline.model.errors import Problems
from pipeline.model.spec import Policy
from pipeline.parsing.limits import PushLimits
from pipeline.views.handout import starter
from pipeline.views.meanings import meaning_of
from site_generator.words import FRENCH
from tests.support.boards import Game, spec_of
from tests.support.browser import http_server, resize, texts
from tests.support.contests import adder
from tests.support.judging import tree
from tests.support.looks import awkward, faults

PAGES = "", "team/t0/", "team/t3/lighting/", "challenge/", "challenge/oxygen/", "challenge/pantry/", "rules.html"


def drawn(browser, selector, part):
    """The text that the style sheet puts before or after each of these elements."""
    script = "return [...document.querySelectorAll(arguments[0])].map(e => getComputedStyle(e, arguments[1]).content)"
    return [text.strip('"') for text in browser.execute_script(script, selector, part)]


@pytest.mark.parametrize(("rules", "language"), [("dome", "fr"), ("icpc", "en"), ("points", "en")])
def test_long_names_break_no_page(site, browser, rules, language):
    site.write(awkward(rules).board(), {"theme.toml": f'language = "{language}"'})
    with http_server(site.folder) as base:
        for path in PAGES:
            browser.get(base + path)
            for size in ((1920, 1080), (390, 844), (320, 640)):
                resize(browser, *size)
                assert faults(browser) == [], (path, size)


def test_a_phone_names_each_light_and_figure_and_begins_with_the_statement(site, other_site, browser):
    site.write((game := awkward("dome", challenges=3)).board())
    other_site.write(awkward("icpc", challenges=3).board())
    resize(browser, 390, 844)
    with http_server(site.folder) as base, http_server(other_site.folder) as icpc:
        browser.get(icpc)
        assert drawn(browser, "#team-t0 :is(.score, .penalty)", "::before") == ["Solved", "Penalty"]
        browser.get(base)
        assert drawn(browser, "#team-t0 :is(.score, .level)", "::before") == ["Score", "Oxygen", "Energy"]
        assert drawn(browser, "#team-t0 .lights a", "::after") == [each.title for each in game.spec.challenges]
        assert texts(browser, ".key li") == texts(browser, "#rows .team a")[:8]
        for path in ("challenge/oxygen/", "challenge/pantry/", "team/t0/pantry/"):
            browser.get(base + path)
            tops = "return [...document.querySelectorAll('.card')].map(e => [e.getBoundingClientRect().top, e.id])"
            top, name = min(browser.execute_script(tops))
            assert name == "statement" and top < 600, path


@pytest.mark.parametrize(
    ("rules", "settings", "said"),
    [
        ("dome", {"drawn_tests": 1}, "Each round draws 1 private test by lot. So a half fix can be up in one round"),
        ("dome", {"drawn_tests": 4}, "Each round draws up to 4 private tests by lot. So a half fix"),
        ("dome", {"drawn_tests": None}, "Each round draws from the private tests by lot. So a half fix"),
        ("dome", {"drawn_tests": 0}, "passes all the tests of that round. Some of those may be private"),
        ("dome", {"has_rivals": True}, "It is partly up by the share that you win"),
        ("dome", {"policy": Policy("best", "none", None, 0)}, "It is up while your attempts count as accepted"),
        ("points", {"policy": None}, "that it is marked by. Some of those may be private"),
        ("points", {"policy": None, "drawn_tests": 2}, "2 private tests by lot. Your files meet one draw"),
        ("points", {"policy": None, "has_rivals": True}, "It earns the share that you win"),
        ("icpc", {}, "It is solved when your attempts count as accepted."),
    ],
)
def test_the_rules_the_systems_pages_and_the_readme_say_what_up_means(site, rules, settings, said):
    spec = spec_of(rules, 1, 1)
    spec = replace(spec, challenges=(challenge := replace(spec.challenges[0], **settings),))
    site.write(Game(spec).board())
    readme = starter(spec, {"oxygen": CheckResult("", "", {})}, PushLimits())["README.md"].text()
    pages = (site.read(path) for path in ("rules.html", "team/t0/oxygen/index.html", "challenge/oxygen/index.html"))
    assert all(said in re.sub(r"\s+", " ", text) for text in (readme, *pages))
    meaning = meaning_of(spec, challenge)
    assert all(sentence.phrase in FRENCH for sentence in (*meaning.up, *meaning.first))


@pytest.mark.parametrize(
    ("rules", "probes", "count"),
    [("dome", "", 1), ("dome", "probes = 3", 3), ("dome", 'probes = "all"', 0), ("points", "", 0)],
)
def test_the_spec_has_the_size_of_a_debug_challenges_draw(rules, probes, count):
    files = {
        "contest.toml": f'title = "T"\nrules = "{rules}"\n[challenges.adder]\n{probes}',
        "teams.csv": "name\nOtters\n",
        **{f"challenges/adder/{path}": text for path, text in adder().items() if isinstance(text, str)},
    }
    assert gather_contest(tree(files), Problems()).spec.challenges[0].drawn_tests == count
