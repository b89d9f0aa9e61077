"""The commands that set up a contest folder."""

import shutil
from pathlib import Path

from pipeline import bundled, wording
from pipeline.cli import lookup, templates, terminal
from pipeline.contest.challenges import check_name, open_challenge
from pipeline.contest.config import CONFIG, resources
from pipeline.contest.teams import read_teams
from pipeline.demo import samples
from pipeline.kinds.table import KINDS
from pipeline.model.errors import BadInput, located
from pipeline.repos import versions, workspace
from pipeline.repos.folders import read_folder


def init(folder: Path, is_course: bool, is_demo: bool, is_icpc: bool = False) -> None:
    if is_icpc and (is_course or is_demo):
        raise BadInput("--icpc goes with neither --course nor --demo: it has its own rules.")
    if (folder / CONFIG).exists():
        raise BadInput(f"{folder} is a contest already. Choose another folder.")
    if folder.is_file():
        raise BadInput(f"{folder} is a file. Name a folder, new or not.")
    systems = bundled.systems() if is_demo else []
    for path in (f"{parent}/{system.name}" for parent in ("challenges", samples.ORIGINS) for system in systems):
        if (folder / path).exists():
            raise BadInput(f"{folder / path} is in the way of a bundled system. Move it, or choose another folder.")
    template = templates.COURSE if is_course else templates.ICPC if is_icpc else templates.DOME
    config, teams = templates.config(template, folder), templates.STUDENTS if is_course else templates.TEAMS
    workspace.create(folder, {CONFIG: config + samples.pins(systems), "teams.csv": teams, ".gitignore": ".dome/\n"})
    if is_demo:
        samples.add(folder, systems)
    if is_course and not (folder / (path := f"challenges/{bundled.ASSIGNMENT.name}")).exists():
        _copy(bundled.ASSIGNMENT, folder / path)
        workspace.commit(folder, f"Add {path}", path)
    what = "course" if is_course else "contest"
    stock = f", with {len(systems)} systems as submodules" if is_demo else ""
    if is_course:
        stock += f", with challenges/{bundled.ASSIGNMENT.name} as a first assignment, to keep or delete"
    adding = f"dome add URL, or dome new KIND NAME (KIND: {', '.join(KINDS)})"
    if is_icpc:
        adding = "dome import PATH for a problem's package or a folder of them, or dome add URL, or dome new task NAME"
    terminal.say(
        f"Started a {what} in {folder}{stock}. Next, in that folder:",
        f"  put your {'students' if is_course else 'teams'} in teams.csv, and commit",
        f"  {adding}",
        "  dome check",
        "  dome serve",
    )


def new(folder: Path, kind: str, name: str, framework: str = "") -> None:
    """Copies a kind's scaffold into challenges/. Outside a contest it stands alone, to be a repository of its own."""
    if kind not in KINDS:
        raise BadInput(f'"{kind}" is not a kind of challenge. Choose from: {", ".join(KINDS)}.')
    scaffolds = {"": KINDS[kind].scaffold, **KINDS[kind].variants}
    if framework not in scaffolds:
        advice = f"Choose from: {known}." if (known := ", ".join(KINDS[kind].variants)) else "Leave --framework out."
        raise BadInput(f'"{framework}" is not a framework of the kind {kind}. {advice}')
    in_contest = (folder / CONFIG).exists()
    path = f"challenges/{name}" if in_contest else name
    _check_free(folder, path, name)
    _copy(scaffolds[framework], folder / path)
    if in_contest and (folder / ".git").exists():
        workspace.commit(folder, f"Add {path}", path)
    terminal.say(f"Made {folder / path}. Make it your own, then run: dome check {name}")
    if not in_contest:
        terminal.say(f"It is in no contest, since {folder.resolve()} has no {CONFIG}.")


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
            open_challenge(read_folder(clone, is_trusted=True), name, lookup.config(folder))

    workspace.add_submodule(folder.resolve(), url, path, accept)
    terminal.say(f"Added {path} as a submodule, and committed it. To prove it sound: dome check {name}")


def _copy(challenge: Path, target: Path) -> None:
    shutil.copytree(challenge, target, ignore=shutil.ignore_patterns("__pycache__"))


def _check_free(folder: Path, path: str, name: str) -> None:
    check_name(name)
    if taken := next((other for other in (folder / path).parent.glob("*") if other.name.lower() == name.lower()), None):
        raise BadInput(f"{taken} exists already. Choose another name.")


def teams(folder: Path, file: Path | None, as_json: bool) -> None:
    if not file:
        lookup.require_contest(folder)
    config = lookup.config(folder)
    path = file or folder / config.teams
    has_none = not file and config.needs_no_teams_file and not path.exists()
    found = () if has_none else read_teams(path.read_bytes(), str(path), resources(config))
    if as_json:
        terminal.say_json([{"id": team.id, "name": team.name} for team in found])
    else:
        terminal.say_table((team.id, team.name, team.category) for team in found)
