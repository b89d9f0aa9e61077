"""Cuts a trail that it can reach in time, and otherwise takes the loop that pays most for its length and risk."""

import sys
from collections import namedtuple

Robot = namedtuple("Robot", "cell wait")
FAR = 999

header = sys.stdin.readline()
if not header:
    sys.exit()
me, players, size, turns, pause = map(int, header.split())
docks = [tuple(map(int, input().split())) for _ in range(players)]
CELLS = range(size * size)
ALL = (1 << size * size) - 1
WEST = sum(1 << y * size for y in range(size))
EAST = WEST << size - 1


def index(x, y):
    return y % size * size + x % size


NEAR = [[index(c % size + dx, c // size + dy) for dx, dy in ((0, -1), (1, 0), (0, 1), (-1, 0))] for c in CELLS]
RIVAL_DOCKS = {
    index(x + dx, y + dy) for id, (x, y) in enumerate(docks) if id != me for dx in (-1, 0, 1) for dy in (-1, 0, 1)
}


def find(grid, marks):
    return {cell for cell in CELLS if grid[cell] in marks}


def bits(cells):
    return sum(1 << cell for cell in set(cells))


def count(mask):
    return bin(mask).count("1")


def flood(mask, free):
    """The parts of `free` that are connected to `mask`."""
    rest = size * (size - 1)
    while True:
        across = (mask & ~EAST) << 1 | (mask & EAST) >> size - 1 | (mask & ~WEST) >> 1 | (mask & WEST) << size - 1
        grown = (mask | across | mask << size | mask >> size | mask << rest | mask >> rest) & free
        if grown == mask:
            return mask
        mask = grown


def enclosed(fence, guards):
    left, parts = ALL & ~fence, []
    while left:
        parts.append(flood(left & -left, left))
        left &= ~parts[-1]
    return sum(part for part in sorted(parts, key=count)[:-1] if not part & guards)


def distances(sources, blocked):
    queue = list(sources)
    steps = [0 if cell in sources else FAR for cell in CELLS]
    for cell in queue:
        for near in NEAR[cell]:
            if steps[near] == FAR and near not in blocked:
                steps[near] = steps[cell] + 1
                queue.append(near)
    return steps


class Turn:
    def __init__(self, number, robots, ground, trails):
        self.left = turns - number + 1
        self.here = robots[me].cell
        self.ground, self.trails = ground, trails
        self.rivals = {id: robot.cell for id, robot in enumerate(robots) if id != me and robot.wait == 0}
        self.masts = find(ground, "#")
        self.blocked = self.masts | RIVAL_DOCKS
        self.mine, self.trail = find(ground, str(me)), find(trails, str(me))
        self.home = distances(self.mine, self.blocked)
        self.threat = distances(set(self.rivals.values()), self.masts)
        self.fence, self.guards = bits(self.mine | self.masts), bits(self.rivals.values())
        self.prizes = ALL & ~bits(self.blocked | self.mine)
        self.theirs = bits(find(ground, "0123")) & self.prizes

    def choose(self):
        target = self.attack()
        if target is None:
            best = max(self.loops(), key=self.worth, default=None)
            target = best[0] if best and (self.trail or self.worth(best) > 0) else self.roam()
        return "NESW"[NEAR[self.here].index(target)]

    def towards(self, steps):
        return min(NEAR[self.here], key=steps.__getitem__)

    def attack(self):
        for id, cell in self.rivals.items():
            trail = find(self.trails, str(id))
            if trail:
                steps = distances(trail, self.blocked)
                escape = distances(find(self.ground, str(id)), self.masts)[cell]
                danger = min((self.threat[own] for own in self.trail), default=FAR)
                if steps[self.here] <= min(escape, danger - 1, 6):
                    return self.towards(steps)
        return None

    def roam(self):
        """A step to the nearest panel to win that no rival is close to."""
        quiet = {cell for cell in CELLS if self.prizes >> cell & 1 and self.threat[cell] > 3}
        return self.towards(distances(quiet, self.blocked))

    def loops(self):
        """Paths of up to two straight legs, and then the shortest way home."""
        for first in range(4):
            for second in ((first + 1) % 4, (first + 3) % 4):
                for out in (1, 2, 3, 5, 7):
                    for across in (0, 1, 2, 4, 6):
                        path = self.walk([first] * out + [second] * across, (first + 2) % 4)
                        if path and len(path) <= self.left:
                            yield path

    def walk(self, legs, back):
        path, cell, outside = [], self.here, bool(self.trail)
        for heading in legs:
            cell = NEAR[cell][heading]
            if cell in self.blocked:
                return None
            path.append(cell)
            if outside and cell in self.mine:
                return path
            outside = cell not in self.mine
        while cell not in self.mine:
            cell = min([NEAR[cell][back], *NEAR[cell]], key=self.home.__getitem__)
            path.append(cell)
        return path

    def worth(self, path):
        trail = self.trail.union(path) - self.mine
        if not trail:
            return 0
        line = bits(trail)
        won = (line | enclosed(self.fence | line, self.guards)) & self.prizes
        gain = count(won) + count(won & self.theirs) / 2
        exposed = max(0, len(path) + 1 - min(self.threat[cell] for cell in trail))
        return gain / (len(self.trail) + len(path) + 2) * 0.85**exposed


for line in sys.stdin:
    rows = [map(int, input().split()) for _ in range(players)]
    robots = [Robot(index(x, y), wait) for x, y, wait, _ in rows]
    ground, trails = ("".join(input() for _ in range(size)) for _ in range(2))
    move = "X" if robots[me].wait else Turn(int(line), robots, ground, trails).choose()
    print(move, "D_FINISH", sep="\n", flush=True)
