"""Rejudges, and what the ledger makes of them."""

import json

from pipeline.model.draws import lot, round_seed
from tests.support.arenas import highest, names
from tests.support.commands import dome, dome_json, git, until
from tests.support.contests import FIXED, adder, commit_all, make_contest, write
from tests.support.servers import Server
from tests.support.tasks import RIGHT, SMALL_ONLY, kjudge
from tests.support.web import get

SLOPPY = "read a b; echo $(((a + b) % 10000))\n"
BIG = {"challenges/adder/PRIVATE/tests/big.in": "50000 1\n", "challenges/adder/PRIVATE/tests/big.res": "50001\n"}


def rejudge(server, challenge=None, team=None, first=1, last=None):
    return server.ask("preview_rejudge", challenge=challenge, team=team, first=first, last=last)


def test_a_team_or_some_rounds_and_the_deaths_that_follow(tmp_path):
    config = "grace_rounds = 0\n[schedule]\nrounds = 5\n[resources.oxygen]\nstart = 60\n"
    challenges = {"adder": adder({"challenge.toml": 'probes = "all"\nproduces = { oxygen = 50 }'})}
    with Server(make_contest(tmp_path / "contest", config, challenges=challenges)) as server:
        assert "nothing to rejudge" in dome(server.folder, "rejudge", "--rounds", "1", status=2)
        server.ask("start")
        for team in ("otters", "herons"):
            server.clone(team).push({"adder/src/add.sh": SLOPPY})
        for _ in range(4):
            server.ask("round")
        assert rejudge(server)["verdicts"] == []
        server.deploy(BIG)
        assert "a deploy since the preview" in dome(server.folder, "rejudge", "--apply", status=2)
        assert "between 1 and 5" in dome(server.folder, "rejudge", "--rounds", "4-9", status=2)
        assert "Did you mean otters?" in dome(server.folder, "rejudge", "--team", "oters", status=2)
        assert "dies in round 2" in dome(server.folder, "rejudge", "--team", "otters")
        assert "Dropped" in dome(server.folder, "rejudge", "--drop")
        assert server.ask("apply_rejudge") is None

        preview = rejudge(server, team="herons", first=2, last=2)
        assert preview["verdicts"] == [
            {"team": "herons", "challenge": "adder", "rounds": [2, 2], "from": "accepted", "to": "wrong answer"}
        ]
        server.kill()
        assert server.launch().ask("apply_rejudge") == preview
        assert [(row["score"], row["resources"]["oxygen"]) for row in server.standings().values()] == [
            (40, 60),
            (30, 10),
        ]
        assert [
            (row["round"], row["team"], row["gauges"]["oxygen"]["level"])
            for row in server.ledger("corrected/standings")
        ] == [(number, "herons", "10") for number in (2, 3, 4)]
        server.ask("round")
        assert [row["alive"] for row in server.standings().values()] == [True, False]

        # After the end, the organiser thinks better of that test.
        assert "since the contest is over" in server.deploy(dict.fromkeys(BIG))
        assert "lives, where it died in round 5" in dome(server.folder, "rejudge", "--rounds", "1-")
        server.ask("apply_rejudge")
        final = server.standings()
        assert [(row["score"], row["alive"]) for row in final.values()] == [(50, True), (50, True)]
        server.stop()
        git(server.state / "results.git", "update-ref", "refs/heads/main", "main~3")
        assert server.launch().standings() == final
    assert dome_json(server.folder, "verify", "--regrade")["problems"] == []


def test_penalties_first_solves_and_receipts_follow_and_a_judge_error_replaces_no_verdict(tmp_path):
    weak = kjudge({path: None for path in kjudge() if "large" in path})
    with Server(make_contest(tmp_path / "contest", 'rules = "icpc"\n', challenges={"sum": weak})) as server:
        server.ask("start")
        otters, herons = server.clone("otters"), server.clone("herons")
        otters.push({"sum/a.py": SMALL_ONLY})
        herons.push({"sum/a.py": RIGHT})
        server.ask("round")
        otters.push({"sum/a.py": RIGHT})
        herons.push({"sum/a.py": f"{SMALL_ONLY}if a > 100: print('boom')"})

        files = {f"challenges/sum/{path}": text for path, text in kjudge().items()}
        fragile = '#!/bin/sh\ngrep -q boom "$3" && exit 9\ncmp -s "$2" "$3" && echo 1 || echo 0\n'
        assert "touch 4 attempts of 2 teams, in rounds 1 to 2" in server.deploy(
            files | {"challenges/sum/compare": fragile}
        )
        assert list(rejudge(server)["judge_errors"]) == ["sum"]
        assert "judge errors in place of verdicts" in dome(server.folder, "rejudge", "--apply", status=2)
        assert server.ask("status")["not_judged"] == []

        server.deploy({"challenges/sum/compare": None})
        assert [(row["receipt"], row["to"]) for row in rejudge(server)["verdicts"]] == [
            (4, "wrong answer"),
            (1, "wrong answer"),
        ]
        server.ask("apply_rejudge")
        until(lambda: "FAIL " in get(f"{server.url}git/otters.git/receipts/1", server.login("otters"))[1])
        server.kill()
        server.launch().ask("round")
        assert [(team, row["penalty"]) for team, row in server.standings().items()] == [("herons", 0), ("otters", 20)]
        rows = json.loads(dome(server.folder, "export", "clics"))["rows"]
        assert [row["problems"][0]["num_judged"] for row in rows] == [1, 2]
    assert dome_json(server.folder, "verify")["ok"]


