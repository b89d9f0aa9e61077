"""Runs pytest in the sandbox, as drivers.py describes. The challenge may pin any Python that pytest runs on."""

from __future__ import annotations

import gc
import json
import os
import site
import sys
from importlib.machinery import PathFinder

from pipeline.kinds.suite.python.imports import LibrariesFirst

# pytest's own reports are not read, and its plugins for those only take time.
_UNUSED_PLUGINS = ("pastebin", "stepwise", "setuponly", "setupplan", "faulthandler")


def main() -> None:
    # pytest makes no garbage while it starts. The reporter turns this on again before the entry is loaded.
    gc.disable()
    ours = sys.path.pop(0)
    with open(f"{ours}/about.json", encoding="utf-8") as file:
        about = json.load(file)
    sys.path.insert(0, about["libraries"])
    sys.meta_path.insert(sys.meta_path.index(PathFinder), LibrariesFirst(sys.path, about["own_modules"]))

    site.setquit()

    import pytest

    from pipeline.kinds.suite.python.reporting import Reporter

    reporter = Reporter(about)
    # The entry must not find us by an import.
    for name in [name for name in sys.modules if name.partition(".")[0] == "pipeline"]:
        del sys.modules[name]
    del sys.modules["__main__"].main
    options = ["--continue-on-collection-errors", "--maxfail=0", "--capture=no", "--tb=short", "--color=no", "-qq"]
    options += ["--rootdir=.", *(f"-pno:{name}" for name in _UNUSED_PLUGINS)]
    os._exit(pytest.main([*options, "tests"], [reporter]))
