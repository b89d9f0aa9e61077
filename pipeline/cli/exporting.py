"""`dome export`: writes the gradebook, a feed, the sources or a package, and keeps them out of git."""

import json
import shlex
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from pipeline import wording
from pipeline.cli import progress_bar, terminal
from pipeline.model.errors import BadInput
from pipeline.model.marks import MARKS
from pipeline.parsing import quantities
from pipeline.server import dump_client, secret_files

# The forms that are folders, each with how its refusal begins.
_FOLDERS = {"sources": "Sources need", "package": "A package needs"}


def run(
    folder: Path,
    form: str,
    target: Path | None,
    mongo: str | None,
    wait: str | None,
    now: bool,
    into: Path | None,
    columns: Sequence[str],
) -> int:
    """Writes an export to `target`, or else prints it, and returns the exit status.

    An old file is replaced only once the new one is whole.
    """
    _check_target(form, target)
    seconds, fill_in = _seconds(wait, now), _filler(form, into, columns)
    if target:
        secret_files.require_untracked(target)
    with (
        tempfile.TemporaryDirectory(prefix="dome-") as home,
        secret_files.folder_for(target or Path(home, form)) as own,
    ):
        draft = own / "draft"
        with progress_bar.shown():
            lacking = dump_client.write(folder, MARKS if fill_in else form, draft, mongo, seconds, now)
        if is_written := draft.exists():
            if fill_in:
                draft.write_bytes(fill_in(draft.read_bytes()))
            _deliver(form, draft, target)
    if lacking:
        terminal.complain(f"The standings lack {wording.count(len(lacking), 'result')}:")
        terminal.complain(*(f"  {sentence}" for sentence in lacking))
    if lacking and not now:
        outcome = "The export does without" if is_written else "Nothing was written"
        terminal.complain(f"{outcome}. Export again later, wait longer with --wait, or take what stands with --now.")
        return 1
    return 0


def _filler(form: str, into: Path | None, columns: Sequence[str]) -> Callable[[bytes], bytes] | None:
    if (into and form != "csv") or (columns and not into):
        raise BadInput("To fill in an LMS's gradebook: dome export csv FILE --into LMS.csv [--column CHALLENGE=TITLE]")
    if not into:
        return None
    from pipeline.cli.filling import Filler  # Slow to import.

    return Filler(into, columns).fill


def _seconds(wait: str | None, now: bool) -> float | None:
    """Returns for how long the export may wait, or None to leave that to its form."""
    if wait is None:
        return 0 if now else None
    if now:
        raise BadInput("--now waits for nothing. Give either that or --wait.")
    try:
        return quantities.seconds(wait)
    except ValueError as error:
        raise BadInput(f"--wait {error}. To wait for nothing, give --now.") from None


def _check_target(form: str, target: Path | None) -> None:
    if form in _FOLDERS and (not target or (target.exists() and not target.is_dir()) or any(target.glob("*"))):
        raise BadInput(f"{_FOLDERS[form]} a new or empty folder: dome export {form} DIR")
    if form not in _FOLDERS and target and target.is_dir():
        raise BadInput(f"{target} is a folder. Name a file.")
    if form not in _FOLDERS and target and target.exists() and not target.is_file():
        raise BadInput(
            f"{target} is not a plain file, and would be replaced by one. To print the export, name no file."
        )
    if target and not target.resolve().parent.is_dir():
        raise BadInput(f"{target.parent} is not a folder. Make it first.")


def _deliver(form: str, draft: Path, target: Path | None) -> None:
    if not target:
        secret_files.keep_stdout_out_of_git()
        terminal.say_file(draft.read_bytes())
        return
    secret_files.put_in_place(draft, target)
    terminal.say(f"Wrote {target}.{_advice(form, target)}")


def _advice(form: str, target: Path) -> str:
    if form == "sources":
        quoted = shlex.quote(str(target))
        return f" For JPlag: jplag {quoted}/CHALLENGE/teams -bc {quoted}/CHALLENGE/starter"
    if form != "package":
        return ""
    # The Resolver refuses a contest that is not final without that option, and one that is final with it.
    option = "" if json.loads((target / "state.json").read_bytes())["finalized"] else " --test"
    return (
        " It holds the teams' names and sources, and every verdict that a freeze hides, so keep it to the jury."
        f" For the ICPC Resolver: resolver.sh {shlex.quote(str(target.resolve()))}{option}"
    )
