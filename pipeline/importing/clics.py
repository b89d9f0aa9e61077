"""Reads a contest in the files of CLICS, the ICPC's standard, as DOMjudge, BAPCtools and our own export write them."""

import re
import time
from collections.abc import Collection
from datetime import datetime
from decimal import Decimal
from typing import Any

from pipeline import wording
from pipeline.contest.schedule import ScheduleSettings
from pipeline.importing import domjudge_scores, problems
from pipeline.importing.clics_teams import read_teams
from pipeline.importing.documents import NUMBER, Table, read_document, table, tables, text
from pipeline.importing.found import Found
from pipeline.importing.names import challenge_name
from pipeline.importing.source import Source
from pipeline.model.errors import BadInput, Problems
from pipeline.parsing.settings import validate

_CONTEST = ("contest.yaml", "contest.yml", "contest.json")
_LIST = ("problems.yaml", "problems.yml", "problems.json", "problemset.yaml")
_TITLE = ("formal_name", "name", "title")
_FREEZE = ("scoreboard_freeze_duration", "scoreboard_freeze_length")
_PENALTY = ("penalty_time", "penalty")
_READ = {*_TITLE, *_FREEZE, *_PENALTY, "duration", "start_time", "scoreboard_type", "problems"}
_READ |= {"scoreboard_freeze", "freeze", "main_scoreboard_group_id"}
_RULES = {"pass-fail": "icpc", "score": "points"}
# Our names for the limits of a listed problem, and their units there.
_LIMITS = {"time_limit": ("time", "s"), "memory_limit": ("memory", " MB"), "output_limit": ("output", " MB")}
_LIMITS |= {"code_limit": ("source", " KB")}
_MOST_PROBLEMS = 1000


def recognises(paths: Collection[str]) -> bool:
    return any(path in paths for path in (*_CONTEST, *_LIST))


def read(source: Source) -> Found:
    found = Found("a contest package", settings={"rules": "icpc"})
    contest: Table = {}
    faults = Problems()
    if path := source.first(*_CONTEST):
        with faults.gather():
            if not isinstance(document := read_document(source, path) or {}, dict):
                raise BadInput(f"{path} should hold keys such as `name` and `duration`.")
            contest = table(document)
            _read_contest(contest, path, found)
    with faults.gather():
        _read_problems(source, contest, path or "", found)
    with faults.gather():
        read_teams(source, text(contest, "main_scoreboard_group_id"), found)
    faults.raise_any()
    _fit_rules_to_problems(found, is_stated=bool(contest))
    if "schedule.duration" not in found.settings:
        found.notes.append("The source gives no duration. See that [schedule] in contest.toml is as you want it.")
    return found


def _read_contest(contest: Table, path: str, found: Found) -> None:
    if title := text(contest, *_TITLE):
        found.settings["title"] = title
    if (kind := text(contest, "scoreboard_type").lower() or "pass-fail") not in _RULES:
        raise BadInput(f'{path}: scoreboard_type is "{wording.clip(kind, 40)}", and should be pass-fail or score.')
    found.settings["rules"] = _RULES[kind]
    if duration := _seconds(contest, path, "duration"):
        freeze = _seconds(contest, path, *_FREEZE)
        if freeze is None and (begins := _seconds(contest, path, "scoreboard_freeze", "freeze")) is not None:
            freeze = duration - begins
        if not 0 <= (freeze or 0) <= duration:
            raise BadInput(f"{path}: the freeze does not fit within the duration. Correct one of them.")
        found.settings["schedule.duration"] = wording.span(max(duration, 1))
        if freeze and round(freeze):
            found.settings["schedule.freeze"] = wording.span(freeze)
    if start := text(contest, "start_time"):
        _read_start(start, path, found)
    if kind == "pass-fail" and (penalty := text(contest, *_PENALTY)):
        found.settings["penalty_minutes"] = _penalty_minutes(penalty, path)
    found.ignored += [f"{path}: {key}" for key, value in contest.items() if key not in _READ and value]


def _penalty_minutes(typed: str, path: str) -> int:
    """Reads a number of minutes, or the length of time that later versions of CLICS have in its place."""
    if not (parts := re.fullmatch(r"(?:([0-9]{1,4}):(?=..:))?([0-9]{1,6})(?(1):00)(?:\.0+)?", typed)):
        shown = wording.clip(typed, 40)
        raise BadInput(f'{path}: the penalty time is "{shown}", and should be whole minutes, such as 20 or 0:20:00.')
    return 60 * int(parts[1] or 0) + int(parts[2])


