"""Unpacking an image changes nothing outside that image's folder."""

import pytest

from pipeline.model.errors import BadInput
from pipeline.sandbox import unpacking
from tests.support.contests import write
from tests.support.images import root_archive


@pytest.mark.parametrize("name", [".", "..", "bin/..", ".wh.", ".wh.."])
def test_an_archive_cannot_replace_or_remove_its_own_root_folder(tmp_path, monkeypatch, name):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    outside = write(tmp_path / "outside", {"file": ""})
    archive = root_archive(tmp_path / "root.tar", {"bin/sh": b"", name: str(outside)})
    with pytest.raises(BadInput, match="would replace or remove the image's root folder"):
        unpacking.unpack_root_folder(archive)
    assert (outside / "file").stat().st_uid == tmp_path.stat().st_uid
