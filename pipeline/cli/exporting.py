"""`dome export`."""

import tempfile
from pathlib import Path

from pipeline.cli import archive, terminal
from pipeline.model.errors import BadInput
from pipeline.repos import workspace


def run(folder: Path, form: str, target: Path | None, mongo: str | None) -> None:
    """What is at `target` is replaced only once the new one is whole."""
    if form == "sources" and (not target or target.is_file() or any(target.glob("*"))):
        raise BadInput("Sources need a new or empty folder: dome export sources DIR")
    if form != "sources" and target and target.is_dir():
        raise BadInput(f"{target} is a folder. Name a file.")
    if target and not target.resolve().parent.is_dir():
        raise BadInput(f"{target.parent} is not a folder. Make it first.")
    if target and workspace.is_tracked(target):
        raise BadInput(f"{target} is in git, and would be overwritten. Choose another name.")
    with tempfile.TemporaryDirectory(prefix=".dome-", dir=target and target.resolve().parent) as scratch:
        draft = Path(scratch, "draft")
        archive.write(folder, form, draft, mongo)
        if not target:
            terminal.say_file(draft.read_bytes())
            return
        draft.replace(target)
    workspace.keep_out_of_git(target)
    jplag = f" For JPlag: jplag {target}/CHALLENGE/teams -bc {target}/CHALLENGE/starter"
    terminal.say(f"Wrote {target}.{jplag * (form == 'sources')}")
