"""kjudge problems, through `dome grade` and `dome check`."""

import io
import shutil
import zipfile

import pytest

from pipeline import bundled
from tests.support.commands import dome, dome_json
from tests.support.contests import write
from tests.support.tasks import RIGHT, SMALL_ONLY, WRONG, grade, kjudge, pins

NO_TESTS = {path: None for path in kjudge() if path.startswith("tests/")}
CHAIN = (
    "import sys\ntext = input()\nprint(text[::-1] if sys.argv[1] == 'there' else sum(map(int, text[::-1].split())))\n"
)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def test_without_settings_it_is_one_group_of_100(tmp_path):
    tests = {"tests/a.in": "1 0", "tests/a.out": "1", "tests/b.in": "2 0", "tests/b.ans": "2"}
    tests |= {"tests/c.in": "3 0", "tests/c.res": "3", "tests/d.in": "1 1", "tests/d.out": "2"}
    report = grade(tmp_path, kjudge(NO_TESTS | tests), WRONG)
    assert (report["verdict"], report["score"], report["max_score"]) == ("partial", 75, 100)
    assert report["tests"] == {"a": "accepted", "b": "accepted", "c": "accepted", "d": "wrong_answer"}


@pytest.mark.parametrize(("mode", "score"), [("sum", 45), ("min", 30), ("product", 15)])
def test_modes_with_a_checkers_scores(tmp_path, mode, score):
    compare = '#!/bin/sh\r\nread a b < "$1"\r\ncase $a in 3) echo 0.5;; 5) echo 1;; *) echo 0;; esac\r\necho more\r\n'
    settings = f'[groups.small]\nweight = 60\nmode = "{mode}"\n[groups.large]\nweight = -1\n'
    if mode == "product":
        compare = compare.replace("echo 1", "echo .5")
    report = grade(tmp_path, kjudge({"compare": compare, "challenge.toml": settings}), RIGHT)
    assert (report["verdict"], report["score"], report["max_score"]) == ("partial", score, 60)
    assert (report["tests"]["small/1"], report["tests"]["large/1"]) == ("partial", "wrong_answer")


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("while True: pass", "time_limit"),
        ("import time; x = b'x' * 10**9; time.sleep(9)", "memory_limit"),
        ("while True: print('x' * 9999)", "output_limit"),
        (RIGHT + "exit(1)", "runtime_error"),
        ("def (", "build_error"),
    ],
)
def test_a_failure_beats_any_score(tmp_path, source, verdict):
    files = kjudge(NO_TESTS | {"tests/1.in": "1 2", "tests/1.out": "3", "compare": "#!/bin/sh\necho 1\n"})
    report = grade(tmp_path, files, source)
    assert (report["verdict"], report["score"], report["tests"]) == (verdict, 0, {"1": verdict})


def test_a_group_has_its_own_limits(tmp_path):
    settings = '[groups.small]\nweight = 1\nlimits.memory = "32 MB"\n[groups.large]\nweight = 1\n'
    report = grade(
        tmp_path, kjudge({"challenge.toml": settings}), f"import time\nx = b'x' * 10**8\ntime.sleep(0.1)\n{RIGHT}"
    )
    assert (report["tests"]["small/1"], report["tests"]["large/1"]) == ("memory_limit", "accepted")


def test_stages_saved_on_windows_pass_nothing_but_stdout(tmp_path):
    smuggler = """
import os, sys
if sys.argv[1] == "there":
    open("/tmp/note", "w").write(input())
    open("note", "w").write("x")
    print(os.readlink("/proc/self/ns/pid"), os.readlink("/proc/self/ns/net"))
else:
    shared = {os.readlink("/proc/self/ns/pid"), os.readlink("/proc/self/ns/net")} & {*input().split()}
    print("leak" if shared or os.path.exists("/tmp/note") or os.path.exists("note") else 3)
"""
    files = kjudge({".stages": "\ufeffthere\r\nback again\r\n\r\n"})
    assert grade(tmp_path, files, CHAIN)["verdict"] == "accepted"
    assert grade(tmp_path, files, smuggler)["tests"]["sample/1"] == "accepted"
    write(tmp_path, {"entry.py": "import sys\nassert len(sys.argv) == 2\nprint(1)"})
    assert "It failed in stage 2." in dome(tmp_path, "grade", "task", tmp_path / "entry.py", status=1)


