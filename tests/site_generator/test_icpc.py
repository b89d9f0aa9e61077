"""An ICPC contest as its teams, its spectators and its jury meet it."""

import html
import re

from selenium.webdriver import ActionChains, Keys

from pipeline.model.records import JURY
from pipeline.model.spec import Team
from tests.support.boards import Game, spec_of
from tests.support.browser import http_server, texts, violations
from tests.support.commands import dome, git, run, until
from tests.support.contests import commit_all, write
from tests.support.servers import Server
from tests.support.tasks import RIGHT, SMALL_ONLY, WRONG, kjudge, package
from tests.support.web import get, session, words

TEAM_ROWS = "#rows tr > :is(.rank, .team, .score, .penalty)"


def readable(page):
    """The text of a page, with that of its tooltips and labels."""
    return " ".join([words(page), *map(html.unescape, re.findall(r'(?:title|aria-label|placeholder)="([^"]*)"', page))])


def signed_in_pages(server, login, first):
    """The text of every page under `first` that its links lead to."""
    headers, found, waiting = session(server, login), {}, [first]
    while waiting:
        if (path := waiting.pop()) not in found:
            status, page = get(server.url + path, headers=headers)
            assert status == 200, path
            found[path] = readable(page)
            waiting += re.findall(r'href="[./]*(jury/(?:desk|submissions|teams|questions|rejudge|log)[\w/-]*)"', page)
    return list(found.values())


def test_a_whole_contest_submits_one_task_at_a_time_and_never_speaks_of_rounds(tmp_path):
    folder = tmp_path / "contest"
    read = [dome(tmp_path, "init", "--icpc", folder)]
    write(folder / "challenges/cake", package())
    write(folder / "challenges/dice", kjudge())
    commit_all(write(folder, {"problems.yaml": "- {id: dice, label: A, color: orange}\n"}))
    with Server(folder) as server:

        def jury(*commands, status=0):
            read.extend(dome(folder, *command.split(), status=status) for command in commands)
            return read[-1]

        def submit(*arguments, files=None, status=0):
            read.append(run("sh", "submit.sh", *arguments, cwd=write(otters, files or {}), status=status))
            return read[-1]

        def look():
            read.extend(
                readable(page.decode()) for path, page in server.public_files().items() if path.endswith(".html")
            )
            read.extend(signed_in_pages(server, server.login("otters"), "me/"))
            read.extend(signed_in_pages(server, server.login(JURY), "jury/desk"))
            read.append(get(f"{server.url}me/", server.login("otters"))[1])

        jury("pause", "resume", "status")
        assert re.search(r"The contest ends at .*, in (5h00m|4h\d\dm)\. The board freezes at", jury("start"))
        otters = server.clone("otters").folder
        read += [(otters / path).read_text() for path in git(otters, "ls-files", "*README.md", "*.sh").split()]
        assert re.findall(r"- \*\*(\w)\*\* `(\w+)/`", "".join(read)) == [("A", "dice"), ("B", "cake")]

        # A half-written A is tried, and even staged, and still does not go along with B.
        assert "FAIL  A dice" in submit("--try", "a", files={"dice/a.py": WRONG})
        git(otters, "add", "dice")
        assert re.search(
            r"Counts at 0:\d\d:\d\d\. Time left: .*\n.*ok +B cake +accepted", submit("B", files={"cake/b.py": RIGHT})
        )
        assert "dice" not in read[-1]
        git(otters, "commit", "-m", "By hand")
        assert "would submit this too: dice" in submit("cake/", files={"cake/b.py": f"{RIGHT}#"}, status=1)
        git(otters, "reset", "origin/main")
        assert re.search(r"FAIL  A dice +wrong answer +\d", submit("A", files={"dice/a.py": SMALL_ONLY}))
        assert "Nothing has changed in dice/" in submit("A", status=1)
        assert "Choose from: A dice, B cake." in submit("C", status=1)
        assert server.ask("submissions", challenge="a")["submissions"][0]["verdict"] == "wrong_answer"

        jury("round", "extend 10m", "pause", "log --team otters", "submissions", "show 3-dice")
        look()
        # The time of this freeze has passed, so it comes at once.
        config = (folder / "contest.toml").read_text()
        read.append(server.deploy({"contest.toml": re.sub('"[15]h"', '"20m"', config)}))
        jury("extend 0", "resume")
        until(lambda: server.ask("status")["frozen_after"] is not None)
        assert "Score 2" in submit("A", files={"dice/a.py": RIGHT})
        assert "(at the freeze)" in read[-1]
        read.append(server.deploy({"contest.toml": config.replace('"5h"', '"1m"').replace('"1h"', '"1s"')}, status=1))
        assert "schedule.duration must now be over" in read[-1]
        jury("rejudge --challenge B", "rejudge --apply", "overrule 3-dice --ignore --reason Ours", "end")
        assert server.standings()["otters"]["score"] == 1
        look()
        jury("thaw", "status", "log", "verify --regrade")
        assert server.standings()["otters"]["score"] == 2
        look()
        jury("pause", "extend 1m", status=2)
        read.append(server.log.read_text().replace(str(tmp_path), ""))
    found = re.findall(r".{0,60}(?:\brounds?\b|partial(?! score is)|of 100).{0,60}", "\n".join(read), re.IGNORECASE)
    assert found == []


def test_the_reveal_resolves_one_cell_at_a_time_from_the_bottom_up(site, browser):
    game = Game(spec_of("icpc", [Team("a", "Ann"), Team("b", "Bob"), Team("c", "Cyd")], 2, rounds=4))
    game.settle({("a", "oxygen"): 1}).settle({("b", "oxygen"): 1, ("c", "oxygen"): 0}).freeze()
    game.settle({("c", "oxygen"): 1, ("b", "lighting"): 0, ("a", "lighting"): 0}).settle({("c", "lighting"): 1})
    site.write(game.thaw().board())
    with http_server(site.folder) as base:
        browser.get(base)
        final = texts(browser, TEAM_ROWS)
        browser.get(f"{base}reveal.html")
        steps = []
        for step in range(12):
            steps.append(" ".join(until(lambda: texts(browser, "h1, #rows .team, td.resolving b, #podium bdi"))))
            if step == 3:
                browser.execute_script("document.getAnimations().forEach(each => each.finish())")
                assert violations(browser) == []
            if step == 11:
                assert texts(browser, TEAM_ROWS) == [re.sub(r" [+\u2212]\d", "", text) for text in final]
            ActionChains(browser).send_keys(Keys.SPACE).perform()
        ActionChains(browser).send_keys(*[Keys.ARROW_LEFT] * 11).perform()
        assert " ".join(texts(browser, TEAM_ROWS)) == "1 Ann 1 4 2 Bob 1 9 3 Cyd 0 0"
    assert steps == [
        "At the freeze Ann Bob Cyd",
        "Pending: 4 Ann Bob Cyd ?",
        "Pending: 3 Ann Bob Cyd 14",
        "Pending: 3 Ann Bob Cyd ?",
        "Pending: 2 Cyd 19 Ann Bob",
        "Pending: 2 Cyd Ann Bob ?",
        "Pending: 1 Cyd Ann Bob ✕",
        "The podium Bob",
        "Pending: 1 Cyd Ann ? Bob",
        "The podium Ann Bob",
        "The podium Cyd Ann Bob",
        "Final standings Cyd Ann Bob",
    ]
