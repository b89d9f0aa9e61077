import shutil

import pytest

from pipeline.model.errors import BadInput, JudgeError
from pipeline.sandbox import images
from tests.support.battles import classic, program
from tests.support.commands import dome, dome_json
from tests.support.images import oci_archive, shell_layer


def says(engine, dockerfile, files=None, contest=""):
    """The solver fails by printing nothing, so its stderr is shown."""
    return engine.push(classic(), program("solver", "", dockerfile) | (files or {}), contest)[1]


@pytest.mark.parametrize(
    ("dockerfile", "words"),
    [
        ("FROM python:3\n\nBUILD AN ERROR", "solver/Dockerfile, line 3: BUILD is not supported. Use only FROM, COPY,"),
        ("# A comment\nFROM alpine", "line 2: alpine is not a base here. The bases are: python:3. Name one"),
        ("FROM python:3\nFROM python:3", "line 2: There must be one FROM"),
        ("FROM python:3\nCOPY --from=x a b", "line 2: COPY takes no --options"),
        ("FROM python:3\nCOPY gone.py /", "line 2: There is no gone.py beside the Dockerfile."),
        ("FROM python:3\nCOPY ../problem.py /", "line 2: There is no ../problem.py beside the Dockerfile."),
        ("FROM python:3\nCMD ['a']", "line 2: The list cannot be read."),
        ("FROM python:3\nENV A = b", "line 2: Write it as ENV NAME="),
        ("FROM python:3\nENV A=aa\n" + "ENV A=$A$A\n" * 99, "The variables are over 64 KiB"),
        ("FROM python:3\nRUN echo why; \\\n exit 4", "line 2: RUN ended with status 4.\n  why"),
        ("FROM python:3\nCOPY main.sh /usr/bin\nCMD x", "/usr/bin cannot be written"),
        ("FROM python:3\nRUN ln -s /proc/1 x\nCOPY main.sh x/comm\nCMD x", "/x cannot be written"),
        ('FROM python:3\nCMD [""]', "The command begins with an empty word."),
        ('FROM python:3\nRUN [""]\nCMD x', "line 2: The command begins with an empty word."),
        ("FROM python:3\nWORKDIR " + "a/" * 3000 + "\nCMD x", "line 2: The path is over 500 characters."),
        ("FROM python:3\nCOPY main.sh " + "a/" * 3000 + "\nCMD x", "line 2: The path is over 500 characters."),
        ("FROM python:3\nRUN apt-get install -y nothing\nCMD x", "Remove what downloads, and commit"),
        ("FROM python:3", "solver/Dockerfile has no CMD or ENTRYPOINT."),
        ("FROM python:3".encode("utf-16"), "Save the file as UTF-8."),
        ('FROM python:3\nCMD ["nowhere"]', "nowhere: No such file or directory"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_what_is_refused_and_why(engine, dockerfile, words):
    assert words in says(engine, dockerfile)


def test_a_build_has_a_time_limit(engine):
    slow = program("solver", "", "FROM python:3\nRUN sleep 99\nCMD x")
    assert "line 2: The build was stopped." in engine.push(classic('[limits]\nbuild_time = "0.2s"'), slow)[1]


def test_every_instruction_as_saved_on_windows(engine):
    dockerfile = """\ufefffrom docker.io/library/python:3 AS only
        ENV GREETING="good day" HOME_AT=/usr/src/app
        ENV PATH ${HOME_AT}/bin:$PATH
        WORKDIR $HOME_AT
        COPY data data/
        COPY *.sh ./
        COPY ["tell.sh", "/usr/local/bin"]
        COPY tell.sh renamed
        RUN mkdir bin && \\
            # A comment in between.
            ln -s ../renamed bin/linked && rm main.sh
        WORKDIR data
        ENTRYPOINT ["linked", "one"]
        CMD ["two"]
    """.replace("\n", "\r\n")
    tell = '#!/bin/sh\r\necho "$GREETING" "$@" $PWD $(ls .. deep) $(which tell.sh) >&2\r\n'
    said = says(engine, dockerfile, {"solver/tell.sh": tell, "solver/data/deep/a": ""})
    assert "good day one two /usr/src/app/data ..: bin data renamed tell.sh deep: a /usr/local/bin/tell.sh" in said


def test_the_table_of_bases_is_the_allow_list(engine):
    contest = '[bases."python:3"]\nallowed = false\n[bases.gcc]\n'
    assert "python:3 is not a base here. The bases are: gcc." in says(engine, "FROM python:3", contest=contest)
    with pytest.raises(BadInput, match=r"bases\.x\.image should be the digest"):
        engine.open(classic(), '[bases.x]\nimage = "debian"')
    with pytest.raises(JudgeError, match=r"is not on this machine\. Run `dome unpack`"):
        says(engine, "FROM x\nCMD x", contest=f'[bases.x]\nimage = "sha256:{"0" * 64}"')


def test_a_real_image_is_unpacked_built_on_and_never_changed(engine, tmp_path):
    first = shell_layer("sh", "rm", "mkdir") | {f"etc/{name}": b"old" for name in ("gone", "dropped", "kept", "d/old")}
    config = {"Env": ["PATH=/bin", "FROM_IMAGE=yes"], "WorkingDir": "/etc", "Entrypoint": ["sh", "-c"]}
    archive = oci_archive(tmp_path / "image.tar", [first, {"etc/.wh.gone": b"", "link": "/etc"}], config)
    digest = dome_json(tmp_path, "unpack", archive)["image"]
    try:
        dockerfile = """FROM tiny
            RUN rm -r dropped d && mkdir d && echo new > d/new && echo built > kept
            COPY main.sh /link
            CMD ["read x < kept; echo $FROM_IMAGE $x * d/* /usr/bin/python3* >&2; echo ran > kept"]"""
        said = says(engine, dockerfile, contest=f'[bases.tiny]\nimage = "{digest}"')
        assert "yes built d kept main.sh d/new /usr/bin/python3*" in said
        assert f"It ran on tiny ({digest})" in said
        on_the_default = says(engine, 'FROM python:3\nCMD ["echo $FROM_IMAGE >&2"]', contest=f'image = "{digest}"')
        assert f"It ran on python:3 ({digest})" in on_the_default
        assert (images.root(digest) / "etc/kept").read_text() == "old"
    finally:
        shutil.rmtree(images.root(digest).parent)


def test_an_image_cannot_write_outside_its_folder(tmp_path):
    archive = oci_archive(tmp_path / "image.tar", [{"out": str(tmp_path)}, {"out/planted": b"x"}], {})
    assert "leads out of the image" in dome(tmp_path, "unpack", archive, status=2)
    assert not (tmp_path / "planted").exists()
