// Shows as many teams as fit, and turns to the next by itself. The address may give ?seconds=, ?category= and ?top=.
import { $, fit, isCalm, steer } from "./page.js";

const options = new URLSearchParams(location.search);
const seconds = Math.max(1, Number(options.get("seconds")) || 10);
const category = options.get("category");
const most = Math.max(0, Number(options.get("top"))) || Infinity;
let sheet = 0;
let timer;

function show() {
  if (!$("rows")) return;
  const all = [...$("rows").rows];
  const rows = all.filter((row) => !category || row.dataset.category === category).slice(0, most);
  const table = $("rows").parentElement;
  const frame = table.parentElement;
  const only = (shown) => all.forEach((row) => (row.hidden = !shown.includes(row)));
  only(rows.slice(0, 1));
  table.style.setProperty("--row", "0px");
  fit(table);
  const room = frame.clientHeight - table.tHead.getBoundingClientRect().height - 2;
  const least = rows[0]?.getBoundingClientRect().height || 1;
  const sheets = Math.max(1, Math.ceil(rows.length / Math.max(1, Math.floor(room / least))));
  const size = Math.ceil(rows.length / sheets);
  sheet = (sheet + sheets) % sheets;
  table.style.setProperty("--row", `${Math.floor(Math.min(room / size, 1.8 * least) / table.style.zoom)}px`);
  only(rows.slice(sheet * size, (sheet + 1) * size));
  $("sheet").textContent = `${sheet + 1} / ${sheets}`;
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
