"""Opens a challenge's folder, whatever its kind."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pipeline.contest.config import CONFIG, Config, languages
from pipeline.kinds.jobs import Runner
from pipeline.kinds.protocol import ChallengeSettings, Findings, Format, Kind, Surroundings
from pipeline.kinds.table import KINDS
from pipeline.model import wording
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import Tree
from pipeline.model.links import without_links
from pipeline.model.settings import read_toml, validate
from pipeline.rules.table import RULES

MANIFEST = "challenge.toml"
_NOT_ON_WINDOWS = re.compile(r'[<>:"\\|?*\t]|[ .](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)', re.IGNORECASE)


@dataclass(frozen=True)
class Opened:
    settings: ChallengeSettings
    kind: Kind
    has_rivals: bool


def check_name(name: str) -> None:
    """It becomes a folder in each team's repository, and part of an address."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name) or _NOT_ON_WINDOWS.search(name):
        raise BadInput(
            f'"{wording.clip(name)}" cannot name a challenge. '
            "Use up to 64 plain letters, digits, - and _, and no name that Windows reserves, such as aux."
        )


def open_challenge(folder: Tree, name: str, config: Config, settled: Mapping[str, Any] | None = None) -> Opened:
    """Problems name paths within the folder."""
    if not folder:
        raise BadInput("The folder is empty, or holds nothing that is committed.")
    if odd := [path for path in folder if wording.printable(path) != path]:
        raise BadInput(f"The name of {wording.some(odd)} is not printable UTF-8. Rename it.")
    overrides = config.challenges.get(name, {})
    manifest = without_links(folder, MANIFEST.__eq__).get(MANIFEST)
    own = read_toml(manifest.read(), MANIFEST) if manifest else {}
    form = _format(folder, overrides.get("kind") or own.get("kind"))
    files = without_links(folder, partial(form.reads, folder))
    values: dict[str, Any] = {}
    places = {}
    layers = {**form.manifests(files), MANIFEST: own, f"its table in {CONFIG}": overrides, "the command": settled or {}}
    for place, layer in layers.items():
        for key, value in layer.items():
            both = key in ("limits", "configs") and isinstance(value, dict) and isinstance(values.get(key), dict)
            values[key], places[key] = values[key] | value if both else value, place
    problems = Problems()
    settings = form.settings.model_construct()
    with problems.gather():
        settings = validate(form.settings, values, places.__getitem__)
    settings = settings.model_copy(update={"toolchain": pins(*config.toolchain, *settings.toolchain)})
    settings = settings.in_contest(
        Surroundings(config.bases, config.schedule.round_length, RULES[config.rules].adds_up_rounds)
    )
    # Even with bad settings, to list the folder's problems too.
    with problems.gather():
        kind = form.open(files, settings, languages(config))
    problems.raise_any()
    return Opened(settings, kind, form.has_rivals)


def pins(*packages: str) -> tuple[str, ...]:
    """Of two pins of one package, the later."""
    return tuple({re.split(r"[^\w.-]", package)[0]: package for package in packages}.values())


def _format(files: Tree, name: object) -> Format:
    if name:
        if str(name) not in KINDS:
            raise BadInput(f'{MANIFEST}: kind is "{name}", and should be one of: {", ".join(KINDS)}.')
        return KINDS[str(name)]
    if found := next((form for form in KINDS.values() if form.recognises(files)), None):
        return found
    shapes = "; ".join(f"a {kind} challenge has {form.looks}" for kind, form in KINDS.items())
    raise BadInput(f"This is not a challenge: {shapes}. `dome new` makes one to start from.")


async def examine(challenge: Opened, run: Runner, thorough: bool) -> Findings:
    found = await challenge.kind.check(run, thorough)
    return replace(found, problems=(*_unportable(challenge.kind.starter()), *found.problems))


def _unportable(starter: Tree) -> Iterator[str]:
    """Problems with files that some team could not check out."""
    if bad := [path for path in starter if _NOT_ON_WINDOWS.search(path)]:
        yield f"Windows cannot check out the public {wording.some(bad, 10)}. Rename each."
    spellings: dict[str, str] = {}
    paths = {"/".join(parts[:end]) for parts in (p.split("/") for p in starter) for end in range(1, len(parts) + 1)}
    for path in sorted(paths):
        if (other := spellings.setdefault(path.casefold(), path)) != path:
            yield f"The public {other} and {path} differ only in case, so they clash on Windows and macOS. Rename one."
