"""Each command and each way in, for a usual contest of all four kinds and for one ten times its size."""

import csv
import shutil
from functools import partial
from statistics import median

from pipeline import bundled
from tests.benchmarks import rarer_commands
from tests.benchmarks.stage import contest_of, load_page, median_of_five, say, solve, timed, verdict, wait_until_idle
from tests.support import courses
from tests.support.commands import dome, git, run
from tests.support.contests import commit_all, make_contest, write
from tests.support.servers import Clone, Server
from tests.support.ssh import SshClient
from tests.support.tasks import kjudge
from tests.support.web import session

HELP_SECONDS = 0.150
SIZES = (30, 300)
ROUNDS = 36
STUDENTS, ASSIGNMENTS = 2000, 30
OTHERS = {"rations": "task", "rps": "arena", "ballast": "battle"}
CONFIG = f"""\
title = "Usual"
schedule = {{ rounds = {ROUNDS + 1}, round_length = "1h" }}
resources = {{ oxygen.loss = 1, energy.loss = 1 }}
challenges.rps.matches = 20
challenges.ballast = {{ rounds = 1, iter_cap = 20 }}
"""


def measure(scratch, systems):
    print("\nCommands with no server, median of 5")
    seconds = median_of_five(dome, scratch, "--help")
    print(f"  {'--help':<34} {seconds * 1000:7.0f} ms   target 150 ms   {verdict(seconds <= HELP_SECONDS)}")
    yield seconds <= HELP_SECONDS
    system, rps = systems[0], bundled.CHALLENGES / "rps"
    for label, line in {
        f"grade {system.name} --no-cache": ["grade", system, system / "PRIVATE", "--no-cache"],
        f"check {system.name}": ["check", system],
        "match rps": ["match", rps, rps / "house", rps / "house"],
        "battle ballast, to size 20": ["battle", bundled.CHALLENGES / "ballast", "--rounds", 1, "--iter_cap", 20],
    }.items():
        print(f"  {label:<34} {median_of_five(dome, scratch, *line) * 1000:7.0f} ms")
    for label, line in {
        "init": ["init", "plain"],
        "init --demo": ["init", "--demo", "demo"],
        "doctor": ["doctor"],
    }.items():
        print(f"  {f'{label} (once)':<34} {timed(dome, scratch, *line, cwd=scratch, status=None) * 1000:7.0f} ms")

    _compare_sizes(f"A contest of {ROUNDS} rounds", scratch / "usual", partial(_contest, systems=systems))
    _compare_sizes("An imported contest with a problem for every 10 teams", scratch / "new", rarer_commands.setting_up)
    _compare_sizes("A course of 90 days whose teams sign up", scratch / "timed", rarer_commands.timed_course)
    measure_gradebook(scratch)


def _compare_sizes(title, scratch, measure_one):
    columns = [dict(measure_one(scratch / str(size), size)) for size in SIZES]
    print(f"\n{title}, with {SIZES[0]} teams and with {SIZES[1]}")
    for label in columns[0]:
        small, large = (column[label] for column in columns)
        print(f"  {label:<34} {small * 1000:7.0f} ms {large * 1000:7.0f} ms   x{large / small:.1f}", flush=True)


def measure_gradebook(scratch):
    """Canvas's gradebook is the roster too, and each student has an attempt at each assignment."""
    names, book = [f"week-{number}" for number in range(ASSIGNMENTS)], scratch / "Grades.csv"
    with book.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["Student", "ID", "SIS Login ID", "Section", *(f"{name} (1)" for name in names)])
        rows.writerow(["Points Possible", "", "", "", *["20.00"] * ASSIGNMENTS])
        rows.writerows([f"Student, {n}", 1000 + n, f"s{n}", "A", *[""] * ASSIGNMENTS] for n in range(STUDENTS))
    config = 'rules = "points"\n[schedule]\nround_length = "1h"\n'
    folder = make_contest(scratch / "course", config, challenges=dict.fromkeys(names, kjudge()))
    with Server(commit_all(write(folder, {"teams.csv": book.read_bytes()}))) as server:
        server.ask("start")
        server.ask("round")
    courses.play_until(folder, 2, ASSIGNMENTS)
    print(f"\nA gradebook of {STUDENTS} students and {ASSIGNMENTS} assignments, median of 5")
    with Server(folder):
        say("teams", f"{median_of_five(dome, folder, 'teams'):.2f} s")
        own = median_of_five(dome, folder, "export", "csv", scratch / "own.csv")
        filled = median_of_five(dome, folder, "export", "csv", scratch / "marks.csv", "--into", book)
    say("export csv", f"{own:.2f} s")
    say("export csv --into", f"{filled:.2f} s", f"{filled / own:.1f} times that")


