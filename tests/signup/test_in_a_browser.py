"""The form, the token's page and the jury's page in a real browser, in French."""

from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from pipeline.model.records import JURY
from tests.support.browser import across_loads, launch, resize, sign_in, texts, violations
from tests.support.commands import git
from tests.support.contests import commit_all, write
from tests.support.servers import Server
from tests.support.signups import contest_with_signup, sign_up

NAME = '<img src=x onerror="alert(1)"> Loutres'


def test_a_team_signs_up_and_the_jury_approves_and_removes_it(tmp_path):
    folder = contest_with_signup(tmp_path / "contest", signup="approve = true")
    commit_all(write(folder, {"theme/theme.toml": 'language = "fr"'}))
    with Server(folder, "--ssh-port", "0") as server, launch() as browser:

        def click(selector, then):
            browser.find_element(By.CSS_SELECTOR, selector).click()
            return across_loads(lambda: texts(browser, then))

        def is_sound():
            assert violations(browser) == []
            return browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")

        code = server.ask("signup")["code"]
        resize(browser, 390, 800)
        browser.get(server.url)
        assert is_sound()
        click(".to-sign-up", "#sign-up")
        browser.find_element(By.NAME, "name").send_keys(NAME)
        browser.find_element(By.NAME, "code").send_keys(code[:-1], Keys.ENTER)
        assert "pas le code" in across_loads(lambda: texts(browser, "#refusal"))[0] and is_sound()
        browser.find_element(By.NAME, "code").send_keys(Keys.END, code[-1], Keys.ENTER)
        token = across_loads(lambda: texts(browser, "#token"))
        [line] = texts(browser, "#clone")
        assert texts(browser, "#name") == [NAME] and "Le jury approuve" in texts(browser, "#waiting")[0] and is_sound()
        browser.refresh()
        assert across_loads(lambda: texts(browser, "#token")) == token

        sign_in(browser, f"{server.url}jury/signups", server.login(JURY), "#list")
        assert texts(browser, "#code") == [code] and texts(browser, "#list bdi") == [NAME] and is_sound()
        click("#list .button", "#list th a")
        git(tmp_path, *line.split()[1:-1], "clone")
        click("#invite summary", "#invite .button")
        click("#invite .button", "#invite details:not([open])")
        assert texts(browser, "#code") == [server.ask("signup")["code"]] != [code]
        click("#list summary", "#list .grave")
        assert is_sound()
        assert click("#list .grave", "#list .tag") == ["retirée"]

        for name in ("Hérons", "Tritons"):
            sign_up(server, name, code=server.ask("signup")["code"])
        browser.refresh()
        click("#all summary", "#all .button")
        assert click("#all .button", "#list th a") == ["Tritons", "Hérons"]
        assert [each["status"] for each in server.ask("signup")["teams"]] == ["playing", "playing", "removed"]
