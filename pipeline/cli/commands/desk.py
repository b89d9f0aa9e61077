"""The jury's commands, which talk to a running server."""

import typer
from typer import Context

from pipeline.cli.commands.options import Json

app = typer.Typer()


@app.command()
def credentials(context: Context, as_json: Json = False) -> None:
    """Print each team's address for `git clone`, with its token."""
    from pipeline.cli import jury

    jury.credentials(context.obj, as_json)


@app.command()
def start(context: Context, as_json: Json = False) -> None:
    """Hand out the challenges and open round 1."""
    from pipeline.cli import jury

    jury.clock(context.obj, "start", as_json)


@app.command("round")
def close_round(context: Context, as_json: Json = False) -> None:
    """Close the current round now, and wait until it is published."""
    from pipeline.cli import jury

    jury.clock(context.obj, "round", as_json)


@app.command()
def status(context: Context, as_json: Json = False) -> None:
    """Show the clock, the backlog and the standings."""
    from pipeline.cli import jury

    jury.status(context.obj, as_json)
