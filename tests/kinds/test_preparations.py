"""What is prepared once for a toolchain: who waits for it, who can change it, and what happens without it."""

import json
import os
import shutil
import tempfile
import tomllib
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

from pipeline import conda
from pipeline.grading.cache import BuildCache
from pipeline.kinds import prepared_folders
from pipeline.kinds.jobs import JobTools
from pipeline.kinds.languages import LANGUAGES, Language
from pipeline.kinds.preparations import Preparation
from pipeline.kinds.programs import Compiler
from pipeline.kinds.proofs import Proof
from pipeline.model.files import File, Tree
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox import bubblewrap
from pipeline.sandbox.pool import Sandboxes
from pipeline.sandbox.runs import Command, Content, contents
from pipeline.sandbox.toolchains import shared_folder
from pipeline.server import host
from tests.support.commands import dome, until
from tests.support.contests import make_contest, write
from tests.support.servers import Server
from tests.support.tasks import kjudge, pins

# An entry is right only if it gets the prepared file as its argument, and cannot change it.
ROW = """\
rules = "points"
[languages.probe]
extensions = [".probe"]
prepare = "echo {word} > word"
run = "sh {{main}} $PREPARED/word"
"""
PROBE = 'read a b; [ "$(cat "$1")" = {word} ] && ! echo >> "$1" && ! touch "$1.new" && echo $((a + b))'
TASK = kjudge({"challenge.toml": 'languages = ["probe", "python"]'})


@pytest.fixture(scope="module")
def pool():
    with host.sandboxes([]) as pool:
        yield pool


@pytest.fixture
def tools(pool, tmp_path):
    return JobTools(Sandboxes(pool), BuildCache(tmp_path / "builds"))


@pytest.fixture
def word():
    """Makes a `prepare` command new to the cache. A folder whose file `word` says it is removed afterwards."""
    yield (word := uuid.uuid4().hex)
    for path in shared_folder().glob("*/word"):
        if word in path.read_text():
            shutil.rmtree(path.parent)


@contextmanager
def new_cache(parent):
    """Yields a new XDG_CACHE_HOME that shares our bubblewrap and MongoDB, and nothing that is prepared."""
    with tempfile.TemporaryDirectory(prefix="dome-", dir=parent) as cache:
        os.makedirs(f"{cache}/gitdome/programs")
        for ours in (conda.prefix(bubblewrap.PACKAGES), *conda.cache_folder().glob("programs/mongodb-*")):
            os.symlink(ours, f"{cache}/gitdome/programs/{ours.name}")
        yield cache


def compiler_for(name):
    pinned = tuple(tomllib.loads(pins(name))["toolchain"])
    host.fetch_toolchain(pinned)
    return Compiler(LANGUAGES, pinned, LimitSettings().for_builds())


def build_of(prepare, build):
    table = {"own": Language(extensions=(".own",), run="true", build=build, prepare=prepare)}
    compiler = Compiler(table, (), LimitSettings().for_builds())
    return compiler.program(Tree({"a.own": File.of(b"")}), "own").build


def test_a_server_prepares_before_any_push_and_an_entry_can_only_read_that(tmp_path, word):
    with Server(make_contest(tmp_path / "contest", ROW.format(word=word), challenges={"sum": TASK})) as server:
        until(Preparation("probe", f"echo {word} > word", ("sh",), ()).use)
        server.ask("start")
        assert "  ok  " in server.clone("otters").push({"sum/a.probe": PROBE.format(word=word)})


@pytest.mark.parametrize(("parent", "verdict"), [("/var/tmp", "accepted"), ("/tmp", "runtime_error")])
def test_grade_prepares_first_unless_no_sandbox_would_see_that(tmp_path, word, parent, verdict):
    folder = make_contest(tmp_path / "contest", ROW.format(word=word), challenges={"sum": TASK})
    entry = write(tmp_path, {"a.probe": f"[ $# = 0 ] && exit 1; {PROBE.format(word=word)}; exit 0"}) / "a.probe"
    with new_cache(parent) as cache:
        report = dome(
            folder, "grade", "sum", entry, "--json", "--jobs", "1", env={"XDG_CACHE_HOME": cache}, status=None
        )
    assert json.loads(report)["verdict"] == verdict, report


