"""Which file or class of a program is started, what its build may leave, and what a full heap counts as."""

import io
import zipfile

import pytest

from pipeline.kinds.jvm import MainClassSearch
from pipeline.kinds.languages import LANGUAGES, Language
from pipeline.kinds.programs import Compiler
from pipeline.kinds.sources import java_outline
from pipeline.model.limits import MIB
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox.runs import Content
from tests.support.commands import dome_json
from tests.support.contests import make_contest, write
from tests.support.judging import tree
from tests.support.tasks import grade, pins

LIMITS = LimitSettings()
# The answer is 3. Only a driver's program can print that, and an entry that is started in its place prints 0.
PACKAGE = {"problem.yaml": "name: Three\n", ".timelimit": "10", "data/secret/1.in": "\n", "data/secret/1.ans": "3\n"}
KJUDGE = {"tests/1.in": "\n", "tests/1.out": "3\n"}


def java_main(body):
    return f"public static void main(String[] args) throws Exception {{ {body} }}"


def program(name, files, included=None, main=None):
    """Returns the commands for these files, whether or not the language is installed."""
    table = {name: Language.model_construct(**vars(LANGUAGES[name]) | {"needs": ()})}
    return Compiler(table, (), LIMITS.for_builds()).program(tree(files), name, main, included=tree(included or {}))


@pytest.mark.parametrize(
    ("language", "driver", "entry"),
    [
        ("python", "__main__.py", "Main.py"),
        ("python", "__main__.py", "main.py"),
        ("python", "__main__.py", "__MAIN__.py"),
        ("python", "main.py", "__main__.py"),
        ("python", "main.py", "main.a.py"),
        ("python", "app/main.py", "Main.py"),
        ("pypy", "__main__.py", "Main.py3"),
        ("python2", "__main__.py", "Main.py2"),
        ("javascript", "main.js", "Main.mjs"),
        ("typescript", "main.ts", "Main.ts"),
        ("rust", "main.rs", "Main.rs"),
        ("haskell", "Main.hs", "MAIN.hs"),
        ("lua", "main.lua", "Main.lua"),
        ("ruby", "main.rb", "Main.rb"),
        ("perl", "main.pl", "Main.pm"),
        ("php", "main.php", "Main.php"),
        ("pascal", "main.pas", "Main.pp"),
        ("shell", "main.sh", "main.bash"),
    ],
)
def test_no_name_of_an_entry_displaces_the_driver(language, driver, entry):
    made = program(language, {entry: "the team's"}, {driver: "the jury's"}, main=entry)
    alone = program(language, {driver: "the jury's"}, {driver: "the jury's"})
    assert made.argv == alone.argv
    assert "{sources}" in LANGUAGES[language].build or made.build.argv == alone.build.argv
    assert {path: file.text() for path, file in made.build.files.items()} == {entry: "the team's", driver: "the jury's"}


@pytest.mark.parametrize("entry", ["Main.java", "sum.java"])
def test_an_entry_never_overwrites_an_included_file(entry):
    driver = "public class Main { /* the jury's */ }"
    made = program("java", {entry: "public class Main {}"}, {"Main.java": driver})
    assert {path: file.text() for path, file in made.build.files.items()} == {"Main.java": driver}


def test_an_entry_beside_a_go_driver_gets_a_name_that_go_builds():
    assert list(program("go", {"sum_test.go": ""}, {"main.go": ""}).build.files) == ["main.go", "solution.go"]


def test_included_files_without_a_driver_leave_the_entry_to_start():
    included = {"a_library.py": "", "vendored/__main__.py": ""}
    assert program("python", {"sum.py": ""}, included).argv[-1] == "./sum.py"


@pytest.mark.parametrize(
    ("language", "included", "name", "source"),
    [
        (
            "python",
            {
                "python3/__main__.py": "import Main, two\nprint(Main.one() + two.two())",
                "default/two.py": "def two(): return 2",
            },
            "Main.py",
            "def one(): return 1\nif __name__ == '__main__': print(0)",
        ),
        (
            "java",
            {"java/Main.java": f"public class Main {{ {java_main('System.out.print(Entry.one() + 2);')} }}"},
            "Main.java",
            f"public class Entry {{ static int one() {{ return 1; }} {java_main('System.out.print(0);')} }}",
        ),
        (
            "java",
            {"java/Io.java": f"public class Io {{ static int three = 3; {java_main('System.out.print(0);')} }}"},
            "System.java",
            f"class Sum {{ {java_main('System.out.print(Io.three);')} }}",
        ),
        (
            "kotlin",
            {"kotlin/main.kt": "fun main() = println(team.one() + 2)"},
            "Main.kt",
            "package team\nfun one() = 1\nfun main(args: Array<String>) = println(0)",
        ),
    ],
    ids=["python", "java", "java with a library", "kotlin"],
)
def test_an_entry_runs_with_the_included_files(tmp_path, language, included, name, source):
    files = PACKAGE | {f"include/{path}": text for path, text in included.items()} | {"challenge.toml": pins(language)}
    report = grade(tmp_path, files, source, name)
    assert report["verdict"] == "accepted", report


