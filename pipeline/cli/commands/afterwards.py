"""Commands for a contest's record. They work whether or not its server is running."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Context, Option

from pipeline.cli import progress_bar, terminal
from pipeline.cli.commands.options import Jobs, Json

app = typer.Typer()
Mongo = Annotated[
    str | None, Option(metavar="URL", envvar="DOME_MONGO_URL", help="As for `serve`, if that is not running.")
]


class Form(StrEnum):
    CSV = "csv"
    CLICS = "clics"
    CTFTIME = "ctftime"
    SOURCES = "sources"
    PACKAGE = "package"


@app.command()
def export(
    context: Context,
    form: Annotated[Form, Argument(metavar="csv|clics|ctftime|sources|package")],
    target: Annotated[
        Path | None, Argument(help="A file, or a new folder for sources or a package. [default: print it]")
    ] = None,
    into: Annotated[
        Path | None, Option(metavar="LMS.csv", help="Write a copy of this Canvas or Moodle gradebook, with the marks.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="CHALLENGE=TITLE", help="With --into: the assignment of a challenge that is called otherwise."),
    ] = None,
    wait: Annotated[
        str | None,
        Option(
            metavar="DURATION", help="How long to wait for pushes with no result. [default: 1m; none for a live feed]"
        ),
    ] = None,
    now: Annotated[bool, Option("--now", help="Wait for nothing, write what stands, and exit with 0.")] = False,
    mongo: Mongo = None,
) -> None:
    """Write the gradebook, a scoreboard feed, the scored sources, or a package for the ICPC Resolver."""
    from pipeline.cli import exporting

    raise typer.Exit(exporting.run(context.obj, form.value, target, mongo, wait, now, into, column or ()))


@app.command()
def backup(context: Context, file: Annotated[Path, Argument(help="Such as spring.tar")], mongo: Mongo = None) -> None:
    """Write the whole contest into one file."""
    from pipeline.server import backups

    with progress_bar.shown():
        backups.backup(context.obj, file, mongo)
    terminal.say(f"Wrote {file}. It holds every token and private test, so keep it to yourself.")


@app.command()
def restore(
    context: Context, file: Path, folder: Annotated[Path | None, Argument(metavar="DIR")] = None, mongo: Mongo = None
) -> None:
    """Bring back a backup: into a new folder, or into a contest folder that has no state."""
    from pipeline.server import restoring

    restoring.restore(folder := folder or context.obj, file, mongo)
    terminal.say(f"Restored {folder}. `dome serve` there goes on, and counts the time since the backup as downtime.")


@app.command()
def verify(
    context: Context,
    ledger: Annotated[Path | None, Argument(help="A clone of the ledger. [default: the contest's own]")] = None,
    regrade: Annotated[bool, Option("--regrade", help="Also run every round again.")] = False,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Recompute every round from the ledger, and check the draws against the seed."""
    from pipeline.cli import verify

    raise typer.Exit(verify.run(context.obj, ledger, regrade, jobs, as_json))
