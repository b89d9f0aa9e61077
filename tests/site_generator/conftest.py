import pytest

from tests.support import boards
from tests.support import browser as browsers
from tests.support.judging import tree


@pytest.fixture(scope="session")
def one_browser():
    with browsers.launch() as launched:
        yield launched


@pytest.fixture
def browser(one_browser):
    browsers.resize(one_browser, 1366, 900)
    yield one_browser
    one_browser.get("about:blank")


class Site:
    def __init__(self, contest):
        self.website, self.folder = boards.website(contest)

    def write(self, board, theme=None):
        """Returns the paths that were written."""
        before = self._times()
        self.website.write(board, tree(theme or {}))
        return {path for path, time in self._times().items() if before.get(path) != time}

    def read(self, path):
        return (self.folder / path).read_text()

    def files(self):
        return {path: (self.folder / path).read_bytes() for path in self._times()}

    def _times(self):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {str(path.relative_to(self.folder)): path.stat().st_mtime_ns for path in files}


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "contest")


@pytest.fixture
def other_site(tmp_path):
    return Site(tmp_path / "other")
