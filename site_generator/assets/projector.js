// Shows as many teams as fit, and turns to the next by itself. The address may give ?seconds=, ?category= and ?top=.
import { findCategory } from "./category.js";
import { $, fit, isCalm, steer } from "./page.js";

const options = new URLSearchParams(location.search);
const seconds = Math.max(1, Number(options.get("seconds")) || 10);
const most = Math.max(0, Number(options.get("top"))) || Infinity;
let sheet = 0;
let timer;

const total = (rows) => rows.reduce((sum, { height }) => sum + height, 0);

// Cuts the rows into sheets that are at most `room` high.
function cut(rows, room) {
  const sheets = [[]];
  for (const row of rows) {
    if (sheets.at(-1).length && total(sheets.at(-1)) + row.height > room) sheets.push([]);
    sheets.at(-1).push(row);
  }
  return sheets;
}

// Cuts them into as few sheets as will do, and as evenly as may be.
function cutEvenly(rows, room) {
  const fewest = cut(rows, room);
  for (let less = total(rows) / fewest.length; less < room; less += 4) {
    const sheets = cut(rows, less);
    if (sheets.length === fewest.length) return sheets;
  }
  return fewest;
}

function show() {
  if (!$("rows")) return;
  const all = [...$("rows").rows];
  const category = findCategory(options.get("category") ?? "");
  const chosen = all.filter((row) => !category || row.dataset.category === category).slice(0, most);
  const table = $("rows").parentElement;
  const only = (shown) => all.forEach((row) => (row.hidden = !shown.has(row)));
  // A long name takes several lines, so each row is measured.
  only(new Set(chosen));
  for (const row of chosen) row.style.height = "";
  fit(table);
  const room = table.parentElement.clientHeight - table.tHead.getBoundingClientRect().height - 2;
  const sheets = cutEvenly(chosen.map((row) => ({ row, height: row.getBoundingClientRect().height })), room);
  sheet = (sheet + sheets.length) % sheets.length;
  const shown = sheets[sheet];
  const stretch = Math.min(room / Math.max(...sheets.map(total)), 1.8);
  for (const { row, height } of shown) row.style.height = `${Math.floor(height * stretch) / table.style.zoom}px`;
  only(new Set(shown.map(({ row }) => row)));
  $("sheet").textContent = `${sheet + 1} / ${sheets.length}`;
}

function turn(step) {
  const before = sheet;
  sheet += step;
  show();
  if (sheet !== before && !isCalm) $("rows").animate({ opacity: [0, 1] }, 500);
  clearTimeout(timer);
  if ($("hold").ariaPressed === "false") timer = setTimeout(turn, seconds * 1000, 1);
}

$("hold").onclick = () => {
  $("hold").ariaPressed = $("hold").ariaPressed === "false";
  turn(0);
};
steer(turn, () => $("hold").click());
addEventListener("refreshed", show);
new ResizeObserver(show).observe(document.querySelector("main"));
navigator.wakeLock?.request().catch(() => null);
turn(0);
