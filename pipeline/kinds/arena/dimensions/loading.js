// Loads design.js as it is, makes its match, and turns its results into ranks.
const fs = require("fs");
const Module = require("module");
const path = require("path");
const { library, setup, merged } = require("./library.js");

function fail(reason) {
  fs.writeSync(2, `${reason}\n`);
  process.exit(1);
}

// The first lines of an error say what it is and where. The rest would push them out of the message.
const failOf = (error) => fail(error?.stack?.split("\n").slice(0, 3).join("\n") ?? error);

function standInForTheLibrary() {
  const load = Module._load;
  // Designs in the library's own repository name its source folder.
  const isLibrary = (name) => /^(dimensions-ai(\/.*)?|(\.\.\/)+src)$/.test(name);
  Module._load = (name, ...rest) => (isLibrary(name) ? library : load(name, ...rest));
}

// The library's own designs mix `require` with `import` and `export`, which only TypeScript's loader takes.
function asCommonJs(source) {
  const exported = [];
  const text = source
    .replace(/^import\s+(\{[^}]*\}|\*\s+as\s+\w+|\w+)\s+from\s+(["'][^"']+["'])/gm, (_, names, from) =>
      `const ${names.replace(/^\*\s+as/, "").replace(/\s+as\s+/g, ": ")} = require(${from})`)
    .replace(/^export\s+(?:default\s+)?((?:async\s+)?(?:class|function|const|let|var)\s+(\w+))/gm, (_, rest, name) =>
      (exported.push(name), rest));
  return exported.length ? `${text}\nObject.assign(module.exports, { ${exported} });` : text;
}

// A generator of 32 bits by SplitMix's method, so that a seed reproduces the match.
function seeded(state) {
  return () => {
    let bits = (state = (state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}

async function loadDesign() {
  standInForTheLibrary();
  const file = path.resolve("design.js");
  const loaded = Object.assign(new Module(file), { filename: file, paths: [path.resolve("node_modules")] });
  loaded._compile(asCommonJs(fs.readFileSync(file, "utf8")), file);
  // It may set itself up in an async function.
  await new Promise(setImmediate);
  const exported = [loaded.exports, ...Object.values(loaded.exports)];
  const Exported = exported.findLast((each) => each?.prototype instanceof library.Design);
  const design = setup.design ?? setup.designs.at(-1) ?? (Exported && new Exported(Exported.name));
  return design ?? fail("design.js must export a subclass of Design, or make an instance of one.");
}

async function loadMatch({ names, configs, seed }) {
  Math.random = seeded(seed % 2 ** 32);
  const design = await loadDesign();
  const [tournament] = setup.tournaments;
  const own = tournament ? tournament.defaultMatchConfigs : setup.configs[0];
  return new library.Match(design, names, merged({ storeReplay: true }, setup.defaults, own, configs), seed);
}

// Returns the results with a rank for each seat, and the replay file that they name, if any.
function ranked(match, results) {
  const { design } = match;
  const handler = setup.tournaments[0]?.resultHandler ?? design.constructor.resultHandler ?? design.resultHandler?.bind(design);
  const ranks = (handler ? handler(results) : results)?.ranks;
  const bySeat = match.agents.map(({ id }) => ranks?.find?.((each) => `${each?.agentID}` === `${id}`)?.rank);
  if (!bySeat.every(Number.isFinite)) {
    fail(`design.js needs a resultHandler whose ranks have { agentID, rank } for each agent. It gave ${JSON.stringify(ranks)}.`);
  }
  const file = match.configs.storeReplay && results?.replayFile;
  if (file && !fs.existsSync(file)) fail(`The results name the replayFile ${file}, which does not exist.`);
  const name = file && path.basename(file).replace(/[^\w.-]/g, "_").replace(/^[._-]+/, "");
  const own = results?.constructor === Object ? results : { results };
  return [{ ...own, ranks: bySeat }, file ? { path: file, name } : null];
}

module.exports = { fail, failOf, loadMatch, ranked };
