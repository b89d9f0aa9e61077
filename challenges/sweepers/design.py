"""Sweepers: robots fence off solar panels. README.md has the rules."""

from collections import Counter

from pipeline.sdk import Design, Status

SIZE = 21
CELLS = [(x, y) for y in range(SIZE) for x in range(SIZE)]
MOVES = {"N": (0, -1), "E": (1, 0), "S": (0, 1), "W": (-1, 0), "X": (0, 0)}


def shift(cell, dx, dy):
    return (cell[0] + dx) % SIZE, (cell[1] + dy) % SIZE


NEIGHBOURS = {cell: [shift(cell, *MOVES[move]) for move in "NESW"] for cell in CELLS}


def square(centre, reach):
    span = range(-reach, reach + 1)
    return {shift(centre, dx, dy) for dx in span for dy in span}


def images(cell, players):
    """Where a cell of seat 0 lies for each seat: three seats slide the board, and two or four turn it."""
    if players == 3:
        return [shift(cell, seat * SIZE // 3, seat * SIZE // 3) for seat in range(3)]
    x, y = cell
    last = SIZE - 1
    return [(x, y), (last - y, x), (last - x, last - y), (y, last - x)][:: 4 // players]


def place_masts(random, docks, most):
    """Symmetric masts that touch neither a dock nor each other, and so shut nothing in."""
    masts = set()
    taken = set().union(*(square(dock, 2) for dock in docks))
    for cell in random.sample(CELLS, len(CELLS)):
        group = set(images(cell, len(docks)))
        apart = all(square(mast, 1) & group == {mast} for mast in group)
        if apart and not group & taken and len(masts) + len(group) <= most:
            masts |= group
            taken.update(*(square(mast, 1) for mast in group))
    return masts


def regions(fence):
    """The connected parts of the board outside the fence."""
    left = set(CELLS) - fence
    while left:
        region = [left.pop()]
        for cell in region:
            found = [near for near in NEIGHBOURS[cell] if near in left]
            left.difference_update(found)
            region += found
        yield set(region)


def draw(marks):
    return ["".join(marks.get((x, y), ".") for x in range(SIZE)) for y in range(SIZE)]


class Robot:
    def __init__(self, id, dock):
        self.id = id
        self.dock = dock
        self.cell = dock  # None while it is off the board
        self.trail = set()
        self.wait = 0  # turns left to sit out, or -1 once its bot is terminated
        self.cuts = 0

    def remove(self, wait):
        self.cell, self.trail, self.wait = None, set(), wait

    def rest(self):
        if self.wait > 0:
            self.wait -= 1
        if self.wait == 0 and self.cell is None:
            self.cell = self.dock


class Sweepers(Design):
    can_stop_early = True

    def initialize(self, match):
        self.turns = int(match.configs["turns"])
        self.pause = max(1, int(match.configs["pause"]))
        players = len(match.agents)
        docks = images((3, 3) if players == 3 else (5, 5), players)
        self.robots = [Robot(id, dock) for id, dock in enumerate(docks)]
        self.masts = place_masts(match.random, docks, int(match.configs["masts"]))
        self.docks = {cell: robot.id for robot in self.robots for cell in square(robot.dock, 1)}
        self.owner = dict(self.docks)
        for agent in match.agents:
            match.send(f"{agent.id} {players} {SIZE} {self.turns} {self.pause}", agent)
        match.send_all("\n".join(f"{x} {y}" for x, y in docks))
        match.send_all(self.describe(1))
        self.record(match, 0, [])

    def update(self, match, commands):
        turn = match.time_step + 1
        for agent in match.agents:
            if agent.terminated:
                self.robots[agent.id].remove(-1)
        resting = [robot for robot in self.robots if robot.cell is None]
        for robot in self.active():
            self.move(match, robot, read_move(match, robot.id, commands))
        events = self.cut_trails() + self.claim_ground()
        for robot in resting:
            robot.rest()
        self.record(match, turn, events)
        if turn >= self.turns or all(agent.terminated for agent in match.agents):
            return Status.FINISHED
        match.send_all(self.describe(turn + 1))
        return None

    def get_results(self, match):
        scores = self.scores()
        merits = [(not agent.terminated, score) for agent, score in zip(match.agents, scores)]
        ranks = [1 + sum(other > merit for other in merits) for merit in merits]
        return {"scores": scores, "ranks": ranks, "cuts": [robot.cuts for robot in self.robots]}

    def active(self):
        return [robot for robot in self.robots if robot.cell is not None]

    def at_home(self, robot):
        return self.owner.get(robot.cell) == robot.id

    def scores(self):
        counts = Counter(self.owner.values())
        return [counts[robot.id] for robot in self.robots]

    def move(self, match, robot, move):
        target = shift(robot.cell, *MOVES[move])
        if target in self.masts or self.docks.get(target, robot.id) != robot.id:
            warn_stays(match, robot.id, f"a mast or a rival's dock blocks {move}")
        else:
            robot.cell = target
        if not self.at_home(robot):
            robot.trail.add(robot.cell)

    def cut_trails(self):
        active = self.active()
        cuts = [(one, other) for one in active for other in active if one is not other and one.cell in other.trail]
        for cutter, victim in cuts:
            cutter.cuts += 1
            victim.remove(self.pause)
        return [f"{cutter.id} cuts {victim.id}" for cutter, victim in cuts]

    def claim_ground(self):
        claims = {robot: self.enclosed(robot) for robot in self.active() if robot.trail and self.at_home(robot)}
        claimants = Counter(cell for cells in claims.values() for cell in cells)
        events = []
        for robot, cells in claims.items():
            won = [cell for cell in cells if claimants[cell] == 1]
            self.owner.update(dict.fromkeys(won, robot.id))
            robot.trail = set()
            events.append(f"{robot.id} claims {len(won)}")
        return events

    def enclosed(self, robot):
        """Its trail, and each region but the largest in which no rival stands."""
        ground = {cell for cell, owner in self.owner.items() if owner == robot.id}
        parts = list(regions(ground | robot.trail | self.masts))
        largest = max(map(len, parts), default=0)
        guards = {other.cell for other in self.active()}
        inside = [part for part in parts if len(part) < largest and not part & guards]
        return robot.trail.union(*inside).difference(self.docks)

    def ground_marks(self, symbols):
        return dict.fromkeys(self.masts, "#") | {cell: symbols[owner] for cell, owner in self.owner.items()}

    def trail_marks(self, symbols):
        return {cell: symbols[robot.id] for robot in self.robots for cell in robot.trail}

    def describe(self, turn):
        lines = [str(turn)]
        for robot, score in zip(self.robots, self.scores()):
            x, y = robot.cell or (-1, -1)
            lines.append(f"{x} {y} {robot.wait} {score}")
        return "\n".join(lines + draw(self.ground_marks("0123")) + draw(self.trail_marks("0123")))

    def record(self, match, turn, events):
        robots = {robot.cell: str(robot.id) for robot in self.active()}
        caption = f"Turn {turn}/{self.turns}. Panels " + " : ".join(map(str, self.scores()))
        if events:
            caption += f" ({', '.join(events)})"
        match.record(draw(self.ground_marks("abcd") | self.trail_marks("ABCD") | robots), caption)


def read_move(match, id, commands):
    """A bot's last command, or X if that is no move."""
    said = [command.strip() for command, agent in commands if agent == id]
    if said and said[-1] in MOVES:
        return said[-1]
    warn_stays(match, id, f"{said[-1][:20]!r} is not N, E, S, W or X" if said else "you sent no move")
    return "X"


def warn_stays(match, id, why):
    match.warn(id, f"Turn {match.time_step + 1}: {why}, so your robot stays where it is.")
