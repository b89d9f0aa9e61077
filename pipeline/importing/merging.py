"""Works out how a contest folder changes, and checks the contest that it would be. Nothing is written here."""

import os
import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline import wording
from pipeline.contest.config import CONFIG, Config, read_config
from pipeline.contest.contest import gather_contest
from pipeline.importing import challenge_tables
from pipeline.importing.config_editing import as_typed, edited, flattened
from pipeline.importing.found import Found, Roster
from pipeline.kinds.table import KINDS
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import File, Tree
from pipeline.model.spec import PENALTY_MINUTES, Challenge
from pipeline.model.state_folder import StateFolder
from pipeline.parsing.leftovers import is_emacs_lock
from pipeline.parsing.links import Resolver
from pipeline.parsing.settings import read_toml
from pipeline.repos.folders import read_folder

# These make one schedule together, so they are all the source's or all the organiser's.
_CLOCK = tuple(f"schedule.{key}" for key in ("rounds", "round_length", "freeze_after", "duration", "freeze"))
# A source that has one of these values changes nothing in a contest.toml that lacks the key.
_DEFAULTS = {"penalty_minutes": PENALTY_MINUTES}


@dataclass(frozen=True)
class Placeholders:
    """What `dome init` writes where the organiser has yet to choose. An import replaces nothing else."""

    # By dotted key.
    settings: Mapping[str, Any]
    teams_files: Collection[bytes]


@dataclass
class Plan:
    """The changes to a contest folder."""

    # Each is a new folder in challenges/.
    challenges: dict[str, Tree] = field(default_factory=dict)
    # The challenges that the contest has already, with the same files.
    present: list[str] = field(default_factory=list)
    # Files at the top of the contest. None stands for one that is removed.
    files: dict[str, bytes | None] = field(default_factory=dict)
    # The changes to contest.toml, by dotted key. None stands for a key that is removed.
    settings: dict[str, Any] = field(default_factory=dict)
    roster: Roster | None = None
    notes: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


def plan_import(found: Found, folder: Path, placeholders: Placeholders) -> Plan:
    """Returns the changes, or raises BadInput with each problem that the contest would have and does not have now."""
    if linked := [name for name in (CONFIG, "challenges") if (folder / name).is_symlink()]:
        raise BadInput(f"{folder / linked[0]} is a link. Put the real thing in its place.")
    content = (folder / CONFIG).read_bytes()
    config, given = read_config(content), flattened(read_toml(content, CONFIG))
    files = read_folder(folder, is_trusted=True)
    folders = {name: tree for name, tree in files.under("challenges").by_folder().items() if not name.startswith(".")}
    known = Problems()
    contest = gather_contest(files, known)
    has_run = StateFolder.of(folder).contest.exists()

    plan = Plan(notes=list(found.notes), ignored=list(found.ignored))
    _plan_challenges(found, folder, folders, plan)
    if has_run:
        # Teams may have seen even the labels that nobody chose, and have been judged by the limits.
        _plan_tables(found, plan.challenges, given, contest.spec.challenges, plan)
    else:
        _plan_tables(found, folders | plan.challenges, given, contest.as_given, plan)
    # In a contest that is under way, even a setting that was never touched has become a choice.
    is_new = not has_run and folders.keys() <= {*found.challenges, *found.tables}
    _plan_settings(found.settings, given, placeholders.settings if is_new else None, plan)
    if found.roster:
        _plan_teams(found.roster, folder, config, () if has_run else placeholders.teams_files, plan)
    if plan.roster:
        _plan_settings(found.roster_settings, given, None if has_run else placeholders.settings, plan)
    if plan.settings:
        plan.files[CONFIG] = edited(content, plan.settings)
    if "rules" not in found.settings and is_new and config.rules == "dome":
        plan.notes.append(
            "This contest has the dome rules. For a classic contest, start from `dome init --icpc`. "
            f'To add up scores, set rules = "points" in {CONFIG}.'
        )
    weighted = [name for name in plan.challenges if "points" in found.tables.get(name, {})]
    if weighted and plan.settings.get("rules", config.rules) == "icpc":
        plan.notes.append(
            f"The icpc rules count each solved problem as 1, so the points of {wording.some(weighted, 10)} are not "
            f'used. To use them, set rules = "points" in {CONFIG}.'
        )
    _check(plan, files, known)
    return plan


