"""The site in a real browser, under plain web servers."""

import json
import re
import time
from dataclasses import replace
from fractions import Fraction

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from pipeline.model.displays import Battle, Battles, Display
from pipeline.model.records import JURY
from pipeline.model.spec import Team
from tests.support.arenas import highest, names
from tests.support.boards import Game, spec_of, statement
from tests.support.browser import across_loads, http_server, launch, nginx, resize, sign_in, texts, violations
from tests.support.commands import until
from tests.support.contests import FIXED, commit_all, make_contest, write
from tests.support.servers import Server, free_port
from tests.support.tasks import RIGHT, kjudge
from tests.support.web import get

NAME = "<img src=x onerror=alert(1)>{{7*7}}<team>"
STATEMENT = (
    "# Title\n\n<script>alert(1)</script> ![plan](http://127.0.0.1:9/a.png)\n\n#### In\n\n|a|b|\n|-:|-|\n|1|2|\n"
)


def thirsty():
    """After round 3: Otters have fixed both systems, NAME is in danger, and the guests are dead."""
    teams = [
        Team("otters", "Loutres Déchaînées", "Open"),
        Team("img", NAME, '"><b>', levels={"oxygen": Fraction(260)}),
        Team("guests", "Guests", "Open", levels={"energy": Fraction(50)}, is_guest=True),
    ]
    game = Game(spec_of("dome", teams, 2))
    game.statements["oxygen"] = statement(STATEMENT)
    game.settle().settle({("otters", "oxygen"): 1}).happen("announcement", "<b>Lunch</b>")
    return game.settle({("otters", "lighting"): 1})


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def overflows(browser):
    return browser.execute_script("return document.documentElement.scrollWidth > innerWidth")


def framed_clock(browser):
    """The words in the header's frame, with the deadline's day as it is in UTC."""
    browser.switch_to.frame(browser.find_element(By.CSS_SELECTOR, "#clock iframe"))
    parts = browser.find_elements(By.CSS_SELECTOR, ".stage b, .countdown > *, #brief > *")
    words = [re.sub("(2099-12-31|2100-01-01).*", "2100-01-01", part.text) for part in parts if part.is_displayed()]
    browser.switch_to.default_content()
    return words


def test_a_visit_under_nginx_at_a_prefix(site, browser, tmp_path):
    game = thirsty()
    site.write(game.board())
    with nginx(site.folder, tmp_path) as base:
        browser.get(base)
        assert texts(browser, "#rows tr") == [
            "1 Loutres Déchaînées Open #1 30 1000 +70 1000 +70 holding",
            f'2 {NAME} "><b> #1 0 110 \u221250 850 \u221250 danger: 4 rounds left',
            "\u2013 Guests guest Open 0 900 0 died in round 2",
        ]
        assert texts(browser, "#announcements p") == ["<b>Lunch</b>"]
        assert not browser.find_elements(By.CSS_SELECTOR, "main img")
        assert violations(browser) == []

        browser.find_element(By.ID, "category").send_keys("Open")
        assert texts(browser, "#rows .team a") == ["Loutres Déchaînées", "Guests"]
        browser.find_element(By.ID, "search").send_keys("DECHAI")
        site.write(game.settle().board())
        until(lambda: texts(browser, "#rows .score") == ["50"])
        assert texts(browser, ".stage") == ["Round 5 of 36"]
        press(browser, "x")
        assert texts(browser, "#rows tr, #nobody") == ["No team matches."]
        press(browser, Keys.BACKSPACE)
        until(lambda: 'pulse.html HTTP/1.1" 304' in (tmp_path / "access.log").read_text())

        browser.refresh()
        assert texts(browser, "#rows .team a") == ["Loutres Déchaînées"]
        browser.find_element(By.CSS_SELECTOR, "#rows .team a").send_keys(Keys.ENTER)
        across_loads(lambda: texts(browser, "h1, .stage") == ["Round 5 of 36", "Loutres Déchaînées"])
        assert len(browser.find_elements(By.CSS_SELECTOR, ".scene a.up")) == 2
        assert violations(browser) == []

        browser.find_element(By.CSS_SELECTOR, ".scene a path").click()
        history = ["Since round 2 up accepted", "Round 1 down wrong answer"]
        across_loads(lambda: texts(browser, ".stage, .history li") == ["Round 5 of 36", *history])
        assert violations(browser) == []
        browser.switch_to.frame(0)
        assert texts(browser, ".statement .text > *") == ["<script>alert(1)</script> [plan]", "In", "a b 1 2"]
        browser.switch_to.default_content()

        browser.find_element(By.LINK_TEXT, "How the other teams do").click()
        assert texts(browser, "#fixers li") == ["Loutres Déchaînées ★ first round 2"]
        assert violations(browser) == []
        loaded = browser.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
        assert loaded and all(url.startswith(base) for url in loaded)
        for link in ("Systems", "Rules"):
            browser.find_element(By.LINK_TEXT, link).click()
            assert violations(browser) == []

        resize(browser, 360, 740)
        for path in ("", "team/img/", "team/img/oxygen/", "challenge/oxygen/", "rules.html"):
            browser.get(base + path)
            assert not overflows(browser), path
    assert '" 404 ' not in (tmp_path / "access.log").read_text()


