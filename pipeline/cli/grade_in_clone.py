"""`dome grade` in a team's clone, which has only a challenge's public tests."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from pipeline.contest.config import Config, languages
from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import Language
from pipeline.kinds.table import KINDS
from pipeline.kinds.versions import versions_of
from pipeline.model.errors import BadInput, located
from pipeline.model.files import Tree
from pipeline.model.guides import Version, are_few
from pipeline.model.outcomes import Grade
from pipeline.model.team_clones import GRADING
from pipeline.parsing.links import without_links
from pipeline.parsing.settings import Settings, read_json, validate
from pipeline.repos.folders import read_folder
from pipeline.sandbox import images
from pipeline.sandbox.toolchains import toolchain

_ASK_THE_SERVER = "To have the server run the public checks, at no cost: git push origin HEAD:try"


class _Handed(Settings):
    """What the server has written of one challenge."""

    kind: str
    versions: tuple[Version, ...]
    settings: dict[str, Any] | None = None
    languages: dict[str, dict[str, Any]] = Field(default_factory=dict)


class TeamsCopy:
    """A challenge's folder in a team's clone. Raises BadInput if a clone cannot grade it."""

    def __init__(self, folder: Path) -> None:
        handed = _read_handed(folder)
        form = KINDS.get(handed.kind)
        if not (form and form.grade_in_clone) or handed.settings is None:
            raise BadInput(
                f"`dome grade` cannot run {folder.name} in a team's clone: judging it takes files that only the "
                "server has. README.md has the commands that build and run your entry.",
                _ASK_THE_SERVER,
            )
        self._grade, self._versions = form.grade_in_clone, handed.versions
        model = (form.clone_settings or form.settings)()
        self.settings = validate(model, handed.settings, lambda _: GRADING)
        # Most teams do not have the server's image, and their own programs are the next best.
        image = self.settings.image
        self._lacked_image = "" if images.folder(image).exists() else image
        if self._lacked_image:
            self.settings = self.settings.model_copy(update={"image": ""})
        self._languages = languages(Config.model_construct(title="untitled", languages=handed.languages))
        with located(f"{folder}/"):
            self._files = without_links(read_folder(folder))

    async def grade(self, source: Tree, run: Runner) -> Grade:
        """Runs the public tests, and adds a note for each program that is not the server's."""
        wanted = [each for each in _relevant(self._versions, source, self._languages) if each.is_asked]
        commands = [each.command for each in wanted]
        here = {each.command: each for each in await versions_of(commands, toolchain(self.settings.pinned), run)}
        if wanted and not here:
            raise BadInput(f"The tests need {' or '.join(map(str, wanted))}. Install that under /usr.", _ASK_THE_SERVER)
        grade = await self._grade(self._files, source, self.settings, self._languages, run)
        differences = (
            f"Mind that the server has {each}, and here it is {own.number if own else 'missing'}. Results may differ."
            for each in wanted
            if not (own := here.get(each.command)) or own.number != each.number
        )
        unasked = ", ".join(str(each) for each in self._versions if not each.is_asked)
        reminder = [f"The server has {unasked}."] if unasked else []
        if self._lacked_image:
            reminder.append(
                f"This ran on your own programs, and the server has the image {self._lacked_image}. "
                "If the organisers hand that out, `dome unpack FILE` makes `dome grade` use it."
            )
        return replace(grade, notes=(*grade.notes, *differences, *reminder))


def _read_handed(folder: Path) -> _Handed:
    path = folder.parent / GRADING
    found = read_json(path.read_bytes(), GRADING) if path.is_file() else {}
    if not isinstance(found, dict) or not isinstance(found.get(folder.name), dict):
        raise BadInput(
            f"This is a team's clone, and its {GRADING} does not say how {folder.name} is graded, so `dome grade` "
            "cannot run it. Name a challenge's folder, or get the organisers' latest update.",
            _ASK_THE_SERVER,
        )
    return validate(_Handed, found[folder.name], lambda _: GRADING)


def _relevant(versions: tuple[Version, ...], source: Tree, table: Mapping[str, Language]) -> list[Version]:
    """Returns the versions that matter to this source. Where teams choose a language, those are its own."""
    if are_few(versions):
        return list(versions)
    fitting = {row.version for row in table.values() if any(path.endswith(row.extensions) for path in source)}
    return [each for each in versions if each.command in fitting]
