"""The commands that set up a contest folder."""

import json
import shutil
from pathlib import Path

from pipeline.cli import lookup, terminal
from pipeline.contest.challenges import check_name, open_challenge
from pipeline.contest.config import CONFIG, resources
from pipeline.contest.teams import read_teams
from pipeline.kinds.table import KINDS
from pipeline.model import wording
from pipeline.model.errors import BadInput, located
from pipeline.repos import versions, workspace
from pipeline.repos.folders import read_folder

_CONFIG = """\
title = {title}
rules = "dome"
teams = "teams.csv"  # columns: name; optional id, category

[schedule]
rounds = 36
round_length = "5m"
# start = 2027-03-01T09:00:00-05:00  # with its offset; without this line, run `dome start`

# [resources.oxygen]  # oxygen and energy both begin with these values
# start = 1000
# cap = 1000
# loss = 50

# [challenges.cooling]  # overrides that challenge's own challenge.toml
# points = 10
# produces = {{ oxygen = 12, energy = -5 }}
"""


def init(folder: Path) -> None:
    if (folder / CONFIG).exists():
        raise BadInput(f"{folder} is a contest already. Choose another folder.")
    if folder.is_file():
        raise BadInput(f"{folder} is a file. Name a folder, new or not.")
    title = json.dumps(folder.resolve().name or "Contest", ensure_ascii=False)
    files = {CONFIG: _CONFIG.format(title=title), "teams.csv": "name\nOtters\nHerons\n", ".gitignore": ".dome/\n"}
    workspace.create(folder, files)
    terminal.say(
        f"Started a contest in {folder}. Next, in that folder:",
        "  put your teams in teams.csv, and commit",
        "  dome add URL, or dome new KIND NAME (KIND: debug, task or arena)",
        "  dome check",
        "  dome serve",
    )


def new(folder: Path, kind: str, name: str) -> None:
    """In a contest it goes into challenges/. Anywhere else it stands alone, to be a repository of its own."""
    if kind not in KINDS:
        raise BadInput(f'"{kind}" is not a kind of challenge. Choose from: {", ".join(KINDS)}.')
    in_contest = (folder / CONFIG).exists()
    path = f"challenges/{name}" if in_contest else name
    _check_free(folder, path, name)
    shutil.copytree(KINDS[kind].scaffold, folder / path, ignore=shutil.ignore_patterns("__pycache__"))
    if in_contest and (folder / ".git").exists():
        workspace.commit(folder, f"Add {path}", path)
    terminal.say(f"Made {folder / path}. Make it your own, then run: dome check {name}")


def add(folder: Path, url: str, name: str | None) -> None:
    lookup.require_contest(folder)
    versions.head(folder)
    if (local := Path(url)).is_dir():
        url = str(local.resolve())
        if not (local / ".git").exists() and not (local / "HEAD").exists():
            raise BadInput(f"{local} is not a git repository yet. Run there: {versions.FIRST_COMMIT}")
        if (local / ".git").exists() and (changed := versions.uncommitted(local)):
            terminal.complain(f"Not committed in {local}, so left out: {wording.some(changed, 5)}.")
    name = name or url.rstrip("/").removesuffix(".git").rstrip("/").replace(":", "/").rpartition("/")[2]
    path = f"challenges/{name}"
    _check_free(folder, path, name)

    def accept(clone: Path) -> None:
        with located(f"{url}: "):
            open_challenge(read_folder(clone), name, lookup.config(folder))

    workspace.add_submodule(folder.resolve(), url, path, accept)
    terminal.say(f"Added {path} as a submodule, and committed it. To prove it sound: dome check {name}")


def _check_free(folder: Path, path: str, name: str) -> None:
    check_name(name)
    if taken := next((other for other in (folder / path).parent.glob("*") if other.name.lower() == name.lower()), None):
        raise BadInput(f"{taken} exists already. Choose another name.")


def teams(folder: Path, file: Path | None, as_json: bool) -> None:
    if not file:
        lookup.require_contest(folder)
    config = lookup.config(folder)
    path = file or folder / config.teams
    found = read_teams(path.read_bytes(), str(path), resources(config))
    if as_json:
        terminal.say_json([{"id": team.id, "name": team.name} for team in found])
    else:
        terminal.say_table((team.id, team.name, team.category) for team in found)
