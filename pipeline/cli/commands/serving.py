"""Commands that run a server, and that ready a machine for one."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Context, Option

from pipeline.cli import terminal
from pipeline.cli.commands.options import Jobs, Json, Port
from pipeline.model.errors import BadInput

app = typer.Typer()


@app.command()
def demo(port: Port = 8000) -> None:
    """Run a sample contest, with simulated teams and a seat for you."""
    from pipeline.demo import live_demo

    terminal.show_log()
    live_demo.run(port, terminal.say)


@app.command()
def serve(
    context: Context,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
    ssh_port: Annotated[
        int | None,
        Option(min=0, max=65535, metavar="P", help="Serve git over SSH too. [default: 2222 where HTTP cannot]"),
    ] = None,
    url: Annotated[str | None, Option(help="The address that teams are given, as behind a proxy.")] = None,
    certificate: Annotated[Path | None, Option(metavar="FILE", help="Serve HTTPS with this PEM chain.")] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="Its private key, if in a file of its own.")] = None,
    mongo: Annotated[
        str | None, Option(metavar="URL", envvar="DOME_MONGO_URL", help="Your own MongoDB, in place of a private one.")
    ] = None,
    publish: Annotated[
        str | None, Option(metavar="COMMAND", help="A shell command to run in the site's folder after each build.")
    ] = None,
    jobs: Jobs = None,
    workers: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Give jobs to workers too, which join at this address.")
    ] = None,
    prefer_workers: Annotated[
        bool, Option("--prefer-workers", help="Run a job here only if no worker could, busy or not.")
    ] = False,
) -> None:
    """Run the contest, in the foreground."""
    from pipeline.cli import serve
    from pipeline.server import bind_address, executors, wiring

    if workers is not None:
        _require_dask()
        from pipeline.grading.worker_keys import checked_address

        workers = checked_address(workers, "--workers")
    elif prefer_workers:
        raise BadInput("--prefer-workers needs --workers HOST:PORT too.")
    address = bind_address.Address(host, port, url, certificate, key, ssh_port)
    grading = executors.GradingOptions(jobs, workers, prefer_workers)
    serve.run(context.obj, wiring.Options(address, grading, mongo, publish))


@app.command()
def worker(
    key_file: Annotated[Path, Argument(metavar="KEYFILE", help="What `dome credentials --worker` printed.")],
    name: Annotated[str | None, Option(help="What the server calls it. [default: the host's name]")] = None,
    without: Annotated[
        list[str] | None,
        Option(metavar="GLOB", help="Programs or libraries of the server's that no entry needs. May be repeated."),
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Run jobs for a server on another machine, in the foreground."""
    _require_dask()
    from pipeline.cli import worker

    worker.run(key_file, name, without or [], jobs)


def _require_dask() -> None:
    if not find_spec("distributed"):
        raise BadInput(f"Workers need Dask. Install it with: {sys.executable} -m pip install 'gitdome[workers]'")


@app.command()
def doctor(
    context: Context,
    install: Annotated[bool, Option("--install", help="Fetch the toolchains that the contest pins.")] = False,
    as_json: Json = False,
) -> None:
    """Check that this machine can run a contest, and prove each language in the sandbox."""
    from pipeline.cli import doctor

    raise typer.Exit(doctor.run(context.obj, install, as_json))
