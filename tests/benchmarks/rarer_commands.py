"""The part of `commands` for what a contest needs once or seldom. Each function yields labels with their seconds."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.stage import load_page, median_of_five, timed, wait_until_idle
from tests.support.commands import dome, git
from tests.support.contests import adder, commit_all, write
from tests.support.servers import Server
from tests.support.signups import contest_with_signup, sign_up
from tests.support.tasks import RIGHT, kjudge, package
from tests.support.web import session

COURSE = """\
rules = "points"
schedule.duration = "90d"
challenges.sum.due = 2999-01-01T00:00:00Z
"""
SIGNUP = "approve = true\nmax_teams = 1000\nper_minute = 1000"


def setting_up(scratch, size):
    problems = [{"id": f"p{number}", "label": f"A{number}"} for number in range(size // 10)]
    documents = {
        "contest.json": {"name": "Regional", "duration": "5:00:00"},
        "problems.json": problems,
        "teams.json": [{"id": f"t{number}", "name": f"Team {number}"} for number in range(size)],
    }
    source = write(scratch / "source", {name: json.dumps(document) for name, document in documents.items()})
    for problem in problems:
        write(source / problem["id"], package())
    dome(scratch, "init", "--icpc", folder := scratch / "contest")
    yield "import --dry-run", timed(dome, folder, "import", "--dry-run", source)
    yield "import", timed(dome, folder, "import", source)
    yield "check", timed(dome, folder, "check")
    yield "new task", timed(dome, folder, "new", "task", "fresh")
    git(write(scratch / "adder", adder()), "init", "--quiet")
    yield "add", timed(dome, folder, "add", commit_all(scratch / "adder"))


def timed_course(scratch, size):
    """One team in 30 solves the task, and the jury ends the course on its first day."""
    folder = contest_with_signup(scratch / "contest", COURSE, SIGNUP, challenges={"sum": kjudge()})
    with Server(folder) as server:
        server.ask("start")
        code = server.ask("signup")["code"]
        with ThreadPoolExecutor(4) as pool:
            teams = list(pool.map(lambda number: sign_up(server, f"Team {number}", code=code).id, range(size)))
        for label, line in {
            "signup": ["signup"],
            "signup --approve, all teams": ["signup", "--approve", *teams],
            "signup --remove, all teams": ["signup", "--remove", *teams],
            "signup --approve, all again": ["signup", "--approve", *teams],
            "credentials --reset, all teams": ["credentials", "--reset", *teams],
            "credentials --csv": ["credentials", "--csv"],
            "extend --team": ["extend", "1d", "--team", teams[0]],
        }.items():
            wait_until_idle(server)
            yield label, timed(dome, folder, *line)
        for team in teams[::30]:
            server.clone(team).push({"sum/a.py": f"{RIGHT}# {team}\n"})
        yield from _pages(server, teams[0])
        yield "end", timed(dome, folder, "end")
    yield "verify --regrade", timed(dome, folder, "verify", "--regrade")


def _pages(server, team):
    login = server.login(team)
    yield "signing in", median_of_five(session, server, login)
    own, jury = session(server, login), session(server, server.login("_jury"))
    for path, headers in {"index.html": {}, "me/statements/sum": own, "jury/signups": jury}.items():
        yield f"the page {path}", median_of_five(load_page, server.url + path, headers)
