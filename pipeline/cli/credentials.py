"""`dome credentials`: as a list, as slips to print, as CSV for a mail merge, or as the workers' file."""

from pathlib import Path
from typing import Any

from pipeline.cli import lookup, terminal
from pipeline.cli.jury import ask
from pipeline.model.errors import BadInput
from pipeline.model.records import JURY
from pipeline.model.state_folder import StateFolder
from pipeline.server import secret_files
from pipeline.views import spreadsheets


def run(folder: Path, teams: list[str], jury: bool, reset: bool, form: str) -> None:
    if jury and teams:
        raise BadInput("Name teams or give --jury, and not both.")
    if reset and not (teams or jury):
        raise BadInput("--reset needs the teams whose tokens are to change, or --jury, or --worker.")
    answer = ask(folder, "slips" if form == "slips" else "credentials", teams=[JURY] if jury else teams, reset=reset)
    secret_files.keep_stdout_out_of_git()
    if form == "slips":
        terminal.say_file(answer.encode())
    else:
        _print_rows(answer, form, jury)


def print_worker_file(folder: Path, reset: bool) -> None:
    """Prints the file that lets a worker join.

    This needs no server, so that a file can be revoked before the next launch. A running server notices a reset.
    """
    from pipeline.grading.worker_keys import KeyStore, require_out_of_sight

    lookup.require_contest(folder)
    store = KeyStore(StateFolder.of(folder))
    if file := secret_files.stdout_file():
        require_out_of_sight(file)
    secret_files.keep_stdout_private()
    secret_files.keep_stdout_out_of_git()
    if reset:
        store.reset()
    terminal.say_file(store.file_for_workers().encode())


def _print_rows(rows: list[dict[str, Any]], form: str, jury: bool) -> None:
    if form == "csv":
        terminal.say_file(spreadsheets.as_csv([spreadsheets.joined(row, row.pop("others", {})) for row in rows]))
    else:
        # An address for SSH holds no token.
        keys = ["team", "url", "token"] if rows and rows[0]["url"].startswith("ssh:") else ["team", "url"]
        if jury and "page" in rows[0]:
            keys.append("page")
        if form == "json":
            terminal.say_json([{key: row[key] for key in keys} for row in rows])
        else:
            terminal.say_table([row[key] for key in keys] for row in rows)
