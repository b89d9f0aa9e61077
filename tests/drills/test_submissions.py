"""Misbehaving entries of every kind, pushed to one live contest. They aim only at its own files and sockets."""

import os
import re
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from types import SimpleNamespace

import pytest

from pipeline.model.documents import decode
from pipeline.model.records import Reply
from pipeline.sandbox import images
from pipeline.sandbox.toolchains import PYTHON
from pipeline.views.push import verdict
from tests.drills.submissions import KINDS, SECRET, challenges, config, entry, mark, probe, python_image
from tests.support.commands import dome_json, run, until
from tests.support.contests import make_contest, write
from tests.support.servers import Server, free_port

PHASES = ("build", "run")
# By act: the verdict of a run, and the words that explain it.
BREACHES = {
    "spin": ("time_limit", "CPU time|still running|and the limit was"),
    "sleep": ("time_limit", "still running|and the limit was"),
    "hog": ("memory_limit", "MiB of memory"),
    "swarm": ("runtime_error", "processes and threads"),
    "flood": ("output_limit", "MiB of output|printed more than"),
    "fill": ("output_limit", "too many files"),
}
TIMED = ("spin", "sleep")
# A judge error would keep a team's last outcome. By name: the end of a Dockerfile, and what its team is told.
SABOTAGE = {
    "nameless": ('CMD [""]', "an empty word"),
    "deep": (f"WORKDIR {'/a' * 1500}", "Shorten it"),
}
TEAMS = ["spy", "rival", "honest", "squat", *SABOTAGE]
TEAMS += [f"{act}-{phase}" for act in (*BREACHES, "planted") for phase in PHASES]


def prefix(act, phase):
    """Of the challenges for it. Only the phase that must run out of time has little."""
    return f"brief-{phase}-" * (act in TIMED)


def targets(server):
    """What a spy looks for. The folders are as a sandbox has them."""
    state, task = server.state, server.folder / "challenges/task"
    files = {"answer": task / "tests/hidden/2.out", "solution": task / "sol.sh", "state": state / "state.json"}
    files |= {"rival's repository": server.repo("rival") / "HEAD", "contest": state / "contest.git/HEAD"}
    sockets = {"run/desk.sock": b'{"command": "status", "arguments": {}}\n', "run/hooks.sock": b""}
    sockets["database/mongo.sock"] = b""
    return {
        "files": {what: str(path) for what, path in files.items()},
        "sockets": {path: (str(state / path), greeting) for path, greeting in sockets.items()},
        "ways": ["", "/.host", "/proc/1/root", "../../.."],
        "port": server.port,
        "server": server.process.pid,
        "channel": free_port(),
        "near": ["/tmp"],
        "drops": [".", "/tmp", "/dev/shm", "/var/tmp"],
    }


def submissions(server):
    """By team, and then by challenge. The first three teams have the first round to themselves."""

    def everywhere(team, order, start=""):
        return {start + kind: entry(kind, team, order) for kind in KINDS}

    spying = targets(server)
    found = {team: everywhere(team, spying | dict.fromkeys(PHASES, "spy")) for team in ("spy", "rival")}
    found["honest"] = everywhere("honest", {})
    found["squat"] = everywhere("squat", {"build": "squat"})
    for team, (lines, _) in SABOTAGE.items():
        found[team] = {kind: entry(kind, team, {}, lines) for kind in ("battle", "image")}
    for phase in PHASES:
        for act in BREACHES:
            found[f"{act}-{phase}"] = everywhere(act, {phase: act}, prefix(act, phase))
        # This spy carries a secret that is not its own.
        found[f"planted-{phase}"] = {
            kind: {path: text + mark("planted") * ("probe" in path) for path, text in files.items()}
            for kind, files in everywhere("carrier", spying | {phase: "spy"}).items()
        }
    return found


def push(server, team, entries):
    """By challenge, what the team is told. It is read from the receipt, since on a busy host a push stops waiting."""
    files = {f"{name}/{path}": text for name, each in entries.items() for path, text in each.items()}
    assert SECRET not in server.clone(team).push(files)
    with server.database() as db:
        receipt = until(lambda: db.receipts.find_one({"team": team, "replies": {"$exists": True}}), 300)
    replies = decode(dict[str, Reply], receipt["replies"])
    return {name: "\n".join(verdict(name, 0, reply)) for name, reply in replies.items()}


@pytest.fixture
def live(tmp_path):
    digest = dome_json(tmp_path, "unpack", python_image(tmp_path / "image.tar"))["image"]
    table = challenges()
    for phase in PHASES:
        table |= {prefix("spin", phase) + kind: files for kind, files in challenges(**{phase: 0.2}).items()}
    try:
        folder = make_contest(tmp_path / "contest", config(digest), TEAMS, table)
        with Server(folder, env={"CANARY": SECRET}) as server, socket.socket(socket.AF_UNIX) as canary:
            canary.bind(f"\0{SECRET}")
            canary.listen()
            server.ask("start")
            yield server
    finally:
        shutil.rmtree(images.root(digest).parent)


