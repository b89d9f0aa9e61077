"""The commands that talk to a running server."""

from pathlib import Path
from typing import Any

from pipeline import progress, wording
from pipeline.cli import progress_bar, terminal
from pipeline.gateway import jury_socket
from pipeline.model.errors import BadInput
from pipeline.model.state_folder import StateFolder
from pipeline.parsing import commands
from pipeline.repos.undeployed import has_undeployed_commits
from pipeline.views import reports


def ask(folder: Path, command: str, **arguments: object) -> Any:
    with progress_bar.shown():
        progress.current().begin("Waiting for the server")
        try:
            return jury_socket.ask(StateFolder.of(folder).run, command, **arguments)
        except jury_socket.NoServer:
            from pipeline.cli import lookup  # Slow to import.

            # The advice to start a server would mislead in a folder that is no contest, such as a team's clone.
            lookup.require_contest(folder)
            raise


def start(folder: Path, as_json: bool) -> None:
    before = ask(folder, "status")
    if before["phase"] != "waiting":
        terminal.complain("The contest had started already.")
    elif has_undeployed_commits(folder, before["version"]):
        raise BadInput(reports.UNDEPLOYED)
    act(folder, "start", as_json)


def act(folder: Path, command: str, as_json: bool, **arguments: object) -> None:
    """Sends a command that moves the clock or adds an event, and prints the server's answer."""
    report = ask(folder, command, **arguments)
    if "phase" in report:
        text = reports.clock(report)
    else:
        text = report["text"] if report["is_new"] else f"Nothing was added, since this stands already: {report['text']}"
    terminal.say_report(report, as_json, text)


def thaw(folder: Path, as_json: bool) -> None:
    report = ask(folder, "thaw")
    terminal.say_report(report, as_json, reports.clock(report), "The public board is not frozen now.")


def extend(folder: Path, duration: str, team: str | None, challenge: str | None, as_json: bool) -> None:
    days, seconds = commands.extension(duration)
    act(folder, "extend", as_json, days=days, seconds=seconds, team=team, challenge=challenge)


def grant(folder: Path, team: str, amounts: list[str], reason: str, as_json: bool) -> None:
    found: dict[str, str] = {}
    for text in amounts:
        name, is_pair, amount = text.partition("=")
        if not is_pair or name in found:
            typed = wording.clip(text, 40)
            raise BadInput(f'"{typed}" should name a resource or points, or a challenge, once: oxygen=200 points=-2.5')
        found[name] = amount
    act(folder, "grant", as_json, team=team, amounts=found, reason=reason)


def status(folder: Path, as_json: bool) -> None:
    report = ask(folder, "status")
    terminal.say_report(report, as_json, *reports.status(report))
    if not as_json and has_undeployed_commits(folder, report["version"]):
        terminal.say("", reports.UNDEPLOYED)


def log(folder: Path, team: str | None, as_json: bool) -> None:
    rows = ask(folder, "log", team=team)
    terminal.say_report(rows, as_json, *reports.log(rows))


def signup(folder: Path, new_code: bool, as_json: bool) -> None:
    report = ask(folder, "signup", new_code=new_code)
    terminal.say_report(report, as_json, *reports.signup(report))


def preview_rejudge(folder: Path, challenge: str | None, team: str | None, rounds: str | None, as_json: bool) -> None:
    first, last = commands.rounds(rounds or "")
    report = ask(folder, "preview_rejudge", challenge=challenge, team=team, first=first, last=last)
    advice = "This is a preview. Next: dome rejudge --apply, or dome rejudge --drop"
    terminal.say_report(report, as_json, *reports.rejudge(report), advice)


def decide_rejudge(folder: Path, apply: bool, as_json: bool) -> None:
    report = ask(folder, "apply_rejudge" if apply else "drop_rejudge")
    if report:
        lines = [*reports.rejudge(report), "Applied."] if apply else ["Dropped."]
    else:
        lines = ["No rejudge waits. Preview one, such as with --challenge or --team."]
    terminal.say_report(report, as_json, *lines)
