"""Commands that set up a contest folder."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Context, Option

from pipeline.cli.commands.options import Json

app = typer.Typer()


@app.command()
def init(
    context: Context,
    folder: Annotated[Path | None, Argument(metavar="DIR")] = None,
    course: Annotated[bool, Option("--course", help="Set it up for a 12-week course, with due dates.")] = False,
    demo: Annotated[bool, Option("--demo", help="Add the bundled systems, each as a submodule.")] = False,
    icpc: Annotated[
        bool, Option("--icpc", help="Set it up for five hours of ICPC rules, frozen for the last.")
    ] = False,
) -> None:
    """Start a contest in DIR."""
    from pipeline.cli import authoring

    authoring.init(folder or context.obj, course, demo, icpc)


@app.command()
def new(
    context: Context,
    kind: Annotated[str, Argument(metavar="KIND", help="debug, task, suite, arena or battle.")],
    name: Annotated[str, Argument(metavar="NAME", help="Its folder, which is under challenges/ in a contest.")],
    framework: Annotated[
        str, Option(metavar="NAME", help="Of a suite: pytest, junit or command. Of an arena: engine or dimensions.")
    ] = "",
) -> None:
    """Make a small working challenge to start from."""
    from pipeline.cli import authoring

    authoring.new(context.obj, kind, name, framework)


@app.command()
def add(
    context: Context,
    url: Annotated[str, Argument(metavar="URL", help="Or the path of a repository.")],
    name: Annotated[str | None, Argument(metavar="NAME", help="[default: the repository's]")] = None,
) -> None:
    """Add a challenge's repository as a submodule."""
    from pipeline.cli import authoring

    authoring.add(context.obj, url, name)


@app.command("import")
def import_(
    context: Context,
    path: Annotated[Path, Argument(metavar="PATH", help="A folder or a zip, which is only read.")],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="For one problem: its folder here. [default: its own id]")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check it and say what would change, but write nothing.")
    ] = False,
) -> None:
    """Take in a CS Games repository, a DOMjudge problem, or a contest with contest.yaml."""
    from pipeline.cli import importing

    importing.run(context.obj, path, name, dry_run)


@app.command()
def teams(context: Context, file: Annotated[Path | None, Argument()] = None, as_json: Json = False) -> None:
    """List the teams as they are read from FILE, or from the contest's teams file."""
    from pipeline.cli import authoring

    authoring.teams(context.obj, file, as_json)
