import json
import re
import signal
import subprocess
from pathlib import Path

from tests.support.commands import DOME, ENV, dome, git, until
from tests.support.servers import Clone
from tests.support.web import get


def test_the_demo_is_a_live_contest_with_a_seat_for_you(tmp_path):
    log = tmp_path / "log"
    line = ["env", "--default-signal", *DOME, "demo", "--port", "0"]
    with log.open("w") as output, subprocess.Popen(line, env=ENV, stdout=output, stderr=output) as demo:
        try:
            until(lambda: re.search(r"pushed: ok", log.read_text()) or demo.poll() is not None, 120)
            site, url, folder = re.search(
                r"Scoreboard: (\S+).*git clone (\S+).*dome -C (\S+)", log.read_text(), re.S
            ).groups()
            git(tmp_path, "clone", url)
            fixed = Path(folder, "challenges/oxygen/PRIVATE/src/oxygen.py").read_text()
            assert "  ok    oxygen" in Clone(tmp_path / "you").push({"oxygen/src/oxygen.py": fixed})
            dome(folder, "round")
            scores = {team["id"]: team["score"] for team in json.loads(get(site + "standings.json")[1])["teams"]}
            assert scores["you"] > 0
            assert scores["otters"] > 0
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
    assert not Path(folder).exists()
