"""Bots and games for arenas."""

import gzip

from pipeline import bundled
from pipeline.kinds.table import KINDS

RPS = bundled.CHALLENGES / "rps"
# Each bot names a number, and the highest wins. It draws the numbers, and 13 breaks it.
HIGHEST = """\
from pipeline.sdk import Design, Status

class Highest(Design):
    def update(self, match, commands):
        match.state |= {agent: int(command) for command, agent in commands}
        assert 13 not in match.state.values(), "unlucky"
        match.record([str(agent) + "ab"[agent] * number for agent, number in match.state.items()], "<b>caption</b>")
        match.send_all("<i>again</i>")
        return Status.FINISHED if match.time_step == 2 else None

    def get_results(self, match):
        return {"ranks": [-match.state.get(agent.id, 0) for agent in match.agents]}
"""


def plays(move):
    return f"input(), input()\nwhile True:\n    print('{move}\\nD_FINISH', flush=True)\n    input(), input()\n"


def names(number):
    return f"echo 'my secret {number}' >&2\nwhile echo {number}; echo D_FINISH; read line; do :; done\n"


def highest(settings=""):
    return {"design.py": HIGHEST, "house/bot.sh": names(2), "kits/shell/bot.sh": names(1), "challenge.toml": settings}


def scaffold(name):
    """The files of `dome new arena --framework NAME`."""
    folder = KINDS["arena"].variants[name]
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.*") if path.suffix != ".pyc"}


# A bot for the scaffold's Nim that wins whenever that can be forced.
PERFECT_AT_NIM = """\
import functools, operator, sys
for line in sys.stdin:
    heaps = list(map(int, line.split()))
    odd = functools.reduce(operator.xor, heaps)
    print(*max(((n, size - (size ^ odd)) for n, size in enumerate(heaps)), key=lambda move: move[1]) if odd
          else (heaps.index(max(heaps)), 1), flush=True)
"""


def published(server):
    """All the text of the public site, with what is compressed."""
    files = (path.read_bytes() for path in (server.state / "site").rglob("*") if path.is_file())
    return b"".join(gzip.decompress(each) if each[:2] == b"\x1f\x8b" else each for each in files).decode(
        errors="replace"
    )
