"""What needs no scheduler: a worker's file, jobs as JSON, and the comparison of toolchains."""

import asyncio
import json
import marshal
import os
import socket
import sys
import sysconfig
import tempfile
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from pipeline.cli import doctor
from pipeline.grading.cache import BuildCache
from pipeline.grading.inventory import Inventory, shortfall
from pipeline.grading.machines import Declined, toolchains_of
from pipeline.grading.packing import pack, unpack
from pipeline.grading.remote.peer import Peer
from pipeline.grading.worker_keys import KeyStore, checked_address, read_file
from pipeline.grading.worker_toolchains import ProvenSandboxes
from pipeline.kinds.builds import Build
from pipeline.kinds.jobs import JobTools
from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.programs import Compiler
from pipeline.kinds.proofs import Proof
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.model.outcomes import Verdict
from pipeline.model.state_folder import StateFolder
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox.exposure import exposing_folder
from pipeline.sandbox.pool import Pool
from pipeline.sandbox.runs import Content
from pipeline.sandbox.toolchains import Toolchain
from tests.support.commands import DOME, run
from tests.support.contests import write

LIMITS = LimitSettings().for_builds()
BUILD = Build(Tree({"caf\udce9/é": File.of(b"\0\xff", executable=True)}), ("make",), LIMITS, Toolchain(("lua",), "f"))


@pytest.mark.parametrize(
    "job",
    [
        BUILD,
        Proof(Compiler(LANGUAGES, (), LIMITS), "c"),
        replace(BUILD, argv=(Fraction(1, 3), {1: [b"\xff"]}, frozenset("a"), Verdict.PARTIAL, Content(b""), 1e999)),
    ],
)
def test_a_job_arrives_as_it_left(job):
    text, files = pack(job)
    arrived, sizes = unpack(text, lambda blob: files[blob].pieces())
    assert (arrived, repr(arrived), arrived.key) == (job, repr(job), job.key)
    assert sizes == {blob: file.size for blob, file in files.items()}


@pytest.mark.parametrize(
    "message",
    [
        ["os:system", "true"],
        ["pipeline.kinds.sources:script", None],
        ["pipeline.kinds.preparations:Path", "/"],
        ["pipeline.sandbox.cgroups:Cgroup", 2, ["dict"]],
        ["pipeline.kinds.builds:Built", True, ["tuple"], None],
        ["pipeline.kinds.builds:Build", ["tree", "a", ["file", "../a", 1, False, False]], 0, 0, 0, 0, "key"],
    ],
)
def test_only_our_own_jobs_are_decoded(message):
    with pytest.raises((TypeError, ValueError), match=r"cannot travel|not a job|not a key"):
        unpack(json.dumps(message), bytes)


def test_a_job_names_its_toolchains_however_deep():
    assert toolchains_of(replace(BUILD, argv=((replace(BUILD, toolchain=Toolchain(("go",), "")),),))) == {
        (),
        ("lua",),
        ("go",),
    }


def test_no_sandbox_opens_on_a_worker_for_a_toolchain_that_is_not_proven():
    with closing(Pool(None)) as pool, pytest.raises(Declined, match="lua is not proven"):
        BUILD.execute(JobTools(ProvenSandboxes(pool, frozenset([()])), None))


def test_a_worker_must_have_all_that_the_server_has():
    servers = Inventory({"the language c": "12"}, {"bc": "1", "vim": "1"}, ("lua=5.4=a",))
    assert shortfall(replace(servers, extras=servers.extras | {"more": ""}), servers, []) == ""
    ours = Inventory({"the language c": "13"}, {"vim": "2"}, ("lua=5.4=b",))
    assert shortfall(ours, servers, []) == "lacks lua=5.4=a, bc; has another version of the language c, vim"
    assert shortfall(ours, servers, ["*"]) == "lacks lua=5.4=a; has another version of the language c"


@pytest.fixture
def store(tmp_path):
    (store := KeyStore(StateFolder(tmp_path))).open_at("0.0.0.0:8786")
    return store


def test_the_keys_outlive_a_move_and_a_workers_file_lacks_the_servers_key(store, tmp_path):
    (file := tmp_path / "worker.key").write_text(store.file_for_workers())
    assert (keys := read_file(file)).address == f"{socket.gethostname()}:8786"
    store.open_at("[::1]:1")
    # As an editor on Windows saves it.
    file.write_text(store.file_for_workers(), "utf-8-sig", newline="\r\n")
    assert read_file(file) == replace(keys, address="[::1]:1")
    assert store.of_the_server().identity.splitlines()[-2] not in file.read_text()
    assert (tmp_path / "worker_keys.json").stat().st_mode & 0o777 == 0o600


