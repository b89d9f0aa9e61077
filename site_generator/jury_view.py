"""The jury's copy of the site. Its mark is added to finished pages, so that no theme can leave it out."""

import re
import time

from cachetools import LRUCache

from pipeline.views.scoreboard import Scoreboard
from site_generator.pages import PULSE, Page, ReadAttachment, content, source_at
from site_generator.rendering import Renderer

_BODY, _TITLE = re.compile(rb"<body\b[^>]*>", re.IGNORECASE), re.compile(rb"<title>", re.IGNORECASE)


class JuryCopy:
    """Renders the files of one board as they are asked for. Only one thread at a time may use it."""

    def __init__(self, view: Scoreboard, renderer: Renderer, read_attachment: ReadAttachment) -> None:
        self.view, self.renderer, self._read_attachment = view, renderer, read_attachment
        # The pulse holds it, which tells open pages of each new board.
        self._made = time.time()
        self._files: LRUCache[str, bytes | None] = LRUCache(8)

    def file(self, path: str) -> bytes | None:
        """Returns a file, such as "team/otters/index.html", or None if there is no such file."""
        if path not in self._files:
            self._files[path] = self._rendered(path)
        return self._files[path]

    def _rendered(self, path: str) -> bytes | None:
        if (source := source_at(self.view, self.renderer, path)) is None:
            return None
        file = content(source, self.renderer, self._read_attachment)
        # A statement is shown in a frame, within a page that has the mark.
        return self._marked(file, path) if isinstance(source, Page) and source.template != "statement.html" else file

    def _marked(self, page: bytes, path: str) -> bytes:
        is_frozen = self.view.board.clock.frozen_after is not None
        values = {"root": "../" * path.count("/"), "is_frozen": is_frozen, "pulse": path == PULSE and self._made}
        mark = self.renderer.render_built_in("jury_mark.html", values).encode()
        start = body.end() if (body := _BODY.search(page)) else len(page)
        return _TITLE.sub("<title>🔒 ".encode(), page[:start], 1) + mark + page[start:]
