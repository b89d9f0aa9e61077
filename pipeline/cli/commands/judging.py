"""Commands that judge on this machine, with no server."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Context, Option

from pipeline.cli.commands.options import Jobs, Json

app = typer.Typer()


@app.command()
def check(
    context: Context,
    challenges: Annotated[list[str] | None, Argument(metavar="[CHALLENGE]...", help="Names or folders.")] = None,
    watch: Annotated[bool, Option("--watch", help="Check again whenever a file changes.")] = False,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Prove the contest, or some challenges, sound."""
    from pipeline.cli import check

    raise typer.Exit((check.watch if watch else check.once)(context.obj, challenges or [], jobs, as_json))


@app.command()
def grade(
    context: Context,
    challenge: Annotated[str, Argument(help="A name or a folder.")],
    source: Annotated[Path, Argument(help="A folder, or one source file.")],
    jobs: Jobs = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Use no earlier build or result.")] = False,
    as_json: Json = False,
) -> None:
    """Run all of a challenge's tests on SOURCE."""
    from pipeline.cli import grade

    raise typer.Exit(grade.run(context.obj, challenge, source, jobs, not no_cache, as_json))


@app.command()
def match(
    context: Context,
    challenge: Annotated[str, Argument(help="A name or a folder.")],
    bots: Annotated[list[Path], Argument(metavar="BOT BOT...", help="Entry files, or folders with a bot in them.")],
    seed: Annotated[int | None, Option(min=0, metavar="N", help="[default: a new one]")] = None,
    sets: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="One of the design's configs, or limits.NAME.")
    ] = None,
    games: Annotated[int, Option(min=1, max=100_000, metavar="N", help="Play N, and print a table of wins.")] = 1,
    no_timeout: Annotated[bool, Option("--no-timeout", help="Stop the clocks, as for a debugger.")] = False,
    as_json: Json = False,
) -> None:
    """Play a match between bots."""
    from pipeline.cli import match

    raise typer.Exit(match.run(context.obj, challenge, bots, seed, sets or [], games, not no_timeout, as_json))
