// What a design gets from require("dimensions-ai"). It starts nothing, and only notes what the file sets up.
const setup = { designs: [], configs: [], tournaments: [] };

const isTable = (value) => value?.constructor === Object;
function merged(...tables) {
  const all = {};
  for (const [key, value] of tables.flatMap((table) => Object.entries(table ?? {}))) {
    all[key] = isTable(value) ? merged(isTable(all[key]) ? all[key] : {}, value) : value;
  }
  return all;
}

// An enum whose values are its names in lower case.
const named = (names) => Object.fromEntries(names.split(" ").map((name) => [name, name.toLowerCase()]));
const never = () => new Promise(() => {});

// The log is read only if a match fails, so it keeps only what may explain that.
class Logger {
  static LEVEL = { NONE: 0, ERROR: 1, WARN: 2, INFO: 3, DETAIL: 4, SYSTEM: 5, SYSTEM_IO: 6, ALL: 7 };
  static Level = Logger.LEVEL;
  level = Logger.LEVEL.INFO;
}
for (const name of ["important", "error", "warn", "info", "detail", "system", "systemIO", "custom"]) {
  Logger.prototype[name] = ["important", "error"].includes(name) ? console.error : () => {};
  Logger.prototype[`${name}bar`] = Logger.prototype[`${name}Bar`] = () => {};
}

class MatchError extends Error {}
class MatchWarn extends Error {}
class FatalError extends Error {}

class Design {
  constructor(name, options) {
    Object.assign(this, { name, log: new Logger() });
    this.designOptions = merged({ override: { arguments: [], conclude_command: "D_MATCH_FINISHED" } }, options);
    setup.designs.push(this);
  }
  getDesignOptions() { return this.designOptions; }
  setLogLevel(level) { this.log.level = level; }
  async initialize(match) { match.state = { matchOutput: [] }; }
  async getResults(match) { return match.results; }
  static createCustom(name, override) { return new Design(name, { override: { ...override, active: true } }); }
}

class Agent {
  static Status = named("UNINITIALIZED READY RUNNING CRASHED KILLED STOPPED");
  static AGENT_EVENTS = { EXCEED_MEMORY_LIMIT: "exceedMemoryLimit", TIMEOUT: "timeout", CLOSE: "close" };
  constructor(id, name) {
    Object.assign(this, { id, name, status: Agent.Status.RUNNING, agentTimeStep: 0, currentMoveCommands: [] });
    this.tournamentID = { id: String(id), name };
  }
  isTerminated() { return this.status === Agent.Status.KILLED; }
}

const MatchEngine = {
  COMMAND_FINISH_POLICIES: named("FINISH_SYMBOL LINE_COUNT CUSTOM"),
  COMMAND_STREAM_TYPE: named("PARALLEL SEQUENTIAL"),
  DynamicDataStrings: Object.fromEntries(
    ["FILES", "AGENT_IDS", "TOURNAMENT_IDS", "MATCH_ID", "MATCH_NAME", "NAMES"].map((name) => [`D_${name}`, `D_${name}`]),
  ),
};
const ENGINE_OPTIONS = {
  commandStreamType: "sequential", commandFinishPolicy: "finish_symbol", commandFinishSymbol: "D_FINISH",
  commandDelimiter: ",", commandLines: { max: 1 }, timeout: { active: true, max: 1000 }, memory: {},
};

class Match {
  static Status = named("UNINITIALIZED READY RUNNING STOPPED FINISHED ERROR");
  constructor(design, names, configs, seed) {
    const id = `seed${seed}`;
    Object.assign(this, { design, configs, id, name: configs.name || `match_${id}`, timeStep: 0, log: new Logger() });
    this.agents = names.map((name, seat) => new Agent(seat, name));
    this.idToAgentsMap = new Map(this.agents.entries());
    this.mapAgentIDtoTournamentID = new Map(this.agents.map((agent) => [agent.id, agent.tournamentID]));
    this.matchStatus = Match.Status.RUNNING;
    const options = merged(ENGINE_OPTIONS, design.getDesignOptions().engineOptions, configs.engineOptions);
    this.matchEngine = { getEngineOptions: () => options, kill: (agent, reason) => this.kill(agent, reason) };
    this.takeActs();
  }

  // Returns what the design has done since the last call. Each act is an agent's id with a text.
  takeActs() {
    const acts = this.acts;
    this.acts = { messages: [], kills: [], warnings: [], errors: [] };
    return acts;
  }
  agentOf(agent) {
    const found = agent instanceof Agent ? agent : this.agents[agent];
    if (!found) throw new RangeError(`The match has no agent ${agent}.`);
    return found;
  }

  // These four note the act before they return their promise, since designs do not always wait for it.
  send(message, receiver) {
    const agent = this.agentOf(receiver);
    this.acts.messages.push([agent.id, `${message}`]);
    return Promise.resolve(!agent.isTerminated());
  }
  sendAll(message) {
    for (const agent of this.agents) this.acts.messages.push([agent.id, `${message}`]);
    return Promise.resolve(!this.agents.some((agent) => agent.isTerminated()));
  }
  kill(agent, reason = "") {
    this.agentOf(agent).status = Agent.Status.KILLED;
    this.acts.kills.push([this.agentOf(agent).id, `${reason}`]);
    return Promise.resolve();
  }
  throw(agent, error) {
    if (error instanceof FatalError) throw error;
    const act = [this.agentOf(agent).id, `${error?.message ?? error}`];
    this.acts.warnings.push(act);
    if (error instanceof MatchError) this.acts.errors.push(act);
    return Promise.resolve();
  }
}

const RANK_SYSTEMS = named("WINS ELO TRUESKILL");
const TOURNAMENT_TYPES = named("LADDER ELIMINATION ROUND_ROBIN");
const Tournament = {
  Type: TOURNAMENT_TYPES, TOURNAMENT_TYPE: TOURNAMENT_TYPES,
  RankSystemTypes: RANK_SYSTEMS, RankSystem: RANK_SYSTEMS, RANK_SYSTEM: RANK_SYSTEMS,
};

function create(design, options = {}) {
  Object.assign(setup, { design, defaults: options.defaultMatchConfigs });
  const note = (_, configs) => (setup.configs.push(configs), never());
  const createTournament = (_, configs = {}) => (setup.tournaments.push(configs), { run: never, addplayer: never });
  return { design, log: new Logger(), runMatch: note, createMatch: note, createTournament, use: async () => {} };
}

const library = { create, Design, Match, MatchEngine, Agent, Tournament, Logger, MatchError, MatchWarn, FatalError };
module.exports = { library, setup, merged };