def _plan_challenges(found: Found, folder: Path, folders: Mapping[str, Tree], plan: Plan) -> None:
    taken = {path.name.lower(): path for path in folder.glob("challenges/*")}
    advice = "Import it under another name with --name." if len(found.challenges) == 1 else "Rename or remove it."
    problems = Problems()
    for name, given in found.challenges.items():
        files = _without_idle_links(name, given, plan)
        if not (other := taken.get(name.lower())):
            plan.challenges[name] = files
        elif name in folders and _is_same(files, folders[name], other):
            plan.present.append(name)
        else:
            problems.append(f"{other} exists already, with other files. {advice}")
    if lacking := [name for name in found.tables if name not in found.challenges and name not in folders]:
        plan.notes.append(
            f"The source has no tests for {wording.some(lacking, 30)}, so no problem was imported. "
            "Copy each problem's folder to challenges/ under that name, and then import again for its label and colour."
        )
    problems.raise_any()


def _is_same(new: Tree, old: Tree, folder: Path) -> bool:
    """Tells whether a folder has just those files. It may have lost some to git's ignore rules, before a commit."""
    return all(path not in old and (folder / path).exists() for path in new.changed_from(old))


def _without_idle_links(name: str, files: Tree, plan: Plan) -> Tree:
    """Drops each link that leads nowhere in the challenge, unless grading needs it. The check refuses those."""
    resolver = Resolver(files)
    form = next((form for form in KINDS.values() if form.recognises(files)), None)
    idle = set()
    for path in (path for path, file in files.items() if file.link):
        try:
            next(resolver.follow(path, path, 0))
        except BadInput:
            if form and (not form.reads(files, path) or is_emacs_lock(path)):
                idle.add(path)
                plan.ignored.append(f"{name}/{path} (a link to {wording.clip(files[path].text(), 80)})")
    return files.where(lambda path: path not in idle)


def _plan_tables(
    found: Found, files: Mapping[str, Tree], given: Mapping[str, Any], existing: Sequence[Challenge], plan: Plan
) -> None:
    """Plans the table of each challenge in `files`. Those that are `existing` keep their labels, colours and titles."""
    owners = {each.label.upper(): each.name for each in existing if each.label}
    chosen = {
        each.name: {"label": each.label, "colour": each.colour, "title": each.title != each.name} for each in existing
    }
    for name, table in found.tables.items():
        table = {key: value for key, value in table.items() if not chosen.get(name, {}).get(key)}
        if name not in files or not table:
            continue
        values = challenge_tables.fitting(name, table, files[name], owners, plan.notes)
        if "label" in values:
            owners[values["label"].upper()] = name
        _plan_settings({f"challenges.{name}.{key}": value for key, value in values.items()}, given, {}, plan)


def _plan_settings(
    wanted: Mapping[str, Any], given: Mapping[str, Any], placeholders: Mapping[str, Any] | None, plan: Plan
) -> None:
    """Plans each `wanted` value whose key contest.toml lacks, or still has as `placeholders` has it.

    `given` is what contest.toml has now. If `placeholders` is None, nothing is planned, and differences are only noted.
    """

    def is_free(key: str) -> bool:
        return placeholders is not None and (key not in given or given[key] == placeholders.get(key))

    wanted = {key: value for key, value in wanted.items() if key in given or value != _DEFAULTS.get(key)}
    if not wanted.keys().isdisjoint(_CLOCK):
        wanted |= {key: None for key in _CLOCK if key not in wanted}
    for key, value in wanted.items():
        if value == given.get(key):
            continue
        if all(map(is_free, _CLOCK if key in _CLOCK else [key])):
            plan.settings[key] = value
        elif value is not None:
            plan.notes.append(f"{CONFIG} stays as you have it, though the source has {key} = {as_typed(value)}.")


def _plan_teams(roster: Roster, folder: Path, config: Config, placeholders: Collection[bytes], plan: Plan) -> None:
    name = posixpath.normpath(config.teams)
    own = (folder / name).read_bytes() if (folder / name).is_file() else None
    if own == roster.content:
        return
    if own is not None and own.replace(b"\r\n", b"\n") not in placeholders:
        obstacle = name
    elif name != roster.name and os.path.lexists(folder / roster.name):
        obstacle = roster.name
    else:
        plan.roster = roster
        plan.files |= ({} if own is None else {name: None}) | {roster.name: roster.content}
        if name != roster.name:
            plan.settings["teams"] = roster.name
        return
    plan.notes.append(
        f"Your {obstacle} stays, so the source's teams ({roster.count}) are left out. "
        "To take them, move that file away and import again."
    )


def _check(plan: Plan, files: Tree, known: Problems) -> None:
    after = files.where(lambda path: path not in plan.files)
    after |= {path: File.of(content) for path, content in plan.files.items() if content is not None}
    for name, challenge in plan.challenges.items():
        after |= challenge.at(f"challenges/{name}")
    problems = Problems()
    gather_contest(after, problems)
    if new := [problem for problem in problems if problem not in known]:
        raise BadInput(*new)
