import base64

import pytest

from pipeline.contest.teams import read_roster, read_teams
from pipeline.model.errors import BadInput

EXPECTED = [("otters", "Otters"), ("silly-cones", "Silly Cônes")]


def read(content, name="teams.csv"):
    return read_teams(content if isinstance(content, bytes) else content.encode(), name, ["oxygen"])


@pytest.mark.parametrize(
    "text",
    [
        "name\nOtters\nSilly Cônes",
        "\ufeffName\r\nOtters\r\n\r\nSilly Co\u0302nes \r\n",
        "Name,E-mail,Team\nfirst,a@b,Otters\nsecond,c@d,Silly Cônes",
        "name\rOtters\rSilly Cônes\r",
        "Teams, 2027;;\n;;\nID;Team name;E-mail\n;Otters;a,b\n;Silly\u00a0Cônes;\n;;\n",
        'category\tname\nfirst year\tOtters\n\t"Silly Cônes"\n',
        'score, name\n7, Otters\nscore, name\n8, "Silly Cônes",,\n',
    ],
)
def test_csv_as_people_save_it(text):
    assert [(team.id, team.name, team.score) for team in read(text)] == [(*team, 0) for team in EXPECTED]


@pytest.mark.parametrize(
    "top", ['"Finals\n2027"\nname,note\n', "Finals\u20282027\nname,note\n", '"Our\nnote",name\n'], ids=repr
)
def test_a_line_break_within_a_title_or_a_heading_loses_no_team(top):
    rows = read_roster(f"{top}Otters,Otters\nHerons,Herons\n".encode(), "teams.csv", ())
    assert [row.team.name for row in rows] == ["Otters", "Herons"]


def test_json_with_names_or_the_original_competitions_objects():
    assert [(team.id, team.name) for team in read('["Otters", {"name": "Silly Cônes"}]', "t.json")] == EXPECTED
    [team] = read('[{"id": "a_b", "name": "A", "score": 3, "oxygen": 1250, "energy": 1}]', "t.json")
    assert (team.id, team.score, team.levels) == ("a_b", 3, {"oxygen": 1250})


def test_any_name_gets_a_safe_id():
    ids = [team.id for team in read("name\n../../etc\n--help\nØrn\n水獭\n???\n" + "Long " * 15)]
    assert ids[:4] == ["etc", "help", "orn", "shuita"]
    assert len(set(ids)) == 6
    assert max(map(len, ids)) <= 36


def test_long_names_that_begin_alike_get_ids_that_never_pass_from_one_to_another():
    def ids(*rows):
        return [team.id for team in read("\n".join(["name,id", *rows]))]

    a, b, c = (f"Massachusetts Institute of Technology: {name}," for name in ("Heap", "Stack", "Queue"))
    plain = "massachusetts-institute-of-technolog"
    assert ids(a, "Otters,") == [plain, "otters"]
    first, second, third = ids(a, b, c)
    assert len({plain, first, second, third}) == 4 and first == "massachusetts-institute-of-te-9e6073"
    assert ids(c, a) == [third, first]
    assert ids(a + plain, b) == [plain, second]
    with pytest.raises(BadInput, match="has the same id"):
        ids(a, a.upper())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            "name\nOtters\n\nOTTERS",
            'teams.csv, row 4: "OTTERS" has the same id as row 2 (otters). Give one of them an id.',
        ),
        ("name,id\nOtters,a\nOtters,", '"Otters" is in row 2 too'),
        ("Otters\nHerons", "no column headed `name`"),
        ("", "no column headed `name`"),
        ("name,id\nOtters,../x", 'row 2: the id "../x" should be'),
        ("name,id\n,x", "row 2: the name is missing"),
        ("name\nOtters, Inc", "row 2: there are more cells than headings"),
        ('name\n"Otters\nHerons', "Check the double quotes"),
        ("name,name\na,b", "two columns are headed `name`"),
        ("name\n\x1b[2J", "printable characters"),
        (b"name\nC\xf4nes", "teams.csv, line 2: this is not UTF-8 text"),
        ("name\nOtters".encode("utf-16-le"), "it may be UTF-16"),
        pytest.param("name\n" + "\n".join(map(str, range(10_001))), "the limit is 10000", id="too many"),
    ],
)
def test_a_bad_file_says_where_and_what_to_do(content, words):
    with pytest.raises(BadInput) as error:
        read(content)
    assert words in str(error.value)


def test_every_bad_row_is_listed():
    with pytest.raises(BadInput) as error:
        read("name,id\na,!\nb,\nc,?")
    assert [problem.split(":")[0] for problem in error.value.problems] == ["teams.csv, row 2", "teams.csv, row 4"]


def test_keys_are_read_as_pasted_and_other_columns_are_kept_apart():
    key = "ssh-ed25519 " + base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + bytes(32)).decode()
    text = f"Team;Name;E-mail;E-mail;SSH key 1;ssh_key 2\nOtters;first;a@b;c@d;{key} me@home; {key}\n"
    [row] = read_roster(text.encode(), "teams.csv", [])
    assert (row.ssh_keys, row.others) == ((key, key), {"Name": "first", "E-mail": "a@b", "E-mail 2": "c@d"})
    for cell, words in (
        (key[:-8], "cut short"),
        ("yes", "not a public key"),
        ("BEGIN OPENSSH PRIVATE KEY", "private key"),
    ):
        with pytest.raises(BadInput, match=words):
            read(f"name,ssh_key\nOtters,{cell}")
