import json
import threading

from tests.support.contests import FIXED


def test_readers_never_see_a_half_written_page_and_unchanged_pages_are_left_alone(server):
    site = server.state / "site"
    server.clone("otters").push({"adder/src/add.sh": FIXED})
    server.ask("round")
    history = (site / "team/otters/adder/index.html").stat()
    rounds = threading.Thread(target=lambda: [server.ask("round") for _ in range(15)])
    rounds.start()
    while rounds.is_alive():
        number = json.loads((site / "standings.json").read_text())["round"]
        assert (site / "index.html").read_text().endswith("</html>")
        team = (site / "team/otters/index.html").read_text()
        assert any(f"<dt>Score</dt><dd><b>{10 * later}</b>" in team for later in range(number, 17))
    assert json.loads((site / "standings.json").read_text())["round"] == 16
    assert (site / "team/otters/adder/index.html").stat().st_mtime_ns == history.st_mtime_ns
    assert all(path.stat().st_mode & 0o004 for path in site.rglob("*"))
