"""The table of languages. A contest can change a row, or add one, under [languages.NAME]."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from pipeline.model.settings import MIB, Bytes, Settings


class Language(Settings):
    """In commands, {sources} is every source file, {main} the one to start, {stem} its name, and {memory} in MiB."""

    extensions: Annotated[tuple[Annotated[str, Field(pattern=r"^\.[\w+]+$")], ...], Field(min_length=1)]
    run: Annotated[str, Field(min_length=1)]
    # A shell command. For a script it checks the syntax, so that a typo is a build error and costs nothing.
    build: str = ""
    # The programs that must be installed, and the conda-forge package that has them.
    needs: tuple[str, ...] = ()
    package: str = ""
    version: str = ""
    # A program that prints 42, for `dome doctor`.
    proof: str = ""
    # A first line that picks this language among those that share an extension.
    shebang: str = ""
    # What its runtime takes, beside a heap as large as the memory limit.
    overhead: Bytes = 0
    # Its name in ICPC packages, if that differs.
    code: str = ""


def _row(extensions: str, needs: str, package: str, build: str, run: str, proof: str, **more: Any) -> Language:
    values: dict[str, Any] = {
        "extensions": tuple(extensions.split()),
        "needs": tuple(needs.split()),
        "package": package,
    }
    values |= {"build": build, "run": run, "proof": proof, "version": f"{needs.split()[0]} --version"}
    return Language.model_construct(**values | more)


# Headers are precompiled with this same command.
CXX = "g++ -O2 -std=gnu++2b -pipe -pthread -DONLINE_JUDGE"
JVM = "java -Dfile.encoding=UTF-8 -XX:+UseSerialGC -XX:-UsePerfData -Xss256m -Xmx{memory}m"
_NODE = "node --stack-size=65500 --max-old-space-size={memory}"
# In place of @types/node, which would need a package manager.
_NODE_TYPES = "echo 'declare var require: any, process: any; declare module \"*\";' > /tmp/node.d.ts"
_RUNTIME = 128 * MIB

# fmt: off
LANGUAGES: Mapping[str, Language] = {
    "c": _row(".c", "gcc", "gcc", "gcc -O2 -std=gnu17 -pipe -pthread -DONLINE_JUDGE -o program {sources} -lm",
              "./program", '#include <stdio.h>\nint main() { puts("42"); }'),
    "cpp": _row(".cpp .cc .cxx .c++ .C", "g++", "gxx", CXX + " {precompiled} -o program {sources}",
                "./program", "#include <iostream>\nint main() { std::cout << 42; }"),
    "python": _row(".py .py3", "python3", "python", "python3 -m py_compile {sources}",
                   "python3 {main}", "print(42)", code="python3"),
    "pypy": _row(".py .py3", "pypy3", "pypy3.9", "pypy3 -m py_compile {sources}",
                 "pypy3 {main}", "print(42)", code="python3", shebang="pypy"),
    "python2": _row(".py2 .py", "python2", "python=2.7", "python2 -m py_compile {sources}",
                    "python2 {main}", "print 42", shebang="python2"),
    "java": _row(".java", "javac java", "openjdk", "javac -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -d . {sources}",
                 JVM + " -cp . {stem}", "class Main { public static void main(String[] a) { System.out.print(42); } }",
                 overhead=_RUNTIME),
    "kotlin": _row(".kt", "kotlinc java", "kotlin", "kotlinc {sources} -include-runtime -d program.jar",
                   JVM + " -jar program.jar", "fun main() = println(42)",
                   overhead=_RUNTIME, version="kotlinc -version 2>&1 | grep kotlinc"),
    "javascript": _row(".js .mjs", "node", "nodejs", "node --check {main}",
                       _NODE + " {main}", "console.log(42)", overhead=_RUNTIME),
    "typescript": _row(".ts", "tsc node", "typescript",
                       _NODE_TYPES + " && tsc -t es2020 -m commonjs --esModuleInterop /tmp/node.d.ts {sources}",
                       _NODE + " {stem}.js", 'import * as fs from "fs"; fs.writeSync(1, "42");', overhead=_RUNTIME),
    "go": _row(".go", "go", "go-nocgo", "CGO_ENABLED=0 GO111MODULE=auto go build -o program {sources}",
               "./program", 'package main\nimport "fmt"\nfunc main() { fmt.Println(42) }', version="go version"),
    "rust": _row(".rs", "rustc", "rust", "rustc -O --edition 2021 -C strip=debuginfo --crate-name program {main}",
                 "./program", 'fn main() { println!("42"); }'),
    "csharp": _row(".cs", "mcs mono", "mono", "mcs -optimize+ -r:System.Numerics -out:program.exe {sources}",
                   "mono program.exe", "class P { static void Main() { System.Console.Write(42); } }",
                   overhead=_RUNTIME // 2),
    "haskell": _row(".hs", "ghc", "ghc", "ghc -O2 -v0 -outputdir /tmp/ghc -o program {main}",
                    "./program", "main = print 42"),
    "lua": _row(".lua", "lua luac", "lua", "luac -p {main}", "lua {main}", "print(42)", version="lua -v"),
    "ruby": _row(".rb", "ruby", "ruby", "ruby -c {main}", "ruby {main}", "puts 42"),
    "perl": _row(".pl .pm", "perl", "perl", "perl -c {main}", "perl {main}", "print 42", version="perl -e 'print $^V'"),
    "php": _row(".php", "php", "php", "php -n -l {main}", "php -d memory_limit=-1 {main}", "<?php echo 42;"),
    "pascal": _row(".pas .pp", "fpc", "", "fpc -O2 -v0ew -l- -oprogram {main}",
                   "./program", "begin writeln(42) end.", version="fpc -iV"),
    "shell": _row(".sh .bash", "bash", "bash", "bash -n {main}", "bash {main}", "echo 42", code="bash"),
}
# fmt: on
