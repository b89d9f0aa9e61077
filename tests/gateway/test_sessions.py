"""Sessions, the form that begins them, and what every signed-in page and form does."""

import re

import pytest

from pipeline.gateway.refresh_pace import RefreshPace
from pipeline.model.records import JURY
from tests.support.arenas import highest, names
from tests.support.commands import until
from tests.support.contests import FIXED, adder, make_contest
from tests.support.servers import Server
from tests.support.tasks import RIGHT, WRONG, kjudge
from tests.support.web import SCRIPT, TAB, get, request, seal_in, session, words


def test_the_form_takes_a_name_or_an_id_and_leads_only_to_our_own_pages(tmp_path):
    def post(team, token, query="", headers=TAB):
        return request(f"{server.url}signin.html{query}", None, "POST", {"team": team, "token": token}, headers)

    with Server(make_contest(tmp_path / "contest", teams=("Les Hérons", "Jury"))) as server:
        token, jury = server.login("les-herons")[1], server.login(JURY)[1]
        for team in ("les-herons", " LES  he\u0301rons "):
            assert post(team, f" {token} ").headers["Location"] == "me/"
        assert post("les-herons", server.clone_url("les-herons")).headers["Location"] == "me/"
        assert post("jury", server.clone_url("les-herons")).status == 403
        # A team that is called as the jury is, is told from it by its token.
        assert [post("jury", each).headers["Location"] for each in (server.login("jury")[1], jury)] == [
            "me/",
            "jury/desk",
        ]
        for team, wrong in (("les-herons", jury), (JURY, token), ('"><b>', token), ("les-herons", "")):
            answer = post(team, wrong)
            assert (answer.status, answer.headers["Set-Cookie"]) == (403, None)
            assert "do not go together" in answer.text and '"><b>' not in answer.text and token not in answer.text
        for headers in (TAB | {"Sec-Fetch-Site": "same-site"}, {"Origin": "null"}, TAB | {"X-Forwarded-Proto": "http"}):
            answer = post("les-herons", token, headers=headers)
            assert (answer.status, answer.headers["Set-Cookie"]) == (403, None)

        asked = request(f"{server.url}jury/team/jury/?a=b%26c", headers=TAB).headers["Location"]
        assert (
            post(JURY, jury, asked.removeprefix("../../../signin.html")).headers["Location"]
            == "jury/team/jury/?a=b%26c"
        )
        for target in (
            "//example.org/",
            "https://example.org/",
            "me/../../x",
            "me/%252e%252e/x",
            "me/%0d%0aA:b",
            "jury/",
        ):
            assert post("les-herons", token, f"?next={target}").headers["Location"] == "me/"
        cookie = post("les-herons", token, headers=TAB | {"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]
        assert re.fullmatch(r"gitdome-\w{12}=\w{64}; HttpOnly; SameSite=Lax; Secure", cookie)
        # A copy of the site hides the link, and has a page behind it all the same.
        copy = server.public_files()
        assert b"This is a copy" in copy["signin.html"] and b"display" not in copy["account.css"]
        assert "They are shown once they open." in get(f"{server.url}me/?challenge=", ("les-herons", token))[1]
        assert get(f"{server.url}me/?challenge=adder", ("les-herons", token))[0] == 404


def test_a_session_outlasts_a_restart_but_not_signing_out_a_reset_or_its_teams_removal(tmp_path):
    def open_ones():
        return [name for name, each in sessions.items() if get(f"{server.url}me/?team=otters", headers=each)[0] == 200]

    with Server(make_contest(tmp_path / "contest", teams=("Otters", "Herons", "Moths"))) as server:
        server.ask("start")
        sessions = {user: session(server, server.login(user)) for user in ("otters", "herons", "moths", JURY)}
        sessions["teammate"] = session(server, server.login("otters"))
        signout = f"{server.url}signout"
        assert get(signout, None, "POST", headers=sessions["otters"] | {"Sec-Fetch-Site": "cross-site"})[0] == 403
        assert len(open_ones()) == 5
        assert get(signout, None, "POST", headers=sessions["otters"])[0] == 303
        server.ask("credentials", teams=["herons"], reset=True)
        assert open_ones() == ["moths", JURY, "teammate"]
        server.deploy({"teams.csv": "name\nOtters\nHerons\n"})
        server.deploy({"teams.csv": "name\nOtters\nHerons\nMoths\n"})
        assert open_ones() == [JURY, "teammate"]
        with server.database() as db:
            assert sessions[JURY]["Cookie"][-64:] not in repr(list(db.sessions.find()))
            db.sessions.update_one({"user": JURY}, {"$inc": {"time": -7 * 24 * 3600}})
        server.stop()
        server.launch()
        assert open_ones() == ["teammate"]


def test_a_form_acts_once_and_only_from_its_own_page(server):
    otters, herons = (session(server, server.login(team)) for team in ("otters", "herons"))
    me = f"{server.url}me/"
    form = {"seal": seal_in(get(me, headers=otters)[1]), "question": "Why <b>?"}
    for headers in (herons, otters | {"Sec-Fetch-Site": "same-site"}):
        assert get(me, None, "POST", form, headers)[0] == 403
    status, page = get(me, None, "POST", form | {"seal": "é"}, otters)
    assert status == 403 and "nothing was done" in page and "<pre>Why &lt;b&gt;?</pre>" in page
    status, page = get(me, None, "POST", form | {"question": "<" * 2001}, otters)
    assert status == 400 and re.search(r'"form-ask".*and has 2001\..*<textarea[^>]*>\n(&lt;){2001}<', page, re.DOTALL)
    assert get(me, None, "POST", form | {"act": "other"}, otters)[0] == 400
    assert server.ask("status")["questions"] == []
    jury = session(server, server.login(JURY))
    page = get(f"{me}?team=nobody", headers=jury)[1]
    assert get(f"{me}?team=nobody", headers=jury | SCRIPT | {"X-Seal": seal_in(page)})[0] == 404

    answer = request(me, None, "POST", form, otters)
    assert (answer.status, answer.headers["Location"]) == (303, "../me/")
    assert ["The jury has your question." in get(me, headers=each)[1] for each in (herons, otters, otters)] == [0, 1, 0]
    assert [question["text"] for question in server.ask("status")["questions"]] == ["Why <b>?"]


def test_a_teams_page_lists_all_newest_first_and_changes_only_with_what_the_team_may_see(tmp_path):
    def listed(query=""):
        return re.findall(r'id="submission-([\w-]+)"', get(me + query, headers=otters)[1])

    def push(files, ref="HEAD:main"):
        """A push's replies are stored just after it has ended."""
        told = clone.push(files, ref)
        until(lambda: ">judging<" not in get(me, headers=otters)[1])
        return told

    def has_changed():
        answer = request(me, headers=refresh)
        refresh["X-Version"] = answer.headers["X-Version"]
        return {200: True, 204: False}[answer.status]

    sum_ = kjudge({"challenge.toml": "max_attempts = 3"})
    challenges = {"adder": adder(), "sum": sum_, "game": highest("matches = 10")}
    with Server(make_contest(tmp_path / "contest", 'rules = "points"\n', challenges=challenges)) as server:
        server.ask("start")
        server.ask("freeze")
        me, otters, clone = f"{server.url}me/", session(server, server.login("otters")), server.clone("otters")
        refresh = otters | SCRIPT | {"X-Seal": seal_in(get(me, headers=otters)[1])}
        assert (has_changed(), has_changed()) == (True, False)
        server.clone("herons").push({"sum/a.py": RIGHT, "game/bot.sh": names(2)})
        assert not has_changed()
        told = push({"sum/a.py": WRONG, "game/bot.sh": names(5)})
        assert has_changed()
        push({"adder/src/add.sh": FIXED}, ref="HEAD:try")
        assert (has_changed(), has_changed()) == (True, False)
        server.ask("round")

        held = re.search(r'data-version="(\w+)"', get(me, headers=otters)[1])[1]
        page = get(me, headers=refresh | {"X-Held": held, "X-Version": ""})[1]
        assert 'id="standing"' in page and 'id="submission-' not in page
        assert listed() == ["3-adder", "2-sum", "2-game"]
        assert [listed(each) for each in ("?tries=no", "?challenge=adder", "?before=2-sum")] == [
            ["2-sum", "2-game"],
            ["3-adder"],
            ["2-game"],
        ]
        page = words(get(me, headers=otters)[1])
        assert re.search(r"part +sum +(.*?) +[\d.]+ s", told)[1] in page
        for text in (
            "Rank at the freeze 1 / 2",
            "Statement game hidden while the board is frozen",
            "/ 100 points Attempts used: 1 of 3 1 s and 256 MiB for each test.",
            "adder passed the public tests only a try",
            "game passed the public tests hidden while the board is frozen",
            f"git clone http://otters@127.0.0.1:{server.port}/git/otters.git",
        ):
            assert text in page
        server.ask("overrule", submission="2-sum", verdict="accepted", reason="The checker was wrong")
        assert has_changed()
        assert re.search("by the jury [-+:0-9 ]+ The jury: The checker was wrong", words(get(me, headers=otters)[1]))
        server.ask("thaw")
        assert has_changed() and "game accepted 10 points" in words(get(me, headers=otters)[1])


@pytest.mark.parametrize("pages", [10, 1000])
def test_open_pages_take_a_twentieth_of_the_time_at_most(pages):
    pace, turns = RefreshPace(shortest=2), [0.0] * pages
    for _ in range(10):
        waits = [pace.wait_after(0.001, turn) for turn in turns]
        turns = [turn + wait for turn, wait in zip(turns, waits, strict=True)]
    assert waits == pytest.approx([2 if pages == 10 else 1000 * 0.0013 * 20] * pages)