@pytest.mark.parametrize(
    ("rules", "theme", "rows"),
    [
        ("points", {}, ["100 100 1 try first ✕ 1 try", "50 50 1 try ? +2 pending"]),
        (
            "icpc",
            {"theme.toml": 'language = "fr"'},
            ["1 4 4 1 essai première ✕ 1 essai", "0 0 ✕ 1 essai ? +2 en attente"],
        ),
    ],
)
def test_the_tables_of_attempts(site, browser, rules, theme, rows):
    game = Game(spec_of(rules, 2, 2)).settle({("t0", "oxygen"): 1, ("t0", "lighting"): 0, ("t1", "oxygen"): 0.5})
    site.write(game.freeze().settle().board(hidden={("t1", "lighting"): 2}), theme)
    with http_server(site.folder) as base:
        browser.get(base)
        assert [" ".join(texts(browser, f"#team-t{n} td:not(.rank)")).replace("  ", " ") for n in (0, 1)] == rows
        assert texts(browser, ".frozen")
        assert violations(browser) == []
        resize(browser, 360, 740)
        assert not overflows(browser)


def test_a_page_says_when_the_server_goes_quiet_and_recovers(site, browser):
    game, port = thirsty(), free_port()
    site.write(game.board(clock=replace(game.clock, deadline=time.time() - 60)))
    with http_server(site.folder, port) as base:
        browser.get(f"{base}team/otters/")
        until(
            lambda: (
                texts(browser, "#quiet p, .countdown time")
                == ["\u2013:\u2013\u2013", "The server has gone quiet. This page may be out of date."]
            )
        )
        site.write(game.board(clock=replace(game.clock, deadline=time.time() - 60, paused=1.0, message="<i>Fire</i>")))
        until(lambda: texts(browser, ".alarm") == ["The contest is paused. <i>Fire</i>"])
    # The page's clock runs fast, to spare the wait.
    browser.execute_script("const now = Date.now, began = now(); Date.now = () => began + 20 * (now() - began)")
    until(lambda: texts(browser, "#quiet p"))
    in_view = "const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight + 1"
    resize(browser, 390, 400)
    browser.execute_script("scrollTo(0, 600)")
    assert browser.execute_script(in_view, browser.find_element(By.CSS_SELECTOR, "#quiet p"))
    with http_server(site.folder, port):
        until(lambda: not texts(browser, "#quiet p"))


