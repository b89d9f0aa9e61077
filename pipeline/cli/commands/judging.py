"""Commands that judge on this machine, with no server."""

import gc
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Context, Option

from pipeline.cli.commands.options import Jobs, Json

app = typer.Typer()


@app.command()
def check(
    context: Context,
    challenges: Annotated[list[str] | None, Argument(metavar="CHALLENGE", help="Names or folders.")] = None,
    watch: Annotated[bool, Option("--watch", help="Check again at each edit, and preview the statements.")] = False,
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
    source: Annotated[
        Path | None, Argument(help="A folder, or one source file. In a team's clone, leave it out.")
    ] = None,
    jobs: Jobs = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Use no earlier build or result.")] = False,
    as_json: Json = False,
) -> None:
    """Run all of a challenge's tests on SOURCE, or its public ones in a team's clone."""
    # It is soon over, so it need not look through all that it imports for garbage.
    gc.set_threshold(500_000)
    from pipeline.cli import grade

    raise typer.Exit(grade.run(context.obj, challenge, source, jobs, not no_cache, as_json))


@app.command()
def match(
    context: Context,
    challenge: Annotated[str, Argument(help="A name or a folder.")],
    bots: Annotated[list[Path], Argument(metavar="BOT", help="Entry files, or folders with a bot in them.")],
    seed: Annotated[int | None, Option(min=0, metavar="N", help="[default: a new one]")] = None,
    sets: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="One of the design's configs, or limits.NAME.")
    ] = None,
    games: Annotated[int, Option(min=1, max=100_000, metavar="N", help="Play N, and print a table of wins.")] = 1,
    no_timeout: Annotated[bool, Option("--no-timeout", help="Stop the clocks, as for a debugger.")] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write the match's files and its viewer there.")] = None,
    as_json: Json = False,
) -> None:
    """Play a match between bots."""
    from pipeline.cli import match

    raise typer.Exit(match.run(context.obj, challenge, bots, seed, sets or [], games, not no_timeout, out, as_json))


def _number(name: str, text: str) -> Any:
    return Option(name, metavar="N", help=text)


@app.command()
def battle(
    context: Context,
    task: Annotated[str, Argument(help="A name, a folder or a .algo file.")],
    generators: Annotated[
        str | None, Option(metavar="DIR,...", help="One for each team. [default: the task's]")
    ] = None,
    solvers: Annotated[str | None, Option(metavar="DIR,...", help="One for each team. [default: the task's]")] = None,
    names: Annotated[str | None, Option("--team_names", metavar="NAME,...", help="[default: 0, 1, ...]")] = None,
    config: Annotated[Path | None, Option("--config_file", metavar="FILE", help="A classic .ini of limits.")] = None,
    rounds: Annotated[int | None, _number("--rounds", "How often each battle is fought.")] = None,
    battle_type: Annotated[str | None, Option("--battle_type", help="iterated, averaged or improving.")] = None,
    cap: Annotated[int | None, _number("--iter_cap", "Iterated: the largest size.")] = None,
    exponent: Annotated[int | None, _number("--iter_exponent", "Iterated: how fast the steps grow.")] = None,
    ratio: Annotated[float | None, _number("--approx_ratio", "Iterated: the worst ratio that still wins.")] = None,
    size: Annotated[int | None, _number("--approx_inst_size", "Averaged and improving: the size.")] = None,
    fights: Annotated[int | None, _number("--approx_iterations", "Averaged and improving: how many fights.")] = None,
    points: Annotated[int | None, _number("--points", "The points to fight for.")] = None,
    verbose: Annotated[bool, Option("--verbose", help="Report every fight as it ends.")] = False,
    silent: Annotated[bool, Option("--silent", help="Report no progress.")] = False,
    # The classic engine's scripts pass these, and there is nothing here for them to turn on or off.
    _: Annotated[bool, Option("--no_overhead_calculation", "--do_not_count_points", "--ui", hidden=True)] = False,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Set generators against solvers."""
    from pipeline.cli import battle

    flags: dict[str, Any] = {"rounds": rounds, "battle_type": battle_type, "iter_cap": cap, "iter_exponent": exponent}
    flags |= {"approx_inst_size": size, "approx_iterations": fights, "battle_points": points, "approx_ratio": ratio}
    lineup = {"--generators": generators, "--solvers": solvers, "--team_names": names}
    raise typer.Exit(battle.run(context.obj, task, lineup, flags, config, jobs, verbose, silent, as_json))


@app.command()
def unpack(
    image: Annotated[str, Argument(help="A name in a registry, or a tar file of an image or a root folder.")],
    as_json: Json = False,
) -> None:
    """Unpack a container image, for challenges to run on."""
    from pipeline.cli import unpack

    unpack.run(image, as_json)
