// Plays the match that the address names, as #MATCH or #MATCH/STEP. Whatever a bot or a design wrote goes in as text.
import { read, showAttachments } from "./attachments.js";
import { $, here } from "./page.js";

let match;
let key;
let timer;

function draw(rows) {
  const board = $("board");
  const grid = rows.map((row) => [...row]);
  const width = Math.max(1, ...grid.map((row) => row.length));
  const size = Math.max(2, Math.floor(1100 / Math.max(width, grid.length)));
  [board.width, board.height] = [width * size, grid.length * size];
  const pen = board.getContext("2d");
  const ink = getComputedStyle(board).color;
  const colours = [...$("talk").querySelectorAll("th")].map((cell) => getComputedStyle(cell).color);
  Object.assign(pen, { font: `bold ${size * 0.7}px sans-serif`, textAlign: "center", textBaseline: "middle" });
  grid.forEach((row, y) => row.forEach((cell, x) => {
    const [head, ground, dot] = ["0123456789", "abcdefghij", "ABCDEFGHIJ"].map((marks) => marks.indexOf(cell));
    const isBlock = head >= 0 || ground >= 0 || "#. ".includes(cell);
    pen.fillStyle = colours[Math.max(head, ground)] ?? ink;
    pen.globalAlpha = head >= 0 ? 1 : ground >= 0 ? 0.45 : cell === "#" ? 0.6 : 0.06;
    pen.fillRect(x * size, y * size, size - (size > 6), size - (size > 6));
    pen.globalAlpha = 1;
    pen.fillStyle = head >= 0 ? getComputedStyle(document.body).backgroundColor : colours[dot] ?? ink;
    if (head >= 0 || !isBlock) pen.fillText(colours[dot] ? "●" : cell, (x + 0.5) * size, (y + 0.55) * size);
  }));
}

function show(step) {
  const last = match.steps.length - 1;
  step = Math.max(0, Math.min(step, last));
  const [commands, messages] = match.steps[step] ?? [[], []];
  $("scrub").value = step;
  $("link").href = `#${key}/${step}`;
  $("step").textContent = `${step} / ${last}`;
  [...$("talk").rows].forEach((row, seat) => {
    row.cells[2].textContent = commands.filter(([, id]) => id === seat).map(([text]) => text).join(", ");
    row.cells[3].textContent = messages.filter(([id]) => id === seat).map(([, text]) => text).join("\n");
  });
  const frame = match.steps.findLast((each, index) => index <= step && each[2])?.[2];
  $("board").hidden = !frame?.[0].length;
  $("caption").textContent = frame?.[1] ?? "";
  if (frame) draw(frame[0]);
  if (step === last) pause();
}

function goTo(step) {
  pause();
  show(step);
}

function pause() {
  timer = clearInterval(timer);
  $("play").textContent = $("play").dataset.play;
}

function play() {
  if (+$("scrub").value === match.steps.length - 1) show(0);
  $("play").textContent = $("play").dataset.pause;
  timer = setInterval(() => show(+$("scrub").value + 1), 120);
}

// Returns the match with its steps, or null if it is gone.
async function fetchMatch(name) {
  const response = /^\w+$/.test(name) && (await fetch(new URL(`replays/${name}.json`, here)).catch(() => null));
  const { recording, ...about } = response?.ok ? await response.json() : { recording: null };
  if (!recording) return response?.ok ? about : null;
  const steps = await read(recording);
  return steps?.byteLength ? { ...JSON.parse(new TextDecoder().decode(steps)), ...about } : null;
}

function listReasons() {
  const items = (match?.reasons ?? []).flatMap((reason, seat) => {
    const who = $("reasons").dataset.stopped.replace("{name}", () => match.players[seat]);
    return reason ? [Object.assign(document.createElement("li"), { textContent: `${who} ${reason}` })] : [];
  });
  $("reasons").replaceChildren(...items);
  $("reasons").hidden = !items.length;
}

async function load() {
  const [name, step] = location.hash.slice(1).split("/");
  const first = Number.parseInt(step) || 0;
  if (match && name === key) return goTo(first);
  pause();
  key = name;
  match = null;
  const found = await fetchMatch(name);
  // The address may have changed meanwhile.
  if (name !== key) return;
  match = found;
  $("viewer").hidden = !match;
  const { gone, seed, cut } = $("about").dataset;
  $("about").textContent = gone;
  listReasons();
  showAttachments(match);
  if (!match) return;
  // An engine's match has no steps, and only the table of its bots is left.
  $("viewer").classList.toggle("stepless", !match.steps.length);
  $("about").textContent = `${seed.replace("{n}", match.seed)} ${match.is_whole ? "" : cut}`;
  $("talk").replaceChildren(...match.players.map((name, seat) => {
    const row = document.createElement("tr");
    row.append(Object.assign(document.createElement("th"), { textContent: `${seat}: ${name}`, className: `seat${seat}` }));
    Object.assign(row.insertCell(), { className: "n" }).textContent = match.ranks[seat];
    for (let cell = 0; cell < 2; cell++) row.insertCell().className = "said";
    return row;
  }));
  $("scrub").max = Math.max(0, match.steps.length - 1);
  show(first);
}

function press(event) {
  if (!match?.steps.length || event.altKey || event.ctrlKey || event.metaKey) return;
  const [now, stride] = [+$("scrub").value, event.shiftKey ? 10 : 1];
  const step = { ArrowLeft: now - stride, ArrowRight: now + stride, Home: 0, End: Infinity }[event.key];
  // On a button, Space presses that button.
  const isSpace = event.key === " " && !event.target.closest("button");
  if (step === undefined && !isSpace) return;
  event.preventDefault();
  if (isSpace) $("play").click();
  else goTo(step);
}

$("play").onclick = () => (timer ? pause() : play());
$("back").onclick = () => goTo(+$("scrub").value - 1);
$("forth").onclick = () => goTo(+$("scrub").value + 1);
$("scrub").oninput = () => goTo(+$("scrub").value);
addEventListener("keydown", press);
addEventListener("hashchange", load);
load();