def test_pages_that_are_missing_or_taken_out_and_what_a_page_takes_from_the_pulse(site, browser, tmp_path):
    teams = Team("a", "Łódź Straße"), Team("b", "Tromso\u2019s")
    game = Game(spec_of("points", teams, 1)).settle({("a", "oxygen"): 1}).happen("announcement", "Hear. " * 60 + "End")
    site.write(game.board())
    with nginx(site.folder, tmp_path) as base:
        for typed, team in (("LODZ strasse", teams[0]), ("tromsø's", teams[1])):
            browser.get(f"{base}?search={typed}")
            assert texts(browser, "#rows .team a") == [team.name]
        browser.get(f"{base}team/a/")
        until(lambda: texts(browser, ".as-of") == ["After round 1"])
        site.write(game.settle().board())
        until(lambda: texts(browser, ".as-of") == ["After round 2"])
        site.write(
            replace(game.board(), spec=replace(game.spec, teams=teams[1:]), standings=game.board().standings[1:])
        )
        until(lambda: texts(browser, "main") == ["Not found This page is no longer on the site."])
        site.write(game.board())
        until(lambda: texts(browser, "h1, .as-of") == [teams[0].name, "After round 2"])
        browser.find_element(By.LINK_TEXT, "Read the rest").click()
        across_loads(lambda: texts(browser, ":target p") == ["Hear. " * 60 + "End"])

        assert get(f"{base}team/c/oxygen/")[0] == 404
        browser.get(f"{base}team/c/oxygen/")
        [link] = until(lambda: browser.find_elements(By.LINK_TEXT, "Go to the ranking"))
        assert link.get_attribute("href") == f"{base}index.html" and violations(browser) == []


def test_the_server_has_a_page_for_any_missing_address_and_the_desk_folds_its_searches(tmp_path, browser):
    roster = {"teams.csv": "name,id\nOtters,otters\nOtters,namesake\nŁódź Straße,\n"}
    with Server(commit_all(write(make_contest(tmp_path / "contest"), roster))) as server:
        server.ask("start")
        server.ask("grant", team="Łódź Straße", amounts={"points": "1"}, reason="Für Søren")
        jury = server.login(JURY)
        for path in ("nothing", "team/otters/no/such/page", "me/%C5%81", ".git/HEAD", "team/", "jury/team/x/"):
            status, text = get(server.url + path, jury)
            assert status == 404 and f'<a href="{"../" * path.count("/") or "./"}index.html">Go to' in text
        for search in ("teams?find=l%C3%B3dz+strasse", "log?find=fur+soren", "log?team=%C5%81odz"):
            assert "lodz-strasse" in get(f"{server.url}jury/{search}", jury)[1].partition("<tbody>")[2], search
        listed = get(f"{server.url}jury/teams", jury)[1]
        assert "Otters</bdi> (namesake)</a>" in listed and "Straße</bdi></a>" in listed
        browser.get(f"{server.url}team/otters/no/such/page")
        until(lambda: [text[:7] for text in texts(browser, ".stage, h1")] == ["Round 1", "Not fou"])
        assert violations(browser) == []
        sign_in(browser, f"{server.url}jury/teams/otters", jury)
        server.deploy({"teams.csv": "name\nŁódź Straße\n"})
        until(lambda: texts(browser, "h1") == ["Not found"])


def test_the_projector_turns_its_pages_and_follows_the_theme(site, browser):
    game = Game(spec_of("dome", 25, 3)).play(3)
    site.write(game.board())
    with http_server(site.folder) as base:
        browser.get(f"{base}projector.html?seconds=1&top=24")
        first = texts(browser, "#rows .team a")
        until(lambda: texts(browser, "#rows .team a") != first)
        press(browser, Keys.SPACE)
        seen = []
        for _ in range(int(texts(browser, "#sheet")[0].split()[-1])):
            seen += texts(browser, "#rows .team a")
            assert browser.execute_script(
                "const f = document.querySelector('.frame'); return f.scrollHeight <= f.clientHeight"
            )
            press(browser, Keys.RIGHT)
        assert sorted(seen) == sorted(team["name"] for team in json.loads(site.read("standings.json"))["teams"][:24])
        browser.execute_script("document.getAnimations().forEach(each => each.finish())")
        assert violations(browser) == []
        until(lambda: browser.find_elements(By.CSS_SELECTOR, "[data-theme]"))
        site.write(game.board(), {"theme.toml": '[colours]\nheader = "#400"'})
        colour = "const h = document.querySelector('header'); return h && getComputedStyle(h).backgroundColor"
        across_loads(lambda: browser.execute_script(colour) == "rgb(68, 0, 0)")