def test_the_trusted_step_changes_or_rejects_what_passes_between_stages(tmp_path):
    between = "import sys\ntext = input()\nassert sys.argv[2] == '1'\nif len(text) > 3: sys.exit(43)\nprint(text, 1)\n"
    entry = "import sys\nprint(input() if sys.argv[1] == 'there' else sum(map(int, input().split())) - 1)\n"
    report = grade(tmp_path, kjudge({".stages": "there\nback", "between.py": between}), entry)
    assert (report["tests"]["small/1"], report["tests"]["large/1"]) == ("accepted", "wrong_answer")


def test_a_compile_script_gets_its_grader_and_no_secret(tmp_path):
    script = """\
ls | grep -e ^comp.re -e ^s.l.cpp -e ^br.te -e ^t.sts -e ^n.tes -e ^a.d.cpp -e ^m.in -e ^r.f && exit 1
g++ -o code grader.cpp code.cc  # and not compare.cpp or sol.cpp
"""
    grader = """\
#include <cstdio>
#include "add.h"
#include "solution.h"
int main() { int a, b; scanf("%d%d", &a, &b); printf("%d", add(a, b)); }
"""
    compare = """\
#include <cstdio>
int number(char *path) { int n; fscanf(fopen(path, "r"), "%d", &n); return n; }
int main(int, char **v) { puts(number(v[2]) == number(v[3]) ? "1" : "0"); }
"""
    files = {"compile_cc.sh": script.replace("\n", "\r\n"), "grader.cpp": grader, "compare.cpp": compare}
    files |= {"challenge.toml": pins("cpp"), "add.h": "int add(int, int);", "brute.cpp": "", "notes.md": ""}
    files |= {"add.cpp": "", "main.cpp": "", "ref.h": "", "solution.h": ""}
    files["sol.cpp"] = "int add(int a, int b) { return a + b; }"
    assert grade(tmp_path, kjudge(files), files["sol.cpp"], "mine.cpp")["verdict"] == "accepted"
    refusal = dome(tmp_path, "grade", "task", tmp_path / "task/sol.py", status=2)
    assert "not in a language of this task. Use a name that ends in .cpp" in refusal


def test_a_checkers_header_is_not_in_an_entrys_folder(tmp_path):
    entry = f"import os\nassert not os.path.exists('ref.h')\n{RIGHT}"
    assert grade(tmp_path, kjudge({"ref.h": "the reference"}), entry)["verdict"] == "accepted"


def test_a_python_script_chains_too(tmp_path):
    script = "cat code.py grader.py > all.py && mv all.py code\n"
    grader = "import sys\nprint(input() if sys.argv[1] == 'a' else add(*map(int, input().split())))\n"
    files = kjudge({"compile_py3.sh": script, "grader.py": grader, ".stages": "a\nb\n"})
    assert grade(tmp_path, files, "def add(a, b): return a + b\n")["verdict"] == "accepted"


@pytest.mark.parametrize(
    ("compare", "words"),
    [
        ("echo oops >&2; exit 1", "The checker ended with status 1, not 0. oops"),
        ("while :; do :; done", "The checker failed. It used more than 0.2 s of CPU time."),
        ("yes", "The checker failed. It wrote more than"),
        ("echo nan", 'The checker gave "nan" as a score.'),
        ("echo 1.5", "not from 0 to 1"),
    ],
)
def test_a_broken_checker_is_a_judge_error_after_bounded_tries(tmp_path, compare, words):
    folder = write(
        tmp_path, kjudge({"compare": f"#!/bin/sh\n{compare}\n", "challenge.toml": 'limits.checker_time = "200ms"'})
    )
    report = dome_json(folder, "grade", folder, folder / "sol.py", "--no-cache", status=3)
    assert (report["verdict"], report["score"]) == ("judge_error", 0)
    assert words in report["notes"][0]


