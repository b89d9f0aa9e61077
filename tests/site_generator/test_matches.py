"""A player finds out in a real browser why they lost, and nobody reads what is not theirs."""

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from pipeline.model.records import JURY
from tests.support.arenas import highest, names, published
from tests.support.browser import across_loads, sign_in, texts, violations
from tests.support.commands import dome, git, until
from tests.support.contests import make_contest
from tests.support.servers import Server
from tests.support.web import request

# It says more than is kept, and then crashes in its second turn.
CRASHES = "yes chatter | head -n 20000 >&2; echo 9; echo D_FINISH; read line; printf '<b>last words\\033' >&2; exit 3\n"


def page(server, user, address="me/matches/game"):
    return request(server.url + address, server.login(user)).text


def test_a_player_reads_why_they_lost_but_not_in_a_freeze(tmp_path, browser):
    game = highest('tournament = "round_robin"')
    game["design.py"] = game["design.py"].replace(
        "[-match.state.get(agent.id, 0)", "[1 if agent.terminated else -match.state[agent.id]"
    )
    folder = make_contest(tmp_path / "contest", 'rules = "points"\n', ["Otters", "Herons"], {"game": game})
    config = (folder / "contest.toml").read_text()
    with Server(folder) as server:
        server.ask("start")
        otters = server.clone("otters")
        otters.push({"game/bot.sh": CRASHES})
        server.clone("herons").push({"game/bot.sh": names(1)})
        server.ask("round")
        sign_in(browser, f"{server.url}me/", server.login("otters"))
        assert texts(browser, ".place")[0].startswith("Place 2 of 2 won 0, tied 0, lost 2 in the last 2 matches")
        assert "partial" not in texts(browser, "main")[0]
        browser.find_element(By.PARTIAL_LINK_TEXT, "Matches and reasons").click()
        rows = across_loads(lambda: texts(browser, ".matches li"))
        assert len(rows) == 2
        assert rows[0].startswith("Loss against Herons round 1 · Replay This bot was stopped: Its program ended")
        browser.find_element(By.TAG_NAME, "summary").click()
        [log] = texts(browser, ".log")
        assert log.endswith("<b>last words\\x1b") and len(log) < 8100
        assert violations(browser) == []

        browser.find_element(By.LINK_TEXT, "Replay").click()
        assert "Its exit status was 3." in across_loads(lambda: texts(browser, "#reasons li"))[0]
        ActionChains(browser).send_keys(Keys.END, Keys.LEFT).perform()
        link = browser.find_element(By.ID, "link").get_attribute("href")
        browser.get(f"{server.url}team/herons/game/")
        assert "A rival was stopped: Its program ended" in texts(browser, ".matches li")[0]
        assert "partly" not in texts(browser, "main")[0]
        browser.get(link)
        until(lambda: texts(browser, "#step") == ["2 / 3"])

        assert "my secret" in page(server, "herons") and "last words" not in page(
            server, "herons", "me/matches/game?team=otters"
        )
        ledger = git(server.state / "results.git", "log", "-p")
        assert [each for each in ("last words", "my secret") if each in published(server) + ledger] == []

        assert "Before this push: place 2 of 2: won 0, tied 0, lost 2 of the last 2." in otters.push(
            {"game/bot.sh": names(5)}
        )
        server.ask("freeze")
        before = published(server).count("Loss"), page(server, "otters").partition("<main>")[2]
        for _ in range(3):
            server.ask("round")
        server.stop()
        server.launch()
        assert (published(server).count("Loss"), page(server, "otters").partition("<main>")[2]) == before
        browser.get(f"{server.url}me/matches/game")
        assert [row.split()[0] for row in texts(browser, ".matches li")] == ["Loss"] * 2
        assert "frozen" in texts(browser, "#hidden")[0] and not browser.find_elements(By.CLASS_NAME, "log")
        assert "me/matches/game?team=otters&amp;round=1" in page(server, JURY, "jury/submissions/1-game")
        first, second = (page(server, JURY, f"me/matches/game?team=otters&round={number}") for number in (1, 2))
        assert "last words" in first and "my secret 5" not in first
        assert "my secret 5" in second and "last words" not in second

        server.ask("thaw")
        until(lambda: [row.split()[0] for row in texts(browser, ".matches li")] == ["Win", "Win", "Loss", "Loss"])
        dome(folder, "rejudge", "--challenge", "game")
        dome(folder, "rejudge", "--apply")
        assert [page(server, "otters").count(each) for each in ("result-win", "result-loss", "last words")] == [2, 2, 2]
        server.deploy({"challenges/game/challenge.toml": 'tournament = "round_robin"\nshow_stderr = false\n'})
        assert "my secret" not in page(server, "otters")
        assert "my secret 5" in page(server, JURY, "me/matches/game?team=otters")
        for naming in ("aliases", "none"):
            server.deploy({"contest.toml": f'names = "{naming}"\n' + config})
            own = page(server, "otters")
            assert "herons" not in own.lower() and "This bot was stopped" in own
    browser.delete_all_cookies()
