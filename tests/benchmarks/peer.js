// Rock, paper, scissors under dimensions-ai: node peer.js BEST_OF GAMES AT_ONCE BOT BOT. Prints the seconds taken.
const fs = require("fs");
const path = require("path");
const { create, Logger } = require("dimensions-ai");
const { Game } = require("./design.js");
const [bestOf, games, atOnce, ...bots] = process.argv.slice(2);

const quiet = { loggingLevel: Logger.LEVEL.NONE };
const dimension = create(new Game("rps"), { ...quiet, activateStation: false, observe: false });
const options = { ...quiet, bestOf: +bestOf, storeErrorLogs: false, agentOptions: { runCommands: { ".py": ["python3"] } } };
let left = +games;

// It builds a bot in place before each match, so each lane needs a copy of its own.
async function lane(_, number) {
  const own = bots.map((bot) => {
    fs.cpSync(path.dirname(bot), `${path.dirname(bot)}-${number}`, { recursive: true });
    return `${path.dirname(bot)}-${number}/${path.basename(bot)}`;
  });
  while (left-- > 0) {
    const results = await dimension.runMatch(own, options);
    if (Math.max(...results.scores) !== +bestOf) throw new Error(JSON.stringify(results));
  }
}

const began = process.hrtime.bigint();
Promise.all(Array.from({ length: +atOnce }, lane)).then(() => {
  console.log(Number(process.hrtime.bigint() - began) / 1e9);
  process.exit(0);
});
