const fs = require("fs");

let move = "P";
let lines = [];
let started = false;

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  lines.push(line);
  if (lines.length < 2) return;
  if (started) {
    const [winner, rivalsMove] = lines;
    // Choose your next move here.
  }
  // The first two lines are your id and bestOf.
  started = true;
  lines = [];
  fs.writeSync(1, `${move}\nD_FINISH\n`);
});
