"""The jury's pages and their forms, as a browser would send them."""

import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline.model.errors import BadInput
from pipeline.model.excerpts import Excerpt
from pipeline.model.outcomes import CaseResult, Printed, Verdict
from pipeline.model.submissions import TestRecord as OneTest
from pipeline.views.desk import sheet
from pipeline.views.desk_evidence import first_difference
from tests.support.commands import git, until
from tests.support.contests import commit_all, make_contest, write
from tests.support.servers import Server
from tests.support.tasks import RIGHT, SMALL_ONLY, kjudge, package
from tests.support.web import request, session, words

SMALL_TEST = {"in": "8 1\n", "out": "9\n"}
STALE = "has changed since your page showed it"


class Desk:
    def __init__(self, server):
        self._url, self._headers = f"{server.url}jury/", session(server, server.login("_jury"))

    def page(self, path):
        return request(self._url + path, headers=self._headers).text

    def form(self, path, name):
        """Reads a form now, and returns what sends it, with the notice or the refusal that follows."""
        source = re.search(rf'<form method="post" id="form-{name}".*?</form>', self.page(path), re.DOTALL)[0]
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', source))

        def send(**fields):
            status, text, _ = request(self._url + path, None, "POST", hidden | fields, self._headers)
            assert status in (303, 400), text
            said = re.search(r'id="(?:done|refusal)"[^>]*>(.*?)</p>', self.page(path) if status == 303 else text, re.S)
            return words(said[1]) if said else "done"

        return send

    def until(self, path, text):
        until(lambda: text in words(self.page(path)))


def contest(tmp_path):
    task = kjudge({"challenge.toml": "due = 2099-01-01T00:00:00Z"})
    return Server(make_contest(tmp_path / "contest", 'rules = "points"\n', challenges={"sum": task}))


def logged(server, kind):
    return [row["text"] for row in server.ask("log") if row["type"] == kind]


def test_a_form_acts_once_and_only_on_what_its_page_showed(tmp_path):
    with contest(tmp_path) as server:
        desk = Desk(server)
        commit_all(write(server.folder, {"README.md": "Not deployed."}))
        assert "HEAD has commits that the server does not run" in desk.form("desk", "start")()
        server.deploy({})
        assert desk.form("desk", "start")() == "The contest has started."

        close = desk.form("desk", "round-1")
        with ThreadPoolExecutor() as pool:
            assert STALE not in "".join(pool.map(lambda _: close(), range(3)))
        close, extend = desk.form("desk", "round-2"), desk.form("desk", "extend-2")
        assert '"10" is no duration' in extend(duration="10")
        server.ask("round")
        assert STALE in close() and STALE in extend(duration="10m")
        with pytest.raises(BadInput, match="Round 2 is not open any more"):
            server.ask("round", number=2)
        desk.form("desk", "extend-3")(duration="10m")
        assert [server.ask("status")[key] for key in ("open_round", "extension")] == [3, 600]

        pause = desk.form("desk", "pause")
        pause(message="Fire drill")
        desk.form("desk", "resume")()
        pause(message="Fire drill")
        assert not server.ask("status")["paused"] and logged(server, "pause") == [
            "The jury paused the contest. Fire drill"
        ]

        clone = server.clone("otters")
        git(clone.folder, "tag", "-m", "Is 0 allowed?", "ask-1")
        clone.push(ref="ask-1")
        first, second = (desk.form("questions", "answer-1") for _ in range(2))
        first(text="Yes.")
        assert STALE in second(text="No.")
        desk.form("questions", "answer-1")(text="Yes, always.", act="answer_all")
        assert logged(server, "answer") == ['Question 1: "Is 0 allowed?" The answer: Yes.']
        assert logged(server, "announcement") == ['A team asked: "Is 0 allowed?" The answer: Yes, always.']

        grant = desk.form("teams/otters", "grant")
        for reason in ("A bug report", "A bug report", "Said in other words"):
            said = grant(what="challenges/sum", amount="2.5", reason=reason)
        assert STALE in said and server.ask("status")["teams"][0]["score"] == 2.5
        assert "2.5 / 100" in words(desk.page("teams/otters"))
        assert "Due: sum 2099-01-0" in desk.form("teams/otters", "extend")(duration="2d", challenge="sum")
        desk.form("teams/otters", "disqualify")(reason="Copying")
        assert "Herons" not in words(desk.page("teams?only=disqualified")) and "Copying" in desk.page("log?team=Otters")
        desk.form("teams/otters", "reinstate")(reason="A mistake")
        assert "No team matches" in desk.page("teams?only=disqualified")
        assert "Did you mean otters?" in desk.page("submissions?team=oters")


