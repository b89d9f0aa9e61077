"""What a sign-up costs a running contest of 2,000 players, beside adding a team by a deploy."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.stage import cpu_seconds, say, timed, wait_until_idle
from tests.support.commands import DOME, git, until
from tests.support.contests import adder
from tests.support.servers import Server
from tests.support.signups import contest_with_signup, sign_up
from tests.support.tasks import WRONG, kjudge

PLAYERS, BURST, A_MINUTE, PACED = 2000, 200, 200, 50
MOST_SECONDS, MOST_OF_A_DEPLOY, MOST_OF_A_CORE, MOST_BYTES, MOST_PAGES = 0.1, 0.1, 0.25, 1000, 20
CONFIG = 'rules = "points"\n[schedule]\nround_length = "1h"\n[push]\nper_minute = 1000'
SIGNUP = "max_teams = 5000\nper_minute = 5000"


def measure(scratch, _):
    print(f"\nSign-ups, in a running contest of {PLAYERS} players who have signed up")
    challenges = {"adder": adder(), "sum": kjudge()}
    folder = contest_with_signup(scratch / "contest", CONFIG, SIGNUP, ["Listed"], challenges)
    with Server(folder, command=DOME) as server:
        code = server.ask("signup")["code"]

        def join(name):
            return timed(sign_up, server, name, code=code)

        with ThreadPoolExecutor(8) as pool:
            say("all, before the start", f"{timed(list, pool.map(join, names('Player', PLAYERS))):.0f} s")
        server.ask("start")
        server.ask("round")
        clone = server.clone("listed")

        def push(number):
            clone.commit({"sum/a.py": f"{WRONG}# {number}\n"})
            return timed(clone.push)

        alone = statistics.median(map(push, range(5)))
        deploy = timed(server.deploy, {"teams.csv": "name\nListed\nAdded"})
        server.ask("round")
        wait_until_idle(server, quiet=6)
        yield from measure_a_steady_stream(server, join, deploy)

        after_one = statistics.median((join(f"Pusher {n}"), push(f"after {n}"))[1] for n in range(5))
        say("a push just after one", f"{after_one * 1000:.0f} ms", f"else {alone * 1000:.0f} ms")
        with ThreadPoolExecutor(BURST) as pool:
            took = timed(list, pool.map(join, names("Burst", BURST)))
        yield say(f"{BURST} at one moment", f"{took:.1f} s", "target 60 s", took <= 60)


def measure_a_steady_stream(server, join, deploy):
    before, began, cpu = Footprint(server), time.monotonic(), cpu_seconds(server)
    times = []
    for number, name in enumerate(names("Steady", PACED), 1):
        times.append(join(name))
        time.sleep(max(began + number * 60 / A_MINUTE - time.monotonic(), 0))
    share = (cpu_seconds(server) - cpu) / (time.monotonic() - began)
    until(lambda: len(server.standings()) == PLAYERS + PACED + 2)
    after, median = Footprint(server), statistics.median(times)
    print(f"  {PACED} more, at {A_MINUTE} a minute")
    yield say("one", f"{median * 1000:.0f} ms", f"at worst {max(times) * 1000:.0f} ms", median <= MOST_SECONDS)
    ratio = median / deploy
    yield say("beside a deploy", f"{ratio:.3f}", f"of {deploy:.1f} s; target 0.1", ratio <= MOST_OF_A_DEPLOY)
    yield say("the server's CPU", f"{share:.0%}", f"target {MOST_OF_A_CORE:.0%} of a core", share <= MOST_OF_A_CORE)
    stored = (after.stored - before.stored) / PACED
    yield say("stored for each", f"{stored:.0f} B", f"target {MOST_BYTES} B", stored <= MOST_BYTES)
    pages = sum(after.files.get(path) != written for path, written in before.files.items())
    yield say("old files written again", pages, f"of {len(before.files)}", pages <= MOST_PAGES)
    work = after.commits - before.commits + after.jobs - before.jobs
    yield say("commits and jobs", work, "target 0", work == 0)


class Footprint:
    def __init__(self, server):
        self.files = {path: path.stat().st_mtime for path in (server.state / "site").rglob("*.*")}
        repos = (server.state / name for name in ("results.git", "contest.git"))
        self.commits = sum(int(git(repo, "rev-list", "--count", "main")) for repo in repos)
        with server.database() as db:
            self.stored, self.jobs = db.command("dbstats")["dataSize"], db.results.count_documents({})


def names(word, count):
    return [f"{word} {number}" for number in range(count)]
