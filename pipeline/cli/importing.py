"""`dome import`."""

import textwrap
import tomllib
from pathlib import Path

from pipeline import wording
from pipeline.cli import lookup, progress_bar, templates, terminal
from pipeline.contest.challenges import check_name
from pipeline.contest.config import CONFIG
from pipeline.importing.config_editing import as_typed, flattened
from pipeline.importing.found import Found
from pipeline.importing.merging import Placeholders, Plan, plan_import
from pipeline.importing.reading import read_source
from pipeline.importing.writing import carry_out
from pipeline.model.errors import BadInput
from pipeline.repos import versions

_MOST_LISTED = 200


def run(folder: Path, path: Path, name: str | None, is_dry_run: bool) -> None:
    lookup.require_contest(folder)
    versions.head(folder)
    edited_before = versions.uncommitted(folder)
    with progress_bar.shown():
        try:
            found = read_source(path, folder)
            if name is not None:
                _rename(found, name)
            plan = plan_import(found, folder, _placeholders(folder))
        except BadInput as error:
            raise BadInput(*error.problems, "Nothing was imported.") from None
        message = f"Import {wording.printable(path.resolve().name)}"
        is_committed = not is_dry_run and carry_out(plan, folder, message)
    if is_dry_run:
        terminal.say(f"{path} is {found.format}. Nothing was written. An import would take this:")
    elif is_committed:
        terminal.say(f"Imported {path}, {found.format}, and committed it.")
        if CONFIG in plan.files and CONFIG in edited_before:
            plan.notes.append(f"Your own changes to {CONFIG} are in that commit too.")
    else:
        terminal.say(f"{path} is {found.format}, with nothing more for this contest. Nothing was changed.")
    _report(plan)
    if is_committed:
        terminal.say("Next, to prove the challenges sound: dome check")


def _rename(found: Found, name: str) -> None:
    check_name(name)
    if len(found.challenges) != 1 or found.tables.keys() - found.challenges.keys():
        raise BadInput("--name is for a source with one challenge. Leave it out.")
    [(old, files)] = found.challenges.items()
    found.challenges, found.tables = {name: files}, {name: found.tables.get(old, {})}


def _placeholders(folder: Path) -> Placeholders:
    dome, icpc = (flattened(tomllib.loads(templates.config(text, folder))) for text in (templates.DOME, templates.ICPC))
    # With --icpc the organiser has chosen the rules, but not the duration. So only "dome" is a placeholder for those.
    return Placeholders(icpc | dome, [templates.TEAMS.encode(), templates.STUDENTS.encode()])


def _report(plan: Plan) -> None:
    settings = {key: value for key, value in plan.settings.items() if value is not None}
    tables = dict.fromkeys(key.split(".")[1] for key in settings if key.startswith("challenges."))
    team_count, teams_file = (plan.roster.count, [f"in {plan.roster.name}"]) if plan.roster else (0, [])
    rows = {
        wording.count(len(plan.challenges), "challenge"): list(plan.challenges),
        "Here already": plan.present,
        wording.count(team_count, "team"): teams_file,
        "Settings": [
            *(f"{key} = {as_typed(value)}" for key, value in settings.items() if not key.startswith("challenges.")),
            *(f"[challenges.{name}]" for name in tables),
        ],
        "Ignored": plan.ignored,
    }
    for heading, items in rows.items():
        if items:
            terminal.say(f"{heading}:", *_wrapped(items))
    terminal.say(*(f"Note: {wording.printable(note)}" for note in plan.notes))


def _wrapped(items: list[str]) -> list[str]:
    """Returns the items as indented lines, with none split between two."""
    shown = [wording.clip(item).replace(" ", "\0") for item in items[:_MOST_LISTED]]
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    lines = textwrap.wrap(", ".join(shown) + more, 100, break_long_words=False, break_on_hyphens=False)
    return ["  " + line.replace("\0", " ") for line in lines]
