"""Wanders, and heads for its own ground once its trail is four panels long. It ignores its rivals."""

import sys
from collections import namedtuple

Robot = namedtuple("Robot", "x y wait score")
MOVES = [("N", 0, -1), ("E", 1, 0), ("S", 0, 1), ("W", -1, 0)]

header = sys.stdin.readline()
if not header:
    sys.exit()
me, players, size, turns, pause = map(int, header.split())
docks = [tuple(map(int, input().split())) for _ in range(players)]


def gap(a, b):
    """The distance along one axis, which wraps."""
    return min(abs(a - b), size - abs(a - b))


def blocked(x, y, ground):
    rival_docks = docks[:me] + docks[me + 1 :]
    return ground[y][x] == "#" or any(gap(x, a) <= 1 and gap(y, b) <= 1 for a, b in rival_docks)


def choose(turn, robots, ground, trails):
    robot, mark = robots[me], str(me)
    if robot.wait:
        return "X"
    going_home = "".join(trails).count(mark) >= 4
    mine = [(x, y) for y in range(size) for x in range(size) if ground[y][x] == mark]
    best, lowest = "X", float("inf")
    for i in range(4):
        move, dx, dy = MOVES[(turn // 3 + turn // 20 + i) % 4]
        x, y = (robot.x + dx) % size, (robot.y + dy) % size
        cost = min(gap(x, a) + gap(y, b) for a, b in mine) if going_home else 0
        if not blocked(x, y, ground) and cost < lowest:
            best, lowest = move, cost
    return best


for line in sys.stdin:
    robots = [Robot(*map(int, input().split())) for _ in range(players)]
    ground = [input() for _ in range(size)]
    trails = [input() for _ in range(size)]
    print(choose(int(line), robots, ground, trails), "D_FINISH", sep="\n", flush=True)
