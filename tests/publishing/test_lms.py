"""An LMS's export is a roster as it is saved, and gets the marks back with nothing else changed."""

from dataclasses import replace
from fractions import Fraction

import pytest

from pipeline.contest.teams import read_roster
from pipeline.model.errors import BadInput
from pipeline.model.marks import Mark, Marks, TeamMarks
from pipeline.model.spec import Challenge
from pipeline.publishing.lms_gradebook import LmsGradebook
from tests.support.commands import dome
from tests.support.contests import commit_all, make_contest
from tests.support.servers import Server
from tests.support.tasks import RIGHT, kjudge
from tests.support.web import get

CANVAS = (
    "\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Essay (87),Week 1 (88),Week 2 (89),Final Score (2027)\r\n"
    ",,,,,,Manual Posting,,\r\n"
    "    Points Possible,,,,,10.00,20.00,100.00,(read only)\r\n"
    '"Élève, Un",101,007,un@example.org,A,9.00,,,90.00\r\n'
    '"Student, Two",102,008,two,"A and B",EX,3.00,,\r\n'
    '"Student, Three",103,009,three,B,,EX,,\r\n'
    '"Student, Test",999,,4c96f8dbf95063694a3d07b5f26dd8587cba9abb,A,,,,\r\n'
)
MOODLE = (
    '"First name","Last name","ID number",Institution,"Email address","Assignment: Week 1 (Real)",'
    '"Assignment: Week 1 (Percentage)","Assignment: Week 1 (Feedback)","Course total (Real)",'
    '"Last downloaded from this course"\n'
    'Un,Élève,2027/7,,un@example.org,-,-,"Late, but\nexcused.",-,1799000000\n'
    "Two,Student,,,student.two@example.org,10.00,100 %,,10.00,1799000000"
)
WEEK = Challenge("week-1", "Sums", "", "", Fraction(10), {})


def roster(text):
    return {row.team.id: row.team.name for row in read_roster(text.encode(), "teams.csv", ())}


def team(team_id, name, *others, mark=None):
    return TeamMarks(team_id, name, others, {"week-1": mark or Mark(Fraction(5)), "other": Mark(Fraction(1))})


def fill(text, *teams, challenges=(WEEK,), **chosen):
    return LmsGradebook.read(text.encode(), "lms.csv").fill(Marks(challenges, teams), chosen)


@pytest.mark.parametrize(
    "text", [CANVAS, CANVAS.replace("Student,ID", "name,ID"), CANVAS.replace(",", ";").replace("; ", ", ")]
)
def test_canvas_gives_its_students_alone(text):
    assert roster(text) == {"101": "Élève, Un", "102": "Student, Two", "103": "Student, Three"}


def test_each_export_of_moodle_is_a_roster():
    assert roster(MOODLE) == {"2027-7": "Un Élève", "student-two": "Two Student"}
    assert roster("\ufeffFirst name,Surname,Email address,Groups\nUn,Élève,un@example.org,A\n") == {"un": "Un Élève"}
    french = "Prénom;Nom de famille;Numéro d\u2019identification;Devoir : TP (Brut)\nUn;Élève;7;8,50\n"
    [row] = read_roster(french.encode(), "teams.csv", ())
    assert (row.team.id, list(row.others)) == ("7", ["Prénom", "Nom de famille", "Numéro d\u2019identification"])


def test_a_file_with_its_own_names_keeps_its_ids():
    assert roster("name,First name,Last name,ID number\nOtters,Un,Élève,7\n") == {"otters": "Otters"}
    assert roster("Student,ID,SIS Login ID,Section,Team\n,,,,Guests\n") == {"guests": "Guests"}
    assert roster("Sorted by: name\nname\nOtters: A\n") == {"otters-a": "Otters: A"}


def test_canvas_gets_scaled_marks_and_keeps_every_other_byte():
    teams = team("101", "Élève, Un", mark=Mark(Fraction(20, 3))), team("x", "Two Student", "8"), team("103", "Three")
    filled = fill(CANVAS, *teams, team("104", "Four"))
    assert filled.content.decode() == CANVAS.replace("9.00,,,", "9.00,13.33,,").replace("EX,3.00", "EX,10.00")
    assert filled.done == ['week-1: 2 marks in "Week 1 (88)", scaled from 10 to 20. 1 took the place of another.']
    assert filled.left_out == ["Four (104): not in lms.csv.", "Three (103), week-1: the gradebook says EX."]


