"""A run with a root folder of its own keeps the sandbox's promises."""

from contextlib import closing
from pathlib import Path

from pipeline.model.limits import LimitSettings
from pipeline.sandbox import bubblewrap
from pipeline.sandbox.pool import Pool, Sandboxes
from pipeline.sandbox.runs import Command, Root

HIDDEN = Path("/usr/share")
SCRIPT = f"""
echo hidden: $(find {HIDDEN}/ /.host{HIDDEN}/ -mindepth 1)
grep CapEff /proc/self/status
ls /proc/1/root/ || echo no way out
touch /usr/bin/x || echo read-only
ls /mine || touch /mine /usr/local/bin/mine
"""


def test_it_is_writable_thrown_away_and_shows_nothing_that_is_hidden():
    command = Command(("sh", "-c", SCRIPT), {}, root=Root("", {}, {}, bubblewrap.environment(()), "/"))
    with closing(Pool(None, [HIDDEN])) as pool, Sandboxes(pool).open(LimitSettings().for_tests()) as sandbox:
        first, second = sandbox.run(command), sandbox.run(command)
    assert (first.status, first.log) == (0, second.log)
    assert {"hidden:", "CapEff:\t" + "0" * 16, "no way out", "read-only"} <= set(first.log.decode().splitlines())
