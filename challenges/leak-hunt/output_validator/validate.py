"""validate INPUT ANSWER FEEDBACK_DIR: plays the drone. The input holds n and the panel that leaks."""

import os
import re
import sys

ACCEPT, REJECT = 42, 43
MAX_FLIGHTS = 32
MAX_LINE = 1000
COMMAND = re.compile(rb"\s*(fly|patch)\s+(\d{1,18})\s*")


class Wrong(Exception):
    """Teams may see the message, so it must not give the leak away."""


def say(reply):
    try:
        os.write(1, f"{reply}\n".encode())
    except OSError:
        # The entry has stopped listening. What it has already printed decides the verdict.
        pass


def lines():
    """The entry's lines, less the blank ones."""
    while line := sys.stdin.buffer.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise Wrong(f"A line is longer than {MAX_LINE} bytes.")
        if line.strip():
            yield line


def play(n, leak):
    def distance(panel):
        return min((panel - leak) % n, (leak - panel) % n)

    say(n)
    drone, flights = 0, 0
    commands = lines()
    for line in commands:
        if not (command := COMMAND.fullmatch(line)):
            raise Wrong(f"Command {flights + 1} is neither `fly x` nor `patch x`.")
        if (panel := int(command[2])) >= n:
            raise Wrong(f"Command {flights + 1} names a panel that is not from 0 to n - 1.")
        if command[1] == b"patch":
            if panel != leak:
                raise Wrong("The patch is on the wrong panel.")
            if next(commands, None):
                raise Wrong("There is more output after `patch`.")
            return
        if (flights := flights + 1) > MAX_FLIGHTS:
            raise Wrong(f"The battery is flat after {MAX_FLIGHTS} flights.")
        before, now = distance(drone), distance(panel)
        say("louder" if now < before else "quieter" if now > before else "same")
        drone = panel
    raise Wrong("The output ended without `patch`.")


def main():
    with open(sys.argv[1]) as file:
        n, leak = map(int, file.read().split())
    try:
        play(n, leak)
    except Wrong as wrong:
        for name in ("judgemessage.txt", "teammessage.txt"):
            with open(os.path.join(sys.argv[3], name), "w") as file:
                print(wrong, file=file)
        return REJECT
    return ACCEPT


sys.exit(main())