def test_the_reveal_replays_the_frozen_rounds(site, browser):
    game = Game(spec_of("points", [Team("a", "A"), Team("b", NAME)], 2, rounds=4)).settle({("a", "oxygen"): 1}).freeze()
    site.write(game.settle({("b", "oxygen"): 1}).settle().settle({("b", "lighting"): 1}).thaw().board())
    with http_server(site.folder) as base:
        browser.get(base)
        browser.find_element(By.LINK_TEXT, "Reveal").click()
        steps = []
        for _ in range(5):
            steps.append(until(lambda: texts(browser, "h1, #rows tr, #podium .called bdi")))
            if len(steps) in (1, 4):
                browser.execute_script("document.getAnimations().forEach(each => each.finish())")
                assert violations(browser) == []
            press(browser, Keys.SPACE)
    assert steps == [
        ["Frozen after round 1", "1 A 100 100 1 try first", f"2 {NAME} 0 ? +1 pending ? +1 pending"],
        ["After round 2", "1 A 100 100 1 try first", f"1 +1 {NAME} 100 100 1 try ? +1 pending"],
        ["The podium", "A"],
        ["The podium", NAME, "A"],
        ["Final standings", f"1 {NAME} 200 100 1 try 100 1 try first", "2 \u22121 A 100 100 1 try first"],
    ]


def test_pages_read_well_without_javascript(site):
    site.write(thirsty().board())
    with http_server(site.folder) as base, launch(scripts=False) as browser:
        browser.get(base)
        assert framed_clock(browser) == ["Round 4 of 36", "CLOSES AT", "2100-01-01", "After round 3", "Announcements"]
        assert not browser.find_element(By.ID, "search").is_displayed()
        browser.find_element(By.LINK_TEXT, NAME).click()
        browser.find_element(By.CSS_SELECTOR, ".cards a").click()
        assert browser.find_element(By.CLASS_NAME, "crumb").text == NAME
        assert framed_clock(browser)[:3] == ["Round 4 of 36", "CLOSES AT", "2100-01-01"]
        browser.switch_to.frame(browser.find_element(By.CSS_SELECTOR, "main iframe"))
        assert "[plan]" in browser.find_element(By.TAG_NAME, "main").text


def test_battles(site, browser):
    fights = (0, 1, 1.0, "won"), (0, 5, 0.0, "lost"), (0, 3, 1.0, "forfeit")
    display = Display("oxygen", 4, Battles((Battle("otters", "img", "3", fights),), True))
    site.write(thirsty().settle({}, [display]).board(), {"templates/_unused.html": ""})
    with http_server(site.folder) as base:
        browser.get(f"{base}challenge/oxygen/")
        assert texts(browser, "figcaption") == [f"Loutres Déchaînées against the generator of {NAME}: 3"]
        assert browser.find_element(By.CSS_SELECTOR, "path.won").get_dom_attribute("d") == "M0.0 80.0h0"


