"""Opens a challenge's folder, whatever its kind."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from pipeline import wording
from pipeline.contest.config import CONFIG, Config, languages
from pipeline.contest.idle_pins import idle_pins
from pipeline.contest.starters import NOT_ON_WINDOWS, starter_of, starter_problems, starter_warnings
from pipeline.kinds.jobs import Runner
from pipeline.kinds.missing import lacks_in
from pipeline.kinds.protocol import ChallengeSettings, Findings, HasHiddenTests, Kind
from pipeline.kinds.remedies import remedies
from pipeline.kinds.scripts import Scripted
from pipeline.kinds.statements import StatementFiles
from pipeline.kinds.table import KINDS
from pipeline.model.errors import BadInput, JudgeError, Problems
from pipeline.model.files import Tree
from pipeline.parsing.leftovers import is_emacs_lock
from pipeline.parsing.links import without_links
from pipeline.parsing.settings import read_toml, validate
from pipeline.sandbox.toolchains import package_name

if TYPE_CHECKING:
    from pipeline.model.statements import Statement

MANIFEST = "challenge.toml"


@dataclass(frozen=True)
class LoadedChallenge:
    """A challenge's validated settings, and the object that grades it."""

    settings: ChallengeSettings
    kind: Kind
    has_rivals: bool
    # The name of its row in the table of kinds. `settings.kind` is empty where the folder's shape decides.
    kind_name: str
    # The packages that its own `toolchain` pins. Those of the contest's may be meant for other challenges.
    own_pins: tuple[str, ...] = ()

    def starter(self) -> Tree:
        """Returns the files that teams get."""
        return starter_of(self.kind)

    @cached_property
    def statement(self) -> StatementFiles:
        return KINDS[self.kind_name].statement(self.starter())


