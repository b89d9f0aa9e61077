"""Programs come from the mirror that rattler's own settings name."""

import io
import json
import platform
import re
import tarfile
from hashlib import sha256
from pathlib import Path

import pytest

from pipeline import conda
from pipeline.model.errors import BadInput
from tests.support.browser import http_server
from tests.support.contests import write

RECORD = {"name": "only-here", "version": "1", "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}


def make_channel(folder):
    tool = b"From the mirror.\n"
    paths = {"paths": [{"_path": "bin/tool", "path_type": "hardlink"}], "paths_version": 1}
    files = {
        "bin/tool": tool,
        "info/index.json": json.dumps(RECORD).encode(),
        "info/paths.json": json.dumps(paths).encode(),
    }
    with tarfile.open(fileobj=(package := io.BytesIO()), mode="w:bz2") as archive:
        for name, data in files.items():
            (member := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(member, io.BytesIO(data))
    name, data = "only-here-1-0.tar.bz2", package.getvalue()
    index = {"packages": {name: RECORD | {"sha256": sha256(data).hexdigest(), "size": len(data)}}}
    native = f"linux-{platform.machine().removeprefix('x86_')}"
    return write(
        folder, {f"noarch/{name}": data, "noarch/repodata.json": json.dumps(index), f"{native}/repodata.json": "{}"}
    )


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "config/rattler").mkdir(parents=True)
    return tmp_path / "config/rattler/config.toml"


def test_the_manuals_settings_fetch_from_a_mirror(settings, tmp_path):
    manual = (Path(__file__).parents[1] / "docs/hosting.md").read_text()
    example = re.search(r"(?ms)^# /etc/rattler/config.toml.*?(?=^```)", manual)[0]
    with http_server(make_channel(tmp_path / "channel")) as url:
        settings.write_text(example.replace("https://mirror.example.org/conda-forge", url))
        assert (conda.fetch(("only-here",)) / "bin/tool").read_text() == "From the mirror.\n"
        with pytest.raises(BadInput, match=f"(?s)Could not fetch absent.*{settings}"):
            conda.fetch(("absent",))


@pytest.mark.parametrize("text", ["[mirrors", '[mirrors]\nconda-forge = "a mirror"'])
def test_broken_settings_are_named(settings, text):
    settings.write_text(text)
    with pytest.raises(BadInput, match=f"{settings}: rattler cannot use"):
        conda.fetch(("only-here",))
