"""Keeps the site of a running contest written."""

import logging
import shlex
import threading
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.model.board import Board
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.model.spec import ContestSpec
from pipeline.model.state_folder import StateFolder
from pipeline.server.site_copy import mirroring
from pipeline.server.theme_edits import watching_theme
from pipeline.views.cells import Domes
from pipeline.views.scoreboard import Contest, Scoreboard, scoreboard
from site_generator.jury_view import JuryCopy
from site_generator.pages import ReadAttachment, no_attachment
from site_generator.proof import prove
from site_generator.rendering import Renderer
from site_generator.site import Site
from site_generator.slips import slips
from site_generator.theme import Theme, read_theme

log = logging.getLogger(__name__)


def check_theme(theme: Tree, resources: Collection[str] | None = None) -> None:
    """Raises BadInput for a `theme/` folder that could not be rendered, or names a resource that is not among these."""
    prove(theme, resources)


class _Audience:
    """What one audience's site remembers between boards. Audiences share nothing."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._domes = Domes()
        self._view: Scoreboard | None = None
        self._renderers: dict[tuple[str, str], Renderer] = {}

    def view(self, board: Board) -> Scoreboard:
        self._view = scoreboard(board, self._domes, self._view)
        return self._view

    def renderer(self, theme: Tree, zone: str) -> Renderer:
        if (key := (theme.id, zone)) not in self._renderers:
            try:
                self._renderers = {key: Renderer(read_theme(theme), zone)}
            except BadInput as error:
                log.error("The site does without its theme. %s", error)
                self._renderers = {key: Renderer(Theme(), zone)}
        return self._renderers[key]


class Website:
    """Writes the public site, and renders the jury's on request, each with the theme in force."""

    def __init__(
        self, contest: Path, paths: StateFolder, publish: str | None, read_attachment: ReadAttachment = no_attachment
    ) -> None:
        self._contest, self._folder, self._command = contest, paths.site, publish
        self._read_attachment = read_attachment
        self._site = Site(paths.site, paths.staging, read_attachment)
        self._public, self._private = _Audience(), _Audience()
        self._jury_copy: JuryCopy | None = None
        self._built: Callable[[bool], object] = lambda _: None
        # All that the last build showed, apart from attempts. A change to it makes the copy of the site urgent.
        self._beat: object = None
        # The theme of the version in force, and the working folder's if it was edited since that changed.
        self._deployed: str | None = None
        self._edited: Tree | None = None
        # The resources of the last board, which an edit is checked against.
        self._resources: Collection[str] | None = None
        # What signed-in pages take from the last public board: its renderer, and the values of its header.
        self._header: tuple[Renderer, dict[str, Any]] = (
            Renderer(Theme()),
            {"contest": Contest("gitdome", "points", False), "progress": None, "look": ""},
        )

    def write(self, board: Board, theme: Tree) -> None:
        """Writes the public site, with the theme of the version in force. It blocks."""
        with self._public.lock:
            if self._deployed not in (None, theme.id):
                self._edited = None
            self._deployed, self._resources = theme.id, board.spec.resources
            renderer = self._public.renderer(self._latest(theme), board.spec.timezone)
            view = self._public.view(board)
            self._header = renderer, {"contest": view.contest, "progress": view.progress, "look": renderer.theme.id}
            has_changed = self._site.write(view, renderer)
            beat = renderer, board.spec, board.clock, board.closed, board.announcements
            is_urgent, self._beat = beat != self._beat, beat
        if has_changed or is_urgent:
            self._built(is_urgent)

    def page(self, board: Board, theme: Tree, path: str) -> bytes | None:
        """Renders one file of the jury's board, such as "team/otters/index.html". It blocks."""
        with self._private.lock:
            renderer = self._private.renderer(self._latest(theme), board.spec.timezone)
            copy = self._jury_copy
            if not copy or copy.view.board is not board or copy.renderer is not renderer:
                copy = self._jury_copy = JuryCopy(self._private.view(board), renderer, self._read_attachment)
            return copy.file(path)

    def signed_in_page(self, template: str, values: Mapping[str, Any]) -> str:
        """Renders a page of `site_generator/signed_in/` under the site's header. It blocks, but waits for no build."""
        renderer, header = self._header
        return renderer.render_built_in(template, {**header, **values})

    def slips(self, rows: Sequence[Mapping[str, Any]], spec: ContestSpec, theme: Tree) -> str:
        """Renders credentials as slips to print. It blocks."""
        with self._private.lock:
            return slips(rows, spec.title, self._private.renderer(self._latest(theme), spec.timezone))

    def header_version(self) -> object:
        return self._header[1]

    @asynccontextmanager
    async def running(self, rebuild: Callable[[], None]) -> AsyncIterator[None]:
        """Copies the site and follows edits to its theme, around all writes. `rebuild` has it written again."""
        async with AsyncExitStack() as stack:
            if self._command:
                # Where the site is no repository, git would find the contest's, and publish its private tests.
                fence = f"export GIT_CEILING_DIRECTORIES={shlex.quote(str(self._folder.resolve().parent))}; "
                self._built = await stack.enter_async_context(mirroring(fence + self._command, self._folder))
                stack.callback(setattr, self, "_built", lambda _: None)
            await stack.enter_async_context(watching_theme(self._contest, self._check, partial(self._edit, rebuild)))
            yield

    def _latest(self, deployed: Tree) -> Tree:
        edited = self._edited
        return deployed if edited is None else edited

    def _check(self, theme: Tree) -> None:
        check_theme(theme, self._resources)

    def _edit(self, rebuild: Callable[[], None], theme: Tree) -> None:
        self._edited = theme
        if self._deployed is not None:
            rebuild()
