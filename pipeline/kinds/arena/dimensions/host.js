// Plays the steps of a design.js for bridge.py, which talks to the bots and keeps their clocks.
const fs = require("fs");
const { library } = require("./library.js");
const { fail, failOf, loadMatch, ranked } = require("./loading.js");

const replies = Number(process.argv.splice(2)[0]);
const buffer = Buffer.alloc(1 << 16);

// A request is one line of ASCII, and the next comes only after our reply.
function request() {
  let line = "";
  while (!line.endsWith("\n")) line += buffer.latin1Slice(0, fs.readSync(0, buffer) || process.exit());
  return JSON.parse(line);
}

const reply = (value) => fs.writeFileSync(replies, `${JSON.stringify(value)}\n`);

// Returns the rules of the referee that follow from the design's engine options.
function rulesOf(options, ours) {
  if (options.commandStreamType !== "sequential" || options.commandFinishPolicy === "custom") {
    fail("design.js asks for parallel commands or a custom finish policy, which Dimensions does not have either.");
  }
  return {
    turn: options.timeout.active ? options.timeout.max / 1000 : ours.match,
    lines: options.commandFinishPolicy === "line_count" ? options.commandLines.max : null,
    finish: options.commandFinishSymbol,
    delimiter: options.commandDelimiter,
  };
}

function noteTerminated(match, reasons) {
  const options = match.matchEngine.getEngineOptions();
  for (const agent of match.agents.filter((each) => reasons[each.id] && !each.isTerminated())) {
    if (/^(In|By) turn \d+ it took/.test(reasons[agent.id])) options.timeout.timeoutCallback?.(agent, match, options);
    agent.status = library.Agent.Status.KILLED;
  }
}

// The errors of the step that ended the match.
let lastErrors = [];

const STEPS = {
  initialize: async (match) => void (await match.design.initialize(match)),
  async update(match, commands) {
    for (const agent of match.agents) {
      agent.agentTimeStep++;
      agent.currentMoveCommands = commands.filter(([, id]) => id === agent.id).map(([command]) => command);
    }
    const status = await match.design.update(match, commands.map(([command, agentID]) => ({ command, agentID })));
    match.timeStep++;
    if (status !== library.Match.Status.FINISHED) return false;
    lastErrors = match.acts.errors;
    match.matchStatus = status;
    return true;
  },
  async finish(match) {
    const [results, replay] = ranked(match, await match.design.getResults(match));
    const [best, worst] = [Math.min(...results.ranks), Math.max(...results.ranks)];
    // Such an error is why that bot lost. A design may throw it at the wrong bot, as Dimensions' own example does.
    match.acts.kills.push(...lastErrors.filter(([id]) => results.ranks[id] > best || best === worst));
    return [results, replay];
  },
};

async function main() {
  const order = request();
  const match = await loadMatch(order);
  reply(rulesOf(match.matchEngine.getEngineOptions(), order.rules));
  for (;;) {
    const [step, commands, reasons] = request();
    noteTerminated(match, reasons);
    const value = await STEPS[step](match, commands);
    // A message may wait on the promise of an earlier one, and the next tick comes after all such promises.
    await new Promise((done) => process.nextTick(done));
    const { messages, kills, warnings } = match.takeActs();
    reply([value, messages, kills, warnings]);
    // The design's timers and streams have their turn while the bots think.
    await new Promise(setImmediate);
  }
}

process.on("uncaughtException", failOf);
main();
