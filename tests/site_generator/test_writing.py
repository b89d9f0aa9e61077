import gzip
import json
import posixpath
import re
import shutil
import threading
from dataclasses import replace

import pytest

from pipeline.model.files import Tree
from pipeline.model.records import Clock
from pipeline.views.boards import named
from pipeline.views.cells import Domes
from pipeline.views.scoreboard import scoreboard
from tests.support.boards import Game, spec_of, statement, website
from tests.support.commands import until
from tests.support.contests import FIXED, write

JURY_MARK = re.compile(r'🔒 |<link[^>]*jury-view.*?</aside>\n|<p id="jury-view".*-->\n', re.DOTALL)


def test_readers_never_see_a_half_written_page_and_unchanged_pages_are_left_alone(server):
    site = server.state / "site"
    server.clone("otters").push({"adder/src/add.sh": FIXED})
    server.ask("round")
    history = (site / "team/otters/adder/index.html").stat()
    rounds = threading.Thread(target=lambda: [server.ask("round") for _ in range(8)])
    rounds.start()
    while rounds.is_alive():
        number = json.loads((site / "standings.json").read_text())["round"]
        assert (site / "index.html").read_text().endswith("</html>")
        team = (site / "team/otters/index.html").read_text()
        assert any(f"<dt>Score</dt><dd><b>{10 * later}</b>" in team for later in range(number, 10))
    assert json.loads((site / "standings.json").read_text())["round"] == 9
    assert (site / "team/otters/adder/index.html").stat().st_mtime_ns == history.st_mtime_ns
    assert all(path.stat().st_mode & 0o004 for path in site.rglob("*"))


def test_a_round_writes_only_what_changed(site, tmp_path):
    game = Game(spec_of("icpc", 3, 2, rounds=600)).settle({("t0", "oxygen"): 1}).settle().settle()
    site.write(game.board())
    assert site.write(game.board()) == set()
    always = {"pulse.html", "standings.json"}
    assert site.write(game.settle().board()) == always
    own = {"team/t1/index.html", "team/t1/lighting/index.html", "challenge/lighting/index.html"}
    own |= {"index.html", "projector.html"}
    assert site.write(game.settle({("t1", "lighting"): 0}).board()) == always | own
    game.statements["oxygen"] = statement("New words.")
    assert site.write(game.board()) == {"challenge/oxygen/index.html", "challenge/oxygen/statement.html", "pulse.html"}
    staging = write(site.folder.with_name("staging"), {"trash-of-a-crash/0": ""})
    site.website, _ = website(tmp_path / "contest")
    assert site.write(game.board()) == set()
    until(lambda: not list(staging.iterdir()))


def test_charts_put_a_late_change_at_its_own_round_and_idle_rounds_never_move_them(site, other_site):
    def last_point(path):
        return re.findall(r'<polyline points="[^"]* (\S+)"', site.read(path))[-1]

    game = Game(spec_of("points", 3, 2, rounds=600))
    for _ in range(128):
        game.settle()
    site.write(game.settle({("t0", "oxygen"): 1}).board())
    assert last_point("team/t0/index.html") == last_point("index.html") == "129,100"
    site.write(game.settle().board())
    assert "team/t0/index.html" not in site.write(game.settle({("t1", "oxygen"): 0.5}).board())
    site.write(game.settle().board())
    # These pass the next point of the charts, and the round at which their scale would double.
    for _ in range(130):
        assert site.write(game.settle().board()) == {"pulse.html", "standings.json"}
    other_site.write(game.board())
    assert site.files() == other_site.files() and last_point("team/t1/index.html") == "131,50"


def test_an_idle_round_reuses_what_it_made_of_the_cells_until_a_team_is_renamed(site, other_site):
    game, domes = Game(spec_of("icpc", 3, 2)).settle({("t0", "oxygen"): 1}).settle(), Domes()
    site.write(game.board())
    assert scoreboard(game.board(), domes).summaries is scoreboard(game.settle().board(), domes).summaries
    game.spec = replace(game.spec, teams=(replace(game.spec.teams[0], name="Renamed"), *game.spec.teams[1:]))
    game.statements["oxygen"] = statement("")
    for each in (site, other_site):
        each.write(game.board())
    assert site.files() == other_site.files() and "Renamed" in site.read("team/t0/oxygen/index.html")


@pytest.mark.parametrize("rules", ["dome", "icpc"])
def test_the_files_follow_from_the_board_alone(site, other_site, rules):
    """Whatever came before: teams and challenges that came and went, a new resource, a rejudge, a freeze."""
    whole = spec_of(rules, 6, 4, rounds=200)
    game = Game(replace(whole, teams=whole.teams[:4], challenges=whole.challenges[:3]))
    site.write(Game(whole, seed=2).play(9).freeze().play().thaw().board())
    site.write(game.play(3).board())
    resources = {**whole.resources, "water": whole.resources["oxygen"]} if whole.resources else {}
    game.spec = replace(whole, teams=whole.teams[1:], challenges=whole.challenges[1:], resources=resources)
    site.write(game.board())
    for _ in range(7):
        site.write(game.play(10).board())
    board = game.happen("disqualification", team="t2").freeze().play(2).board()
    site.write(board)
    other_site.write(board)
    files = site.files()
    assert files == other_site.files()
    assert not (site.folder / "team/t0").exists() and "reveal.html" not in files
    assert "disqualified" in site.read("team/t2/index.html")
    standings = json.loads(files["standings.json"])
    assert (standings["round"], standings["frozen"], standings["teams"][-1]["rank"]) == (75, True, None)
    for path, content in files.items():
        # The jury's copy differs only by its mark, which every page has but a framed statement.
        own, marks = JURY_MARK.subn("", other_site.website.page(board, Tree(), path).decode())
        assert own == content.decode() and bool(marks) == (path.endswith(".html") and "statement" not in path)
        for link in re.findall(r'(?:href|src)="(#?[^"#]+)', content.decode()):
            if link.startswith("#"):
                assert f'id="{link[1:]}"' in content.decode()
            else:
                assert posixpath.normpath(posixpath.join(posixpath.dirname(path), link)) in files


