"""The site in a real Firefox, under a plain web server and a path prefix."""

import functools
import http.server
import threading

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from pipeline import conda
from tests.support.arenas import highest, names
from tests.support.commands import until
from tests.support.contests import FIXED, adder, make_contest
from tests.support.servers import Server

NAME = "<img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture
def browser():
    prefix = conda.fetch(("firefox", "geckodriver"))
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = str(prefix / "bin/FirefoxApp/firefox")
    options.set_preference("network.dns.disabled", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(str(prefix / "bin/geckodriver"))) as firefox:
        yield firefox


@pytest.fixture
def plain_web_server(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def rows(browser):
    script = "return [...document.querySelectorAll('tbody tr')].map(row => row.innerText)"
    return [" ".join(text.split()) for text in browser.execute_script(script)]


def test_ranking_team_and_system(tmp_path, browser, plain_web_server):
    challenges = {"adder": adder({"challenge.toml": 'title = "<b>Adder</b>"\ndescription = "</p><script>"'})}
    folder = make_contest(tmp_path / "contest", "[resources.oxygen]\nstart = 200\n", ["Otters", NAME], challenges)
    with Server(folder) as server:
        server.ask("start")
        for number in range(1, 4):
            if number == 3:
                server.clone("otters").push({"adder/src/add.sh": FIXED})
            server.ask("round")
        base = f"{plain_web_server}/contest/.dome/site/"
        browser.get(base)
        assert rows(browser) == [
            "1 Otters in danger 125 +25 925 +25 1 of 1 10",
            f"2 {NAME} in danger 50 -50 850 -50 0 of 1 0",
        ]
        assert not browser.find_elements(By.TAG_NAME, "img")
        assert browser.find_element(By.TAG_NAME, "table").value_of_css_property("border-collapse") == "collapse"

        for _ in range(2):
            server.ask("round")
        until(lambda: rows(browser)[1] == f"2 {NAME} died in round 5 0 750 0 of 1 0")
        loaded = browser.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
        assert all(url.startswith(base) for url in loaded)

        browser.find_element(By.LINK_TEXT, "Otters").click()
        assert rows(browser) == ["<b>Adder</b> up 3 +75 oxygen, +75 energy, 10 points"]
        browser.find_element(By.LINK_TEXT, "<b>Adder</b>").click()
        assert rows(browser) == ["3 onward up accepted", "1 to 2 down wrong answer"]
        browser.find_element(By.LINK_TEXT, "Test Dome").click()
        assert browser.current_url == f"{base}index.html"


def test_ratings_head_to_head_and_the_replay_viewer(tmp_path, browser, plain_web_server):
    game = highest('tournament = "round_robin"')
    with Server(make_contest(tmp_path / "contest", "", ["Otters", NAME], {"game": game})) as server:
        server.ask("start")
        for row, number in zip(server.ask("credentials"), (3, 1), strict=True):
            server.clone(row["team"]).push({"game/bot.sh": names(number)})
        for _ in range(3):
            server.ask("round")
    assert len(list(server.state.glob("site/challenge/game/replays/*"))) == 1
    browser.get(f"{plain_web_server}/contest/.dome/site/")
    browser.find_element(By.LINK_TEXT, "game").click()
    assert rows(browser) == ["Otters 100.0", f"{NAME} 0.0", "Otters 2\u20130\u20130", f"{NAME} 0\u20130\u20132"]
    lines = browser.find_elements(By.TAG_NAME, "polyline")
    assert [len(line.get_dom_attribute("points").split()) for line in lines] == [3, 3]

    browser.find_element(By.CSS_SELECTOR, "#replays a").click()
    step, board = browser.find_element(By.ID, "step"), browser.find_element(By.ID, "board")
    until(lambda: step.text == "0 / 3")
    assert not board.is_displayed()
    browser.find_element(By.ID, "forth").click()
    assert sorted(row[3:] for row in rows(browser)) == [f"{NAME} 2 1 <i>again</i>", "Otters 1 3 <i>again</i>"]
    assert browser.find_element(By.ID, "caption").text == "<b>caption</b>"
    assert browser.execute_script("return arguments[0].getContext('2d').getImageData(9, 9, 1, 1).data[3]", board) == 255
    assert not browser.find_elements(By.TAG_NAME, "img")
    browser.find_element(By.ID, "play").click()
    until(lambda: step.text == "3 / 3")
    assert browser.find_element(By.ID, "play").text == "Play"
    browser.find_element(By.ID, "scrub").send_keys(Keys.LEFT)
    browser.find_element(By.ID, "back").click()
    assert step.text == "1 / 3"
