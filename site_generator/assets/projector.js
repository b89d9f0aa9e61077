// Shows as many teams as fit, and turns to the next by itself. The address may give ?seconds=, ?category= and ?top=.
import { findCategory } from "./category.js";
import { $, fit, isCalm, steer } from "./page.js";

const options = new URLSearchParams(location.search);
const seconds = Math.max(1, Number(options.get("seconds")) || 10);
const most = Math.max(0, Number(options.get("top"))) || Infinity;
let category;
let sheets = [];
let sheet = 0;
let timer;

const total = (rows) => rows.reduce((sum, { height }) => sum + height, 0);

// Cuts the rows into sheets that are at most `room` high.
function cut(rows, room) {
  const pieces = [[]];
  for (const row of rows) {
    if (pieces.at(-1).length && total(pieces.at(-1)) + row.height > room) pieces.push([]);
    pieces.at(-1).push(row);
  }
  return pieces;
}

// Cuts them into as few sheets as will do, and as evenly as may be.
function cutEvenly(rows, room) {
  const fewest = cut(rows, room);
  for (let less = total(rows) / fewest.length; less < room; less += 4) {
    const pieces = cut(rows, less);
    if (pieces.length === fewest.length) return pieces;
  }
  return fewest;
}

function only(rows) {
  const shown = new Set(rows);
  for (const row of $("rows").rows) row.hidden = !shown.has(row);
}

// Deals the rows out to sheets, and stretches them to fill the screen. A long name takes several lines, so each row is measured.
function arrangeSheets() {
  if (!$("rows")) return;
  category = findCategory(options.get("category") ?? "");
  const chosen = [...$("rows").rows].filter((row) => !category || row.dataset.category === category).slice(0, most);
  const table = $("rows").parentElement;
  only(chosen);
  for (const row of chosen) row.style.height = "";
  fit(table);
  const room = table.parentElement.clientHeight - table.tHead.getBoundingClientRect().height - 2;
  sheets = cutEvenly(chosen.map((row) => ({ row, height: row.getBoundingClientRect().height })), room);
  const stretch = Math.min(room / Math.max(...sheets.map(total)), 1.8);
  for (const { row, height } of sheets.flat()) row.style.height = `${Math.floor(height * stretch) / table.style.zoom}px`;
  show();
}

function show() {
  if (!$("rows")) return;
  sheet = (sheet + sheets.length) % sheets.length;
  only(sheets[sheet].map(({ row }) => row));
  $("sheet").textContent = `${category && `${category} · `}${sheet + 1} / ${sheets.length}`;
}

function turn(step) {
  const before = sheet;
  sheet += step;
  show();
  if (sheet !== before && !isCalm) $("rows")?.animate({ opacity: [0, 1] }, 500);
  clearTimeout(timer);
  if ($("hold").ariaPressed === "false") timer = setTimeout(turn, seconds * 1000, 1);
}

$("hold").onclick = () => {
  $("hold").ariaPressed = $("hold").ariaPressed === "false";
  turn(0);
};
steer(turn, () => $("hold").click());
addEventListener("refreshed", arrangeSheets);
new ResizeObserver(arrangeSheets).observe(document.querySelector("main"));
navigator.wakeLock?.request().catch(() => null);
arrangeSheets();
turn(0);