@pytest.mark.parametrize("rules", ["dome", "icpc"])
def test_a_page_whose_place_was_filled_in_is_as_if_rendered_whole(site, other_site, rules):
    game = Game(spec_of(rules, 12, 4))
    for _ in range(4):
        site.write(game.play().board())
    board = game.happen("disqualification", team="t2").board()
    site.write(board)
    # With any template of a theme, nothing is filled in.
    other_site.write(board, {"templates/_unused.html": ""})
    pages = [{path: text for path, text in each.files().items() if "team/" in path} for each in (site, other_site)]
    assert pages[0] == pages[1] and b"Since the last round" in b"".join(pages[0].values())


def test_large_pages_have_a_compressed_copy_that_is_never_stale(site, tmp_path):
    def packed():
        files = site.files()
        copies = {path: content for path, content in files.items() if path.endswith(".gz") and path != "own.gz"}
        assert all(gzip.decompress(content) == files[path[:-3]] for path, content in copies.items())
        return copies.keys()

    write(site.folder, {"own.gz": "a"})
    game = Game(spec_of("dome", 2, 1)).settle()
    for word in ("long ", "wide "):
        game.statements["oxygen"] = statement(word * 20_000)
        site.write(game.board())
        assert packed() == {"challenge/oxygen/index.html.gz", "challenge/oxygen/statement.html.gz"}
    assert not any(path.endswith(".gz") for path in site.write(game.settle().board())) and len(packed()) == 2
    game.statements["oxygen"] = statement("Short.")
    site.write(game.freeze().settle().thaw().board(spec=replace(game.spec, title="a" * 40_000)))
    assert {"index.html.gz", "reveal.html.gz"} < packed()
    site.website, _ = website(tmp_path / "contest")
    assert site.write(game.board(spec=replace(game.spec, title="a" * 40_000))) == set()
    site.website, _ = website(tmp_path / "contest")
    site.write(game.freeze().board())
    assert not packed() and site.read("own.gz") == "a"


def test_the_jury_and_the_public_share_nothing(site):
    game = Game(spec_of("icpc", 2, 1)).settle()
    public = game.freeze().settle({("t1", "oxygen"): 1}).board()
    site.write(public)
    assert b"accepted" in site.website.page(game.thaw().board(), Tree(), "team/t1/oxygen/index.html")
    assert site.website.page(game.board(), Tree(), "team/nobody/index.html") is None
    assert site.write(public) == set()


def test_a_board_with_no_teams_and_one_before_the_start(site):
    game = Game(spec_of("dome", 2, 2)).play(2)
    site.write(named(game.freeze().play().thaw().board(), "none", {}))
    assert "names no teams" in site.read("index.html") and "Mend the" in site.read("challenge/oxygen/index.html")
    assert not (site.folder / "team").exists()
    site.write(Game(replace(game.spec, teams=())).board())
    assert "No team is in the contest yet." in site.read("index.html")
    game = Game(game.spec)
    game.clock = Clock()
    site.write(game.board())
    assert "Not started yet" in site.read("pulse.html")
    assert not any(b"Lighting" in content for content in site.files().values())


def test_files_of_the_organiser_stay_and_a_deleted_site_comes_back(site):
    game = Game(spec_of("dome", 2, 1))
    write(site.folder, {"CNAME": "a", "notes.html": "b", ".git/HEAD": "c"})
    site.write(game.board())
    assert [site.read(path) for path in ("CNAME", "notes.html", ".git/HEAD")] == ["a", "b", "c"]
    shutil.rmtree(site.folder)
    assert "team/t1/oxygen/index.html" in site.write(game.board())


def test_an_organisers_own_404_page_stays_and_a_themes_is_kept_up_to_date(site, other_site):
    board, theme = Game(spec_of("dome", 2, 1)).board(), {"templates/404.html": "Lost."}
    write(site.folder, {"404.html": "Mine."})
    for each in (site, other_site):
        each.write(board, {"templates/404.html": "Gone."})
        each.write(board, theme)
    assert site.read("404.html") == "Mine." and other_site.read("404.html").startswith("Lost.")
    (site.folder / "404.html").unlink()
    site.write(board, theme)
    assert site.files() == other_site.files()


@pytest.mark.parametrize("rules", ["dome", "icpc"])
def test_after_a_thaw_in_mid_contest_no_result_waits_for_the_reveal(site, other_site, rules):
    game = Game(spec_of(rules, 3, 2, rounds=5)).settle().freeze().settle({("t0", "oxygen"): 1}).thaw()
    assert "reveal.html" in site.write(game.board())
    written = site.write(game.settle({("t1", "oxygen"): 1}).board())
    assert "index.html" in written and "reveal.html" not in written
    site.write(game.happen("disqualification", team="t2").board())
    assert "team-t2" not in site.read("reveal.html")
    game.settle().settle({("t1", "lighting"): 1})
    for each in (site, other_site):
        each.write(game.board())
    assert site.files() == other_site.files()
