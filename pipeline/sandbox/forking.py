"""Starts a run as a fork of the runner, which spares it Python's start. It is a part of the runner.

The run is a module of ours with two functions. The runner imports it and calls `prepare` once, before any run. Each
fork calls `main`. What a fork changes ends with it, and as process 1 the runner is out of its reach.
"""

from __future__ import annotations

import ctypes
import gc
import os
import sys

from pipeline.sandbox.kernel import CAPABILITIES_VERSION, SET_DUMPABLE, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any, NoReturn

# Where the modules lie in the work folder. The runner has capabilities, so it imports from no other place there.
MODULES = ".modules"

_capset, _prctl = libc.capset, libc.prctl
_OURSELVES, _NO_CAPABILITIES = (ctypes.c_uint32 * 2)(CAPABILITIES_VERSION, 0), (ctypes.c_uint32 * 6)()


def warm(name: str) -> ModuleType:
    """Returns the module, which is imported and prepared the first time."""
    if name not in sys.modules:
        # The runner's own modules lie in the root folder, whose other folders are no packages of the run's.
        sys.path[:] = [*(folder for folder in sys.path if folder != "/"), os.path.abspath(MODULES)]
        __import__(name)
        sys.modules[name].prepare()
        # A collection in a fork would otherwise write to every page that it shares with us, and so copy it.
        gc.freeze()
    return sys.modules[name]


def fork(module: ModuleType, streams: list[tuple[Any, ...]]) -> int:
    """Starts the module's `main` as `posix_spawn` starts a program with these file actions, and returns its id."""
    return os.fork() or _run(module, streams)


def _run(module: ModuleType, streams: list[tuple[Any, ...]]) -> NoReturn:
    """Runs the module's `main` in a fork, and ends that fork, which must never return to the runner's loop."""
    status = 1
    try:
        _keep_only(streams)
        if _capset(_OURSELVES, _NO_CAPABILITIES) or _prctl(SET_DUMPABLE, 1, 0, 0, 0):
            raise OSError(ctypes.get_errno(), "The run cannot give up its capabilities.")
        try:
            module.main()
        finally:
            sys.stdout.flush()
        status = 0
    except SystemExit as early:
        sys.stderr.write(f"{early}\n")
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        os._exit(status)


def _keep_only(streams: list[tuple[Any, ...]]) -> None:
    """Gives the run its descriptors, which are numbered from 0 with no gap, and closes all of the runner's."""
    last = 0
    for action, *details in streams:
        source, target = (os.open(*details[1:]), details[0]) if action == os.POSIX_SPAWN_OPEN else details
        os.dup2(source, target)
        last = max(last, target)
    # A Python that was built with glibc before 2.34 makes a call for each number, so the range must be short.
    os.closerange(last + 1, max(map(int, os.listdir("/proc/self/fd"))) + 1)
