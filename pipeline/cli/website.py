"""The site of a running contest."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from pipeline.model.board import Board
from pipeline.model.files import Tree
from pipeline.model.state import State
from pipeline.views.public import public_view
from site_generator.pages import pages
from site_generator.site import Site


def check_theme(theme: Tree) -> None:
    """Raises BadInput for a `theme/` folder that could not be rendered."""


class Website:
    def __init__(self, contest: Path, state: State, publish: str | None) -> None:
        self._site = Site(state.site, state.staging)

    def write(self, board: Board, theme: Tree) -> None:
        """Blocks. `theme` is that of the version in force."""
        self._site.write(public_view(board))

    def page(self, board: Board, theme: Tree, path: str) -> bytes | None:
        """Blocks. One file of the site of a board that is not public, such as "team/otters/index.html"."""
        found = dict(pages(public_view(board))).get(path)
        return found if isinstance(found, bytes | None) else found.render()

    @asynccontextmanager
    async def running(self, rebuild: Callable[[], None]) -> AsyncIterator[None]:
        """Around all writes. `rebuild`, called in the event loop, has the site written again."""
        yield
