"""Gets a dump or an export of a contest: from its server if one is running, and else from its database."""

from pathlib import Path

from pipeline import progress
from pipeline.gateway import jury_socket
from pipeline.model.errors import BadInput
from pipeline.model.state_folder import StateFolder


def require_record(contest: Path) -> StateFolder:
    if not (paths := StateFolder.of(contest)).ledger.exists():
        raise BadInput(f"{contest.resolve()} has no record. Run `dome serve` there, or name another folder with -C.")
    return paths


def write(
    contest: Path, what: str, target: Path, mongo: str | None, wait: float | None = None, is_partial: bool = False
) -> list[str]:
    """Writes DUMP or a form of export. A dump, sources and a package go into a folder, and the rest into a file.

    An export takes `wait` and `is_partial`, and returns the results that it lacks, as `Exporter.write` does.
    """
    paths = require_record(contest)
    progress.current().begin("Waiting for the server")
    try:
        where = str(target.resolve())
        return list(jury_socket.ask(paths.run, "archive", what=what, target=where, wait=wait, is_partial=is_partial))
    except jury_socket.NoServer:
        from pipeline.server import dump_writer  # Slow to import.

        # MongoDB may have to be fetched, which has a progress bar of its own.
        progress.current().begin("")
        return dump_writer.while_stopped(paths, what, target, mongo, wait, is_partial)
