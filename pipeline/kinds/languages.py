"""The table of languages. A contest can change a row, or add one, under [languages.NAME]."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from pipeline.model.limits import MIB
from pipeline.parsing.settings import Bytes, Settings


class Language(Settings):
    """How to build and run the programs of one language.

    In commands, {sources} is every source file, {main} the one to start, and {stem} its name.
    In `run`, {class} is the JVM class to start, and {memory} and {stack} are sizes in MiB, to which {memory+32} adds.
    $PREPARED is the folder that `prepare` has left. Until that is ready, `run` goes without the words that name it.
    """

    extensions: Annotated[tuple[Annotated[str, Field(pattern=r"^\.[\w+]+$")], ...], Field(min_length=1)]
    run: Annotated[str, Field(min_length=1)]
    # A shell command. For a script it checks the syntax, so that a typo is a build error and costs nothing.
    build: str = ""
    # A shell command that is run once for a toolchain, and leaves files that make `build` or `run` quicker.
    prepare: str = ""
    # The programs that must be installed, and the conda-forge package that has them.
    needs: tuple[str, ...] = ()
    package: str = ""
    version: str = ""
    # A program that prints 42, for `dome doctor`.
    proof: str = ""
    # A first line that picks this language among those that share an extension.
    shebang: str = ""
    # The memory that the runtime takes, beside a heap as large as the memory limit.
    overhead: Bytes = 0
    # What the runtime writes to stderr when its heap is full.
    out_of_memory: str = ""
    # The language's name in ICPC packages, if that differs from ours.
    code: str = ""


def _row(extensions: str, needs: str, package: str, build: str, run: str, proof: str, **more: Any) -> Language:
    values: dict[str, Any] = {"extensions": tuple(extensions.split()), "needs": tuple(needs.split())}
    values |= {"package": package, "build": build, "run": run, "proof": proof}
    more.setdefault("version", f"{needs.split()[0]} --version")
    return Language.model_construct(**values | more)


def _with_fallback(compiler: str, standard: str, rest: str) -> str:
    """Returns a build that tries our standard of a language, then the compiler's default, whose complaints it drops."""
    return f"{compiler} {standard} {rest} || {compiler} {rest} 2>/dev/null"


def _recipe(*names: str, **variables: str) -> str:
    """Returns a `prepare` command that sets these variables, and then runs these scripts of recipes/."""
    scripts = [(Path(__file__).with_name("recipes") / f"{name}.sh").read_text() for name in names]
    return "\n".join([*(f"{name}='{value}'" for name, value in variables.items()), *scripts])


def _python(program: str, package: str, **more: str) -> Language:
    # The prepared folder links to __pycache__, so the entry's own compiled modules stay with it.
    prefix = '${PREPARED:+"-Xpycache_prefix=$PREPARED"}'
    build = f"${{PREPARED:+mkdir -p __pycache__}}; {program} -IS {prefix} -m py_compile {{sources}}"
    run, prepare = f"{program} -Xpycache_prefix=$PREPARED {{main}}", _recipe("python", PYTHON=program)
    return _row(".py .py3", program, package, build, run, "print(42)", prepare=prepare, code="python3", **more)


_GCC_FLAGS = "-O2 -pipe -pthread -DONLINE_JUDGE"
_CXX_STANDARD = "-std=gnu++2b"
# Headers are precompiled with this same command.
CXX = f"g++ {_GCC_FLAGS} {_CXX_STANDARD}"
# One array must fit in one generation of the heap, so the old one is as large as the limit, and the young one is extra.
JVM = "java -Dfile.encoding=UTF-8 -XX:+UseSerialGC -XX:-UsePerfData -Xss{stack}m -Xmx{memory+32}m -Xmn32m"
# A compiler ends before the JVM's second compiler, or a collector with threads, would have paid for itself.
_SHORT_LIVED = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
_JAVAC = (
    f"javac {' '.join(f'-J{option}' for option in _SHORT_LIVED)}"
    ' ${PREPARED:+"-J-XX:SharedArchiveFile=$PREPARED/build.jsa" -J-Xlog:disable}'
    " -encoding UTF-8 -Xprefer:source -d . {sources}"
)
# Go writes to its cache, so each build gets one of its own, of links to the prepared files.
# It links sooner without symbols for a debugger, and a panic still names its lines.
_GO = (
    '${PREPARED:+cp -rs "$PREPARED/cache" /tmp/go-cache};'
    " GOCACHE=/tmp/go-cache CGO_ENABLED=0 GO111MODULE=auto go build -ldflags=-s -o program {sources}"
)
# The compiler itself collects garbage less often, and waits less for its timer as it ends. The program gets neither.
_GHC = '"${PREPARED:+$PREPARED/}ghc" +RTS -A128m -V0.001 -RTS -O2 -v0 -optl-s -outputdir /tmp/ghc -o program {main}'
# Node counts its stack in KiB, and Rust and Ruby in bytes. The zeros leave each a little short of the real stack.
_NODE = "node --stack-size={stack}000 --max-old-space-size={memory}"
RUST_STACK = "env RUST_MIN_STACK={stack}000000"
_RUBY_STACK = "env RUBY_THREAD_VM_STACK_SIZE={stack}000000"
# @types/node would need a package manager, so errors that only say that it is missing are passed over.
_LACKS_NODE_TYPES = (
    r"error TS(2580|2591|2732|2307: Cannot find module .[^.]|2503: .*NodeJS"
    r"|(2304|2552): Cannot find name .(__dirname|__filename|global|exports|require|setImmediate|clearImmediate)\b)"
)
_TSC_FLAGS = "-t es2020 --lib esnext,dom -m commonjs --esModuleInterop --strict false --skipLibCheck"
_TSC = (
    f'"${{PREPARED:+$PREPARED/}}tsc" {_TSC_FLAGS} {{sources}} > /tmp/tsc;'
    f" ! grep -vE '{_LACKS_NODE_TYPES}' /tmp/tsc && test -f {{stem}}.js"
)
# With `-m` alone, a source such as token.py would be imported in place of the library that checks it.
_PYTHON2_CHECK = "python2 -c 'import sys; del sys.path[0]; import py_compile; sys.exit(py_compile.main())' {sources}"
_RUNTIME = 128 * MIB
_ON_JVM = {"overhead": _RUNTIME, "out_of_memory": "java.lang.OutOfMemoryError"}
_ON_NODE = {"overhead": _RUNTIME, "out_of_memory": "JavaScript heap out of memory"}

