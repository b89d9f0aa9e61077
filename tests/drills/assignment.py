"""Every student pushes a solution of the bundled suite in the last seconds before it is due, and all must count."""

import shutil
import time
from datetime import UTC, datetime

from pipeline import bundled
from tests.drills.burst import MARGIN
from tests.drills.load import spread
from tests.support.commands import until
from tests.support.contests import commit_all, make_contest
from tests.support.replays import Author, replay
from tests.support.servers import Server

_COURSE = 'rules = "points"\n[schedule]\nround_length = "1h"\n'
# The time in which the due date is deployed.
_SPARE_SECONDS = 10


def drill(scratch, size, seconds):
    folder = make_contest(scratch / "course", _COURSE, [f"s{number}" for number in range(size)], {})
    shutil.copytree(bundled.ASSIGNMENT, folder / "challenges/work")
    reference = bundled.ASSIGNMENT / "PRIVATE"
    solution = {f"work/{path.relative_to(reference)}": path.read_text() for path in reference.glob("src/**/*.py")}
    with Server(commit_all(folder)) as server:
        server.ask("start")
        author = Author(server.clone("s0").folder)
        urls = [row["url"] for row in server.ask("credentials")]
        # No two solutions are the same, so none meets a stored result.
        pushes = [author.push(url, solution | {"work/src/own.py": f"# {number}\n"}) for number, url in enumerate(urls)]
        due = round(time.time() + _SPARE_SECONDS + seconds)
        when = datetime.fromtimestamp(due, UTC).isoformat()
        server.deploy({"contest.toml": f'title = "Test Dome"\n{_COURSE}[challenges.work]\ndue = {when}\n'})
        time.sleep(max(due - seconds - time.time(), 0))
        answers = replay(pushes, due - time.time() - MARGIN)
        assert all(answer.is_taken for answer in answers)
        until(lambda: [row["score"] for row in server.standings().values()] == [100] * size, 600)
        told = sum("  ok    work" in answer.text for answer in answers)
        return (
            f"all {size} pushes in the last {seconds} s have full marks, {time.time() - due:.0f} s after the due date\n"
            f"  {told} had the verdict in their push: {spread([each.ended - each.began for each in answers])}"
        )
