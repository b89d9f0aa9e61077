"""Tokens, and the pages behind them."""

import asyncio
import csv
import io
import re
from base64 import b64encode
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace

from pipeline.gateway.access import Access
from tests.support.commands import dome, git
from tests.support.contests import FIXED, commit_all, make_contest, write
from tests.support.servers import Server
from tests.support.web import get


def test_a_team_sees_its_own_and_the_jury_everything(server):
    otters, herons, jury = map(server.login, ("otters", "herons", "_jury"))
    clone = server.clone("otters")
    commit = clone.commit({"adder/src/add.sh": FIXED})
    clone.push()
    me = f"{server.url}me/"
    assert commit in get(me, otters)[1]
    assert commit not in get(f"{me}?team=otters", herons)[1]
    assert commit in get(f"{me}?team=otters", jury)[1]
    for path in ("jury/", "jury/desk", "jury/standings.json", "git/_jury.git/info/refs?service=git-upload-pack"):
        assert [get(server.url + path, each)[0] for each in (None, otters, ("_jury", otters[1]), jury)] == [401] * 3 + [
            200
        ]
    refs = f"{server.url}git/otters.git/info/refs?service=git-"
    assert [get(refs + service, jury)[0] for service in ("upload-pack", "receive-pack")] == [200, 403]
    assert get(me, otters, headers={"X-Forwarded-Proto": "http"})[0] == 403

    question = {
        "question": "Is <b>this</b>\x1b[2J text?",
        "seal": re.search(r'"seal" value="(\w+)"', get(me, otters)[1])[1],
    }
    assert get(me, herons, "POST", question)[0] == 403
    for _ in range(2):
        assert get(me, otters, "POST", question)[0] == 303
        assert "The jury has your question." in get(me, otters)[1]
    assert "Is &lt;b&gt;this&lt;/b&gt;\\x1b[2J text?" in get(f"{server.url}jury/desk", jury)[1]
    assert "no question 2" in dome(server.folder, "answer", 2, "No", status=2)
    assert [server.ask("answer", number=1, text=text)["is_new"] for text in ("Yes", "No", "Yes", "Yes")] == [1, 1, 1, 0]
    dome(server.folder, "answer", 1, "Yes", "--all")
    assert "The answer: Yes" in get(me, herons)[1]
    assert "Receipt 1, " in dome(server.folder, "log", "--team", "otters")

    assert otters[1] not in dome(server.folder, "credentials", "Otters", "--reset")
    assert (get(me, otters)[0], get(me, herons)[0]) == (401, 200)
    assert "Authentication failed" in git(clone.folder, "fetch", status=128)


def test_addresses_as_people_type_them_lead_to_a_page_under_any_prefix(server):
    headers = {"Authorization": "Basic " + b64encode(":".join(server.login("_jury")).encode()).decode()}
    for path, target in (("git/otters.git", "../me/"), ("jury/team/otters", "otters/")):
        with closing(HTTPConnection("127.0.0.1", int(server.port))) as connection:
            connection.request("GET", f"/{path}", headers=headers)
            response = connection.getresponse()
            assert (response.status, response.getheader("Location")) == (302, target)
    assert get(f"{server.url}jury/team/nobody", server.login("_jury"))[0] == 404


def test_the_desk_refuses_what_makes_no_sense(server):
    for line, words in (
        (["grant", "otters", "water=5", "--reason", "x"], "Choose from: points, oxygen, energy."),
        (["grant", "otters", "5", "--reason", "x"], "should name a resource or points"),
        (["announce", " "], "should have 1 to 2000 characters"),
        (["extend", "10"], "with its unit"),
        (["extend", "1d", "--team", "otters"], "No challenge has a `due` date"),
        (["credentials", "--reset"], "needs the teams"),
        (["rejudge"], "First preview"),
    ):
        assert words in dome(server.folder, *line, status=2)
    assert [event["type"] for event in server.ask("log")] == ["start"]


def test_slips_and_a_mail_merge_keep_names_as_text(tmp_path):
    folder = make_contest(tmp_path / "contest")
    commit_all(write(folder, {"teams.csv": "id,name,E-mail,token\na,=1+<i>é,a@example.org,mine\n"}))
    theme = 'language = "fr"\ncolours.accent = "#7a1fa2"\nwords.Scoreboard = "<Tableau>"'
    commit_all(write(folder, {"theme/theme.toml": theme, "theme/logo.svg": "<svg/>"}))
    with Server(folder) as server:
        slips = dome(folder, "credentials", "--slips")
        assert "=1+&lt;i&gt;é" in slips and server.login("a")[1] in slips
        for part in ('lang="fr"', "Pour commencer", "&lt;Tableau&gt;", "#7a1fa2", "data:image/svg+xml;base64,PHN2Zy8+"):
            assert part in slips
        [row] = csv.DictReader(io.StringIO(dome(folder, "credentials", "--csv").removeprefix("\ufeff")))
        assert (row["name"], row["E-mail"], row["token*"]) == ("'=1+<i>é", "a@example.org", "mine")
        assert (row["url"], row["token"]) == (server.clone_url("a"), server.login("a")[1])


def test_guessing_is_slowed_down_and_the_right_token_never_is(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    async def guess():
        for _ in range(40):
            assert not await access.admits("otters", "wrong", "192.0.2.1")
        assert await access.admits("otters", "right", "192.0.2.1")
        assert not await access.admits("otters", "wrong", "192.0.2.2")

    monkeypatch.setattr(asyncio, "sleep", sleep)
    access = Access(SimpleNamespace(token={"otters": "right"}.get))
    asyncio.run(guess())
    assert (len(waits), waits[:5], waits[-2:]) == (41, [0] * 5, [10, 0])
