const { Design, Match, MatchError } = require("dimensions-ai");

class Bids extends Design {
  async initialize(match) {
    match.state = { left: match.configs.lots, coins: [100, 100], lots: [0, 0] };
    await this.announce(match);
  }

  async announce(match) {
    const { coins, left } = match.state;
    for (const agent of match.agents) await match.send(`${coins[agent.id]} ${left}`, agent);
  }

  async update(match, commands) {
    const { coins, lots } = match.state;
    const bids = match.agents.map(({ id }) => commands.find(({ agentID }) => agentID === id)?.command);
    const failed = match.agents.filter(({ id }) => !/^\d+$/.test(bids[id]) || bids[id] > coins[id]);
    for (const { id } of failed) {
      match.throw(id, new MatchError(`It bid ${bids[id] ?? "nothing"}, with ${coins[id]} coins.`));
      lots[id] = -1;
    }
    if (failed.length) return Match.Status.FINISHED;
    for (const { id } of match.agents) {
      coins[id] -= bids[id];
      if (bids[id] - bids[1 - id] > 0) lots[id]++;
    }
    if (--match.state.left === 0) return Match.Status.FINISHED;
    await this.announce(match);
  }

  async getResults(match) {
    return { lots: match.state.lots };
  }

  static resultHandler({ lots }) {
    return { ranks: lots.map((own, agentID) => ({ agentID, rank: own < lots[1 - agentID] ? 2 : 1 })) };
  }
}

module.exports = { Bids };
