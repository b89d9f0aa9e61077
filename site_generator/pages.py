"""Which files make up the site, and what each is rendered from."""

import json
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from pipeline.model.attachments import Attachment
from pipeline.model.displays import Replay, Viewer, unpack
from pipeline.model.files import File
from pipeline.model.statements import Statement
from pipeline.rules.icpc import counts_solves
from pipeline.views.cells import Dome
from pipeline.views.matches import Form
from pipeline.views.resolver import resolve
from pipeline.views.reveal import reveal
from pipeline.views.scoreboard import Contest, Row, Scoreboard
from pipeline.views.search import PLAIN_LETTERS
from site_generator.rendering import Renderer
from site_generator.statements import page_name
from site_generator.viewer_frame import frame_page

# The small file that open pages ask for, to learn the time and whether anything has changed.
PULSE = "pulse.html"
STANDINGS = "standings.json"
# An organiser may keep a page of this name in the folder, which stays. Ours is told by its last line.
NOT_FOUND, SIGNATURE = "404.html", b"\n<!-- gitdome writes this file. Remove this line to keep it as your own. -->\n"
_LEADERS = 8


class Page(NamedTuple):
    """A template and its values. Equal pages render alike, so one that has not changed need not be rendered."""

    template: str
    values: dict[str, Any]
    # Many teams have the same page but for their name, which is the value `team`.
    is_common: bool = False
    # It is the page of the team in the value `row`, and mostly changes in that team's place alone.
    is_placed: bool = False


Source = Page | Replay | Attachment | Viewer | File | bytes
# Returns the compressed content of the attachment with an id, or nothing if that is gone.
ReadAttachment = Callable[[str], bytes]
# Some of the site's files, by path.
Section = Mapping[str, Source]
# By dome and team: the pages of its cells, which are most of a site, and all else that they were listed from.
_cell_pages: WeakKeyDictionary[Dome, dict[str, tuple[object, Section]]] = WeakKeyDictionary()


def no_attachment(id: str) -> bytes:
    return b""


def content(source: Source, renderer: Renderer, read_attachment: ReadAttachment = no_attachment) -> bytes:
    if isinstance(source, Page):
        render = renderer.render_placed if source.is_placed else renderer.render
        render = renderer.render_common if source.is_common else render
        page = render(source.template, source.values).encode(errors="replace")
        return page + SIGNATURE if source.template == NOT_FOUND else page
    if isinstance(source, Replay):
        about = {"players": source.players, "ranks": source.ranks, "seed": source.seed}
        steps = {"recording": vars(source.recording)} if source.recording else unpack(source.transcript)
        attachments = list(map(vars, source.attachments))
        return json.dumps(about | steps | {"reasons": source.reasons, "attachments": attachments}).encode()
    # Neither of these two is ever a file that a browser would show as a page, whatever server sends it.
    if isinstance(source, Attachment):
        return read_attachment(source.id)
    if isinstance(source, Viewer):
        return json.dumps(unpack(source.files)).encode()
    return source.read() if isinstance(source, File) else source


class Sitemap:
    """Lists the files of one site, build after build. Links are relative, to work under any prefix."""

    def __init__(self) -> None:
        # The teams' sections, and all that they were listed from.
        self._teams: tuple[object, list[Section]] = None, []
        self._reveal: tuple[object, Section] = None, {}
        self._replays: tuple[object, Section] = None, {}

    def sections(self, view: Scoreboard, renderer: Renderer) -> list[Section]:
        """Returns the files, each before the pages that link down to it.

        Those of the teams, which are most of a site, are in sections that stay the same object until they change.
        """
        trends = view.trends
        charts = trends.horizon, trends.scores, trends.levels
        rivalries = {name: show.rivalry for name, show in view.showcases.items()}
        if rivalries != self._replays[0]:
            self._replays = rivalries, dict(_replays(view))
        is_over = view.board.round >= view.progress.rounds
        basis = view.rows, rivalries, view.contest, view.board.statements, is_over, charts
        if basis != self._teams[0]:
            self._teams = basis, list(_teams(view, view.rows))
        if (reveal_basis := _reveal_basis(view, renderer)) != self._reveal[0]:
            self._reveal = reveal_basis, dict(_reveal(view, renderer))
        assets = {**_assets(), **renderer.theme.files}
        challenges, overviews = dict(_challenges(view)), dict(_overviews(view, renderer))
        return [assets, self._replays[1], challenges, *self._teams[1], self._reveal[1], overviews]


