"""Ids, bounds, sources as text, and which round's verdict is whose."""

import math
import re
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import pytest

from pipeline.kinds.evidence import KEPT_FAILURES, MOST_TESTS, evidence_of
from pipeline.model.documents import encode
from pipeline.model.excerpts import Excerpt
from pipeline.model.outcomes import Audience, CaseResult, Detail, Outcome, Printed, Verdict
from pipeline.model.records import MAIN, Clock, Receipt, Reply, Status, Tally
from pipeline.model.submissions import Counting, Submission, submission_id
from pipeline.rules.submissions import Pushed, Rounds, by_rounds
from pipeline.submissions import sources
from pipeline.views.submissions import for_its_team
from tests.support.judging import tree


def push(number, in_round):
    return Receipt(number, "otters", MAIN, f"c{number}", "", float(number), in_round, 0.0, 0)


def test_an_id_is_valid_in_clics_whatever_the_challenge_is_called():
    ids = {submission_id(999_999_999, name) for name in ("a" * 26, "a" * 27, "a" * 63 + "b", "a" * 64)}
    assert len(ids) == 4
    assert all(re.fullmatch(r"\w([\w.-]{0,34}[\w-])?", each) for each in ids)


def test_odd_files_are_named_for_what_they_are_and_never_read_whole():
    huge = "\u00e9".encode().rjust(sources.MOST_OF_A_FILE + 1, b"x") * 2
    entry = tree({"a.bin": b"\x7fELF\0", "b.c": b"// caf\xe9\n", "c.txt": huge, "d\udcff": b""})
    assert [(f.path, f.encoding, f.content.text[-8:], f.content.is_cut) for f in sources.files_of(entry)] == [
        ("a.bin", "binary", "", True),
        ("b.c", "other", "caf\\xe9\n", False),
        ("c.txt", "utf-8", "x" * 8, True),
        ("d\\udcff", "utf-8", "", False),
    ]
    found = sources.differences(tree({"b.c": b"// cafe\n"}), entry)
    assert [(each.omitted, each.lines) for each in found] == [
        ("binary", ()),
        ("", ("@@ -1 +1 @@", "-// cafe", "+// caf\\xe9")),
        ("too_large", ()),
        ("", ()),
    ]
    many = tree({f"{n}.txt": huge for n in range(20)})
    assert sum(len(file.content.text) for file in sources.files_of(many)) <= sources.MOST_OF_AN_ENTRY


def test_evidence_is_bounded_keeps_the_first_failures_and_is_never_stored_with_its_outcome():
    failing = CaseResult("bad", Verdict.WRONG_ANSWER, printed=Printed(message="hidden"))
    evidence = evidence_of(Excerpt(), [CaseResult("good", Verdict.ACCEPTED)] * (MOST_TESTS + 9) + [failing] * 9)
    assert evidence.tests[MOST_TESTS:] == (failing,) * KEPT_FAILURES + (replace(failing, printed=None),) * 4
    assert "hidden" not in repr(encode(Reply(Outcome(Verdict.WRONG_ANSWER, evidence=evidence))))


@pytest.mark.parametrize(
    ("rounds", "statuses", "due", "expected"),
    [
        # The last push of round 2 brings back the entry of round 1, so the status stays.
        ([1, 2, 2], {1: 1}, math.inf, ["counted", "replaced", "counted"]),
        # A late push takes nothing from one of the same round that was in time, unless it earns more.
        ([1, 1], {1: 1}, 1.5, ["counted", "late"]),
        ([1, 2], {1: 1, 2: 2}, 1.5, ["counted", "counted"]),
        # The starter's verdict is no submission's.
        ([3], {1: 0}, math.inf, ["waiting"]),
    ],
)
def test_a_round_gives_its_verdict_to_the_submission_that_it_judged(rounds, statuses, due, expected):
    pushes = [push(number, each) for number, each in enumerate(rounds, 1)]
    tally = Tally(Verdict.WRONG_ANSWER, Fraction(0))
    made = [Status("otters", "adder", number, f"c{receipt}", "", tally) for number, receipt in statuses.items()]
    found = list(
        by_rounds(
            [Pushed(each, Verdict.ACCEPTED) for each in pushes], Rounds(made, pushes, 2, 9.0, True, lambda _: due, True)
        )
    )
    assert [each.counting for each in found] == expected
    assert [each.verdict for each in found] == [
        "wrong_answer" if each == "counted" else "passed_public" for each in expected
    ]


def test_a_team_sees_nothing_that_is_the_jurys_nor_how_it_fared_against_rivals_in_a_freeze():
    details = Detail(Audience.TEAM, ("for the team",)), Detail(Audience.JURY, ("for the jury",))
    reply = Reply(Outcome(Verdict.ACCEPTED, Fraction(1), "it plays", details=details))
    won = Submission(push(1, 2), "game", Verdict.ACCEPTED, Counting.COUNTED, Fraction(1), 2, None, reply)
    lost = replace(won, verdict=Verdict.PARTIAL, fraction=Fraction(1, 4))
    spec = SimpleNamespace(challenges=[SimpleNamespace(name="game", has_rivals=True)])
    assert for_its_team(won, spec, Clock(freeze=1)) == for_its_team(lost, spec, Clock(freeze=1))
    own = for_its_team(lost, spec, Clock())
    assert (own.verdict, own.summary, own.lines) == ("partial", "it plays", ("for the team",))
