"""Every language, chained, through the real sandbox. One that this machine lacks is fetched from conda-forge."""

import os
import shutil

import pytest

from pipeline.kinds.languages import LANGUAGES
from tests.support.commands import dome, dome_json
from tests.support.contests import make_contest, write
from tests.support.tasks import RIGHT, grade, kjudge, pins

PYTHON = "import sys\nprint(input() + sys.argv[1])"
# Each prints the line that it reads, followed by its first argument.
APPEND = {
    "c": '#include <stdio.h>\nint main(int n, char **v) { char s[99]; scanf("%s", s); printf("%s%s\\n", s, v[1]); }',
    "cpp": "#include <iostream>\nint main(int, char **v) { std::string s; std::cin >> s; std::cout << s << v[1]; }",
    "python": PYTHON,
    "pypy": f"#!/usr/bin/env pypy3\nimport __pypy__\n{PYTHON}",
    "python2": "import sys\nprint raw_input() + sys.argv[1]",
    "java": "/* public class No { */ import java.util.*; class A { char c = '}'; } public class NotTheFile {"
    "class Inner {} public static void main(String[] a) {\n"
    "System.out.println(new java.util.Scanner(System.in).next() + a[0]); } }",
    "kotlin": "fun main(args: Array<String>) = println(readLine() + args[0])",
    "javascript": 'console.log(require("fs").readFileSync(0, "utf8").trim() + process.argv[2])',
    "typescript": 'const s: string = require("fs").readFileSync(0, "utf8"); console.log(s.trim() + process.argv[2])',
    "go": 'package main\nimport ("fmt"; "os")\nfunc main() { var s string; fmt.Scan(&s); fmt.Println(s + os.Args[1]) }',
    "rust": "fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap();\n"
    'println!("{}{}", s.trim(), std::env::args().nth(1).unwrap()); }',
    "csharp": "using System; class P { static void Main(string[] a) { Console.Write(Console.ReadLine() + a[0]); } }",
    "haskell": "import System.Environment\nmain = do { [a] <- getArgs; s <- getLine; putStrLn (s ++ a) }",
    "lua": "print(io.read() .. arg[1])",
    "ruby": "puts STDIN.gets.chomp + ARGV[0]",
    "perl": "chomp(my $s = <STDIN>); print $s . $ARGV[0];",
    "php": "<?php echo trim(fgets(STDIN)) . $argv[1];",
    "pascal": "var s: string; begin readln(s); writeln(s, ParamStr(1)) end.",
    "shell": 'read s\r\necho "$s$1"\r\n',
}


@pytest.mark.parametrize("name", LANGUAGES)
def test_chaining_works_in_every_language(tmp_path, name):
    if name == "pascal" and not shutil.which("fpc") and not os.environ.get("CI"):
        pytest.skip("conda-forge has no Free Pascal, and installing it takes root.")
    files = {".stages": "-a\n--b\n", "tests/1.in": "x\n", "tests/1.out": "x-a--b\n"}
    files["challenge.toml"] = pins(name) + 'limits.time = "5s"'
    report = grade(tmp_path, files, APPEND[name], f"entry{LANGUAGES[name].extensions[0]}")
    assert (report["verdict"], report["notes"]) == ("accepted", [])


def test_a_contest_adds_and_changes_languages_and_doctor_proves_them(tmp_path):
    config = """\
toolchain = ["lua=5.4"]
[languages.awk]
extensions = [".awk"]
run = "awk -f {main}"
proof = "BEGIN { print 42 }"
[languages.shell]
run = "false"
[languages.zig]
extensions = [".zig"]
build = "no-such-zig {main}"
run = "./main"
"""
    folder = make_contest(tmp_path / "contest", config, challenges={"sum": kjudge()})
    write(tmp_path, {"a.awk": "{ print $1 + $2 }", "a.zig": ""})
    assert dome_json(folder, "grade", "sum", tmp_path / "a.awk")["verdict"] == "accepted"
    assert "zig needs `no-such-zig`, which is missing" in dome(folder, "grade", "sum", tmp_path / "a.zig", status=2)
    rows = {row["name"]: row for row in dome_json(folder, "doctor", "--install", status=1)}
    expected = {"git": True, "sandbox": True, "mongodb": True, "toolchain": True, "python": True, "lua": True}
    expected |= {"awk": True, "shell": False, "zig": None}
    assert {name: rows[name]["ok"] for name in expected} == expected
    assert [name for name, row in rows.items() if row["ok"] is False] == ["shell"]
    assert rows["lua"]["detail"].startswith("Lua 5.4")
    assert rows["lua"]["detail"].endswith("(pinned)")


def test_a_pin_that_does_not_exist_is_explained(tmp_path):
    folder = write(tmp_path, kjudge({"challenge.toml": 'toolchain = ["lua=0.1"]', "sol.py": RIGHT}))
    assert "Could not fetch lua=0.1 from conda-forge" in dome(folder, "check", status=2)


def test_a_cache_that_no_sandbox_would_see_is_refused(tmp_path):
    write(tmp_path, {"design.py": "", "challenge.toml": 'toolchain = ["lua=5.4"]', "bot.py": ""})
    env = {"XDG_CACHE_HOME": "/tmp/unused-cache"}
    assert "Set XDG_CACHE_HOME" in dome(tmp_path, "match", tmp_path, tmp_path, tmp_path, status=2, env=env)
