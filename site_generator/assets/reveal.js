// Replays the frozen rounds, and then calls the podium from the third place up.
import { $, arrange, fit, gliding, steer } from "./page.js";

const rows = [...$("rows").rows].map((row) => [row, JSON.parse(row.dataset.frames)]);
const moments = [...$("moment").children];
const winners = [...$("podium").children];
const places = [...new Set(winners.map((winner) => winner.value))].reverse();
const last = moments.length + places.length - 1;
const number = new Intl.NumberFormat(document.documentElement.lang, { useGrouping: false, maximumFractionDigits: 2 }).format;
let step = 0;
let timer;

function fill(row, frames, at) {
  const [, rank, score, penalty, isDead, levels] = frames[at];
  const gained = at && rank && frames[at - 1][1] ? frames[at - 1][1] - rank : 0;
  const [place, movement] = row.querySelector(".rank").children;
  Object.assign(place, { textContent: rank || "–", className: score && rank && rank <= 3 ? `medal${rank}` : "" });
  Object.assign(movement, { textContent: gained ? (gained > 0 ? "+" : "−") + Math.abs(gained) : "", className: gained > 0 ? "rise" : gained ? "fall" : "" });
  row.className = isDead ? "gone" : gained > 0 ? "climbing" : "";
  row.querySelector(".score").textContent = number(score);
  row.querySelector(".penalty")?.replaceChildren(penalty);
  row.querySelectorAll(".level").forEach((cell, index) => {
    const share = levels[index] / cell.dataset.cap;
    cell.querySelector("b").textContent = number(levels[index]);
    cell.querySelector(".gauge").classList.toggle("low", share <= 0.25);
    cell.querySelector(".meter").style.setProperty("--fill", `${100 * share}%`);
  });
  for (const version of row.querySelectorAll("[data-step]")) {
    version.hidden = version.dataset.step > at || version.nextElementSibling?.dataset.step <= at;
  }
}

function show() {
  const at = Math.min(step, moments.length - 1);
  const called = places.slice(0, step - at);
  moments.forEach((moment, index) => (moment.hidden = index !== at));
  for (const [row, frames] of rows) fill(row, frames, at);
  arrange($("rows"), rows.toSorted(([, a], [, b]) => a[at][0] - b[at][0]).map(([row]) => row));
  $("podium").hidden = !called.length;
  $("rows").closest(".frame").hidden = called.length > 0;
  for (const winner of winners) winner.classList.toggle("called", called.includes(winner.value));
  $("sheet").textContent = `${step + 1} / ${last + 1}`;
}

function move(by) {
  step = Math.max(0, Math.min(step + by, last));
  gliding(show, 1400);
  clearTimeout(timer);
  if (step === last) $("play").ariaPressed = false;
  if ($("play").ariaPressed === "true") timer = setTimeout(move, 3000, 1);
}

$("play").onclick = () => {
  const isPlaying = $("play").ariaPressed === "false";
  $("play").ariaPressed = isPlaying;
  move(Number(isPlaying));
};
steer(move, () => move(1));
show();
new ResizeObserver(() => fit($("rows").parentElement)).observe($("rows").closest(".frame"));
document.documentElement.classList.add("ready");