def test_a_servers_build_waits_for_its_preparation_only_if_it_passes_a_limit_without(tools, word):
    asked = []
    tools = JobTools(tools.sandboxes, tools.builds, asked.append)
    quick = build_of(f"echo {word} > word", 'test -z "$PREPARED"')
    assert quick.execute(tools).ok
    assert asked == [quick.preparation]
    assert quick.preparation.is_due
    assert build_of(f"echo {word} > word", 'test -f "$PREPARED/word" || truncate -s 1T big').execute(tools).ok


def test_a_preparation_that_fails_is_logged_once_and_leaves_nothing(tools, word, caplog):
    build = build_of(f"echo {word} > word; echo Oh no; false; true", 'test -z "$PREPARED"')
    assert build.execute(tools).ok
    assert build.execute(tools).ok
    assert caplog.messages == ["Could not prepare own, which will work, but more slowly. It ended with status 1. Oh no"]


def test_a_damaged_preparation_fails_no_build_and_a_typo_is_built_once(tools, word, caplog):
    prepare = f"echo {word} > word; echo true > compiler"
    build = build_of(prepare, 'test -z "$PREPARED" || sh "$PREPARED/compiler"')
    assert build.execute(tools).ok and not caplog.messages
    (build.preparation.use() / "compiler").unlink()
    assert build.execute(tools).ok and "delete that folder" in caplog.text
    typo = build_of(prepare, 'test -z "$PREPARED" || ! echo a.own: typo')
    assert typo.execute(tools).notes == ("a.own: typo",)


def test_a_server_outlasts_the_deletion_of_all_that_is_prepared(tmp_path, word):
    row = f'{ROW.format(word=word)}build = \'test -z "$PREPARED" || cat "$PREPARED/word"\'\n'
    folder = make_contest(tmp_path / "contest", row, challenges={"sum": TASK})
    with new_cache("/var/tmp") as cache, Server(folder, env={"XDG_CACHE_HOME": cache}) as server:
        prepared = Path(cache, "gitdome/programs/prepared")
        server.ask("start")
        otters = server.clone("otters")
        until(lambda: any(prepared.glob("*/word")))
        shutil.rmtree(prepared)
        for number in range(2):
            assert "  ok  " in otters.push({"sum/a.probe": f"read a b; echo $((a + b)) # {number}"})
            until(lambda: any(prepared.glob("*/word")))


@pytest.mark.parametrize("name", ["cpp", "haskell", "java", "pypy", "typescript"])
def test_a_language_works_before_it_is_prepared(tools, monkeypatch, name):
    monkeypatch.setattr(prepared_folders, "use", lambda key: None)
    proved = Proof(compiler_for(name), name).execute(JobTools(tools.sandboxes, tools.builds, lambda _: None))
    assert proved.ok, proved.detail


def test_go_starts_before_it_is_prepared(tools, monkeypatch):
    """A program that builds would first compile the standard library, which takes seconds."""
    monkeypatch.setattr(prepared_folders, "use", lambda key: None)
    build = compiler_for("go").program(Tree({"a.go": File.of(b'package main; import "absent"')}), "go").build
    assert "cannot find package" in build.execute(JobTools(tools.sandboxes, tools.builds, lambda _: None)).notes[0]


@pytest.mark.parametrize(
    ("name", "source", "complaint"),
    [
        ("go", 'package main\nimport "hash/adler32"\nfunc main() { adler32.Nothing() }', "undefined: adler32.Nothing"),
        ("haskell", "module A where\nmain = print 42", "there is no Main module"),
        ("java", 'class A { int n = ""; }', "incompatible types"),
        ("kotlin", 'val n: Int = ""', "type mismatch"),
        ("typescript", "[1].nothing();", "Property 'nothing' does not exist on type 'number[]'"),
    ],
    ids=["go", "haskell", "java", "kotlin", "typescript"],
)
def test_a_prepared_compiler_still_complains(tools, name, source, complaint):
    files = Tree({f"a{LANGUAGES[name].extensions[0]}": File.of(source.encode())})
    build = compiler_for(name).program(files, name).build
    build.preparation.make(tools.sandboxes)
    assert build.preparation.use()
    assert complaint in "\n".join(build.execute(tools).notes)


