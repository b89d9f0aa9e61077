import json
import re
import subprocess

from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from tests.support import browser as browsers
from tests.support.commands import DOME, dome, until
from tests.support.contests import adder, make_contest, write
from tests.support.pictures import EPS, PDF, SVG, png
from tests.support.servers import Server
from tests.support.tasks import package
from tests.support.web import get, request

SUM = {
    "statement/problem.en.tex": r"\problemname{Sum} Add $a$. % A hint" "\n" r"\includegraphics{a}\includegraphics{b}",
    "statement/problem.sv.md": "Addera. ![Karta](c.svg) [Verktyg](tool.html)",
    "statement/problem.de.pdf": PDF,
    "statement/a.png": png(),
    "statement/b.eps": EPS,
    "statement/c.svg": SVG,
    "attachments/tool.html": "<script>localStorage.ran = 'yes'</script>",
}
WIDTHS = "return [...document.querySelectorAll('.statement img')].map(each => each.naturalWidth)"


def published(server):
    folder = server.folder / ".dome/site/challenge/sum"
    return sorted(re.sub(r"-\w{12}", "", str(path.relative_to(folder))) for path in folder.rglob("*.*"))


def test_a_statement_is_on_the_site_the_teams_page_the_clone_and_the_export_while_it_is_open(tmp_path):
    challenges = {"sum": package(SUM), "other": package()}
    folder = make_contest(tmp_path / "contest", 'rules = "icpc"\n', challenges=challenges)
    with Server(folder) as server, browsers.launch() as browser:
        own = f"{server.url}me/statements/sum"
        assert published(server) == [] and request(own, server.login("otters")).status == 404
        server.ask("start")
        files = ("1.bin", "1.bin", "a.png", "b-eps.png", "c.svg", "problem-de.pdf", "tool.bin")
        pages = ("index", "statement.de", "statement.en", "statement", "statement.sv")
        until(lambda: published(server) == [*(f"files/{name}" for name in files), *(f"{n}.html" for n in pages)])

        clone = server.clone("otters").folder / "sum"
        assert "`statement/problem.en.html`" in (clone / "README.md").read_text()
        browsers.sign_in(browser, own, server.login("otters"))
        for url in (own, (clone / "statement/problem.en.html").as_uri(), f"{server.url}challenge/sum/"):
            browser.get(url)
            assert browser.execute_script(WIDTHS) == [3, 192] and "hint" not in browser.page_source
            assert browsers.texts(browser, ".limits")[0].startswith("1 s and 2 GiB for each test.")
            assert browsers.texts(browser, ".sample pre") == ["1 2", "3"]
        assert browsers.violations(browser) == []
        browser.find_element(By.CSS_SELECTOR, ".sample button").click()
        browser.execute_script("document.body.append(document.createElement('textarea'))")
        (field := browser.find_element(By.TAG_NAME, "textarea")).send_keys(Keys.CONTROL, "v")
        assert field.get_property("value") == "1 2\n"

        browser.find_element(By.LINK_TEXT, "Svenska").click()
        browsers.across_loads(lambda: browser.execute_script(WIDTHS) == [96])
        tool = browser.find_element(By.LINK_TEXT, "Verktyg")
        assert tool.get_attribute("download") == "tool.html"
        assert request(tool.get_attribute("href")).headers["Content-Type"] == "application/octet-stream"
        browser.get(browser.find_element(By.CSS_SELECTOR, ".statement img").get_attribute("src"))
        assert browser.execute_script("return localStorage.ran") is None
        assert "Addera." in request(f"{own}?language=sv", server.login("otters")).text

        dome(folder, "export", "package", tmp_path / "served")
        server.stop()
        dome(folder, "export", "package", tmp_path / "stopped")
        for export in (tmp_path / "served", tmp_path / "stopped"):
            [problem] = (each for each in json.loads((export / "problems.json").read_text()) if each["id"] == "sum")
            names = [each["filename"] for each in (*problem["statement"], *problem["attachments"])]
            assert names == ["statement.en.html", "statement.de.pdf", "statement.sv.html", "tool.html"]
            browser.get((export / "problems/sum/statement.en.html").as_uri())
            assert browser.execute_script(WIDTHS) == [3, 192]

        server.launch()
        assert "<math" in get(f"{server.url}challenge/sum/statement.html")[1]
        server.deploy({"contest.toml": f'public_statements = "none"\n{(folder / "contest.toml").read_text()}'})
        until(lambda: published(server) == ["index.html", "statement.html"])
        assert "<math" not in get(f"{server.url}challenge/sum/statement.html")[1]
        browser.get(own)
        assert browser.execute_script(WIDTHS) == [3, 192]
        browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
        browser.find_element(By.LINK_TEXT, "tool.html").click()
        until((tmp_path / "tool.html").exists)

        server.deploy({"challenges/sum/challenge.toml": "opens = 2099-01-01T00:00:00Z\n"})
        until(lambda: published(server) == [])
        assert request(own, server.login("otters")).status == 404


def test_under_the_points_rules_only_teams_read_a_statement_until_the_contest_says_otherwise(tmp_path):
    def is_on_the_site():
        return any(b"Exam question" in path.read_bytes() for path in (server.state / "site").rglob("*.html"))

    challenges = {"adder": adder({"PUBLIC/README.md": "Exam question"})}
    folder = make_contest(tmp_path / "exam", 'rules = "points"\n', challenges=challenges)
    with Server(folder) as server:
        server.ask("start")
        until((server.state / "site/challenge/adder/index.html").exists)
        assert "Exam question" in request(f"{server.url}me/statements/adder", server.login("otters")).text
        assert not is_on_the_site()
        said = server.deploy({"contest.toml": f'public_statements = "all"\n{(folder / "contest.toml").read_text()}'})
        assert "Checking adder" not in said
        until(is_on_the_site)


def test_watch_previews_each_edit_with_its_problems(tmp_path):
    folder = write(tmp_path / "adder", adder({"PUBLIC/README.md": "First $x$"}))
    with subprocess.Popen([*DOME, "check", "--watch"], cwd=folder, stderr=subprocess.PIPE, text=True) as watching:
        try:
            url = next(line.split()[-1] for line in watching.stderr if line.startswith("Preview of adder"))
            assert "First <math" in get(url)[1]
            assert get(re.sub(r"/[\w-]+/adder/", "/guess/adder/", url))[0] == 404
            write(folder, {"PUBLIC/README.md": "Second ![](gone.png)"})
            until(lambda: re.search("README.md: It shows gone.png.*Second", get(url)[1], re.DOTALL))
        finally:
            watching.kill()