# fmt: off
LANGUAGES: Mapping[str, Language] = {
    "c": _row(".c", "gcc", "gcc", _with_fallback(f"gcc {_GCC_FLAGS}", "-std=gnu17", "-o program {sources} -lm"),
              "./program", '#include <stdio.h>\nint main() { puts("42"); }'),
    "cpp": _row(".cpp .cc .cxx .c++ .C", "g++", "gxx",
                _with_fallback(f"g++ {_GCC_FLAGS}", _CXX_STANDARD + " {precompiled}", "-o program {sources}"),
                "./program", "#include <iostream>\nint main() { std::cout << 42; }"),
    "python": _python("python3", "python"),
    "pypy": _python("pypy3", "pypy3.9", shebang="pypy"),
    "python2": _row(".py2 .py", "python2", "python=2.7", _PYTHON2_CHECK,
                    "python2 {main}", "print 42", shebang="python2"),
    "java": _row(".java", "javac java", "openjdk", _JAVAC,
                 JVM + " -cp . {class}", "class Main { public static void main(String[] a) { System.out.print(42); } }",
                 prepare=_recipe("jvm", "java"), version="java --version", **_ON_JVM),
    "kotlin": _row(".kt", "kotlinc java", "kotlin",
                   '"${PREPARED:+$PREPARED/}kotlinc" {sources} -include-runtime -d program.jar',
                   JVM + " -cp program.jar {class}", "fun main() = println(42)",
                   prepare=_recipe("jvm", "kotlin", SHORT_LIVED=" ".join(_SHORT_LIVED)),
                   version="kotlinc -version 2>&1 | grep kotlinc", **_ON_JVM),
    "javascript": _row(".js .mjs", "node", "nodejs", "node --check {main}",
                       _NODE + " {main}", "console.log(42)", **_ON_NODE),
    "typescript": _row(".ts", "tsc node", "typescript", _TSC,
                       _NODE + " ./{stem}.js", 'import * as fs from "fs"; fs.writeSync(1, "42");',
                       prepare=_recipe("typescript", TSC_FLAGS=_TSC_FLAGS), **_ON_NODE),
    "go": _row(".go", "go", "go-nocgo", _GO,
               "./program", 'package main\nimport "fmt"\nfunc main() { fmt.Println(42) }',
               prepare=_recipe("go"), version="go version"),
    "rust": _row(".rs", "rustc", "rust",
                 _with_fallback("rustc -O -C strip=debuginfo --crate-name program", "--edition 2021", "{main}"),
                 RUST_STACK + " ./program", 'fn main() { println!("42"); }'),
    "csharp": _row(".cs", "mcs mono", "mono", "mcs -optimize+ -r:System.Numerics -out:program.exe {sources}",
                   "mono program.exe", "class P { static void Main() { System.Console.Write(42); } }",
                   overhead=_RUNTIME // 2),
    "haskell": _row(".hs", "ghc", "ghc", _GHC, "./program", "main = print 42", prepare=_recipe("haskell")),
    "lua": _row(".lua", "lua luac", "lua", "luac -p {main}", "lua {main}", "print(42)", version="lua -v"),
    "ruby": _row(".rb", "ruby", "ruby", "ruby -c {main}", _RUBY_STACK + " ruby {main}", "puts 42"),
    "perl": _row(".pl .pm", "perl", "perl", "perl -c {main}", "perl {main}", "print 42", version="perl -e 'print $^V'"),
    "php": _row(".php", "php", "php", "php -n -l {main}",
                "php -d memory_limit=-1 -d display_errors=stderr {main}", "<?php echo 42;"),
    "pascal": _row(".pas .pp", "fpc", "", "fpc -O2 -v0ew -l- -oprogram {main}",
                   "./program", "begin writeln(42) end.", version="fpc -iV"),
    "shell": _row(".sh .bash", "bash", "bash", "bash -O extglob -n {main}", "bash {main}", "echo 42", code="bash"),
}
# fmt: on
