"""Makes an image of Debian's packages as `dome check` says to, and checks a challenge of each kind on it."""

import os
import re
import shutil
from pathlib import Path

from pipeline.sandbox import images
from tests.support.commands import DOME, dome, run
from tests.support.contests import SCRIPT, adder, commit_all, make_contest, write
from tests.support.ordinary_user import PROJECT

PERL = """use Switch;
my ($a, $b) = split " ", <STDIN>;
switch ($b) { case 0 { print "$a\\n" } else { print $a %s $b, "\\n" } }
"""
SCAFFOLDS = {"task": ("task",), "suite": ("suite",), "design": ("arena",), "engine": ("arena", "--framework", "engine")}


def drill(scratch):
    files = {"PUBLIC/src/add.sh": PERL % "-", "PRIVATE/src/add.sh": PERL % "+"}
    files["PUBLIC/tests.sh"] = SCRIPT.replace("\nsh ", "\nperl ")
    folder = make_contest(scratch / "contest", challenges={"adder": adder(files)})
    [command] = re.findall(r"mmdebstrap --.*", dome(folder, "check", status=1))
    assert command in (PROJECT / "docs/images.md").read_text()
    path = f"{Path(DOME[0]).parent}:{os.environ['PATH']}"
    command = command.replace("--include=", "--include=python3,")
    [digest] = re.findall(r'image = "(.*)"', run("sh", "-c", command, cwd=scratch, env={"PATH": path}))
    try:
        for name, (kind, *options) in SCAFFOLDS.items():
            dome(folder, "new", kind, name, *options)
        commit_all(write(folder, {"contest.toml": f'title = "On Debian"\nimage = "{digest}"'}))
        passed = re.findall(r"^ok +(\w+)", dome(folder, "check"), re.MULTILINE)
        assert sorted(passed) == sorted(["adder", *SCAFFOLDS])
    finally:
        shutil.rmtree(images.folder(digest))
    return f"{len(passed)} challenges pass on an image of {(scratch / 'image.tar').stat().st_size >> 20} MB."
