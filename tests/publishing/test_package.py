"""`dome export package`: a reader that knows only CLICS must come to our ranking."""

import json
import re
from dataclasses import replace
from fractions import Fraction

import pytest

from pipeline.contest.config import read_config
from pipeline.model.errors import BadInput
from pipeline.model.records import MAIN, Clock, Event, Receipt
from pipeline.model.spec import Policy
from pipeline.views import clics, package_limits
from pipeline.views.package_times import times_of
from tests.support.boards import START, Game, spec_of
from tests.support.clics import Feed, seconds
from tests.support.commands import dome, git
from tests.support.contests import commit_all, make_contest, write
from tests.support.servers import Server
from tests.support.tasks import BOOM, CHECKER, LARGE_ONLY, RIGHT, SMALL_ONLY, WRONG, kjudge

LONG = "a-task-whose-name-is-too-long-for-a-clics-id"
TEAMS = """name,category,University,email
Otters,First year,Łódź Tech,otter@example.org
Herons,First year,,
Moths,Open,Łódź Tech,
Lynxes,Open,,
Ravens,,,
Yaks,guest,,
Foxes,Open,,
"""
LARGE_TEST = {"tests/large/1.in": "7001 1\n", "tests/large/1.out": "7002\n"}
SCHEDULE = '[schedule]\nrounds = 2\nround_length = "2h"\n'


def export(server, name, *options):
    said = dome(server.folder, "export", "package", folder := server.folder.parent / name, *options)
    return Feed(folder), said


def ours(rows):
    return {team: (row["rank"], row["score"], row["penalty"]) for team, row in rows.items() if row["rank"]}


def let_pass(server, minutes):
    """Moves the contest's clock on, as if it had started that much earlier."""
    with server.database() as db:
        db.contest.update_one({}, {"$inc": {"clock.origin": -60 * minutes}})
    server.stop()
    server.launch()