@pytest.mark.parametrize(
    "changes",
    [
        {
            "tests.zip": zipped(
                {"all/1.in": "1 2", "all/1.out": "3", "all/2.in": "700 1", "all/2.out": "701", "__MACOSX/x": ""}
            )
        },
        {
            "data.zip": zipped({"T1\\sum.inp": "1 2", "T1\\sum.ok": "3", "T2\\sum.inp": "700 1", "T2\\sum.ok": "701"}),
            "challenge.toml": 'input = "?/sum.inp"\noutput = "?/sum.ok"',
        },
        {
            "a.zip": zipped({"in1": "1 2", "out1": "3"}),
            "b.zip": zipped({"in1": "700 1", "out1": "701"}),
            "challenge.toml": 'input = "in?"\noutput = "out?"\ngroups.a.zip = "a.zip"\ngroups.b.zip = "b.zip"',
        },
    ],
    ids=["plain", "patterns", "a zip for each group"],
)
def test_tests_in_zips(tmp_path, changes):
    report = grade(tmp_path, kjudge(NO_TESTS | changes), SMALL_ONLY)
    assert (report["score"], list(report["tests"].values())) == (50, ["accepted", "wrong_answer"])


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        (NO_TESTS | {"t.zip": zipped({"../1.in": "", "../1.out": ""})}, 2, "../1.in, which is not a path inside it"),
        (NO_TESTS | {"t.zip": b"PK"}, 2, "t.zip cannot be read as a zip"),
        (NO_TESTS | {"t.zip": zipped({"1.txt": ""})}, 2, "t.zip has no test that matches ?.in"),
        ({"x.zip": zipped({"1.in": "", "1.out": ""}), "challenge.toml": 'groups.x.zip = "x.zip"'}, 2, "No group has"),
        ({"tests/small/1.out": None}, 2, "tests/ has no answer for small/1.in"),
        ({"challenge.toml": "groups.smal.weight = 1"}, 2, "[groups.smal] has no tests. The groups are"),
        ({"challenge.toml": "groups.small.weight = 1"}, 2, "the group large has no weight"),
        ({"challenge.toml": 'languages = ["cobol"]'}, 2, "languages has cobol"),
        ({"compile_c++.sh": ""}, 2, "names no language of kjudge's"),
        ({"between.py": ""}, 2, ".stages lists no two"),
        ({"compare.py": "def ("}, 1, "The checker does not build."),
        ({"sol.py": SMALL_ONLY}, 1, "sol.py should get accepted, and gets partial"),
        ({"sol.py": None}, 1, "No accepted solution can be run here"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_check_says_what_is_wrong(tmp_path, changes, status, words):
    assert words in dome(write(tmp_path, kjudge(changes)), "check", status=status)


def test_a_zip_bomb_is_refused_unopened(tmp_path):
    bomb = bytearray(zipped({"1.in": "1", "1.out": "1"}))
    size = bomb.index(b"PK\1\2") + 24
    bomb[size : size + 4] = (4 * 10**9).to_bytes(4, "little")
    assert "2 GiB at most" in dome(write(tmp_path, kjudge(NO_TESTS | {"t.zip": bytes(bomb)})), "check", status=2)


def test_sources_that_cannot_be_tried_say_what_to_do(tmp_path):
    write(tmp_path / "task", kjudge())
    for files, words in [
        ({"a.py": RIGHT, "b.cpp": ""}, "several sources: a.py, b.cpp. Keep one"),
        ({"a.cobol": ""}, "a.cobol: not in a language of this task. Use a name that ends in .c .cpp .py"),
        ({"a.py": "#" * 300_000}, "a source may be 256 KiB"),
        ({"notes.txt": ""}, "There is no source"),
    ]:
        assert words in dome(tmp_path, "grade", "task", write(tmp_path / str(len(words)), files), status=2)
    assert grade(tmp_path, kjudge(), RIGHT, "-x $(true) é.PY")["verdict"] == "accepted"


def test_the_bundled_tasks_and_the_scaffold_are_sound(tmp_path):
    dome(tmp_path, "init", tmp_path)
    dome(tmp_path, "new", "task", "sums")
    write(tmp_path, {"contest.toml": f'title = "T"\nrules = "points"\n{pins("cpp")}'})
    tasks = {"broken-bit", "broken-bit-trusted", "leak-hunt", "rations"}
    for task in tasks:
        shutil.copytree(bundled.CHALLENGES / task, tmp_path / "challenges" / task)
    names = {row["name"] for row in dome_json(tmp_path, "check")["challenges"] if len(row["solutions"]) > 1}
    assert names == {"sums", *tasks}
