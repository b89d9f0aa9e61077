import os
import stat
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import trustme

from tests.support.commands import git
from tests.support.contests import FIXED, make_contest
from tests.support.servers import Clone, Server
from tests.support.web import get


def test_a_team_reaches_no_repository_but_its_own(server, tmp_path):
    otters, herons = server.clone("otters"), server.clone("herons")
    secret = herons.commit({"adder/src/add.sh": FIXED})
    herons.push()
    login = ("otters", urlsplit(server.clone_url("otters")).password)
    advert = "info/refs?service=git-upload-pack"
    assert get(f"{server.url}git/otters.git/{advert}", login)[0] == 200
    for path in (f"herons.git/{advert}", f"nobody.git/{advert}", "herons.git/receipts/1"):
        assert get(f"{server.url}git/{path}", login)[0] == 401
    assert get(f"{server.url}git/herons.git/git-receive-pack", login, "POST")[0] == 401
    for wrong in (None, ("otters", ""), ("otters", "é")):
        assert get(f"{server.url}git/otters.git/{advert}", wrong)[0] == 401
    for path in ("receipts/1", "config", f"../herons.git/{advert}", "info/refs?service=git-upload-archive"):
        assert get(f"{server.url}git/otters.git/{path}", login)[0] == 404
    assert "not our ref" in git(otters.folder, "fetch", "origin", secret, status=128)


def test_only_the_site_is_public(server):
    assert [get(server.url + path)[0] for path in ("", "standings.json", "team/otters/", "team/otters")] == [
        200
    ] * 3 + [302]
    for path in (
        "../state.json",
        "%2e%2e/state.json",
        "team/..%2f..%2fstate.json",
        f"/{server.state}/state.json",
        "%00",
    ):
        assert get(server.url + path)[0] == 404
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in server.state.iterdir() if path.is_dir()}
    assert {name for name, mode in modes.items() if mode & 0o077} == {"site"}
    assert git(server.folder, "status", "--porcelain") == ""
    git(server.folder, "clean", "-xdf")
    assert server.ask("round")["round"] == 1


def test_it_listens_on_loopback_and_the_database_on_no_port(server):
    pids = [server.process.pid, *(pid for pid, line in server.children().items() if "mongod" in line)]
    held = {os.path.realpath(fd).rpartition("/")[2] for pid in pids for fd in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()]
    assert [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in held] == [
        f"0100007F:{server.port:04X}"
    ]


@pytest.mark.parametrize("version", [0, 1, 2])
def test_every_version_of_the_protocol_works(server, tmp_path, version):
    git(tmp_path, "clone", "-c", f"protocol.version={version}", server.clone_url("otters"), "clone")
    clone = Clone(tmp_path / "clone")
    server.clone("otters").push({"notes": "from a teammate"})
    # So many unknown commits make git compress its request.
    for _ in range(60):
        git(clone.folder, "commit", "--allow-empty", "-m", "More")
    git(clone.folder, "pull", "--no-rebase", "--no-edit")
    assert "  ok  " in clone.push({"adder/src/add.sh": FIXED})


def test_https(tmp_path):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Server(make_contest(tmp_path / "contest"), "--certificate", tmp_path / "server.pem") as server:
        url = server.clone_url("otters")
        assert url.startswith("https://otters:")
        assert "refs/heads/main" in git(tmp_path, "ls-remote", url, env={"GIT_SSL_CAINFO": str(tmp_path / "ca.pem")})