@pytest.mark.parametrize(
    ("recipe", "source"),
    [
        (
            "javac -d . code.java && jar cf code *.class",
            f"\ufeffpublic class Main {{ {java_main('System.out.print(3);')} }} class A {{ {java_main('')} }}",
        ),
        (
            "mv code.java Main.java && javac *.java Grader.java && jar cfe code Grader *.class",
            f"public class Main {{ static int three = 3; {java_main('System.out.print(0);')} }}",
        ),
    ],
    ids=["kjudge's own", "with a manifest"],
)
def test_a_compile_script_for_java_leaves_a_jar(tmp_path, recipe, source):
    files = KJUDGE | {"compile_java.sh": recipe, "challenge.toml": pins("java") + 'limits.time = "10s"'}
    files["Grader.java"] = f"class Grader {{ {java_main('System.out.print(Main.three);')} }}"
    report = grade(tmp_path, files, source, "Main.java")
    assert report["verdict"] == "accepted", report


def test_java_without_a_main_is_a_build_error(tmp_path):
    source = "class Main { static void main(int notThis) {} }"
    report = grade(tmp_path, KJUDGE | {"challenge.toml": pins("java")}, source, "Main.java")
    assert report["verdict"] == "build_error"
    assert report["notes"] == ["No class has a `main` that Java can start. Add one."]


def test_a_contests_own_java_command_gets_the_class_as_its_stem(tmp_path):
    task = KJUDGE | {"challenge.toml": pins("java") + 'limits.time = "10s"'}
    folder = make_contest(tmp_path / "contest", '[languages.java]\nrun = "java {stem}"', challenges={"three": task})
    write(tmp_path, {"a.java": f"package p; class A {{}} class B {{ {java_main('System.out.print(3);')} }}"})
    assert dome_json(folder, "grade", "three", tmp_path / "a.java")["verdict"] == "accepted"


@pytest.mark.parametrize(
    ("text", "public", "types"),
    [
        ("public enum E { A } record R(int a) {}", "E", ("E", "R")),
        ("@Of(A.class) public @Of({1}) sealed interface I permits A {}", "I", ("I",)),
        ("public @interface Note {}", "Note", ("Note",)),
        ("import a.record; class A { public class Inner {} } // public class No", "", ("A",)),
        ("public static void main() {} class Helper {}", "", ("Helper",)),
        ('class A { String s = """\n"} public class No {\n"""; }', "", ("A",)),
        ("public class " + "A" * 300 + " {}", "", ()),
    ],
)
def test_the_top_level_of_a_java_source_is_read(text, public, types):
    outline = java_outline(text)
    assert (outline.public, outline.types) == (public, types)


def test_files_that_only_look_like_classes_are_passed_over():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as jar:
        jar.writestr("Main.class", b"\xca\xfe\xba\xbe\0\0\0\x3d\xff\xff" + b"\1\0\0" * 100)
    search = MainClassSearch(("Main",), "Main.java", "program.jar")
    for path, data in [("Main.class", b""), ("program.jar", b"no zip"), ("program.jar", packed.getvalue())]:
        assert search.find({path: Content(data)}) is None


FILL = "var all = new java.util.ArrayList<long[]>(); while (true) all.add(new long[100000]);"
CHATTER = 'for (int i = 0; i < 9999; i++) System.err.println("debugging ".repeat(9));'


@pytest.mark.parametrize(
    ("name", "source", "verdict"),
    [
        ("a.java", java_main(CHATTER + "System.out.print(new byte[70 << 20].length);"), "memory_limit"),
        ("a.java", java_main(f"new Thread(() -> {{ {FILL} }}).start();"), "memory_limit"),
        ("a.java", java_main("throw new Error();"), "runtime_error"),
        ("a.js", "const all = []; for (;;) all.push({ n: all.length });", "memory_limit"),
        ("a.c", "int deep(volatile int n) { return deep(n + 1) ^ n; } int main() { return deep(0); }", "memory_limit"),
    ],
    ids=["java", "java in a thread", "java, not its heap", "node", "endless recursion"],
)
def test_a_full_heap_or_stack_is_the_memory_limit(tmp_path, name, source, verdict):
    settings = pins("java", "javascript", "c") + 'limits = { time = "10s", memory = "64 MB" }'
    source = f"class A {{ {source} }}" if name == "a.java" else source
    report = grade(tmp_path, KJUDGE | {"challenge.toml": settings}, source, name)
    assert report["verdict"] == verdict, report


def test_a_build_may_leave_an_array_as_large_as_the_memory_and_a_setting_raises_that():
    assert LimitSettings(memory="256 MB").for_builds().output == 320 * MIB
    raised = LimitSettings(build_output="1 GB").for_builds()
    assert (raised.output, raised.disk) == (1024 * MIB, 2048 * MIB)