def _contest(scratch, size, systems):
    """Every team fixes a system and solves the task, and one in ten also plays the arena and the battle."""
    challenges = {path.name: path for path in systems} | {name: bundled.CHALLENGES / name for name in OTHERS}
    folder = contest_of(scratch / "contest", challenges, [f"t{number}" for number in range(size)])
    commit_all(write(folder, {"contest.toml": CONFIG}))
    yield "teams", median_of_five(dome, folder, "teams")
    server = Server(folder, "--ssh-port", "0")
    yield "serve, the first time", timed(server.launch)
    try:
        yield "start", timed(dome, folder, "start")
        yield from _ways_in(scratch, server, systems[0])
        yield from _pushes(server, systems[0], size)
        closings = []
        for number in range(ROUNDS):
            wait_until_idle(server, quiet=1 if number < 6 else 0)
            closings.append(timed(server.ask, "round"))
        yield "deadline to site, all four kinds", median(closings[1:6])
        wait_until_idle(server)
        for command in ("status", "log", "log --team t1", "submissions", "credentials", "credentials --slips"):
            yield command, median_of_five(dome, folder, *command.split())
        [latest] = server.ask("submissions", challenge="rations", most=1)["submissions"]
        yield "show", median_of_five(dome, folder, "show", latest["id"])
        test = server.ask("show", submission=latest["id"])["tests"][0]["name"]
        yield "show --test", timed(dome, folder, "show", latest["id"], "--test", test)
        own = session(server, server.login("t1"))
        yield "the page me/matches/rps", median_of_five(load_page, f"{server.url}me/matches/rps", own)
        late = (folder / "teams.csv").read_text() + "\nlate"
        yield "deploy a late team", timed(server.deploy, {"teams.csv": late})
        yield "deploy a changed system", timed(server.deploy, {f"challenges/{systems[0].name}/PUBLIC/NEWS": "News"})
        for name in (systems[0].name, "rations"):
            yield f"rejudge {name}", timed(dome, folder, "rejudge", "--challenge", name)
            yield f"rejudge {name}, --apply", timed(dome, folder, "rejudge", "--apply")
        server.ask("round")
        for form in ("csv", "clics", "ctftime", "sources"):
            yield f"export {form}", timed(dome, folder, "export", form, scratch / form)
        yield "backup", timed(dome, folder, "backup", scratch / "backup.tar")
        kept = ("teams", "results.git", "contest.git", "shared")
        yield (
            "  floor: tar of the repositories",
            timed(run, "tar", "-cf", scratch / "bare.tar", "-C", server.state, *kept),
        )
        server.stop()
        yield "serve again", timed(server.launch)
    finally:
        server.stop()
    yield "export csv, with no server", timed(dome, folder, "export", "csv", scratch / "stopped.csv")
    yield "restore", timed(dome, scratch, "restore", scratch / "backup.tar", scratch / "restored")
    yield "verify", timed(dome, folder, "verify")


def _ways_in(scratch, server, system):
    [row] = server.ask("credentials", teams=["t0"])
    ssh = SshClient(scratch / "ssh", row["ssh_url"], password=row["token"])
    git(scratch, "clone", "--bare", "--no-local", server.repo("t0"), "hookless.git")
    ways = {
        "floor: local, no hooks": f"file://{scratch}/hookless.git",
        "over HTTP": row["url"],
        "over SSH": row["ssh_url"],
    }
    for way, (label, url) in enumerate(ways.items()):
        wait_until_idle(server)
        clones = [timed(git, scratch, "clone", url, f"clone-{way}-{number}", env=ssh.env) for number in range(5)]
        yield f"clone {label}", median(clones)
        clone, pushes = Clone(scratch / f"clone-{way}-0", ssh.env), []
        for number in range(5):
            solve(clone.folder / system.name, system, 1000 + 5 * way + number)
            clone.commit({})
            wait_until_idle(server)
            pushes.append(timed(clone.push))
        yield f"push {label}", median(pushes)
    yield "status over SSH", median_of_five(ssh.run, "status")


def _pushes(server, system, size):
    spent = {kind: [] for kind in OTHERS.values()}
    for number in range(1, size):
        clone, entries = server.clone(f"t{number}"), {"rations": ("submissions/accepted", "*.py")}
        if number % 10 == 1:
            entries |= {"rps": ("house", "*"), "ballast": (".", "[gs][eo][nl]*/*")}
        solve(clone.folder / system.name, system, number)
        for name, (source, pattern) in entries.items():
            source = bundled.CHALLENGES / name / source
            for path in sorted(source.glob(pattern))[: 1 if name == "rations" else None]:
                write(clone.folder / name, {path.relative_to(source): f"{path.read_text()}\n# {number}\n"})
            clone.commit({})
            spent[OTHERS[name]].append(timed(clone.push))
        shutil.rmtree(clone.folder)
    yield from ((f"push to the {kind}, in a rush", median(seconds)) for kind, seconds in spent.items())
