"""Finds what the organiser names on the command line."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline import wording
from pipeline.contest.challenges import LoadedChallenge, open_challenge
from pipeline.contest.config import CONFIG, Config, read_config
from pipeline.kinds.table import KINDS
from pipeline.model.errors import BadInput, Problems, located
from pipeline.model.files import File, Tree
from pipeline.repos.folders import WorkingFolder, read_file, read_folder, read_working_folder


class _NoContest(Config):
    """Stands for contest.toml where a challenge is on its own."""

    @property
    def exists(self) -> bool:
        return False


_DEFAULTS = _NoContest.model_construct(title="untitled")


def require_contest(folder: Path) -> None:
    if not (folder / CONFIG).exists():
        advice = "Go to your contest's folder, or name it with -C, or start one with `dome init DIR`."
        raise BadInput(f"{folder.resolve()} has no {CONFIG}. {advice}")


def config(folder: Path) -> Config:
    """Returns the contest's settings, or the defaults if the folder is no contest."""
    return read_config((folder / CONFIG).read_bytes()) if (folder / CONFIG).exists() else _DEFAULTS


def is_challenge(folder: Path) -> bool:
    """Tells whether a folder looks like a challenge. It reads only two levels, since it could be any folder at all."""
    glance = Tree(
        {str(path.relative_to(folder)): File.of(b"") for pattern in ("*", "*/*") for path in folder.glob(pattern)}
    )
    return any(form.recognises(glance) for form in KINDS.values())


def challenge_folder(folder: Path, name: str) -> Path:
    """Returns the path that a name stands for: a challenge or its label, any folder, or a battle's package."""
    inside = [folder / "challenges" / name] if Path(name).name == name != ".." else []
    for path in (*inside, Path(name), folder / name):
        if path.is_dir() or (path.suffix == ".algo" and path.is_file()):
            return path
    if inside and (folder / CONFIG).exists():
        from pipeline.contest.contest import gather_contest  # Slow to import.

        spec = gather_contest(read_folder(folder, is_trusted=True), Problems()).spec
        if labelled := spec.challenge_named(name):
            return folder / "challenges" / labelled
    known = sorted(path.name for path in folder.glob("challenges/*/"))
    advice = f"The contest has {wording.some(known, 20)}." if known else "Give the path of its folder."
    raise BadInput(f"{name} is not a challenge or a folder. {advice}")


def challenge(path: Path, overrides: Mapping[str, Any] | None = None) -> LoadedChallenge:
    """Reads and opens the challenge at `path`, with the settings of the contest that it lies in, if any."""
    return opened(path, working_folder(path).files, overrides)


def working_folder(path: Path) -> WorkingFolder:
    """Reads a challenge's folder, or a battle's package."""
    with located(f"{path}: "):
        if path.is_dir():
            return read_working_folder(path, is_trusted=True)
        return WorkingFolder(Tree({path.name: read_file(str(path))}), [])


def opened(path: Path, files: Tree, overrides: Mapping[str, Any] | None = None) -> LoadedChallenge:
    """Opens the files that were read at `path`, with the settings of the contest that it lies in, if any."""
    real = path.resolve()
    around = config(real.parents[1]) if real.parent.name == "challenges" else _DEFAULTS
    with located(f"{path}: "):
        return open_challenge(files, real.name, around, overrides)
