// Rock, paper, scissors under dimensions-ai: node peer.js BEST_OF GAMES AT_ONCE BOT BOT. Prints the seconds taken.
const fs = require("fs");
const path = require("path");
const { create, Design, Logger, Match } = require("dimensions-ai");
const [bestOf, games, atOnce, ...bots] = process.argv.slice(2);
const BEATS = { R: "S", P: "R", S: "P" };

class Game extends Design {
  async initialize(match) {
    match.state = { scores: [0, 0] };
    for (const agent of match.agents) await match.send(`${agent.id}\n${bestOf}`, agent.id);
  }

  async update(match, commands) {
    const moves = [];
    for (const { command, agentID } of commands) moves[agentID] = command;
    const winner = BEATS[moves[0]] === moves[1] ? 0 : 1;
    if (++match.state.scores[winner] === +bestOf) return Match.Status.FINISHED;
    await match.send(`${winner}\n${moves[1]}`, 0);
    await match.send(`${winner}\n${moves[0]}`, 1);
  }

  async getResults(match) {
    return { ...match.state, steps: match.timeStep };
  }
}

const quiet = { loggingLevel: Logger.LEVEL.NONE };
const dimension = create(new Game("rps"), { ...quiet, activateStation: false, observe: false });
const options = { ...quiet, storeErrorLogs: false, agentOptions: { runCommands: { ".py": ["python3"] } } };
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