def test_ratings_head_to_head_and_the_replay_viewer(tmp_path, browser):
    game = highest('tournament = "round_robin"')
    with Server(make_contest(tmp_path / "contest", "", ["Otters", NAME], {"game": game})) as server:
        server.ask("start")
        for row, number in zip(server.ask("credentials"), (3, 1), strict=True):
            server.clone(row["team"]).push({"game/bot.sh": names(number)})
        for _ in range(3):
            server.ask("round")
    assert len(list(server.state.glob("site/challenge/game/replays/*.json"))) == 6
    with http_server(server.state / "site") as base:
        browser.get(base)
        browser.find_element(By.LINK_TEXT, "game").click()
        assert texts(browser, "tbody tr") == [
            "Otters 100",
            f"{NAME} 0",
            "Otters 2\u20130\u20130",
            f"{NAME} 0\u20130\u20132",
        ]
        assert (texts(browser, ".ahead"), texts(browser, ".behind")) == (["2\u20130\u20130"], ["0\u20130\u20132"])
        lines = browser.find_elements(By.TAG_NAME, "polyline")
        assert [len(line.get_dom_attribute("points").split()) for line in lines] == [3, 3]
        assert violations(browser) == []

        browser.find_element(By.CSS_SELECTOR, "#replays a").click()
        step, board = browser.find_element(By.ID, "step"), browser.find_element(By.ID, "board")
        until(lambda: step.text == "0 / 3")
        assert not board.is_displayed()
        browser.find_element(By.ID, "forth").click()
        said = sorted(row[3:] for row in texts(browser, "tbody tr"))
        assert said == [f"{NAME} 2 1 <i>again</i>", "Otters 1 3 <i>again</i>"]
        assert browser.find_element(By.ID, "caption").text == "<b>caption</b>"
        assert (
            browser.execute_script("return arguments[0].getContext('2d').getImageData(9, 9, 1, 1).data[3]", board)
            == 255
        )
        assert not browser.find_elements(By.CSS_SELECTOR, "main img")
        assert violations(browser) == []
        browser.find_element(By.ID, "play").click()
        until(lambda: step.text == "3 / 3")
        assert browser.find_element(By.ID, "play").text == "Play"
        browser.find_element(By.ID, "scrub").send_keys(Keys.LEFT)
        browser.find_element(By.ID, "back").click()
        assert step.text == "1 / 3"


def test_an_open_page_follows_the_verdicts_and_the_jurys_does_in_a_freeze(tmp_path, browser):
    folder = make_contest(tmp_path / "contest", 'rules = "points"\n', challenges={"sum": kjudge()})
    with Server(commit_all(write(folder, {"theme/theme.toml": 'language = "fr"'}))) as server:
        server.ask("start")
        browser.get(server.url)
        server.clone("otters").push({"sum/a.py": RIGHT})
        until(lambda: texts(browser, "#toolbar h2, #rows .score") == ["Classement en direct 2 équipes", "100", "0"])
        server.ask("freeze")
        until(lambda: texts(browser, ".frozen") == ["Le tableau est gelé. Il montre les essais faits avant le gel."])
        jury = server.login(JURY)
        sign_in(browser, f"{server.url}jury/", jury)
        pulse = get(f"{server.url}jury/pulse.html", jury)
        server.clone("herons").push({"sum/a.py": RIGHT})
        assert get(f"{server.url}jury/pulse.html", jury) != pulse
        until(lambda: texts(browser, "#rows .score") == ["100", "100"])


def test_the_jury_follows_a_frozen_contest_live_and_reveals_it(server, browser):
    server.ask("freeze")
    sign_in(browser, f"{server.url}jury/", server.login(JURY))
    assert texts(browser, "#rows .score") == ["0", "0"]
    server.clone("otters").push({"adder/src/add.sh": FIXED})
    server.ask("round")
    until(lambda: texts(browser, "#rows .score") == ["10", "0"])
    browser.find_element(By.LINK_TEXT, "Reveal").click()
    across_loads(lambda: texts(browser, "#moment, #rows .score") == ["Frozen after round 0", "0", "0"])
    press(browser, Keys.SPACE)
    assert texts(browser, "#podium .called bdi") == ["Otters"]
    browser.get(server.url)
    assert texts(browser, "#rows .score, .frozen b") == ["The board is frozen.", "0", "0"]
    assert "reveal.html" not in server.public_files()