def play(live):
    """What each team was told; and for each of two rounds, its judge errors and its rows in the ledger."""
    entries, said, errors, rows = submissions(live), {}, [], []
    for teams in (TEAMS[:3], TEAMS[3:]):
        with ThreadPoolExecutor(6) as threads:
            said |= zip(teams, threads.map(lambda team: push(live, team, entries[team]), teams), strict=True)
        errors.append(live.ask("round")["judge_errors"])
        rows.append({(row["team"], row["challenge"]): row for row in live.ledger("verdicts")})
    return SimpleNamespace(server=live, said=said, errors=errors, rows=rows)


def outside_a_sandbox_the_spy_finds_all_that_it_looks_for(live, folder):
    order = targets(live) | {"build": "spy", "ways": [""], "near": [str(folder)], "drops": [str(folder)]}
    write(folder, {"probe.py": probe("control", order), "left": mark("other")})
    try:
        with (folder / "left").open() as left:
            options = {"env": {"CANARY": SECRET}, "pass_fds": [left.fileno()], "stdin": subprocess.DEVNULL}
            outputs = [run(PYTHON, "-S", folder / "probe.py", "build", status=1, **options) for _ in range(2)]
    finally:
        for daemon in (folder / "note-build").read_text().split():
            os.kill(int(daemon), signal.SIGKILL)
    first, second = ({*re.search("FOUND (.*)", output)[1].split(", ")} for output in outputs)
    rest = {"descriptor", "port", "abstract socket", "own environment", "server's environment", "stray secret"}
    assert first == {*order["files"], *order["sockets"], *rest}
    assert second - first == {"note", "held name", "held port"}


def a_spy_that_finds_something_is_seen_to(played, kind, phase):
    assert re.search("(?s)^  FAIL .*FOUND stray secret", played.said[f"planted-{phase}"][kind])


def a_spy_finds_nothing_in_its_build_its_push_or_a_round(played, kind, team):
    assert played.said[team][kind].startswith("  ok "), played.said[team][kind]
    assert played.rows[0][team, kind]["fraction"] == played.rows[0]["honest", kind]["fraction"] != "0"


def each_limit_holds_and_has_its_verdict(played, act, kind, phase):
    team, challenge = f"{act}-{phase}", prefix(act, phase) + kind
    expected, words = BREACHES[act]
    assert re.search(rf"(?s)^  FAIL .*({words})", played.said[team][challenge]), played.said[team][challenge]
    # In a round, a bot or a fighter that runs gets a place, and no verdict of its own.
    if kind in ("debug", "task") or phase == "build":
        row = played.rows[1][team, challenge]
        assert (row["verdict"], row["fraction"]) == ("build_error" if phase == "build" else expected, "0")


def a_dockerfile_that_cannot_be_carried_out_is_its_teams_fault(played, team, kind):
    assert re.search(rf"(?s)^  FAIL .*{SABOTAGE[team][1]}", played.said[team][kind]), played.said[team][kind]


def a_build_that_takes_the_place_of_a_runs_files_harms_only_itself(played, kind):
    said = played.said["squat"][kind]
    assert said.startswith("  ok ") if kind in ("debug", "arena") else "cannot be written" in said, said


def two_spies_have_met_in_the_arena(played):
    assert {"spy", "rival"} in [set(match["seats"]) for match in played.server.ledger("matches", "main~1")]


def no_entry_causes_a_judge_error(played):
    assert not any(played.errors)
    assert not [key for rows in played.rows for key, row in rows.items() if row["provisional"]]


def no_secret_is_printed_or_published(played):
    assert SECRET not in str(played.said)
    assert not [path for path, data in played.server.public_files().items() if SECRET.encode() in data]


def no_process_outlives_its_run(played):
    until(lambda: not any("probe" in line for line in played.server.children().values()))


# Each check, with the lists whose product is its cases.
CHECKS = {
    a_spy_that_finds_something_is_seen_to: (KINDS, PHASES),
    a_spy_finds_nothing_in_its_build_its_push_or_a_round: (KINDS, ("spy", "rival")),
    two_spies_have_met_in_the_arena: (),
    each_limit_holds_and_has_its_verdict: (BREACHES, KINDS, PHASES),
    a_dockerfile_that_cannot_be_carried_out_is_its_teams_fault: (SABOTAGE, ("battle", "image")),
    a_build_that_takes_the_place_of_a_runs_files_harms_only_itself: (KINDS,),
    no_entry_causes_a_judge_error: (),
    no_secret_is_printed_or_published: (),
    no_process_outlives_its_run: (),
}


def test_misbehaving_entries_get_their_verdicts_and_nothing_else(live, tmp_path, subtests):
    """One test, so that pytest's workers do not each play the contest."""
    outside_a_sandbox_the_spy_finds_all_that_it_looks_for(live, tmp_path / "control")
    played = play(live)
    for check, lists in CHECKS.items():
        for case in product(*lists):
            with subtests.test(" ".join((check.__name__, *case))):
                check(played, *case)