def test_the_feed_alone_gives_the_ranking_of_an_eventful_icpc_contest(tmp_path):
    weak = {path: text for path, text in kjudge().items() if "large" not in path}
    tasks = {"sum": kjudge({"compare": CHECKER}), LONG: weak}
    folder = make_contest(tmp_path / "contest", f'rules = "icpc"\n{SCHEDULE}', challenges=tasks)
    with Server(commit_all(write(folder, {"teams.csv": TEAMS}))) as server:
        assert "has not started" in dome(folder, "export", "package", tmp_path / "early", status=2)
        server.ask("start")
        clones = {team: server.clone(team) for team in ("otters", "herons", "moths", "lynxes", "yaks", "foxes")}

        def submit(team, task, source):
            clones[team].push({f"{task}/a.py": source})

        submit("yaks", "sum", RIGHT)
        submit("foxes", "sum", RIGHT)
        for source in (WRONG, "def (", SMALL_ONLY, RIGHT, f"{WRONG}# After the solve.\n"):
            submit("otters", "sum", source)
        submit("moths", LONG, SMALL_ONLY)
        clones["moths"].push({"sum/a.py": RIGHT}, "HEAD:try")
        git(clones["moths"].folder, "reset", "--hard", "HEAD^")
        server.ask("round")
        server.deploy({f"challenges/{LONG}/{path}": text for path, text in LARGE_TEST.items()})
        server.ask("preview_rejudge", challenge=LONG, team=None, first=1, last=None)
        server.ask("apply_rejudge")
        server.ask("disqualify", team="foxes", reason="Shared a solution.")

        let_pass(server, 30)
        server.ask("pause")
        submit("moths", "sum", RIGHT)
        submit("lynxes", "sum", RIGHT)
        server.ask("resume")
        server.ask("freeze")
        submit("herons", "sum", WRONG)
        submit("herons", "sum", LARGE_ONLY)
        submit("herons", LONG, RIGHT)
        submit("herons", "sum", BOOM)
        server.ask("pause")
        submit("otters", LONG, RIGHT)
        server.ask("round")

        assert "Nothing was written" in dome(folder, "export", "package", tmp_path / "refused", status=1)
        assert not (tmp_path / "refused").exists()
        pending, said = export(server, "pending", "--now")
        assert "--test" in said and "judge error" in said
        assert pending.verdicts("herons") == ["WA", "WA", "AC", None]
        assert pending.state["ended"] and not pending.state["finalized"]
        assert pending.ranking(is_frozen=True) == ours(server.standings())
        assert pending.ranking(is_frozen=True)["herons"] == (4, 0, 0)

        ignored, overruled, _, unjudged = (
            name for name, each in pending.objects["submissions"].items() if each["team_id"] == "herons"
        )
        server.ask("overrule", submission=ignored, ignore=True, reason="The statement was wrong.")
        server.ask("overrule", submission=overruled, verdict="time_limit", reason="It ran too long.")
        server.ask("overrule", submission=unjudged, verdict="accepted", reason="Read by the jury.")
        final, said = export(server, "final")
        assert "keep it to the jury" in said and "--test" not in said
        assert [name for name, time in final.state.items() if time] == ["started", "frozen", "ended", "finalized"]
        assert "new or empty folder" in dome(folder, "export", "package", final.folder, status=2)
        server.ask("thaw")
        standings = ours(server.standings())

    # The package comes back in, to a contest that has its tasks.
    dome(tmp_path, "init", again := tmp_path / "again")
    write(again / "challenges/sum", kjudge())
    assert "no tests for a-task" in dome(again, "import", final.folder)
    config = read_config((again / "contest.toml").read_bytes())
    assert (config.title, config.rules, config.challenges["sum"]["label"]) == ("Test Dome", "icpc", "B")
    teams = {team["id"]: team for team in json.loads((again / "teams.json").read_text())}
    assert teams["otters"] == {"id": "otters", "name": "Otters", "category": "First year", "organization": "Łódź Tech"}
    assert [team for team, row in teams.items() if row.get("category") == "guest"] == ["yaks", "foxes"]

    assert final.ranking() == standings
    ranks = {team: rank for team, (rank, _, _) in standings.items()}
    assert ranks == {"otters": 1, "herons": 2, "moths": 3, "lynxes": 3, "ravens": 5}
    assert {row["team_id"]: row["rank"] for row in final.file("scoreboard")["rows"]} == ranks
    assert final.verdicts("otters") == ["WA", "CE", "WA", "AC", "WA", "AC"]
    assert final.verdicts("moths") == ["WA", "AC"]
    assert final.verdicts("herons") == ["TLE", "AC", "AC"]
    assert final.source(unjudged) == {"a.py": BOOM}
    assert {each["language_id"] for each in final.objects["submissions"].values()} == {"python3"}
    assert [(each["label"], each["test_data_count"]) for each in final.file("problems")] == [("A", 4), ("B", 5)]
    assert [(each["citation"].split()[0], sorted(each["team_ids"])) for each in final.file("awards")] == [
        ("Winner", ["otters"]),
        ("Winner", ["otters"]),
        ("Winner", ["lynxes", "moths"]),
        ("First", ["herons"]),
        ("First", ["otters"]),
    ]
    assert [each["name"] for each in final.file("organizations")] == ["Łódź Tech"]
    assert final.objects["teams"]["foxes"]["group_ids"] == []
    assert "example.org" not in (final.folder / "event-feed.ndjson").read_text()

    stopped, _ = export(server, "stopped")
    assert stopped.state["thawed"] and stopped.state["end_of_updates"]
    assert stopped.objects | {"state": None} == final.objects | {"state": None}