def _fit_rules_to_problems(found: Found, is_stated: bool) -> None:
    """Changes the rules from icpc to points where icpc would lose the problems' scores or weights."""
    if not is_stated and any(map(domjudge_scores.is_scoring, found.challenges.values())):
        found.settings["rules"] = "points"
    if found.settings["rules"] != "icpc":
        return
    # The points of a scoring problem are its highest score, which a pass-fail contest does not use.
    for name in (name for name, files in found.challenges.items() if domjudge_scores.is_scoring(files)):
        found.tables[name].pop("points", None)
    if len({values.get("points", 1) for values in found.tables.values()}) > 1:
        found.settings["rules"] = "points"
        for values in found.tables.values():
            values |= {"points": values.get("points", 1), "count": "accepted", "penalty": "icpc"}
        found.notes.append(
            "The problems differ in points, so the rules are `points`, with the ICPC's penalty. Its minutes round up, "
            "and teams with the same points and penalty share a rank."
        )


def _seconds(contest: Table, path: str, *keys: str) -> float | None:
    """Reads a length of time. DOMjudge lets it have a + and lack its seconds."""
    if not (key := next((key for key in keys if text(contest, key)), None)):
        return None
    typed = re.sub(r"^(\d+:\d\d)$", r"\1:00", text(contest, key).removeprefix("+"))
    try:
        # A freeze, unlike a duration, may be 0.
        return validate(ScheduleSettings, {"duration": f"{10**8}s", "freeze": typed}, lambda _: path).freeze
    except BadInput:
        shown = wording.clip(text(contest, key), 40)
        raise BadInput(f'{path}: {key} is "{shown}", and should be a length of time such as 5:00:00.') from None


def _read_start(typed: str, path: str, found: Found) -> None:
    """Takes the start only if it has an offset and is yet to come. Any other could begin the contest too soon."""
    instead = "Set `start` under [schedule], or run `dome start`."
    try:
        start = datetime.fromisoformat(re.sub(r" +(?=[-+Z])", "", typed))
    except ValueError:
        example = "should be a time such as 2027-03-01T09:00:00-05:00"
        raise BadInput(f'{path}: start_time is "{wording.clip(typed, 40)}", and {example}.') from None
    if not start.tzinfo:
        found.notes.append(f"The start, {typed}, has no offset from UTC, so it is left out. {instead}")
    elif start.timestamp() <= time.time():
        found.notes.append(f"The start, {typed}, has passed, so it is left out. {instead}")
    else:
        found.settings["schedule.start"] = start


def _read_problems(source: Source, contest: Table, contest_path: str, found: Found) -> None:
    listed = read_document(source, path) if (path := source.first(*_LIST)) else None
    if isinstance(listed, dict):
        listed = listed.get("problems", listed)
    if not listed:
        path, listed = contest_path, contest.get("problems")
    if not listed or not path:
        problems.add_all(source, found)
        return
    if len(rows := tables(listed, path)) > _MOST_PROBLEMS:
        raise BadInput(f"{path} lists {len(rows)} problems, and the limit is {_MOST_PROBLEMS}. Split the contest.")
    faults = Problems()
    for number, row in enumerate(rows, 1):
        with faults.gather():
            if not (their_id := text(row, "id", "short_name")):
                raise BadInput(f"{path}, problem {number}: id is missing. Add the name of its folder or zip.")
            _read_problem(source, their_id, row, found)
    faults.raise_any()
    # A package may hold no tests at all. If it has some, a problem without them is a mistake.
    lacking = [name for name in found.tables if name not in found.challenges]
    if lacking and (found.challenges or problems.is_collection(source.files)):
        raise BadInput(f"{path} lists {wording.some(lacking, 20)}, with no folder or zip. Add each, or unlist it.")


def _read_problem(source: Source, their_id: str, row: Table, found: Found) -> None:
    name = challenge_name(their_id, found.tables)
    label = text(row, "label", "letter")
    titles = row["name"] if isinstance(row.get("name"), dict) else {"en": row.get("name")}
    given = {"title": text(titles, "en", *titles), "label": label, "colour": text(row, "rgb", "color", "colour")}
    values: dict[str, Any] = {key: value for key, value in given.items() if value}
    for key, (limit, unit) in _LIMITS.items():
        if (amount := text(row, key)) and not NUMBER.fullmatch(amount):
            raise BadInput(f'The {key} of {name} is "{wording.clip(amount, 40)}", and should be a number, such as 2.5.')
        if amount and Decimal(amount):
            values[f"limits.{limit}"] = f"{Decimal(amount).normalize():f}{unit}"
    if found.settings["rules"] == "points" and NUMBER.fullmatch(worth := text(row, "max_score")):
        values["points"] = Decimal(worth)
    found.tables[name] = values
    if place := _place_of(source, their_id, label):
        package = problems.read_package(source, place, found)
        found.challenges[name], found.tables[name] = package.files, {**package.table, **values}


def _place_of(source: Source, their_id: str, label: str) -> str | None:
    """Returns the folder or the zip of a problem. DOMjudge and BAPCtools name a zip by its label."""
    for folder in (their_id, f"problems/{their_id}"):
        files = source.files.under(folder)
        if problems.is_problem(files) or "problem.xml" in files:
            return folder
    within = [f"problems/{their_id}/{stem}.zip" for stem in ("package", their_id, label)]
    return source.first(f"{their_id}.zip", f"problems/{their_id}.zip", *within, f"{label}.zip")
