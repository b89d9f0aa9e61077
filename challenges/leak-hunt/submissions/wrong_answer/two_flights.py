"""Listens on both sides of each cut, which takes up to 60 flights."""

import sys


def fly(panel):
    print("fly", panel, flush=True)
    return sys.stdin.readline().strip()


low, high = 0, int(input()) - 1
while low < high:
    middle = (low + high) // 2
    if not fly(middle) or not (reply := fly(middle + 1)):
        sys.exit()
    if reply == "louder":
        low = middle + 1
    else:
        high = middle
print("patch", low)
