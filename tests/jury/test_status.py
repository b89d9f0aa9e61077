"""What `dome status` prints."""

from tests.support.commands import dome
from tests.support.contests import commit_all, make_contest, write
from tests.support.servers import Server


def test_teams_that_share_a_name_are_shown_with_their_ids(tmp_path):
    folder = make_contest(tmp_path / "contest", 'rules = "points"\n')
    commit_all(write(folder, {"teams.csv": "name,id\nSam Lee,s1\nSam Lee,s2\nOtters,otters\n"}))
    with Server(folder):
        shown = dome(folder, "status")
    assert "Sam Lee (s1)" in shown and "Sam Lee (s2)" in shown
    assert "Otters" in shown and "Otters (" not in shown
