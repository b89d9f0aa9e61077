"""How a team's clone is told from any other folder."""

from pathlib import Path

# The file at its top that says how each challenge is graded.
GRADING = ".gitdome.json"
# Its README says this, also where an earlier release has handed out no such file.
FOLDERS = "Each folder is a challenge, with a README of its own."


def is_team_clone(top: Path) -> bool:
    readme = top / "README.md"
    return (top / GRADING).is_file() or (readme.is_file() and FOLDERS.encode() in readme.read_bytes())
