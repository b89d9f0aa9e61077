"""Reads a repository of the CS Games debug competition. None of its programs is run."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from pipeline import wording
from pipeline.contest.teams import ssh_keys_in
from pipeline.importing.found import Found, Roster
from pipeline.importing.names import challenge_name
from pipeline.importing.source import Source
from pipeline.model.errors import BadInput, Problems, located
from pipeline.parsing.settings import read_json, read_text

_BUG = re.compile(r"bugs/([^/]+)/(PUBLIC|PRIVATE)/.*")
_LIST, _TEAMS, _IDS = "bugs/bugs.json", "teams.json", "teams.lst"
_RESOURCES = {"oxygen": "O2_LOSS", "energy": "ZZ_LOSS"}
_JS_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)


def recognises(paths: Collection[str]) -> bool:
    return _LIST in paths or any(map(_BUG.fullmatch, paths))


def read(source: Source) -> Found:
    found = Found("a CS Games repository", settings={"rules": "dome"})
    problems = Problems()
    with problems.gather():
        _read_bugs(source, found)
    with problems.gather():
        _read_numbers(source, found)
    with problems.gather():
        _read_teams(source, found)
    problems.raise_any()
    return found


def _read_bugs(source: Source, found: Found) -> None:
    present = list(dict.fromkeys(bug[1] for bug in map(_BUG.fullmatch, source.files) if bug))
    listed = read_json(source.read(_LIST), _LIST) if _LIST in source.files else present
    if not isinstance(listed, list) or not listed or not all(isinstance(name, str) for name in listed):
        raise BadInput(f'{_LIST} should list the folders of the challenges, such as ["solo", "ouija"].')
    listed = list(dict.fromkeys(name.rstrip("/") for name in listed))
    if missing := [name for name in listed if name not in present]:
        raise BadInput(f"{_LIST} lists {wording.some(missing, 10)}, with no PUBLIC/ in bugs/. Add each, or unlist it.")
    if unlisted := [name for name in present if name not in listed]:
        found.notes.append(f"{_LIST} does not list {wording.some(unlisted, 20)}, so that is left out.")
    for name in listed:
        found.challenges[challenge_name(name, found.challenges)] = source.folder_as_committed(f"bugs/{name}")


def _read_numbers(source: Source, found: Found) -> None:
    """Takes the dome's numbers from the lines of code that state them."""

    def text(path: str) -> str:
        content = source.read(path).decode("utf-8-sig", errors="replace") if path in source.files else ""
        content = "\n".join(content.splitlines())
        return _JS_COMMENT.sub("", content) if path.endswith(".js") else content

    def constant(name: str) -> int | Decimal | None:
        line = re.search(rf"^[ \t]*(?:var|let|const) +{name} *= *(\d{{1,9}}(\.\d{{1,9}})?)[ \t]*(;|$)", cron, re.M)
        return (Decimal if line[2] else int)(line[1]) if line else None

    cron = text("src/cron.js")
    numbers: dict[str, Any] = dict.fromkeys(("schedule.rounds", "schedule.round_length"))
    if call := re.search(r"^[^#\n]*cron\.js +\S+ +(\d{1,9}) +(\d{1,9})[ \t]*(&|#|$)", text("Makefile"), re.M):
        numbers |= {"schedule.rounds": int(call[1]), "schedule.round_length": wording.span(int(call[2]))}
        hiding = re.search(r"hideScoreboard *: *roundNumber *(>=?) *(\d{1,9})\s*[,}]", text("src/model/rounds.js"))
        if hiding and 0 <= (last_shown := int(hiding[2]) - (hiding[1] == ">=")) < int(call[1]):
            numbers["schedule.freeze_after"] = last_shown
    for resource, loss in _RESOURCES.items():
        numbers[f"resources.{resource}.cap"] = constant("MAX_RESS?OURCE")
        numbers[f"resources.{resource}.loss"] = constant(loss)
    found.settings |= {key: value for key, value in numbers.items() if value is not None}
    if unstated := [key for key, value in numbers.items() if value is None]:
        found.notes.append(f"Makefile and src/cron.js give no plain number for {', '.join(unstated)}.")


def _read_teams(source: Source, found: Found) -> None:
    if not (path := source.first(_TEAMS, _IDS)):
        return
    if path == _IDS:
        ids = (line.partition("\t")[0].strip() for line in read_text(source.read(path), path).splitlines())
        items: Any = [{"id": each, "name": each} for each in ids if each]
    else:
        # It is already in a form that we read, so its faults are worded there.
        Roster.of_file(path, source.read(path), path)
        items = read_json(source.read(path), path)
    rows = [dict(item) if isinstance(item, dict) else {"name": item} for item in items]
    keyless = []
    for row in rows:
        if (key_file := f"teams_keys/{row.get('id')}.key.pub") in source.files:
            lines = read_text(source.read(key_file), key_file)
            with located(f"{key_file}: "):
                keys = ssh_keys_in(lines)
            row["ssh_keys" if "ssh_key" in row else "ssh_key"] = " ".join(keys)
        if not (row.get("ssh_key") or row.get("ssh_keys")):
            keyless.append(str(row.get("id") or row.get("name")))
    if keyless and source.files.under("teams_keys"):
        found.notes.append(f"teams_keys/ has no key for {wording.some(keyless, 10)}. Each can push with its token.")
    _share_levels(rows, found)
    found.roster = Roster.of_rows(rows, path) if rows else None


def _share_levels(rows: list[dict[str, Any]], found: Found) -> None:
    """Makes a level that all teams start with the contest's own, so that a team that is added later has it too."""
    for row in rows:
        if row.get("score") == 0:
            del row["score"]
    for resource in _RESOURCES:
        levels = {re.sub(r"\.0+$", "", str(row.get(resource))) for row in rows}
        if len(levels) != 1 or not re.fullmatch(r"[0-9]{1,9}", level := levels.pop()):
            continue
        # A team may start above the cap, and a contest may not.
        if int(level) <= found.settings.get(f"resources.{resource}.cap", int(level)):
            found.settings[f"resources.{resource}.start"] = int(level)
            for row in rows:
                del row[resource]