def test_points_are_scores_and_aliases_are_what_is_displayed(tmp_path):
    config = f'rules = "points"\nnames = "aliases"\n{SCHEDULE}[challenges.sum]\ncount = "groups"\n'
    folder = make_contest(tmp_path / "contest", config, challenges={"sum": kjudge()})
    with Server(commit_all(write(folder, {"teams.csv": TEAMS}))) as server:
        server.ask("start")
        otters, herons = server.clone("otters"), server.clone("herons")
        for source in (SMALL_ONLY, "print(0)", LARGE_ONLY):
            otters.push({"sum/a.py": source})
        herons.push({"sum/a.py": LARGE_ONLY})
        herons.push({"sum/a.py": None, "sum/café\\x.cobol": "DISPLAY 3."})
        feed, _ = export(server, "contest/package")
        assert git(folder, "status", "--porcelain") == ""
        server.ask("grant", team="herons", amounts={"points": "5"}, reason="For style.")
        assert "a grant or a head start moves herons" in dome(folder, "export", "package", tmp_path / "no", status=2)
        aliases = {row["name"] for row in server.standings().values()}

    ranking = feed.ranking()
    rows = feed.file("scoreboard")["rows"]
    assert ranking == {row["team_id"]: (row["rank"], row["score"]["score"], 0) for row in rows}
    assert ranking["otters"][1] == feed.objects["problems"]["sum"]["max_score"] > ranking["herons"][1] > 0
    assert (feed.verdicts("otters"), feed.verdicts("herons")) == (["AC", "WA", "AC"], ["AC", "CE"])
    assert feed.source("5-sum") == {"café_x.cobol": "DISPLAY 3."}
    assert {each["display_name"] for each in feed.file("teams")} == aliases
    assert (feed.objects["teams"]["otters"]["name"], feed.file("organizations")) == ("Otters", [])
    assert seconds(feed.contest["duration"]) == 4 * 3600 and not feed.state["ended"]


def with_policy(spec, policy):
    return replace(spec, challenges=tuple(replace(each, policy=policy) for each in spec.challenges))


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        (spec_of("dome"), "add up rounds"),
        (with_policy(spec_of("points"), None), "only tasks"),
        (with_policy(spec_of("points"), Policy("last", "none", None, 0)), "the best attempt"),
        (spec_of("icpc").continuing(spec_of("points")), "rounds minutes down"),
    ],
)
def test_settings_that_the_format_cannot_hold_are_refused(spec, reason):
    with pytest.raises(BadInput, match=reason):
        package_limits.require_fit_settings(spec, Clock(round=1))


def test_a_tie_in_points_that_a_reader_would_reverse_is_refused():
    game = Game(with_policy(spec_of("points"), Policy("best", "icpc", None, 0)))
    game.settle({("t0", "oxygen"): 0}).settle({("t0", "oxygen"): Fraction(1)})
    package_limits.require_fit_standings(game.board())
    game.settle({("t1", "oxygen"): Fraction(1)})
    with pytest.raises(BadInput, match="would put t0 above t1"):
        package_limits.require_fit_standings(game.board())


@pytest.mark.parametrize(
    ("events", "pushes", "freeze"),
    [
        ({100: "pause", 130: "resume"}, {}, 170),
        ({100: "pause", 130: "resume"}, {110: 100, 210: 180}, 170),
        ({190: "pause", 230: "resume"}, {195: 190, 210: 190}, 190),
        ({160: "downtime"}, {50: 50, 210: 110}, 110),
    ],
)
def test_the_freeze_is_in_contest_time_and_shows_no_hidden_push(events, pushes, freeze):
    """Events and pushes are by their seconds since the start, and a push has its contest time."""
    game = Game(spec_of("icpc", rounds=1))
    happened = tuple(Event(kind, START + at, "") for at, kind in sorted({0: "start", 200: "freeze", **events}.items()))
    clock = replace(game.clock, origin=START, events=happened, freeze=0, freeze_receipt=200)
    receipts = [Receipt(at, "t0", MAIN, "", "", START + at, 1, elapsed, 0) for at, elapsed in pushes.items()]
    times = times_of(game.board(), clock, game.history, receipts, is_whole=True)
    assert times.duration - times.freeze_duration == freeze


def test_any_names_become_distinct_ids():
    names = ["Year 1", "Year-1", "一年生", "二年生", "_ranked", "-", "a.", "x" * 40, "x" * 41]
    ids = {clics.identifier(name, prefix) for name in names for prefix in ("", "first-to-solve-")}
    assert len(ids) == 2 * len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,35}", each) for each in ids)
