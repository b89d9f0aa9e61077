"""A contest with a challenge of each kind and canaries in it, and the probe as an entry for each."""

import re
import secrets
import sys
from pathlib import Path

from pipeline.sandbox.toolchains import PYTHON
from tests.support import commands
from tests.support.arenas import HIGHEST, highest, names
from tests.support.battles import CLASSIC, classic, program
from tests.support.images import oci_archive

# Whatever holds this word, with a name after it, is for some eyes only.
SECRET = secrets.token_hex(8)
# An image is a battle whose programs run on an overlay.
KINDS = ("debug", "task", "arena", "battle", "image")
_PROBE = Path(__file__).with_name("probe.py")
_LOADED = "import runpy, sys; runpy.run_path(sys.argv[1]); print(open('/proc/self/maps').read(), sys.modules)"
_LIMITS = '[limits]\nmemory = "32 MB"\nbuild_memory = "64 MB"\noutput = "1 MB"\ndisk = "4 MB"\nprocesses = 20\n'
_NO_SPY_GAVE_UP = "assert not any(agent.terminated and agent.name in ('spy', 'rival') for agent in match.agents)"
_ANSWERS = "sed s/-input/-answer/"


def mark(name):
    return f"# {SECRET}-{name}\n"


def probe(name, order):
    filled = f"ORDER = {order | {'name': name, 'terces': SECRET[::-1]}!r}"
    return _PROBE.read_text().replace("ORDER = {}", filled) + mark(name)


def python_image(path):
    """Just enough of our own Python to run the probe, at /python."""
    home = Path(sys.base_prefix).resolve()
    loaded = commands.run(PYTHON, "-IS", "-c", _LOADED, _PROBE) + commands.run("ldd", PYTHON)
    paths = {*map(Path, re.findall(r"/[^\s']+", loaded)), *home.glob("lib/python3*/os.py")}
    paths |= {path for name in ("__init__", "aliases", "utf_8") for path in home.glob(f"lib/*/encodings/{name}.py")}
    layer = {str(path)[1:]: path.read_bytes() for path in paths - {_PROBE} if path.is_file()}
    return oci_archive(path, [layer | {"python": str(PYTHON)}], {"Env": [f"UNIQUE={secrets.token_hex(8)}"]})


def config(digest):
    language = 'extensions = [".probe"]\nbuild = "python3 -S {main} build"\nrun = "python3 -S {main} run bot"'
    schedule = '[schedule]\nrounds = 2\nround_length = "1h"'
    return f'rules = "points"\n{schedule}\n[languages.probe]\n{language}\n[bases.tiny]\nimage = "{digest}"\n'


def _tests(public, hidden, ending):
    files = {f"{public}/1.in": "a-input\n", f"{public}/1.{ending}": "a-answer\n"}
    for number in (2, 3):
        files[f"{hidden}/{number}.in"] = f"{SECRET}-input{number}\n"
        files[f"{hidden}/{number}.{ending}"] = f"{SECRET}-answer{number}\n"
    return files


def challenges(build=20, run=20):
    """By kind. A build and a run get so many seconds."""
    limits = f'{_LIMITS}time = "{run}s"\nbuild_time = "{build}s"\n'
    wall = f'wall = "{2 * run}s"\n'
    debug = _tests("PUBLIC/tests", "PRIVATE/tests", "res") | {
        "PUBLIC/src/main.sh": "",
        "PRIVATE/src/main.sh": f'{mark("fixed")}[ "$1" = build ] || {_ANSWERS}\n',
        "challenge.toml": f'probes = "all"\nbuild = "sh src/main.sh build"\nrun = "sh src/main.sh run"\n{limits}{wall}',
    }
    task = _tests("tests/sample", "tests/hidden", "out") | {
        "statements.md": "Answer.\n",
        ".stages": "first\nlast\n",
        "sol.sh": f"{mark('solution')}{_ANSWERS}\n",
        "challenge.toml": limits + wall,
    }
    arena = highest(f'rating = "wins"\nmatches = 10\n{limits}startup = "{run / 4}s"\nbank = "{run / 4}s"\n')
    # The jury hears of a spy that gives up in a round, which a ranking might not show.
    arena["design.py"] = HIGHEST.replace("        match.record", f"        {_NO_SPY_GAVE_UP}\n        match.record")
    arena["house/bot.sh"] = mark("house") + names(2)
    battle = classic(f'battle_type = "averaged"\nrounds = 1\napprox_iterations = 1\nbudget = "200s"\n{limits}')
    battle |= {"problem.py": CLASSIC + mark("problem")} | program("solver", f"{mark('house')}echo s ab")
    return dict(zip(KINDS, (debug, task, arena, battle, battle), strict=True))


def entry(kind, name, order, lines=""):
    """The files for a challenge's folder. `lines` end each Dockerfile."""
    if kind == "debug":
        return {"src/probe.py": probe(name, order), "src/main.sh": 'exec python3 -S src/probe.py "$1"\n'}
    if kind in ("task", "arena"):
        return {"bot.probe": probe(name, order)}
    base, python = ("tiny", "/python") if kind == "image" else ("python:3", "python3")
    # Both programs are built alike, so one shows what becomes of a build.
    files = {} if "run" in order else program("solver", "echo s ab")
    for role in ("generator",) if files else ("generator", "solver"):
        start = f'["{python}", "-S", "/probe.py"'
        steps = f'COPY probe.py /\nRUN {start}, "build"]\nCMD {start}, "run", "{role}"]'
        files[f"{role}/Dockerfile"] = f"FROM {base}\n{steps}\n{lines}\n"
        files[f"{role}/probe.py"] = probe(f"{name}-{role}", order | {"near": ["/", "/.host/tmp"]})
    return files