def test_a_bad_file_is_refused_without_its_key(store, tmp_path):
    text, file = store.file_for_workers(), tmp_path / "worker.key"
    secret = text.splitlines()[-3]
    for damaged, words in [
        (b"", "not a worker's file"),
        (text[:-30].encode(), "cut short"),
        (text.replace(secret, store.of_the_server().identity.splitlines()[-2]).encode(), "not a worker's file"),
        (text.replace(":8786", "").encode(), "should be HOST:PORT"),
        (text.encode("utf-16"), "Save the file as UTF-8"),
    ]:
        file.write_bytes(damaged)
        with pytest.raises(BadInput, match=words) as refusal:
            read_file(file)
        assert secret not in str(refusal.value)
    with pytest.raises(BadInput, match="cannot be read: No such file"):
        read_file(tmp_path / "missing")


def test_keys_are_refused_wherever_a_sandbox_would_see_them(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.conda.cache_folder", lambda: tmp_path / "cache")
    for link, target in {"cache": "disk", "cache/images": "larger-disk"}.items():
        (tmp_path / target).mkdir()
        (tmp_path / link).symlink_to(tmp_path / target)
    (tmp_path / "link").symlink_to("/usr/local")
    ours = ["link", "cache/programs/lua-1/etc", "disk/libraries/1", "larger-disk/1/root"]
    for folder in [Path("/usr/local"), Path(sysconfig.get_path("purelib")), *map(tmp_path.joinpath, ours)]:
        with pytest.raises(BadInput, match="Teams' code could read"):
            read_file(folder / "worker.key")
        with pytest.raises(BadInput, match="Keep a contest that has workers elsewhere"):
            KeyStore(StateFolder(folder / "absent")).open_at("a:1")
    for folder in (Path.home(), Path("/etc/gitdome"), Path("/usr/src/app"), Path(sys.prefix).parent):
        assert not exposing_folder(folder / "worker.key")


def test_no_file_is_printed_where_a_sandbox_would_see_it_and_nothing_is_revoked(tmp_path):
    paths = StateFolder.of(write(tmp_path / "contest", {"contest.toml": "", ".dome/a": ""}))
    (store := KeyStore(paths)).open_at("a:1")
    before, file = store.file_for_workers(), tmp_path / "gitdome/worker.key"
    file.parent.mkdir()
    line = f"{DOME[0]} credentials --worker --reset > {file}"
    said = run("sh", "-c", line, cwd=paths.root.parent, env={"XDG_CACHE_HOME": str(tmp_path)}, status=2)
    assert f"Teams' code could read {file}" in said
    assert (file.read_text(), store.file_for_workers()) == ("", before)


def test_new_keys_belong_to_the_servers_user_even_if_root_makes_them(store, tmp_path):
    os.chown(tmp_path, owner := os.geteuid() or 65534, -1)
    store.reset()
    assert (tmp_path / "worker_keys.json").stat().st_uid == owner


def test_a_build_is_plain_data_and_a_malformed_one_is_made_again(tmp_path):
    builds = BuildCache(tmp_path)
    for files in ({}, {"a/": Content(b""), "a/caf\udce9\n": Content(b"\n\0", True), "b": Content(b"b")}):
        builds.put("key", files)
        assert builds.get("key") == files
    for data in (marshal.dumps({"a": (b"a", False)}), b"", b"1\n", b"[[1, 0, true]]\n", b'[["a", 2, true]]\na'):
        builds.entries.write("key", data)
        assert builds.get("key") is None


def test_a_worker_whose_offer_is_malformed_gets_no_jobs():
    async def main():
        async def answer(*_):
            return {"name": "odd", "slots": "many", "gap": ""}

        changes = asyncio.Queue()
        peer = Peer(answer, lambda: changes.put_nowait(None))
        await (demand := asyncio.create_task(asyncio.sleep(0, "")))
        peer.prove({(): demand})
        for _ in ("asked", "answered"):
            await changes.get()
        assert (peer.slots, peer.takes(frozenset([()]))) == (0, False)

    asyncio.run(main())


@pytest.mark.parametrize("address", ["", "4", "localhost", ":8786", "::1:8786", "a:0", "a:65536", "tls://a:1", 'a":1'])
def test_a_bad_address_is_refused(address):
    with pytest.raises(BadInput, match="--workers should be HOST:PORT"):
        checked_address(address, "--workers")


def test_a_server_without_workers_imports_no_dask():
    script = "import sys, pipeline.cli.main, pipeline.cli.serve, pipeline.cli.credentials; print(*sys.modules)"
    assert not {"dask", "distributed", "tornado"} & set(run(sys.executable, "-c", script).split())


def test_doctor_installs_no_toolchain_in_tmp(monkeypatch, tmp_path):
    with tempfile.TemporaryDirectory(dir="/tmp") as cache:
        monkeypatch.setenv("XDG_CACHE_HOME", cache)
        [row] = doctor.supplies(write(tmp_path, {"contest.toml": 'title = "T"\ntoolchain = ["lua"]'}), [], install=True)
    assert not row.ok
    assert "No sandbox would see a toolchain in /tmp" in row.detail
