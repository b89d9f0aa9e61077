"""Decides which of the settings that a source gives a problem go into its table in contest.toml."""

from collections.abc import Collection, Mapping
from typing import Any

from pipeline import wording
from pipeline.contest.challenges import MANIFEST
from pipeline.contest.config import CONFIG
from pipeline.importing.config_editing import flattened
from pipeline.importing.documents import PROBLEM
from pipeline.kinds.protocol import ChallengeSettings
from pipeline.kinds.table import KINDS
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.parsing.ini import INI
from pipeline.parsing.links import without_links
from pipeline.parsing.quantities import seconds
from pipeline.parsing.settings import read_toml, read_yaml_as_text, validate

_SETTINGS_FILES = (PROBLEM, INI, ".timelimit", MANIFEST)


def fitting(
    name: str, table: Mapping[str, Any], files: Tree, labels: Collection[str], notes: list[str]
) -> dict[str, Any]:
    """Returns those values of a problem's table that its own files do not set, and that are valid here.

    `labels` are those that other challenges have. A sentence is added to `notes` on each value that is unfit.
    """
    own = _own_settings(files)
    values = {key: value for key, value in table.items() if not own.get(key)}
    listed, limit = table.get("limits.time"), own.get("limits.time")
    if listed and limit and _differ(listed, limit):
        notes.append(f"{name} keeps its own time limit, {seconds(limit):g} s, and not the {listed} of the list.")
    for key in (key for key in ("label", "colour") if key in values):
        try:
            validate(ChallengeSettings, {key: values[key]}, lambda _: name)
        except BadInput as error:
            notes.append(f'{error.problems[0]} So "{wording.clip(values.pop(key), 40)}" is left out.')
    if values.get("label", "").upper() in labels:
        notes.append(f"The label {values.pop('label')} is taken, so {name} lacks it. Give it one in {CONFIG}.")
    return values


def _own_settings(files: Tree) -> dict[str, Any]:
    """Returns what a task's files say. If they cannot be read, the check of the whole contest says why."""
    try:
        files = without_links(files, _SETTINGS_FILES.__contains__)
        manifest = read_toml(files[MANIFEST].read(), MANIFEST) if MANIFEST in files else {}
        layers = [*KINDS["task"].manifests(files).values(), manifest]
        given = read_yaml_as_text(files[PROBLEM].read(), PROBLEM) if PROBLEM in files else None
    except BadInput:
        return {}
    own = {key: value for layer in layers for key, value in flattened(layer).items()}
    # The kind fills in the format's default for the memory, which is not the package's own word.
    if isinstance(given, dict | None) and not flattened(given or {}).get("limits.memory"):
        own["limits.memory"] = flattened(manifest).get("limits.memory")
    return own


def _differ(first: str, second: object) -> bool:
    try:
        return seconds(first) != seconds(second)
    except ValueError:
        return False
