"""A run with a root folder of its own keeps the sandbox's promises, on the host's programs and on an image."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from pipeline.model.limits import MIB
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox import bubblewrap
from pipeline.sandbox.pool import Pool, Sandboxes
from pipeline.sandbox.runs import Breach, Command, Content, Root
from tests.support.contests import write
from tests.support.images import shell_layer

HIDDEN = Path("/usr/share")
LIMITS = replace(LimitSettings().for_builds(), output=MIB)
SCRIPT = f"""
echo hidden: $(find {HIDDEN}/ /.host{HIDDEN}/ -mindepth 1)
grep CapEff /proc/self/status
ls /proc/1/root/ || echo no way out
mv /.host/tmp/work /.host/tmp/moved || echo it stays
touch /.host/usr/bin/x || echo read-only
ls /mine || touch /mine /usr/local/bin/mine
"""


@pytest.fixture(scope="module", params=["toolchain", "image"])
def run(request, tmp_path_factory):
    mounts = ()
    if request.param == "image":
        programs = shell_layer("sh", "find", "grep", "ls", "mv", "touch", "ln", "flock")
        mounts = (top := write(tmp_path_factory.mktemp("image"), programs | {"usr/local/bin/old": ""}),)
        for path in (top, *top.rglob("*")):
            path.chmod(0o755)
            if not os.geteuid():
                os.chown(path, int(bubblewrap.NOBODY), int(bubblewrap.NOBODY))
    root = Root(bubblewrap.mount_point(0) * bool(mounts), {}, {}, bubblewrap.environment(()), "/")
    with closing(Pool(None, [HIDDEN])) as pool, Sandboxes(pool).open(LIMITS, mounts=mounts) as sandbox:
        yield lambda script, **changes: sandbox.run(Command(("sh", "-c", script), {}, root=replace(root, **changes)))


def test_it_is_writable_thrown_away_and_shows_nothing_that_is_hidden(run):
    first, second = run(SCRIPT), run(SCRIPT)
    assert (first.status, first.log) == (0, second.log)
    expected = {"hidden:", "CapEff:\t" + "0" * 16, "no way out", "it stays", "read-only"}
    assert expected <= set(first.log.decode().splitlines())


def test_its_own_files_take_locks(run):
    assert run("flock /mine flock --nonblock /mine ls || echo held").log == b"held\n"


def test_it_sees_no_process_of_its_nursery(run):
    names = run("echo /proc/[0-9]* /.host/proc/[0-9]*; echo $$").log.decode().split()
    assert {name.rpartition("/")[2] for name in names} - {"[0-9]*"} == {"1", names[-1]}


def test_a_program_with_two_names_stays_executable(run):
    files = run("ln one two", layer={"one": Content(b"x", True)}, is_kept=True).files
    assert files["one"] == files["two"] == Content(b"x", True)


def test_names_and_links_count_towards_the_size_of_a_layer(run):
    layer = {f"{number:0250}": Content(b"") for number in range(3000)}
    links = {f"link{number}": "x" * 4000 for number in range(200)}
    assert run("true", layer=layer, links=links, is_kept=True).breach is Breach.OUTPUT


def test_a_layer_cannot_pile_up_files_from_one_run_to_the_next(run):
    layer = {str(number): Content(b"") for number in range(40_000)}
    assert run("touch more", layer=layer, is_kept=True).breach is Breach.DISK
