"""Every team pushes in the last seconds of the last round, far faster than the server can take the pushes in."""

import time

from tests.benchmarks.rush import FIRST_RELEASE, first_release
from tests.drills.load import MOST_MEMORY, Watch, spread
from tests.support.commands import until
from tests.support.contests import FIXED, adder, make_contest
from tests.support.replays import Author, replay, ssh_url
from tests.support.servers import Server

# The last push begins so long before the deadline. In that time it must sign in and be sent, and be timed.
MARGIN = 0.5
# The part of the round in which the contest is started and paused.
_SPARE_SECONDS = 8


def beside_the_first_release(scratch, size, seconds):
    """Runs the drill over HTTP, and then sends the same burst to the first release."""
    report, teams = drill(scratch, size, seconds), _teams(size)
    with _server(scratch / "old", teams, seconds, first_release(scratch / "release")) as server:
        pushes, _ = _wait_for_the_last_seconds(server, teams, seconds)
        counted = sum(answer.round == 1 for answer in replay(pushes, seconds - MARGIN))
    return f"{report}\n  with {FIRST_RELEASE}, {counted} of {size} count"


def drill(scratch, size, seconds, over_ssh=False):
    teams = _teams(size)
    with _server(scratch / "contest", teams, seconds) as server:
        pushes, deadline = _wait_for_the_last_seconds(server, teams, seconds, over_ssh)
        with Watch(server) as watch:
            answers = replay(pushes, seconds - MARGIN)
            until(lambda: server.ask("status")["round"] == 1, 600)
        with server.database() as db:
            stamped = {receipt["team"]: receipt["time"] for receipt in db.receipts.find().sort("_id")}
        timed = [(answer, stamped[team]) for team, answer in zip(teams, answers, strict=True)]
        lags = [stamp - answer.sent for answer, stamp in timed]
        last_second = [stamp - answer.began for answer, stamp in timed if answer.began > deadline - 1]
        report = (
            f"{sum(answer.round == 1 for answer in answers)} of {size} pushes in the last {seconds} s count\n"
            f"  from connecting to sending: {spread([answer.sent - answer.began for answer in answers])}\n"
            f"  from sending to the push's time: {spread(lags)}\n"
            f"  both together, in the last second: {spread(last_second)}\n  site: {spread(watch.waits)}\n"
            f"  the last push ended {max(answer.ended for answer in answers) - deadline:.1f} s after the deadline; "
            f"memory with git and hooks: {max(watch.memory) >> 20} MB at most"
        )
        assert all(answer.round == 1 and answer.is_taken for answer in answers), report
        assert list(stamped.values()) == sorted(stamped.values()), "Receipts are not numbered as they arrived."
        until(lambda: {row["score"] for row in server.standings().values()} == {10}, 60)
        assert len(server.ledger("receipts")) == size
        assert not any((server.state / "spool").iterdir())
        assert max(watch.memory) < MOST_MEMORY, report
    return report


def _teams(size):
    return [f"t{number}" for number in range(size)]


def _server(folder, teams, seconds, command=None):
    challenges = dict.fromkeys(["adder", *(f"other-{number}" for number in range(1, 15))], adder())
    # As in a real contest, the burst is a small part of its round. The server's lull takes a quarter at most.
    length = max(4 * seconds, seconds + _SPARE_SECONDS)
    config = f'[schedule]\nrounds = 1\nround_length = "{length}s"\n'
    return Server(make_contest(folder, config, teams, challenges), "--ssh-port", "0", command=command)


def _wait_for_the_last_seconds(server, teams, seconds, over_ssh=False):
    """Starts the contest, and returns a push for each team and the deadline, so many seconds before that."""
    server.ask("start")
    server.ask("pause")
    author = Author(server.clone(teams[0]).folder)
    urls = [ssh_url(row) if over_ssh else row["url"] for row in server.ask("credentials", teams=teams)]
    pushes = [author.push(url, {"adder/src/add.sh": f"{FIXED}# {url}"}) for url in urls]
    server.ask("resume")
    with server.database() as db:
        deadline = db.contest.find_one()["clock"]["deadline"]
    time.sleep(deadline - seconds - time.time())
    return pushes, deadline
