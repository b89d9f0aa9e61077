import json
import re
import signal
import subprocess
from pathlib import Path

from pipeline.demo import live_demo
from pipeline.kinds.table import KINDS
from tests.support.commands import DOME, ENV, dome, git, until
from tests.support.servers import Clone
from tests.support.web import get


def test_the_demo_is_a_live_contest_of_four_kinds_with_a_seat_for_you(tmp_path):
    systems, others = live_demo.at_hand()
    # The systems are one kind, and a suite is left out, since it would have to fetch its libraries.
    assert len(others) == len(KINDS) - 2
    graded = ["|".join(path.name for path in systems), *(path.name for path in others)]
    log = tmp_path / "log"
    line = ["env", "--default-signal", *DOME, "demo", "--port", "0"]

    def has_each_kind_been_pushed():
        return all(re.search(rf"pushed: \w+ ({names}) (?!build error)", log.read_text()) for names in graded)

    with log.open("w") as output, subprocess.Popen(line, env=ENV, stdout=output, stderr=output) as server:
        try:
            until(lambda: has_each_kind_been_pushed() or server.poll() is not None, 300)
            site, url, folder = re.search(
                r"Scoreboard: (\S+).*git clone (\S+).*dome -C (\S+)", log.read_text(), re.S
            ).groups()
            git(tmp_path, "clone", url)
            fixed = Path(folder, "challenges/oxygen/PRIVATE/src/oxygen.py").read_text()
            assert "  ok    oxygen" in Clone(tmp_path / "you").push({"oxygen/src/oxygen.py": fixed})
            dome(folder, "round")
            scores = {team["id"]: team["score"] for team in json.loads(get(site + "standings.json")[1])["teams"]}
            assert scores.pop("you") > 0
            assert any(scores.values())
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0
    assert "Traceback" not in log.read_text()
    assert not Path(folder).exists()
