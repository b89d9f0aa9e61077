"""Teams that sign up to a real server, from an empty contest to its record."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline.model.errors import BadInput
from pipeline.model.records import JURY
from tests.support.commands import dome, dome_json, git, until
from tests.support.contests import FIXED, adder, commit_all, write
from tests.support.servers import Clone, Server
from tests.support.signups import contest_with_signup, send, sign_up
from tests.support.ssh import SshClient, new_key
from tests.support.tasks import RIGHT, kjudge
from tests.support.web import TAB, get, session

TICKET = "5" * 32
FIX = {"adder/src/add.sh": FIXED}


def cloned(folder, welcome):
    """Types the line that the page showed."""
    folder.mkdir()
    git(folder, *welcome.clone.split()[1:])
    return Clone(folder / "contest")


def can_enter(server, welcome):
    return get(f"{server.url}me/", (welcome.id, welcome.token))[0] == 200


def test_a_contest_starts_empty_and_its_teams_are_in_all_its_records(tmp_path):
    config = 'rules = "points"\n[schedule]\nrounds = 4'
    folder = contest_with_signup(tmp_path / "contest", config, challenges={"adder": adder(), "sum": kjudge()})
    with Server(folder, "--ssh-port", "0") as server:
        assert "No team is in the contest yet." in dome(folder, "status")
        assert dome_json(folder, "credentials") == dome_json(folder, "teams") == []
        assert send(server, "Nobody", code="").status == 403
        code = dome_json(folder, "signup")["code"]
        early = sign_up(server, "=Otters <b>", code=code.upper().replace("-", " "))
        otters = cloned(tmp_path / "otters", early)
        server.deploy({"challenges/adder/PUBLIC/README.md": "Clearer\n"})
        server.ask("start")
        otters.pull()
        assert "  ok    adder" in otters.push(FIX)
        server.ask("round")

        # The same form, eight times at once, and again after a kill.
        form = {"code": code, "ticket": TICKET, "key": new_key(tmp_path / "key")}
        with ThreadPoolExecutor(8) as pool:
            [late] = set(pool.map(lambda _: sign_up(server, "Herons", **form), range(8)))
        assert dome_json(folder, "signup", "--new-code")["code"] != code
        server.kill()
        # As if it had been killed between storing the team and handing it the challenges.
        git(server.repo(late.id), "update-ref", "refs/heads/main", "main~")
        git(server.repo(late.id), "update-ref", "-d", "refs/heads/upstream")
        server.launch()
        assert sign_up(server, "Herons", **form) == late
        assert send(server, "Moths", code=code).status == 403
        code = server.ask("signup")["code"]
        assert late.token not in send(server, "Herons", code=code).text
        client = SshClient(
            tmp_path / "ssh", server.ask("credentials", teams=["herons"])[0]["ssh_url"], tmp_path / "key"
        )
        git(tmp_path, "clone", "--quiet", client.url, "herons", env=client.env)
        assert "  ok    sum" in Clone(tmp_path / "herons", client.env).push({"sum/a.py": RIGHT})
        server.deploy({"teams.csv": "name\nMoths\n"})
        server.ask("round")
        assert {team: row["score"] for team, row in server.standings().items()} == {
            early.id: 10,
            late.id: 100,
            "moths": 0,
        }
        assert [(row["team"]["id"], row["round"]) for row in server.ledger("signups")] == [(late.id, 2)]

        # A rejudge that was previewed before a team came keeps that team.
        server.ask("preview_rejudge", challenge="adder", team=None, first=1, last=None)
        last = sign_up(server, "Newts", code=code)
        server.ask("apply_rejudge")
        assert "  ok    adder" in cloned(tmp_path / "newts", last).push(FIX)
        signed_in = session(server, (early.id, early.token))
        dome(folder, "signup", "--remove", early.id, "--reason", "A rude name")
        assert not any(b"Otters" in each for each in server.public_files().values())
        assert "taken your team out" in otters.push(status=128)
        assert early.id in str(server.ask("log", team="=otters <b>"))
        server.ask("round")
        dome(folder, "signup", "--approve", early.id)
        assert can_enter(server, early) and get(f"{server.url}me/", headers=signed_in)[0] == 303
        cloned(tmp_path / "voles", sign_up(server, "Voles", code=code)).push(FIX)
        server.ask("remove_teams", teams=["Voles"])
        server.ask("round")
        with pytest.raises(BadInput, match="before its last push had counted"):
            server.ask("approve_teams", teams=["Voles"])
        assert server.standings()[early.id]["score"] == server.standings()[last.id]["score"] == 10
        assert "Sign-up is closed." in send(server, "Too late", code=code).text
        server.ask("remove_teams", teams=["Newts"])
        assert last.id not in {row["team"] for row in server.ledger("afterwards")["standings"]}
        server.ask("approve_teams", teams=["Newts"])
        assert last.id in {row["team"] for row in server.ledger("afterwards")["standings"]}
        server.ask("remove_teams", teams=["Newts"])
        dome(folder, "verify", "--regrade")
        assert [row["type"] for row in server.ask("log", team=early.id) if row["type"] != "push"] == [
            "signup",
            "removal",
            "signup",
        ]

        dome(folder, "export", "csv", tmp_path / "marks.csv")
        assert "'=Otters <b>" in (tmp_path / "marks.csv").read_text()
        assert late.token in dome(folder, "credentials", "--csv")
        for secret in (code, late.token):
            assert not any(secret.encode() in each for each in server.public_files().values())
            for repo in (server.state / "results.git", server.repo(late.id)):
                assert secret not in git(repo, "log", "-p", "--all")
        dome(folder, "backup", tmp_path / "backup.tar")
    dome(tmp_path, "restore", tmp_path / "backup.tar", tmp_path / "new")
    with Server(tmp_path / "new") as restored:
        assert can_enter(restored, late) and not can_enter(restored, last)
        assert restored.ask("signup")["code"] == code

    git(tmp_path, "clone", "--quiet", server.state / "results.git", "forged")
    git(tmp_path / "forged", "reset", "--hard", ":/Round 1")
    git(tmp_path / "forged", "rm", "signups.json")
    git(tmp_path / "forged", "commit", "--amend", "--no-edit")
    assert "not those that had signed up" in dome(folder, "verify", tmp_path / "forged/.git", status=1)


def test_no_team_can_take_what_is_anothers(tmp_path):
    keys = [new_key(tmp_path / name) for name in "ab"]
    folder = contest_with_signup(tmp_path / "contest", signup="invitation = false\nper_minute = 99", teams=["Otters"])
    roster = f"name,id,ssh_key\nOtters,,{keys[0]}\n"
    commit_all(write(folder, {"teams.csv": roster}))
    with Server(folder) as server:
        herons, gone = sign_up(server, "Herons", key=keys[1]), sign_up(server, "Moths", ticket=TICKET)
        for name in ("0TTERS", "herons", herons.id, "Jury", "_jury", "(House)"):
            assert "That name is taken" in send(server, name).text
        for name in ("", "\u200b", "x" * 101, "a" + "\u0301\u0316" * 80_000, "a\x1b[2J", "a\u202eb"):
            assert "1 to 100 printable" in send(server, name).text
        private = (tmp_path / "a").read_text()
        refusals = {keys[0]: "has that SSH key", keys[1]: "has that SSH key", keys[0][:40]: "not a public key"}
        for key, refusal in (refusals | {private: "no longer secret"}).items():
            assert refusal in (page := send(server, "Newts", key=key).text) and private[40:90] not in page

        server.ask("remove_teams", teams=["moths"])
        again = sign_up(server, "Moths", ticket=TICKET)
        assert again.id != gone.id and again.token != gone.token and not can_enter(server, gone)
        assert "Another team now has the name" in dome(folder, "signup", "--approve", gone.id, status=2)
        assert "is in teams.csv" in dome(folder, "signup", "--remove", "otters", status=2)
        server.ask("credentials", teams=[again.id], reset=True)
        assert "That name is taken" in send(server, "Moths", ticket=TICKET).text

        server.ask("remove_teams", teams=[sign_up(server, "Newts").id])
        assert "That name is taken" in send(server, "Herons").text
        server.deploy({"teams.csv": f"{roster}Newts,,\n"})
        assert "That name is taken" in send(server, "Newts").text
        with pytest.raises(BadInput, match=r"Newts is in teams\.csv"):
            server.ask("remove_teams", teams=["Newts"])

        rows = f"A,{herons.id.upper()},\nB,{gone.id},\nHER0NS,,\nC,,{keys[1]}\n"
        told = server.deploy({"teams.csv": roster + rows}, status=1)
        assert told.count("has the id of a team that signed up") == 2
        assert 'looks like "Herons"' in told and 'has an SSH key of "Herons"' in told
    # Before the start, a launch deploys HEAD too.
    assert 'looks like "Herons"' in dome(folder, "serve", "--port", server.port, status=2)


def test_sign_up_is_guarded_and_a_guesser_locks_nobody_out(tmp_path):
    folder = contest_with_signup(tmp_path / "contest", signup="max_teams = 3\nper_minute = 2\napprove = true")
    with Server(folder, "--ssh-port", "0") as server:
        code = server.ask("signup")["code"]
        for headers in (
            {"Sec-Fetch-Site": "cross-site"},
            {"Sec-Fetch-Site": "same-site"},
            {"X-Forwarded-Proto": "http"},
        ):
            assert send(server, "Forged", headers, code=code).status == 403
        assert send(server, "No ticket", code=code, ticket="").status == 400
        assert [send(server, "Guesser", code=f"{n}").status for n in range(11)] == [403] * 10 + [429]
        assert server.ask("signup")["teams"] == []

        def through_proxy(name, clients):
            return send(server, name, {"X-Forwarded-For": clients}, code=code)

        first = sign_up(server, "First", code=code, key=new_key(tmp_path / "key"))
        assert through_proxy("Second", "2001:db8::1").status == 200
        assert through_proxy("Second", "2001:db8::2").status == 400
        assert through_proxy("Third", "192.0.2.9, 2001:db8::3").status == 429
        assert through_proxy("Third", "192.0.2.1").status == 200
        assert "This contest is full." in through_proxy("Fourth", "192.0.2.2").text

        assert not can_enter(server, first) and not server.repo(first.id).exists() and server.standings() == {}
        # Only its own token or key tells a team that it waits.
        assert "not approved your team yet" in git(tmp_path, *first.clone.split()[1:-1], "clone", status=128)
        for token, told in ((first.token, "not approved your team yet"), ("wrong", "do not go together")):
            assert told in get(f"{server.url}signin.html", None, "POST", {"team": "First", "token": token}, TAB)[1]
        [row] = server.ask("credentials", teams=["First"])
        assert row["token"] == first.token
        for name, proof in (("key", tmp_path / "key"), ("password", first.token)):
            client = SshClient(tmp_path / f"by-{name}", row["ssh_url"], log_level="INFO", **{name: proof})
            assert "not approved your team yet" in client.run("status", status=255)
        with pytest.raises(BadInput, match="waits for approval"):
            server.ask("disqualify", team="First", reason="None")

        server.ask("start")
        server.ask("round")
        assert first.id in dome(folder, "status")
        assert server.ask("approve_teams", teams=["first"])["is_new"] and can_enter(server, first)
        assert not server.ask("approve_teams", teams=["first"])["is_new"]
        server.ask("round")
        # Under the dome rules, a fresh dome must not outrank those that have played. Before the first, none had.
        assert "plays as a guest" in dome(folder, "signup")
        server.ask("approve_teams", teams=["second"])
        assert {row["name"]: row["rank"] for row in server.standings().values()} == {"First": 1, "Second": None}
        server.deploy({"contest.toml": 'title = "Off"', "teams.csv": "name\nOtters"})
        assert send(server, "Fifth", code=code).status == 404 and can_enter(server, first)
        dome(folder, "verify")


def test_a_team_that_joins_a_frozen_board_of_aliases_reveals_and_rewrites_nothing(tmp_path):
    config = 'rules = "icpc"\nnames = "aliases"\n[schedule]\nduration = "5h"'
    folder = contest_with_signup(tmp_path / "contest", config, "invitation = false", challenges={"sum": kjudge()})
    with Server(folder) as server:
        server.ask("start")
        otters = cloned(tmp_path / "otters", sign_up(server, "Otters"))
        server.ask("freeze")
        otters.push({"sum/a.py": RIGHT})
        server.ask("announce", text="So that the site has caught up.")
        pages = {path: path.stat().st_ino for path in (server.state / "site/team").rglob("*.html")}
        herons = sign_up(server, "Herons")
        until(lambda: len(server.standings()) == 2)
        assert pages and pages == {path: path.stat().st_ino for path in pages}
        assert [row["score"] for row in server.standings().values()] == [0, 0]
        assert not any(b"erons" in name.encode() + text for name, text in server.public_files().items())
        assert "  ok  " in cloned(tmp_path / "herons", herons).push({"sum/a.py": RIGHT})
        true = json.loads(get(f"{server.url}jury/standings.json", server.login(JURY))[1])
        assert [row["score"] for row in true["teams"]] == [1, 1]
        server.ask("end")
        server.ask("thaw")
        assert "reveal.html" in server.public_files()
        dome(folder, "export", "package", tmp_path / "package")
        assert herons.id in (tmp_path / "package/teams.json").read_text()
        dome(folder, "verify")


def test_the_jury_decides_of_many_teams_at_one_moment(tmp_path):
    folder = contest_with_signup(tmp_path / "contest", 'rules = "points"', "invitation = false\napprove = true")
    with Server(folder) as server:
        server.ask("start")
        welcomes = [sign_up(server, name) for name in ("Otters", "Herons", "Voles")]
        teams = [each.id for each in welcomes]
        server.ask("approve_teams", teams=teams[:2])
        server.ask("remove_teams", teams=teams)
        server.ask("approve_teams", teams=teams)
        assert all(git(server.repo(team), "ls-tree", "main", "adder") for team in teams)
        server.ask("credentials", teams=teams[1:], reset=True)
        server.stop()
        server.launch().ask("round")
        assert [can_enter(server, each) for each in welcomes] == [True, False, False]
        assert [(each["number"], each["is_in"]) for each in server.ledger("signups")] == list(
            enumerate([True] * 2 + [False] * 2 + [True] * 3)
        )
        events = [each for each in server.ledger("events") if each["team"]]
        assert [each["team"] for each in events] == [*teams, *teams[:2], *teams[1:]]
        assert len({each["time"] for each in events if each["type"] == "removal"}) == 1
    dome(folder, "verify")