def test_moodle_gets_comments_as_text_and_only_once():
    un = team("group", "Otters", "UN@example.org", mark=Mark(Fraction(7), ('Good "names" (+2)',)))
    two = team("b", "Herons", "student.two@example.org", mark=Mark(Fraction(10), ("=1+1 (+0)",)))
    once = fill(MOODLE, un, two).content.decode()
    expected = MOODLE.replace("org,-,", "org,7.00,").replace("excused.", 'excused. Good ""names"" (+2)')
    assert once == expected.replace("%,,", "%,'=1+1 (+0),")
    assert fill(once, un, two).content.decode() == once


def test_a_number_that_is_somebody_elses_gets_no_mark():
    twins = team("a", "Three Student", "009"), team("b", "Student", "three")
    filled = fill(CANVAS, team("101", "Otters"), team("102", "Two"), *twins)
    assert filled.content.decode() == CANVAS.replace("EX,3.00", "EX,10.00")
    assert filled.left_out[:2] == [
        "Élève, Un, in row 4 of lms.csv: 101 belongs to Otters in the teams file.",
        "Student, Three, in row 6 of lms.csv: this could be a or b.",
    ]


def test_a_newcomer_does_not_get_the_mark_of_a_namesake_who_has_that_number():
    namesake, renamed = team("7", "Student, Four", "0103", "four"), team("102", "Deux", "008", "two")
    filled = fill(CANVAS.replace(",EX,,", ",,,"), namesake, renamed)
    assert filled.content.decode() == CANVAS.replace(",EX,,", ",,,").replace("EX,3.00", "EX,10.00")
    assert "Student, Three, in row 6 of lms.csv: 103 belongs to Student, Four in the teams file." in filled.left_out


def test_only_the_teacher_sends_marks_to_a_quiz_or_by_a_heading():
    un, quiz = team("un", "Un", "un@example.org"), MOODLE.replace("Assignment:", "Quiz:")
    for text in (quiz, CANVAS.replace("Week 1 (88)", "Week (1)")):
        with pytest.raises(BadInput, match="Pair them"):
            fill(text, un)
    for title in ("Quiz: Week 1", "Quiz: Week 1 (Real)"):
        assert "org,5.00," in fill(quiz, un, **{"week-1": title}).content.decode()


def test_columns_are_never_guessed():
    un, other = team("101", "Un"), replace(WEEK, name="other", title="Week 1")
    with pytest.raises(BadInput, match="week-1 and other would both go into"):
        fill(CANVAS, un, challenges=(WEEK, other))
    assert ",9.00,10.00,10.00," in fill(CANVAS, un, challenges=(WEEK, other), other="week 2").content.decode()
    with pytest.raises(BadInput, match=r"could be Week 1 \(88\), Week 1 \(89\)"):
        fill(CANVAS.replace("Week 2", "Week 1"), un)
    with pytest.raises(BadInput, match=r"It has: Essay, Week 11, Week 2\. Pair them"):
        fill(CANVAS.replace("Week 1", "Week 11"), un)
    with pytest.raises(BadInput, match="no column of marks"):
        fill("First name,Last name,Email address\n", un)


def test_a_course_goes_from_canvas_and_back(tmp_path):
    config = 'rules = "points"\n[schedule]\nrounds = 1\nround_length = "1h"\n'
    folder, book, out = tmp_path / "course", tmp_path / "Grades.csv", tmp_path / "marks.csv"
    book.write_bytes(CANVAS.encode())
    make_contest(folder, config, challenges={"week-2": kjudge()})
    (folder / "teams.csv").write_bytes(CANVAS.encode())
    with Server(commit_all(folder)) as server:
        server.ask("start")
        server.clone("101").push({"week-2/a.py": RIGHT})
        dome(folder, "grant", "102", "week-2=4.5", "--reason", "A good plan: <on paper>.")
        assert "2 marks" in dome(folder, "export", "csv", out, "--into", book)
        expected = CANVAS.replace("9.00,,,", "9.00,,100.00,").replace("3.00,,", "3.00,4.50,")
        assert out.read_bytes().decode() == expected
        assert "week-2: A good plan: <on paper>. (+4.5)" in dome(folder, "export", "csv")
        _, page = get(f"{server.url}me/", server.login("102"))
        card = page.partition('id="challenge-week-2"')[2].partition("</li>")[0]
        assert "+4.5" in card and "A good plan: &lt;on paper&gt;." in card
        server.ask("round")
        assert len(server.standings()) == 3 and not server.standings().keys() & {"101", "102", "103"}
        assert "Élève" not in get(server.url)[1]
    dome(folder, "export", "csv", out, "--into", book)
    assert out.read_bytes().decode() == expected.replace("B,,EX,,", "B,,EX,0.00,")
