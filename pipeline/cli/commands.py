"""The command line. Each command imports its own work, so that `dome --help` stays instant."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Context, Option

from pipeline.model.errors import BadInput

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Port = Annotated[int, Option(min=0, max=65535, metavar="P", help="The HTTP port; 0 picks a free one.")]
Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="Run at most N jobs at once. [default: one for each core]")
]


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"gitdome {version('gitdome')}")
        raise typer.Exit


@app.callback()
def root(
    context: Context,
    folder: Annotated[
        Path | None, Option("-C", metavar="DIR", help="The contest folder. [default: the one that you are in]")
    ] = None,
    _: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """Run a programming contest out of git. To see one, try `dome demo`."""
    is_init = context.invoked_subcommand == "init"
    if folder and not folder.is_dir() and not is_init:
        raise BadInput(f"{folder} is not a folder. Check the path after -C.")
    above = (path for path in Path.cwd().parents if (path / "contest.toml").exists())
    context.obj = folder or (Path() if is_init or Path("contest.toml").exists() else next(above, Path()))


@app.command()
def demo(port: Port = 8000) -> None:
    """Run a sample contest, with simulated teams and a seat for you."""
    from pipeline.cli import demo

    demo.run(port)


@app.command()
def init(context: Context, folder: Annotated[Path | None, Argument(metavar="DIR")] = None) -> None:
    """Start a contest in DIR."""
    from pipeline.cli import authoring

    authoring.init(folder or context.obj)


@app.command()
def new(context: Context, kind: str, name: str) -> None:
    """Make a small working challenge to start from."""
    from pipeline.cli import authoring

    authoring.new(context.obj, kind, name)


@app.command()
def add(context: Context, url: str, name: Annotated[str | None, Argument()] = None) -> None:
    """Add a challenge's repository as a submodule."""
    from pipeline.cli import authoring

    authoring.add(context.obj, url, name)


@app.command()
def teams(context: Context, file: Annotated[Path | None, Argument()] = None, as_json: Json = False) -> None:
    """List the teams as they are read from FILE, or from the contest's teams file."""
    from pipeline.cli import authoring

    authoring.teams(context.obj, file, as_json)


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


@app.command()
def serve(
    context: Context,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
    url: Annotated[str | None, Option(help="The address that teams are given, as behind a proxy.")] = None,
    certificate: Annotated[Path | None, Option(metavar="FILE", help="Serve HTTPS with this PEM chain.")] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="Its private key, if in a file of its own.")] = None,
    mongo: Annotated[
        str | None, Option(metavar="URL", envvar="DOME_MONGO_URL", help="Your own MongoDB, in place of a private one.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Run the contest, in the foreground."""
    from pipeline.cli import listening, serve

    serve.run(context.obj, listening.Address(host, port, url, certificate, key), mongo, jobs)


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


@app.command()
def doctor(
    context: Context,
    install: Annotated[bool, Option("--install", help="Fetch the toolchains that the contest pins.")] = False,
    as_json: Json = False,
) -> None:
    """Check that this machine can run a contest, and prove each language in the sandbox."""
    from pipeline.cli import doctor

    raise typer.Exit(doctor.run(context.obj, install, as_json))
