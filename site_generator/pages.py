"""Which files make up the site, and what each is rendered from."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pipeline.model.exhibits import Replay
from pipeline.model.matches import unpack
from pipeline.views.public import PublicView
from site_generator.charts import chart

_HERE = Path(__file__).parent
_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


@dataclass(frozen=True)
class Page:
    """Two equal pages render alike, so one that has not changed need not be rendered."""

    template: str
    values: dict[str, Any]

    def render(self) -> bytes:
        return _TEMPLATES.get_template(self.template).render(self.values).encode()


@dataclass(frozen=True)
class ReplayData:
    replay: Replay

    def render(self) -> bytes:
        about = {"players": self.replay.players, "ranks": self.replay.ranks, "seed": self.replay.seed}
        return json.dumps(about | unpack(self.replay.transcript)).encode()


Source = Page | ReplayData | bytes


def pages(view: PublicView) -> Iterator[tuple[str, Source]]:
    """By path, each before the pages that link down to it. Links are relative, to work under any prefix."""
    for asset in sorted((_HERE / "assets").iterdir()):
        yield asset.name, asset.read_bytes()
    for team in view.teams:
        folder = f"team/{team.place.id}"
        for cell in team.cells:
            system, spells = cell.system, cell.spells
            values = {"root": "../../../", "title": view.title, "rules": view.rules, "team": team.place.name}
            yield (
                f"{folder}/{system.name}/index.html",
                Page("system.html", values | {"system": system, "spells": spells}),
            )
        values = {"root": "../../", "title": view.title, "rules": view.rules}
        yield f"{folder}/index.html", Page("team.html", values | {"team": team, "teams": len(view.teams)})
    for show in view.showcases:
        folder, values = f"challenge/{show.name}", {"root": "../../", "title": view.title}
        for key, replay in show.replays:
            yield f"{folder}/replays/{key}.json", ReplayData(replay)
        yield f"{folder}/replay.html", Page("replay.html", values | {"challenge": show.title})
        yield (
            f"{folder}/index.html",
            Page("showcase.html", values | {"show": show, "chart": show.lines and chart(show.lines)}),
        )
    yield "index.html", Page("ranking.html", {"root": "", "title": view.title, "rules": view.rules, "view": view})
    yield "standings.json", json.dumps(view.standings_json(), ensure_ascii=False).encode()
