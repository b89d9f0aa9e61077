"""The commands that talk to a running server."""

from pathlib import Path
from typing import Any

from pipeline.cli import terminal
from pipeline.gateway.desk import ask
from pipeline.model import wording
from pipeline.model.errors import BadInput
from pipeline.model.state import State
from pipeline.repos.git import git

_BEHIND = "The server runs an older commit than HEAD, and the start fixes it for good. Restart `dome serve` first."


def credentials(folder: Path, as_json: bool) -> None:
    rows = ask(State.of(folder).run, "credentials")
    if as_json:
        terminal.say_json(rows)
    else:
        terminal.say_table((row["team"], row["url"]) for row in rows)


def clock(folder: Path, command: str, as_json: bool) -> None:
    if command == "start" and (before := ask(State.of(folder).run, "status")):
        if before["phase"] != "waiting":
            terminal.complain("The contest had started already.")
        elif _is_behind(folder, before):
            raise BadInput(_BEHIND)
    report = ask(State.of(folder).run, command)
    if as_json:
        terminal.say_json(report)
    else:
        terminal.say(describe_clock(report))


def status(folder: Path, as_json: bool) -> None:
    report = ask(State.of(folder).run, "status")
    if as_json:
        terminal.say_json(report)
        return
    terminal.say(f"{report['title']} (version {report['version'][:7]})", describe_clock(report))
    if report["phase"] == "waiting" and _is_behind(folder, report):
        terminal.say(_BEHIND)
    terminal.say(f"{wording.count(report['backlog'], 'job')} waiting or running.", "")
    resources = [name.capitalize() for name in report["teams"][0]["resources"]]
    rows = [
        (t["rank"], t["name"], *t["resources"].values(), t["score"], t["pushes"], "" if t["alive"] else "dead")
        for t in report["teams"]
    ]
    terminal.say_table([("Rank", "Team", *resources, "Score", "Pushes", ""), *rows])


def _is_behind(folder: Path, report: dict[str, Any]) -> bool:
    return bool(git(folder, "rev-parse", "HEAD").strip() != report["version"])


def describe_clock(report: dict[str, Any]) -> str:
    if report["phase"] == "waiting":
        if report["due"]:
            return f"Starts at {report['due']}, in {wording.duration(report['due_in'])}."
        return "Not started. `dome start` hands out the challenges and opens round 1."
    if report["phase"] == "over":
        lines = [f"Round {report['round']} is published, and the contest is over."]
    else:
        lines = [f"Round {report['round']} of {report['rounds']} is published."] * bool(report["round"])
        if report["due"]:
            left = wording.duration(report["due_in"])
            lines.append(f"Round {report['open_round']} closes at {report['due']}, in {left}.")
    errors = [f"\nGrading {name} failed in part: {why}" for name, why in report["judge_errors"].items()]
    return (" ".join(lines) or "The last round is being graded.") + "".join(errors)