def source_at(view: Scoreboard, renderer: Renderer, path: str) -> Source | None:
    """Returns the source of one file, or None if there is no such file. It works out few others."""
    folder, _, rest = path.partition("/")
    found: Iterator[tuple[str, Source]]
    if folder == "team":
        team = rest.partition("/")[0]
        rows = [row for row in view.rows if row.place.id == team]
        found = chain.from_iterable(section.items() for section in _teams(view, rows))
    elif folder == "challenge":
        found = _replays(view) if rest.partition("/")[2].startswith("replays/") else _challenges(view)
    elif path == "reveal.html":
        found = _reveal(view, renderer)
    else:
        found = chain(_assets().items(), renderer.theme.files.items(), _overviews(view, renderer))
    return next((source for each, source in found if each == path), None)


def _teams(view: Scoreboard, rows: Sequence[Row]) -> Iterator[Section]:
    # Where teams sign up, their pages leave out how many there are. Else each new team would change every page.
    is_growing = any(team.has_signed_up for team in view.board.spec.teams)
    ranked = 0 if is_growing else sum(row.place.rank is not None for row in view.rows)
    with_statements = {name for name, text in view.board.statements.items() if text}
    for row in rows:
        forms = {name: show.rivalry.form(row.place.id) for name, show in view.showcases.items()}
        known, basis = _cell_pages.setdefault(row.dome, {}), (row.place.name, view.contest, with_statements, forms)
        if row.place.id not in known or known[row.place.id][0] != basis:
            known[row.place.id] = basis, dict(_cells(row, view.contest, with_statements, forms))
        yield known[row.place.id][1]
    yield dict(_team(view, row, ranked) for row in rows)


@cache
def _assets() -> dict[str, bytes]:
    files = {path.name: path.read_bytes() for path in sorted(Path(__file__).with_name("assets").iterdir())}
    return files | {"letters.js": f"export const PLAIN_LETTERS = {json.dumps(PLAIN_LETTERS)};\n".encode()}


def _replays(view: Scoreboard) -> Iterator[tuple[str, Source]]:
    for name, show in view.showcases.items():
        for key, replay in chain(show.replays, show.rivalry.replays.items()):
            files = filter(None, (replay.recording, *replay.attachments))
            yield from ((f"challenge/{name}/replays/{each.id}.bin", each) for each in files)
            yield f"challenge/{name}/replays/{key}.json", replay


def _challenges(view: Scoreboard) -> Iterator[tuple[str, Source]]:
    for summary in view.summaries:
        system = summary.system
        folder, show = f"challenge/{system.name}", view.showcases.get(system.name)
        values: dict[str, Any] = {"root": "../../", "contest": view.contest, "system": system}
        if show:
            if show.viewer:
                yield f"{folder}/viewer.json", show.viewer
                yield f"{folder}/viewer.html", frame_page()
            yield f"{folder}/replay.html", Page("replay.html", values | {"has_viewer": bool(show.viewer)})
        statement = view.board.statements.get(system.name) or Statement()
        values = values | {"statement": statement}
        yield from ((f"{folder}/{address}", file) for address, file in statement.files.items())
        for each in statement.translations if len(statement.translations) > 1 else ():
            yield f"{folder}/{page_name(each)}", Page("statement.html", values | {"chosen": each.language})
        yield f"{folder}/statement.html", Page("statement.html", values | {"chosen": None})
        values = values | {"summary": summary, "show": show, "teams": summary.teams}
        yield f"{folder}/index.html", Page("challenge.html", values)
    values = {"root": "../", "contest": view.contest, "summaries": view.summaries, "teams": len(view.rows)}
    yield "challenge/index.html", Page("challenges.html", values)