def test_a_rejudge_is_applied_only_as_it_was_shown(tmp_path):
    with contest(tmp_path) as server:
        server.ask("start")
        server.clone("otters").push({"sum/a.py": SMALL_ONLY})
        server.clone("herons").push({"sum/a.py": RIGHT})
        desk = Desk(server)
        assert "1-sum" not in desk.page("submissions?verdict=accepted") and "1-sum" in desk.page("submissions")
        small = {f"challenges/sum/tests/large/{n}.{end}": text for n in "12" for end, text in SMALL_TEST.items()}
        server.deploy(small)
        assert "names no rounds" in desk.form("rejudge", "preview")(rounds="first")
        desk.form("submissions/1-sum", "run")(test="large/1")
        desk.until("submissions/1-sum", "Run again large/1 wrong answer")
        desk.form("rejudge", "preview")(team="Herons")
        desk.until("rejudge", "Verdicts that change 0")
        apply, drop = desk.form("rejudge", "apply"), desk.form("rejudge", "drop")

        # Another judge previews something else, in a terminal.
        server.ask("preview_rejudge", challenge="sum", team=None, first=1, last=None)
        assert "replaced since" in drop() and "replaced since" in apply()
        assert re.search(r"Otters 1-sum partial \(\d+%\) accepted", words(desk.page("rejudge")))
        apply = desk.form("rejudge", "apply")
        apply(), apply()
        desk.until("rejudge", "That changed 1 verdict")
        assert len(logged(server, "rejudge")) == 1 and "1-sum" in desk.page("submissions?verdict=accepted")
        assert "Run again large/1 wrong answer" not in words(desk.page("submissions/1-sum"))

        ignore = desk.form("submissions/1-sum", "ignore")
        desk.form("submissions/1-sum", "overrule")(verdict="time_limit", reason="<b>Too slow</b>")
        assert STALE in ignore(reason="Sent by mistake")
        assert html.escape("<b>Too slow</b>") in desk.page("submissions/1-sum")
        assert "time limit 0 points by the jury" in words(desk.page("submissions"))
        desk.form("submissions/1-sum", "undo")(reason="It was fast enough")
        assert [team["score"] for team in server.ask("status")["teams"]] == [100, 100]


def test_the_tests_that_a_judging_left_out_are_counted_and_can_be_run(tmp_path):
    with Server(make_contest(tmp_path / "contest", 'rules = "icpc"\n', challenges={"sum": package()})) as server:
        server.ask("start")
        clone, desk = server.clone("otters"), Desk(server)
        clone.push({"sum/a.py": SMALL_ONLY})
        clone.push({"sum/a.py": f"{RIGHT}# A try."}, ref="HEAD:try")
        clone.push({"sum/a.py": RIGHT})
        desk.until("submissions/1-sum", "1 of 5 passed · 3 not run")
        desk.form("submissions/1-sum", "run")(test="secret/small/2")
        desk.until("submissions/1-sum", "Run again secret/small/2 accepted")
        desk.until("submissions/2-sum", "1 of 1 passed")
        desk.until("submissions/3-sum", "5 of 5 passed")


def test_a_slow_preview_holds_up_nothing_and_a_contest_by_duration_has_no_rounds(tmp_path):
    task = kjudge({"challenge.toml": '[limits]\ntime = "5m"'})
    config = 'rules = "icpc"\n[schedule]\nduration = "5h"\nfreeze = "1h"\n'
    with Server(make_contest(tmp_path / "contest", config, challenges={"sum": task})) as server:
        desk = Desk(server)

        def read_all(*more):
            for path in ("desk", "submissions", "questions", "teams", "teams/otters", "rejudge", "log", *more):
                text = words(desk.page(path))
                assert "Jury's board" in text and not re.search(r"\brounds?\b", text, re.IGNORECASE), path

        read_all()
        server.ask("start")
        server.clone("otters").push({"sum/a.py": f"{RIGHT}if a == 8: __import__('time').sleep(999)"})
        server.deploy({f"challenges/sum/tests/large/1.{end}": text for end, text in SMALL_TEST.items()})
        assert desk.form("rejudge", "preview")(challenge="A") == "The preview has begun."
        assert "A rejudge is under way" in desk.form("rejudge", "preview")(team="otters")
        until(lambda: re.search(r"\b50% [1-9]\d* jobs? done", words(desk.page("rejudge"))))
        read_all("submissions/1-sum")
        assert "The preview is stopped" in desk.form("rejudge", "stop")()
        until(lambda: not server.ask("status")["backlog"])
        assert "No preview waits" in desk.page("rejudge")

        server.ask("round")
        for rounds, is_narrow in (("2", True), ("", False)):
            desk.form("rejudge", "preview")(team="herons", rounds=rounds)
            desk.until("rejudge", "Verdicts that change 0")
            assert ("leaves out part of the contest" in desk.page("rejudge")) is is_narrow

        desk.form("desk", "freeze")()
        assert desk.form("desk", "end-0")().startswith(("Closed", "Closing"))
        desk.until("desk", "You may show the reveal first")
        read_all("submissions/1-sum")
        desk.form("desk", "thaw")()
        assert server.standings()["otters"]["score"] == 1 and server.ask("status")["frozen_after"] is None


@pytest.mark.parametrize(
    ("output", "is_cut", "line"),
    [("1\n3\n", False, 2), ("1 \r\n2\n\n", False, None), ("1\n", False, 2), ("1\n2\n3", False, 3), ("1\n", True, None)],
)
def test_the_first_difference_is_never_one_of_spaces_or_of_a_cut(output, is_cut, line):
    result = CaseResult("1", Verdict.WRONG_ANSWER, printed=Printed(Excerpt(output, 9, is_cut)))
    assert first_difference(OneTest(result, None, Excerpt("1\n2\n", 4))) == line


@pytest.mark.parametrize(("typed", "rows"), [("", [0, 1]), ("2", [2, 3]), ("99", [4]), ("-1", [0, 1]), ("²", [0, 1])])
def test_any_page_number_gives_a_page(typed, rows):
    assert list(sheet(range(5), {"page": typed}, size=2).rows) == rows
