"""A challenge of any kind runs on the image that it names. Only that image has the program `plus`."""

import json
import secrets
import shutil
import tarfile
from pathlib import Path

import pytest

from pipeline.kinds.builds import Build
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.files import Tree
from pipeline.model.limits import Limits
from pipeline.model.team_clones import GRADING
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox import images, toolchains, unpacking
from pipeline.sandbox.pool import Sandboxes
from pipeline.sandbox.runs import Command
from pipeline.sandbox.toolchains import Toolchain
from pipeline.server import host
from tests.support.commands import dome, dome_json
from tests.support.contests import adder, make_contest, write
from tests.support.images import ADDS, oci_archive, root_archive, unpacked, with_plus
from tests.support.servers import Server

ABSENT = f"sha256:{'0' * 64}"
SUITE = """kind = "suite"
run = '''r=; [ "$(echo 1 2 | sh src/add.sh)" = 3 ] || r="<failure/>"
echo "<testsuite><testcase name='adds'>$r</testcase></testsuite>"'''
run_one = ""
"""
ENGINE = """#!/bin/bash
for seat; do [ "$(echo 1 2 | $seat)" = "$(plus 1 2)" ] || exit 1; done
echo '{"ranks": [1, 1]}' > results.json
"""
CHALLENGES = {
    "debug": adder({"PRIVATE/src/add.sh": ADDS}),
    "task": {
        "problem.yaml": "name: Sum\n",
        "README.md": "Add.\n",
        **{f"data/{side}/1.in": f"{n} 2\n" for n, side in enumerate(("sample", "secret"))},
        **{f"data/{side}/1.ans": f"{n + 2}\n" for n, side in enumerate(("sample", "secret"))},
        "submissions/accepted/add.sh": ADDS,
    },
    "suite": {
        "challenge.toml": SUITE,
        "PUBLIC/README.md": "Add.\n",
        "PUBLIC/src/add.sh": "echo 0\n",
        "PUBLIC/tests/none": "",
        "PRIVATE/src/add.sh": ADDS,
    },
    "arena": {"README.md": "Add.\n", "engine/engine.sh": ENGINE, "house/bot.sh": ADDS, "kits/sh/bot.sh": ADDS},
}


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    with unpacked(root_archive(tmp_path_factory.mktemp("image") / "root.tar", with_plus())) as digest:
        yield digest


def test_every_kind_runs_on_the_contests_image_unless_it_opts_out(image, tmp_path):
    on_the_host = CHALLENGES["debug"] | {"challenge.toml": 'image = ""'}
    folder = make_contest(tmp_path, f'image = "{image}"', challenges=CHALLENGES | {"host": on_the_host})
    found = {each["name"]: each["problems"] for each in dome_json(folder, "check", status=1)["challenges"]}
    assert "missing on this machine: plus." in found.pop("host")[0]
    assert found == {name: [] for name in CHALLENGES}


def test_a_run_has_the_images_variables_and_none_of_the_hosts_programs(challenge, tmp_path):
    config = {"Env": ["PATH=/opt:/bin", "HOME=/root", "PYTHONHOME=/nowhere", "WORD=é'"]}
    files = with_plus() | {"etc/passwd": b"root:x:0:0::/:\n", "var/tmp/old": b"", "var/lib/kept": b"kept\n"}
    script = f"""read x < /var/lib/kept; read y < /etc/passwd; echo > /var/tmp/new
        echo > /etc/unique || echo > /opt/plus || echo $WORD $HOME $x ${{y%%:*}} /usr/bin/* /var/tmp/*
        for each in {toolchains.PYTHON} /.python/usr/bin/perl; do test -e $each && echo sees $each; done"""
    with unpacked(oci_archive(tmp_path / "image.tar", [files], config)) as digest:
        folder = challenge({"challenge.toml": f'image = "{digest}"\nrun = "sh src/add.sh 2>/dev/null"'})
        write(folder, {"PUBLIC/tests/small.res": "é' /tmp kept team /usr/bin/plus /var/tmp/new /var/tmp/work\n"})
        report = dome_json(tmp_path, "grade", folder, write(tmp_path / "entry", {"add.sh": script}), status=1)
    assert [test["name"] for test in report["tests"] if test["verdict"] == "accepted"] == ["small"], report


def test_a_secret_among_our_pythons_files_is_hidden_there_too(image):
    secret = Path(json.__file__).resolve().parent
    command = Command(("sh", "-c", f"cd /.python{secret.parent} && echo json/* os.p*"), {})
    with host.sandboxes([secret]) as pool, Sandboxes(pool).open(LimitSettings().for_tests(), (image,)) as sandbox:
        assert sandbox.run(command).log == b"json/* os.py\n"


