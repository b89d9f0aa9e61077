"""Reads the teams of a contest package, with their groups and organisations. Accounts and passwords are never read."""

import re
from collections.abc import Iterator, Sequence

from pipeline.contest.config import Config
from pipeline.contest.teams import is_fit_id, slug
from pipeline.importing.documents import Table, is_set, read_document, tables, text
from pipeline.importing.found import Found, Roster
from pipeline.importing.source import Source
from pipeline.model.errors import BadInput
from pipeline.parsing.settings import read_text

_CSV = "teams.csv"
_TEAM_COLUMNS = ("id", "icpc_id", "group_id", "name", "organization")
_GUESTS: tuple[str, ...] = Config.model_fields["unranked"].default
_VERSION_LINE = re.compile(r"\s*(file_version|teams|groups)\s+[12]\s*", re.IGNORECASE)


def read_teams(source: Source, main_group: str, found: Found) -> None:
    """Adds the teams, if the package has any. A team outside `main_group`, if that is given, takes no rank."""
    if not (path := source.first("teams.json", "teams.yaml", "teams2.tsv", "teams.tsv")):
        if _CSV in source.files:
            found.roster = Roster.of_file(_CSV, source.read(_CSV), _CSV)
        return
    teams = _rows(source, path, _TEAM_COLUMNS)
    groups = _by_id(source, "groups.json", "groups.yaml", "groups.tsv")
    organisations = _by_id(source, "organizations.json", "organizations.yaml")
    # In our own export a display name is an alias, which must not replace the name or be dropped for it.
    is_ours = _is_our_export(source)
    if is_ours and any(text(team, "display_name") != text(team, "name") for team in teams.values()):
        found.roster_settings["names"] = "aliases"
    rows, hidden = [], []
    for team in teams.values():
        ids = _group_ids(team)
        own = [groups.get(each, {"name": each}) for each in ids if not (is_ours and each == main_group)]
        is_outside = bool(main_group) and main_group not in ids
        hidden.append(is_set(team, "hidden") or is_outside or any(is_set(group, "hidden") for group in own))
        their_id, organisation = text(team, "id"), text(team, "organization_id")
        school = text(organisations.get(organisation, {}), "formal_name", "name") or organisation
        rows.append(
            {
                "id": their_id if is_fit_id(their_id) or not their_id else slug(their_id),
                "name": text(team, "name") if is_ours else text(team, "display_name", "name"),
                "category": " ".join(text(own[0], "name", "id").split()) if own else "",
                "organization": school or text(team, "organization"),
                "icpc_id": text(team, "icpc_id"),
                "label": "" if is_ours else text(team, "label"),
            }
        )
    _unrank(rows, hidden, found)
    found.roster = Roster.of_rows(rows, path, list(teams)) if rows else None


def _unrank(rows: Sequence[dict[str, str]], hidden: Sequence[bool], found: Found) -> None:
    """Makes guests of the hidden teams. One keeps its category if no team of that category has a rank."""
    ranked = {row["category"].casefold() for row, is_hidden in zip(rows, hidden, strict=True) if not is_hidden}
    unranked = dict.fromkeys(_GUESTS)
    for row in (row for row, is_hidden in zip(rows, hidden, strict=True) if is_hidden):
        if not row["category"] or row["category"].casefold() in ranked:
            row["category"] = _GUESTS[0]
        elif row["category"].casefold() not in _GUESTS:
            unranked[row["category"]] = None
    if len(unranked) > len(_GUESTS):
        found.roster_settings["unranked"] = list(unranked)
    if any(hidden):
        found.notes.append(f"Hidden teams ({sum(hidden)}) are guests here: the board lists them, with no rank.")


def _group_ids(team: Table) -> list[str]:
    given = team.get("group_ids") or team.get("group_id")
    return list(filter(None, (text({"id": each}, "id") for each in (given if isinstance(given, list) else [given]))))


def _is_our_export(source: Source) -> bool:
    api = read_document(source, "api.json") if "api.json" in source.files else None
    provider = api.get("provider") if isinstance(api, dict) else None
    return isinstance(provider, dict) and provider.get("name") == "gitdome"


def _by_id(source: Source, *paths: str) -> dict[str, Table]:
    rows = _rows(source, path, ("id", "name")).values() if (path := source.first(*paths)) else ()
    return {text(row, "id"): row for row in rows}


def _rows(source: Source, path: str, columns: Sequence[str]) -> dict[str, Table]:
    """Returns the objects of a file by their places in it. `columns` names those of the older, tab-separated form."""
    if path.endswith(".tsv"):
        return dict(_tsv_rows(read_text(source.read(path), path), path, columns))
    items = tables(read_document(source, path) or [], path)
    return {f"item {number}": item for number, item in enumerate(items, 1)}


def _tsv_rows(content: str, path: str, columns: Sequence[str]) -> Iterator[tuple[str, Table]]:
    lines = [(number, line) for number, line in enumerate(re.split(r"\r\n|[\r\n]", content), 1) if line.strip()]
    if lines and not _VERSION_LINE.fullmatch(lines[0][1].replace('"', "")):
        raise BadInput(f"{path} should begin with File_Version, a tab and 1 or 2, as DOMjudge has it. Add that line.")
    for number, line in lines[1:]:
        cells = [_plain_cell(cell, is_all_quoted=lines[0][1].startswith('"')) for cell in line.split("\t")]
        if len(cells) <= columns.index("name"):
            needed = ", ".join(columns[: columns.index("name") + 1])
            raise BadInput(f"{path}, line {number}: it should have {needed}, with a tab between each two.")
        row = dict(zip(columns, cells, strict=False))
        yield f"line {number}", row | {"id": text(row, "id", "icpc_id")}


def _plain_cell(cell: str, is_all_quoted: bool) -> str:
    """Undoes DOMjudge's escapes, and the quotes of a spreadsheet. Other quotes are part of a name."""
    if (quoted := re.fullmatch(r'"((?:[^"]|"")*)"', cell)) and (is_all_quoted or '""' in quoted[1]):
        cell = quoted[1].replace('""', '"')
    return re.sub(r"\\([\\tnr])", lambda escape: "\\" if escape[1] == "\\" else " ", cell)
