"""Where a contest's state lies, and the version of its format."""

from pathlib import Path

from pipeline.model.errors import BadInput

# One number for the state folder, the database and the ledger.
FORMAT = 2
# The folder of a backup that holds the database.
DUMP = "dump"


def check_format(found: object, where: str) -> None:
    """Refuses what a later release has stored. Every earlier format is read, or migrated."""
    if found not in range(1, FORMAT + 1):
        raise BadInput(f"{where} has format {found}, and this gitdome reads format {FORMAT}. Upgrade gitdome.")


class StateFolder:
    """The paths within a contest's `.dome` folder."""

    def __init__(self, root: Path) -> None:
        self.root = root
        # The only part that others may read.
        self.site = root / "site"
        # Pages that are still being written.
        self.staging = root / "staging"
        self.ledger = root / "results.git"
        self.contest = root / "contest.git"
        self.teams = root / "teams"
        # What the teams' repositories share: hooks, settings and the starter files.
        self.shared = root / "shared"
        # The requests of the pushes that git has not yet taken.
        self.spool = root / "spool"
        self.database = root / "database"
        # The files that matches leave.
        self.attachments = root / "attachments"
        self.builds = root / "builds"
        # Locks and sockets.
        self.run = root / "run"
        self.ssh_key = root / "ssh_host_key"
        self.worker_keys = root / "worker_keys.json"

    @staticmethod
    def of(contest_folder: Path) -> "StateFolder":
        return StateFolder(contest_folder.resolve() / ".dome")