def test_a_stored_result_holds_for_one_image_only(image, challenge, tmp_path):
    def verdict(digest):
        folder = challenge({"challenge.toml": f'image = "{digest}"'})
        return dome_json(tmp_path, "grade", folder, write(tmp_path / "entry", {"add.sh": ADDS}), status=None)["verdict"]

    other = with_plus() | {"opt/plus": b"#!/bin/sh\necho 0\n"}
    with unpacked(root_archive(tmp_path / "other.tar", other)) as digest:
        assert [verdict(image), verdict(digest)] == ["accepted", "wrong_answer"]


def test_a_copy_that_is_changed_or_deleted_judges_nothing_until_it_is_unpacked_again(tmp_path):
    digest = unpacking.unpack_root_folder(archive := root_archive(tmp_path / "root.tar", with_plus()))
    (images.root(digest) / "opt/plus").write_text("#!/bin/sh\necho 0\n")
    with pytest.raises(BadInput, match="has lost, gained or changed files"):
        host.check_image(digest)
    unpacking.unpack_root_folder(archive)
    host.check_image(digest)

    def add(meanwhile=lambda: None):
        with Sandboxes(pool).open(LimitSettings().for_tests(), (digest,), "otters") as sandbox:
            sandbox.run(command := Command(("sh", "-c", "plus 1 2"), {}))
            meanwhile()
            return sandbox.run(command).log

    with host.sandboxes([]) as pool:
        assert add() == b"3\n"
        shutil.rmtree(images.folder(digest))
        unpacking.unpack_root_folder(archive)
        assert add() == b"3\n"
        with pytest.raises(JudgeError, match="is not on this machine"):
            add(lambda: shutil.rmtree(images.folder(digest)))


def test_other_files_cannot_take_an_images_digest(tmp_path):
    forged = oci_archive(tmp_path / "image.tar", [{"opt/plus": b"echo 0"}], {}, named=[{"opt/plus": b"echo 3"}])
    assert "has other layers than its config names" in dome(tmp_path, "unpack", forged, status=2)


def test_a_job_without_an_image_keeps_its_key():
    build = Build(Tree(), ("make",), Limits(1, 1, 1, 1, 1, 1), Toolchain(("lua",), "f"))
    assert build.key == "383334569f603840c2c6ae5d88e25097222725430d935fabd0a76920af1c3014"


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ('image = "debian:12"', "image should be the digest that `dome unpack` prints"),
        (f'image = "{ABSENT}"', "is not on this machine. Run `dome unpack`"),
        (f'image = "{ABSENT}"\ntoolchain = ["lua"]', "runs on an image or on a toolchain"),
        (f'toolchain = ["{ABSENT}"]', "Name an image as image = "),
    ],
)
def test_a_wrong_image_is_refused(challenge, manifest, words):
    assert words in dome(challenge({"challenge.toml": manifest}), "check", status=2)


def test_a_tar_file_that_is_no_image_is_refused(tmp_path):
    with tarfile.open(nested := tmp_path / "nested.tar.gz", "w:gz") as archive:
        archive.add(write(tmp_path / "root", {"bin/sh": secrets.token_bytes(50_000)}), "root")
    assert "has no bin/sh at its top" in dome(tmp_path, "unpack", nested, status=2)
    nested.write_bytes(nested.read_bytes()[:20_000])
    assert "cannot be read as a tar archive" in dome(tmp_path, "unpack", nested, status=2)
    assert "is a folder" in dome(tmp_path, "unpack", tmp_path / "root", status=2)


def test_a_clone_grades_on_the_image_if_the_team_has_it(image, tmp_path):
    folder = make_contest(tmp_path / "contest", f'image = "{image}"', challenges={"adder": CHALLENGES["debug"]})
    with Server(folder) as server:
        server.ask("start")
        clone = server.clone("otters")
        assert "public tests 2/2" in clone.push({"adder/src/add.sh": ADDS})
    assert image in (clone.folder / "README.md").read_text()
    assert dome_json(clone.folder, "grade", "adder")["verdict"] == "accepted"
    grading = clone.folder / GRADING
    grading.write_text(grading.read_text().replace(image, ABSENT))
    report = dome_json(clone.folder, "grade", "adder", status=1)
    assert f"This ran on your own programs, and the server has the image {ABSENT}." in report["notes"][-1]