def _cells(
    row: Row, contest: Contest, with_statements: Container[str], forms: Mapping[str, Form]
) -> Iterator[tuple[str, Page]]:
    place = row.place
    for cell in row.dome.cells:
        system = cell.system
        values = {
            "root": "../../../",
            "contest": contest,
            "team": place.name,
            "system": system,
            "spells": cell.spells,
            "has_statement": system.name in with_statements,
            "record": (record := forms.get(system.name)),
        }
        yield f"team/{place.id}/{system.name}/index.html", Page("system.html", values, is_common=not record)


def _team(view: Scoreboard, row: Row, ranked: int) -> tuple[str, Page]:
    place, trends = row.place, view.trends
    levels = {name: each[place.id] for name, each in trends.levels.items()}
    # Each round rewrites the page of a living dome in any case.
    is_living = place.gauges and place.died is None
    values = {
        "root": "../../",
        "contest": view.contest,
        "row": row,
        "ranked": ranked,
        "placings": [
            (show.name, show.title, own) for show in view.showcases.values() if (own := show.rivalry.placing(place.id))
        ],
        "is_over": view.board.round >= view.progress.rounds,
        "horizon": trends.horizon,
        "scores": (trends.scores if is_living else trends.still_scores)[place.id],
        "levels": levels if is_living else {name: trend.until_still() for name, trend in levels.items()},
    }
    return f"team/{place.id}/index.html", Page("team.html", values, is_placed=True)


def _table(view: Scoreboard, renderer: Renderer) -> dict[str, Any]:
    """Returns the values of a page that lists all teams."""
    board = view.board
    has_race = board.round and view.trends.last_move
    leaders = [row.place for row in view.rows[:_LEADERS] if has_race and not row.is_disqualified]
    return {
        "root": "",
        "contest": view.contest,
        "progress": view.progress,
        "theme": renderer.theme.id,
        "rows": view.rows,
        "teams": len(view.rows),
        "resources": tuple(board.spec.resources),
        "summaries": view.summaries,
        "announcements": tuple(board.announcements),
        "race": [(place.name, view.trends.scores[place.id]) for place in leaders],
        "last_move": view.trends.last_move,
    }


def _reveal(view: Scoreboard, renderer: Renderer) -> Iterator[tuple[str, Page]]:
    if view.progress.can_reveal and (since := view.board.thawed_from) is not None:
        table = _table(view, renderer)
        if counts_solves(view.board.spec):
            yield "reveal.html", Page("resolver.html", table | {"resolution": resolve(view, since)})
        else:
            yield "reveal.html", Page("reveal.html", table | {"reveal": reveal(view, since)})


def _reveal_basis(view: Scoreboard, renderer: Renderer) -> object:
    """Returns all that has the public reveal made again.

    It costs more than the rest of a build, so after a thaw in mid-contest it takes in no new result until the end.
    """
    board = view.board
    if not view.progress.can_reveal or view.progress.phase == "over":
        return view, renderer
    disqualified = {row.place.id for row in view.rows if row.is_disqualified}
    return board.thawed_from, board.clock.freeze_receipt, board.spec, board.proofs, disqualified, renderer


def _overviews(view: Scoreboard, renderer: Renderer) -> Iterator[tuple[str, Source]]:
    board = view.board
    values: dict[str, Any] = {"root": "", "contest": view.contest}
    systems = tuple(summary.system for summary in view.summaries)
    yield "signin.html", Page("signin.html", dict(values))
    yield "signup.html", Page("signup.html", dict(values))
    yield NOT_FOUND, Page(NOT_FOUND, dict(values))
    yield "rules.html", Page("rules.html", values | {"terms": replace(board.spec, teams=()), "systems": systems})
    values |= {"progress": view.progress, "theme": renderer.theme.id}
    table = _table(view, renderer)
    # These two are large, so they leave the round to the pulse. A theme's templates may print it, though.
    if not renderer.theme_may_read("progress"):
        table = table | {"progress": view.progress.without_round()}
    yield "projector.html", Page("projector.html", table)
    yield "index.html", Page("ranking.html", table)
    # The jury's pulse has no time of writing, so its text must tell of a new verdict.
    yield PULSE, Page("pulse.html", values | {"tries": sum(summary.tries for summary in view.summaries)})
    yield STANDINGS, json.dumps(view.standings_json(), ensure_ascii=False).encode(errors="replace")
