"""Plays what beats its rival's most common move so far."""

import sys

LOSES_TO = {"R": "P", "P": "S", "S": "R"}
seen = {"S": 0, "R": 0, "P": 0}
sys.stdin.readline()
sys.stdin.readline()
while True:
    print(LOSES_TO[max(seen, key=seen.get)], "D_FINISH", sep="\n", flush=True)
    if not sys.stdin.readline():
        break
    seen[sys.stdin.readline().strip()] += 1
