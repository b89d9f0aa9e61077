"""A script that imports `dome` once and then forks it for each command, since imports are most of a command's time.

Each line of its input is an order in JSON, which it answers with two lines: the process id, and the exit status.
"""

import gc
import json
import os
import pkgutil
import sys
import time
from importlib import import_module

from pipeline import cli
from pipeline.cli.main import main
from pipeline.kinds.table import KINDS


def import_commands():
    """Imports what the commands would, but for the worker, which brings Dask."""
    for module in pkgutil.iter_modules(cli.__path__):
        if module.name != "worker":
            import_module(f"pipeline.cli.{module.name}")
    for name in ("pipeline.server.wiring", "pipeline.server.website", "pipeline.server.dump_writer", "yaml"):
        import_module(name)
    for kind in KINDS:
        import_module(f"pipeline.kinds.{kind}.kind")
    # A collection in a child would copy every page that it shares with us.
    gc.freeze()


def become_dome(argv, env, cwd, stdout, stderr):
    """Runs the command in this process, and exits with its status."""
    for number, path in enumerate((os.devnull, stdout, stderr)):
        opened = os.open(path, os.O_RDWR | os.O_APPEND)
        os.dup2(opened, number)
        os.close(opened)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv = argv
    sys.exit(main())


if __name__ == "__main__":
    import_commands()
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            become_dome(**json.loads(line))
        os.write(1, b"%d\n" % child)
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