def check_name(name: str) -> None:
    """Raises BadInput unless the name can be a folder in each team's repository, and part of an address."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name) or NOT_ON_WINDOWS.search(name):
        raise BadInput(
            f'"{wording.clip(name)}" cannot name a challenge. '
            "Use up to 64 plain letters, digits, - and _, and no name that Windows reserves, such as aux."
        )


def open_challenge(
    folder: Tree, name: str, config: Config, settled: Mapping[str, Any] | None = None
) -> LoadedChallenge:
    """Loads a challenge from its files. Raises BadInput with problems that name paths within the folder."""
    if not folder:
        raise BadInput("The folder is empty, or holds nothing that is committed.")
    if odd := [path for path in folder if wording.printable(path) != path]:
        raise BadInput(f"The name of {wording.some(odd)} is not printable UTF-8. Rename it.")
    overrides = config.challenges.get(name, {})
    manifest = without_links(folder, MANIFEST.__eq__).get(MANIFEST)
    own = read_toml(manifest.read(), MANIFEST) if manifest else {}
    kind_name = _kind_name(folder, overrides.get("kind") or own.get("kind"))
    form = KINDS[kind_name]
    files = without_links(folder, lambda path: form.reads(folder, path) and not is_emacs_lock(path))
    layers = {**form.manifests(files), MANIFEST: own, f"its table in {CONFIG}": overrides, "the command": settled or {}}
    values, places = _merged(layers)
    problems = Problems()
    settings = form.settings().model_construct()
    with problems.gather():
        settings = validate(form.settings(), values, places.__getitem__, config.timezone)
    if settings.toolchain and settings.image:
        problems.append(
            f"{places['image']}: a challenge runs on an image or on a toolchain, and this one has both. "
            "Put the toolchain's programs into the image, and remove `toolchain`."
        )
    own_pins = settings.toolchain
    settings = _with_the_contests_programs(settings, config).in_contest(config)
    # It is opened even with bad settings, to list the folder's problems too.
    with problems.gather():
        kind = form.open(files, settings, languages(config))
        if settings.feedback != "never" and not isinstance(kind, HasHiddenTests):
            raise BadInput(f"{places['feedback']}: `feedback` shows hidden tests, and this kind has none. Remove it.")
    problems.raise_any()
    return LoadedChallenge(settings, kind, form.has_rivals, kind_name, own_pins)


def _merged(layers: Mapping[str, Mapping[str, Any]]) -> tuple[dict[str, Any], dict[str, str]]:
    """Returns the settings of these layers, of which the later wins, and by setting the layer that last gave it."""
    values: dict[str, Any] = {}
    places = {}
    for place, layer in layers.items():
        for key, value in layer.items():
            is_merged = key in ("limits", "configs") and isinstance(value, dict) and isinstance(values.get(key), dict)
            values[key], places[key] = values[key] | value if is_merged else value, place
    return values, places


class OpenChallenges:
    """Opens each challenge once for all versions of a contest that have it unchanged, while any of them is in use."""

    def __init__(self) -> None:
        self._in_use: WeakValueDictionary[tuple[str, ...], LoadedChallenge] = WeakValueDictionary()

    def open(self, folder: Tree, name: str, config: Config, settled: Mapping[str, Any] | None) -> LoadedChallenge:
        key = folder.id, name, repr(config), repr(settled)
        return self._in_use.get(key) or self._in_use.setdefault(key, open_challenge(folder, name, config, settled))


def _with_the_contests_programs(settings: ChallengeSettings, config: Config) -> ChallengeSettings:
    """Returns the settings with the contest's image or packages, as far as the challenge's own leave room for them."""
    if settings.image:
        return settings
    if config.image and not settings.toolchain and "image" not in settings.model_fields_set:
        return settings.model_copy(update={"image": config.image})
    return settings.model_copy(update={"toolchain": pins(*config.toolchain, *settings.toolchain)})


def pins(*packages: str) -> tuple[str, ...]:
    """Returns the packages with one pin for each: of two pins of one package, the later."""
    return tuple({package_name(package): package for package in packages}.values())


def _kind_name(files: Tree, name: object) -> str:
    if name:
        if str(name) not in KINDS:
            raise BadInput(f'{MANIFEST}: kind is "{name}", and should be one of: {", ".join(KINDS)}.')
        return str(name)
    if found := next((kind for kind, form in KINDS.items() if form.recognises(files)), None):
        return found
    shapes = "; ".join(f"the kind {kind} has {form.looks}" for kind, form in KINDS.items())
    raise BadInput(f"This is not a challenge: {shapes}. `dome new` makes one to start from.")


async def examine(challenge: LoadedChallenge, run: Runner, thorough: bool) -> Findings:
    """Returns what the kind's own check finds, with what is wrong with the files that teams get."""
    found = await challenge.kind.check(run, thorough)
    # This check reads files, which must not hold up a server that is taking pushes.
    problems = await asyncio.to_thread(tuple, starter_problems(challenge.kind))
    found = await asyncio.to_thread(_with_advice_on_pins, challenge, found)
    warnings = (*starter_warnings(challenge.kind), *found.warnings)
    found = replace(found, problems=(*problems, *found.problems), warnings=warnings)
    statement = await converted_statement(challenge, run)
    # The quick check lets a contest run with a statement that is shown as it was typed.
    if thorough:
        return replace(found, problems=found.problems + statement.problems, warnings=warnings + statement.warnings)
    return replace(found, warnings=warnings + statement.problems + statement.warnings)


def _with_advice_on_pins(challenge: LoadedChallenge, found: Findings) -> Findings:
    """Adds how to get what a problem's log says is not installed, and a warning of each pin that changed nothing."""
    settings, kind = challenge.settings, challenge.kind
    if not (found.problems or settings.toolchain):
        return found
    scripts = kind.scripts() if isinstance(kind, Scripted) else {}

    def with_remedies(problem: str) -> str:
        if not (lacks := lacks_in(line.strip() for line in problem.splitlines())):
            return problem
        names = wording.some(sorted(lack.name for lack in lacks))
        cause = f"It cannot find {names}. Add any file of your own to the challenge. The rest must be installed."
        return "\n  ".join([problem, cause, *remedies(lacks, settings.pinned, scripts.values())])

    is_pinned = scripts and settings.toolchain
    idle = idle_pins(settings.toolchain, challenge.own_pins, scripts, kind.starter()) if is_pinned else ()
    return replace(found, problems=tuple(map(with_remedies, found.problems)), warnings=(*idle, *found.warnings))


async def converted_statement(challenge: LoadedChallenge, run: Runner) -> "Statement":
    """Returns the challenge's statement. If a converter cannot be run, it is as typed, and has that problem."""
    from pipeline.statements.converting import convert  # Slow to import.

    try:
        return await convert(challenge.statement, run)
    except JudgeError as error:
        return replace(await convert(challenge.statement, None), problems=(f"The statement is not converted. {error}",))
