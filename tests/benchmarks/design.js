// Rock, paper, scissors, as both dimensions-ai and gitdome play it.
const { Design, Match } = require("dimensions-ai");
const BEATS = { R: "S", P: "R", S: "P" };

class Game extends Design {
  async initialize(match) {
    match.state = { scores: [0, 0] };
    for (const agent of match.agents) await match.send(`${agent.id}\n${match.configs.bestOf}`, agent.id);
  }

  async update(match, commands) {
    const moves = [];
    for (const { command, agentID } of commands) moves[agentID] = command;
    const winner = BEATS[moves[0]] === moves[1] ? 0 : 1;
    if (++match.state.scores[winner] === match.configs.bestOf) return Match.Status.FINISHED;
    await match.send(`${winner}\n${moves[1]}`, 0);
    await match.send(`${winner}\n${moves[0]}`, 1);
  }

  async getResults(match) {
    return { ...match.state, steps: match.timeStep };
  }

  static resultHandler({ scores }) {
    return { ranks: scores.map((score, agentID) => ({ agentID, rank: -score })) };
  }
}

module.exports = { Game };
