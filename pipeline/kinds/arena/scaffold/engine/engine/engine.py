"""An engine in any language does what this one does. Each argument is the command of a seat."""

import json
import os
import random
import re
import subprocess
import sys
from contextlib import suppress


def ask(bot, heaps):
    """Returns the bot's answer, which is empty if it has ended. The command ends a bot that is out of time."""
    with suppress(BrokenPipeError):
        bot.stdin.write(f"{' '.join(map(str, heaps))}\n".encode())
    return bot.stdout.readline(100).decode(errors="replace").strip()


def play(bots, heaps, states):
    """Returns the seat that loses, and the reason if it did not play to the end."""
    seat = 0
    while any(heaps):
        answer = ask(bots[seat], heaps)
        move = re.fullmatch(r"([0-9]+) +([0-9]+)", answer)
        heap, stones = map(int, move.groups()) if move else (0, 0)
        if heap >= len(heaps) or not 1 <= stones <= heaps[heap]:
            return seat, f"Invalid move: {answer!r}."
        heaps[heap] -= stones
        states.append(list(heaps))
        seat = 1 - seat
    return seat, None


chance = random.Random(int(os.environ["DOME_SEED"]))
heaps = [chance.randint(1, 20) for _ in range(json.loads(os.environ["DOME_CONFIGS"])["heaps"])]
bots = [subprocess.Popen(seat, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for seat in sys.argv[1:]]
states = [list(heaps)]
loser, reason = play(bots, heaps, states)
for bot in bots:
    bot.kill()

with open("attachments/replay.json", "w") as file:
    json.dump(states, file)
with open("results.json", "w") as file:
    ranks = [2 if seat == loser else 1 for seat in (0, 1)]
    reasons = [reason if seat == loser else None for seat in (0, 1)]
    json.dump({"ranks": ranks, "reasons": reasons, "turns": len(states) - 1}, file)