@pytest.mark.parametrize(
    ("imported", "answer", "is_linked_by_ghc"),
    [("Data.Text (pack)", 'pack "42"', False), ("System.FilePath (takeBaseName)", 'takeBaseName "a/42.b"', True)],
    ids=["a common package", "another package"],
)
def test_prepared_haskell_leaves_to_ghc_only_what_it_cannot_link(tools, imported, answer, is_linked_by_ghc):
    sources = {
        "Main.hs": "import Deep.Answer\nmain = print answer",
        "Deep/Answer.hs": f"module Deep.Answer where\nimport {imported}\nanswer = {answer}",
    }
    files = Tree({path: File.of(text.encode()) for path, text in sources.items()})
    build = compiler_for("haskell").program(files, "haskell").build
    build.preparation.make(tools.sandboxes)
    # At this level GHC names each step that it takes.
    talkative = [word.replace("-v0", "-v1") for word in build.argv]
    argv = ("env", f"PREPARED={build.preparation.use()}", *talkative[:-1], f"{talkative[-1]} && ./program")
    with tools.sandboxes.open(build.limits, build.toolchain.pinned) as sandbox:
        said = sandbox.run(Command(argv, contents(build.files))).log.decode()
    assert said.endswith('"42"\n') and ("Linking" in said) == is_linked_by_ghc, said


def test_a_prepared_python_compiles_an_entrys_own_modules_only_in_the_build(tools):
    """Each of these modules draws a warning whenever it is compiled."""
    sources = {"main.py": "import top, inner.deep", "top.py": "x = 1\nx is 1", "inner/deep.py": "x = 1\nx is 1"}
    compiler = compiler_for("pypy")
    program = compiler.program(Tree({path: File.of(text.encode()) for path, text in sources.items()}), "pypy")
    program.build.preparation.make(tools.sandboxes)
    files = program.build.products(tools)
    with tools.sandboxes.open(compiler.limits, compiler.pinned) as sandbox:
        run = sandbox.run(Command(program.command(compiler.limits), files))
    assert (run.status, run.log) == (0, b"")


def test_a_pin_of_other_programs_shares_what_is_prepared_for_the_hosts():
    host.fetch_toolchain(("lua=5.4",))
    plain, pinned = (Compiler(LANGUAGES, each, LimitSettings().for_builds()) for each in [(), ("lua=5.4",)])
    assert [*plain.preparations(["python"])] == [*pinned.preparations(["python"])] != []


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    shared_folder().mkdir(parents=True)
    return shared_folder().with_name("preparing")


def test_one_prepares_at_a_time_and_a_killed_one_leaves_nothing_in_use(empty_cache):
    write(empty_cache / "draft", {"torn": "half"})
    with prepared_folders.claim("a") as first, prepared_folders.claim("a") as second:
        assert (first, second, prepared_folders.use("a")) == (True, False, None)
    prepared_folders.put("a", {"in/": Content(b""), "in/file": Content(b"first")})
    prepared_folders.put("a", {"in/": Content(b""), "in/file": Content(b"second")})
    assert [path.read_text() for path in prepared_folders.use("a").rglob("*") if path.is_file()] == ["first"]


def test_the_folder_that_was_used_longest_ago_makes_room_but_never_one_in_use(empty_cache, monkeypatch):
    monkeypatch.setattr(prepared_folders, "CAPACITY", 30)
    ten = {"file": Content(bytes(10))}
    for age, key in enumerate("abc"):
        prepared_folders.put(key, ten)
        os.utime(empty_cache / key, (age, age))
    prepared_folders.use("a")
    prepared_folders.put("d", ten)
    assert sorted(os.listdir(shared_folder())) == ["a", "c", "d"]
    prepared_folders.use("c")
    with pytest.raises(OSError, match="all in use"):
        prepared_folders.put("e", ten)
    assert sorted(os.listdir(shared_folder())) == ["a", "c", "d"]
