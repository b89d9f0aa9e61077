// Wanders, and heads for its own ground once its trail is four panels long. It ignores its rivals.
const MOVES = [["N", 0, -1], ["E", 1, 0], ["S", 0, 1], ["W", -1, 0]];
let me, players, size, turns, pause, docks;

// The distance along one axis, which wraps.
const gap = (a, b) => Math.min(Math.abs(a - b), size - Math.abs(a - b));

const blocked = (x, y, ground) =>
  ground[y][x] === "#" || docks.some(([a, b], id) => id !== me && gap(x, a) <= 1 && gap(y, b) <= 1);

function distanceHome(x, y, ground) {
  let nearest = size;
  for (let b = 0; b < size; b++)
    for (let a = 0; a < size; a++)
      if (ground[b][a] === String(me)) nearest = Math.min(nearest, gap(x, a) + gap(y, b));
  return nearest;
}

function choose(turn, robots, ground, trails) {
  const robot = robots[me];
  if (robot.wait) return "X";
  const goingHome = [...trails.join("")].filter((mark) => mark === String(me)).length >= 4;
  let best = "X", lowest = Infinity;
  for (let i = 0; i < 4; i++) {
    const [move, dx, dy] = MOVES[(Math.floor(turn / 3) + Math.floor(turn / 20) + i) % 4];
    const x = (robot.x + dx + size) % size, y = (robot.y + dy + size) % size;
    const cost = goingHome ? distanceHome(x, y, ground) : 0;
    if (!blocked(x, y, ground) && cost < lowest) [best, lowest] = [move, cost];
  }
  return best;
}

const numbers = (line) => line.split(" ").map(Number);
const lines = [];

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  lines.push(line);
  if (me === undefined) {
    [me, players, size, turns, pause] = numbers(lines.shift());
  } else if (!docks) {
    if (lines.length === players) docks = lines.splice(0).map(numbers);
  } else if (lines.length === 1 + players + 2 * size) {
    const turn = Number(lines.shift());
    const robots = lines.splice(0, players).map(numbers).map(([x, y, wait, score]) => ({ x, y, wait, score }));
    const ground = lines.splice(0, size);
    const trails = lines.splice(0, size);
    process.stdout.write(`${choose(turn, robots, ground, trails)}\nD_FINISH\n`);
  }
});
