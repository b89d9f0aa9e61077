"""A push in each language, against its floor: a hookless local push, the plain compiler and bare runs."""

import random
import shlex
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from pipeline.grading.cache import BuildCache
from pipeline.kinds.jobs import JobTools
from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.programs import Compiler
from pipeline.model.files import File, Tree
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox import bubblewrap
from pipeline.sandbox.pool import Sandboxes
from pipeline.server import host
from tests.benchmarks.stage import timed, verdict, wait_until_idle
from tests.support.commands import git, until
from tests.support.contests import make_contest, write
from tests.support.servers import Server
from tests.support.tasks import pins

SUMS = tomllib.loads(Path(__file__).with_name("sums.toml").read_text())
TESTS, REPEATS = 50, 5
# A push may take this many times its floor, and these seconds more.
FACTOR, MARGIN = 1.2, 0.100
# A plain build that takes longer than this should take us half as long.
SLOW_BUILD, BUILD_TARGET = 0.5, 2


@dataclass
class Times:
    push: float
    floor: float
    build: float
    plain_build: float


def measure(scratch, names):
    names = names or list(LANGUAGES)
    print(f"\nA push of a sum with {TESTS} tests, median of {REPEATS}")
    print(f"(target: {FACTOR} times the floor plus {MARGIN * 1000:.0f} ms; a slow build {BUILD_TARGET} times as fast)")
    chance = random.Random(1)
    pairs = [(chance.randrange(10**9), chance.randrange(10**9)) for _ in range(TESTS)]
    tests = {f"tests/{n:02}.in": f"{a} {b}\n" for n, (a, b) in enumerate(pairs)}
    tests |= {f"tests/{n:02}.out": f"{a + b}\n" for n, (a, b) in enumerate(pairs)}
    write(scratch, tests)
    settings = {name: f'{pins(name)}languages = ["{name}"]\nlimits.time = "5s"\n' for name in names}
    tasks = {name: tests | {"challenge.toml": settings[name], "statements.md": "Add.\n"} for name in names}
    config = 'rules = "points"\n[schedule]\nround_length = "1h"\n[push]\nper_minute = 1000\n'
    with Server(make_contest(scratch / "contest", config, ["Otters"], tasks)) as server, host.sandboxes([]) as pool:
        server.ask("start")
        clone = server.clone("otters")
        git(scratch, "clone", "--bare", "--no-local", clone.folder, "hookless.git")
        tools = JobTools(Sandboxes(pool), BuildCache(scratch / "builds"))
        compilers = {
            name: Compiler(LANGUAGES, tuple(tomllib.loads(pins(name))["toolchain"]), LimitSettings().for_builds())
            for name in names
        }
        wanted = [each for name in names for each in compilers[name].preparations([name])]
        until(lambda: not any(each.is_due for each in wanted), 300)
        for name in names:
            # The first try warms the plain compiler's cache, and is left out.
            tries = [_try(name, n, compilers[name], scratch, server, clone, tools) for n in range(REPEATS + 1)][1:]
            yield from _report(name, Times(*map(median, zip(*(vars(each).values() for each in tries), strict=True))))


def _try(name, number, compiler, scratch, server, clone, tools):
    """Times one source that is new to the server, and to the plain compiler's cache."""
    row = SUMS[name]
    source = row["source"] + "\n" * number
    clone.commit({f"{name}/{row['file']}": source})
    folder = write(scratch / f"{name}-{number}", {row["file"]: source})
    # The plain programs keep their caches in the scratch folder, and leave the toolchain as it is.
    env = bubblewrap.environment(compiler.pinned) | {"HOME": str(scratch), "TMPDIR": str(scratch)}
    env |= {"PYTHONPYCACHEPREFIX": str(scratch / "pycache"), "CGO_ENABLED": "0"}

    def plain(command, stdin=None):
        return subprocess.run(shlex.split(command), cwd=folder, env=env, stdin=stdin, capture_output=True, check=True)

    def run_tests():
        for path in scratch.glob("tests/*.in"):
            with path.open() as stdin:
                assert plain(row["run"], stdin).stdout.split() == path.with_suffix(".out").read_bytes().split()

    def push():
        lines = clone.push()
        assert "  ok  " in lines, lines

    def build():
        assert compiler.program(Tree({row["file"]: File.of(source.encode())}), name).build.execute(tools).ok

    plain_build = timed(plain, row["build"]) if "build" in row else 0.0
    floor = timed(git, clone.folder, "push", scratch / "hookless.git", "HEAD:main") + plain_build + timed(run_tests)
    ours = timed(push)
    wait_until_idle(server, 0.15)
    return Times(ours, floor, timed(build), plain_build)


def _report(name, times):
    allowed = FACTOR * times.floor + MARGIN
    met = [times.push <= allowed]
    line = f"  {name:<11} {times.push * 1000:5.0f} ms   floor {times.floor * 1000:5.0f} ms   "
    line += f"target {allowed * 1000:5.0f} ms   {verdict(met[0]):<6}"
    if times.plain_build:
        line += f"   build {times.build * 1000:5.0f} ms   plain {times.plain_build * 1000:5.0f} ms"
    if times.plain_build > SLOW_BUILD:
        met.append(times.build <= times.plain_build / BUILD_TARGET)
        line += f"   {times.plain_build / times.build:.1f} times as fast   {verdict(met[1])}"
    print(line.rstrip(), flush=True)
    return met