def test_a_preview_has_the_standings_that_the_attempts_of_the_open_round_give(tmp_path):
    weak = kjudge({path: None for path in kjudge() if "large" in path})
    with Server(make_contest(tmp_path / "contest", 'rules = "icpc"\n', challenges={"sum": weak})) as server:
        server.ask("start")
        server.clone("otters").push({"sum/a.py": SMALL_ONLY})
        server.clone("herons").push({"sum/a.py": RIGHT})
        server.deploy({f"challenges/sum/{path}": text for path, text in kjudge().items()})
        # The solve of herons lies outside this rejudge, and still puts them ahead.
        [change] = rejudge(server, team="otters")["standings"]
        assert (change["team"], change["from"]["score"], change["to"]["score"]) == ("otters", 1, 0)
        assert (change["from"]["rank"], change["to"]["rank"]) == (1, 2)
        assert "It changes 1 verdict and 1 standing." in dome(server.folder, "rejudge", "--apply")

        def table():
            return [(team["rank"], team["score"]) for team in server.ask("status")["teams"]]

        def salt_of_herons():
            with server.database() as db:
                return db.receipts.find_one({"team": "herons"})["replies"]["sum"]["salt"]

        assert table() == [(1, 1), (2, 0)]

        # The server stops after a rejudge has taken effect, and before the receipts have its verdicts.
        rejudge(server, team="herons")
        server.ask("apply_rejudge")
        until(salt_of_herons)
        with server.database() as db:
            db.receipts.update_one({"team": "herons"}, {"$set": {"replies.sum.salt": ""}})
        server.stop()
        server.launch()
        until(lambda: table() == [(1, 1), (2, 0)])
        until(salt_of_herons)


def test_where_teams_meet_all_are_rejudged_and_a_crash_leaves_all_of_it_or_none(tmp_path):
    folder = make_contest(tmp_path / "contest", 'rules = "points"\n', challenges={"game": highest("matches = 10")})
    with Server(folder) as server:
        server.ask("start")
        for team, number in (("otters", 1), ("herons", 5)):
            server.clone(team).push({"game/bot.sh": names(number)})
        server.ask("round")
        server.deploy({"contest.toml": 'title = "Test Dome"\nrules = "points"\n[challenges.game]\npoints = 1000'})
        # The board has had the new points since the deploy, and the rejudge takes them into the ledger.
        assert rejudge(server, team="otters")["standings"] == []
        with server.database() as db:
            old = {name: list(db[name].find()) for name in ("rounds", "status", "standings", "exhibits")}
        server.ask("apply_rejudge")
        assert server.ledger("standings")[0]["score"] == "1000"

        for is_in_effect, expected in ((True, "1000"), (False, "10")):
            with server.database() as db:
                for name, documents in old.items():
                    db[f"draft_{name}"].insert_many(db[name].find({"_id": {"$ne": 0}, "round": {"$ne": 0}}))
                    db[name].delete_many({})
                    db[name].insert_many(documents)
                db.draft_rejudge.insert_many(db.rejudges.find())
                if not is_in_effect:
                    db.rejudges.delete_many({})
            server.stop()
            # The site would show today's points either way.
            with server.launch().database() as db:
                assert [found["rows"]["herons"].split()[1] for found in db.standings.find({"round": 1})] == [expected]


def test_verify_finds_what_was_tampered_with(tmp_path):
    with Server(make_contest(tmp_path / "contest", "[schedule]\nrounds = 12\n")) as server:
        server.ask("start")
        server.clone("otters").push({"adder/src/add.sh": FIXED})
        server.ask("round")
        assert "Draws were not checked" in dome(server.folder, "verify")
        for _ in range(11):
            server.ask("round")
    git(tmp_path, "clone", "--quiet", server.state / "results.git", "copy")
    copy = tmp_path / "copy"
    tip = git(copy, "rev-parse", "HEAD")

    def problems(name, change, amend=True):
        git(copy, "reset", "--hard", "--quiet", tip)
        write(copy, {name: change((copy / name).read_text())})
        git(copy, "commit", "--all", "--quiet", "--amend", "--no-edit") if amend else commit_all(copy)
        return dome(tmp_path, "verify", copy, status=1)

    assert dome_json(tmp_path, "verify", copy)["draws"] == 12
    assert "the standings of otters do not follow" in problems(
        "standings.json", lambda text: text.replace('"120"', '"121"')
    )
    assert "recorded again" in problems("changes.json", lambda text: text.replace("[", "[{}"), amend=False)
    assert "not the one whose hash" in problems("seed.txt", lambda text: f"0{text}")
    assert "cannot be read" in problems("events.json", lambda text: "{")

    def rigged(text):
        found = json.loads(text)
        state = found["states"]["adder"]
        seed = round_seed((copy / "seed.txt").read_text().strip(), 12, "adder")
        state["drawn"] = [max(state["from"], key=lambda name: lot(seed, name))]
        return json.dumps(found)

    assert "by the seed, adder should have drawn" in problems("round.json", rigged)
    assert "is not a ledger" in dome(tmp_path, "verify", server.folder, status=2)
