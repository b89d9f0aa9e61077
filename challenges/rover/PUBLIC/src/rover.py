"""Plans the ice rover's routes."""

import heapq
import sys

HEADINGS = "NESW"
STEPS = [(0, -1), (1, 0), (0, 1), (-1, 0)]
QUARTER_TURN = 3


class Terrain:
    def __init__(self):
        self.rows = []
        self.surveys = {}

    def add_row(self, cells):
        self.rows.append([None if cell == "#" else int(cell) for cell in cells])

    def drop_rock(self, x, y):
        self.rows[y][x] = None

    def roughness(self, x, y):
        """None where the rover cannot go."""
        try:
            return self.rows[y][x]
        except IndexError:
            return None

    def charges_from(self, start, heading):
        """The least charge to each cell in reach. Most trips leave from the same few places."""
        if (start, heading) not in self.surveys:
            self.surveys[start, heading] = survey(self, start, heading)
        return self.surveys[start, heading]


def turning(heading, wanted):
    quarters = abs(heading - wanted)
    return QUARTER_TURN * quarters


def moves(terrain, cell, heading):
    """Each is a turn, if one is needed, and then one cell forward."""
    for wanted, (east, south) in enumerate(STEPS):
        ahead = (cell[0] + east, cell[1] + south)
        roughness = terrain.roughness(*ahead)
        if roughness is not None:
            yield turning(heading, wanted) + roughness, ahead, wanted


def survey(terrain, start, heading):
    charges = {}
    settled = set()
    frontier = [(0, start, heading)]
    while frontier:
        charge, cell, heading = heapq.heappop(frontier)
        if cell in settled:
            continue
        settled.add(cell)
        charges.setdefault(cell, charge)
        for cost, ahead, facing in moves(terrain, cell, heading):
            heapq.heappush(frontier, (charge + cost, ahead, facing))
    return charges


def main():
    terrain = Terrain()
    for command, *words in filter(None, map(str.split, sys.stdin)):
        if command == "row":
            terrain.add_row(words[0])
        elif command == "rock":
            terrain.drop_rock(*map(int, words))
        else:
            heading = HEADINGS.index(words.pop(2))
            x, y, goal_x, goal_y = map(int, words)
            charge = terrain.charges_from((x, y), heading).get((goal_x, goal_y))
            print("no way" if charge is None else f"charge {charge}")


main()
