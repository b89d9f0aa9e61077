// The engine for a custom design.js: it runs the design's command, with the seats' commands as the bots' files.
const { spawnSync } = require("child_process");
const fs = require("fs");
const { fail, failOf, loadMatch, ranked } = require("./loading.js");

const seats = process.argv.splice(2);
const told = (name) => JSON.parse(process.env[`DOME_${name}`]);

function argumentsOf(match, words) {
  const ids = match.agents.map(({ id }) => id);
  const names = match.agents.map(({ name }) => name.replaceAll("/", "-").replaceAll(" ", "_"));
  const dynamic = new Map(Object.entries({
    D_FILES: seats, D_AGENT_IDS: ids, D_TOURNAMENT_IDS: ids, D_NAMES: names, D_MATCH_ID: match.id, D_MATCH_NAME: match.name,
  }));
  return words.flatMap((word) => dynamic.get(word) ?? word).map(String);
}

async function main() {
  const match = await loadMatch({ names: told("NAMES"), configs: told("CONFIGS"), seed: told("SEED") });
  const { override } = match.design.getDesignOptions();
  if (!override.active) fail("design.js has an override that is not active. Take that out, or set `active: true`.");
  await match.design.initialize(match);
  const options = { stdio: ["ignore", "pipe", "inherit"], encoding: "utf8", maxBuffer: Infinity };
  const done = spawnSync(override.command, argumentsOf(match, override.arguments), options);
  if (done.error) fail(`${override.command} cannot be started: ${done.error.code}.`);
  const lines = done.stdout.split(/\r?\n/).filter(Boolean);
  const end = lines.indexOf(override.conclude_command);
  if (end < 0) fail(`${override.command} ended without printing ${override.conclude_command}.`);
  match.state = { ...match.state, matchOutput: lines.slice(0, end) };
  match.results = lines.slice(end + 1);
  const given = await match.design.getResults(match);
  const [results, replay] = ranked(match, override.resultHandler ? override.resultHandler(given) : given);
  if (replay) fs.copyFileSync(replay.path, `attachments/${replay.name}`);
  fs.writeFileSync("results.json", JSON.stringify(results));
  process.exit();
}

process.on("uncaughtException", failOf);
main();
