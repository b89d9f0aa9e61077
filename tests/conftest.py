import pytest

from pipeline import conda
from pipeline.sandbox import bubblewrap
from pipeline.store import mongod
from tests.support.contests import adder, make_contest, write
from tests.support.servers import Server


@pytest.fixture(scope="session", autouse=True)
def programs():
    for packages in (bubblewrap.PACKAGES, mongod.PACKAGES):
        conda.fetch(packages)


@pytest.fixture
def challenge(tmp_path):
    """Writes the adder, with any changes."""
    return lambda changes=None: write(tmp_path / "adder", adder(changes))


@pytest.fixture
def server(tmp_path):
    """A started contest of two teams and the adder."""
    with Server(make_contest(tmp_path / "contest")) as running:
        running.ask("start")
        yield running
