"""The entry point, and the one error boundary."""

import atexit
import gc
import io
import os
import sys


def main() -> None:
    # Start-up makes little garbage, and looking for it would cost a short command a tenth of its time.
    # So this comes before our imports.
    gc.set_threshold(50_000)
    # pydantic would search every installed package for plug-ins, which have no business with a contest's settings.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = 1
    # Registered first, this is called last: after the threads have ended, and all that the command has registered.
    atexit.register(lambda: _leave(status))
    sys.exit(status := _run())


def _run() -> int:
    """Runs the command, and returns its exit status."""
    from pipeline.cli import failures
    from pipeline.cli.commands import app

    try:
        app(prog_name="dome")
    except SystemExit as end:
        return int(end.code or 0)
    except Exception as error:
        return failures.report(error)
    return 0


def _leave(status: int) -> None:
    """Ends the process without taking each module apart, which takes as long as to judge 20 small tests."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(status)
