// Steps through a reveal. The podium is called from the third place up, and the final table comes last.
import { $, fit, gliding, steer } from "./page.js";

// The sizes in rem at which a tie's names are tried. If they fit at none, they are turned like pages.
const NAME_SIZES = [2.2, 1.8, 1.5, 1.25, 1.05];

const frame = $("rows").closest(".frame");
const places = [...$("podium").children].sort((a, b) => b.value - a.value);

// Returns what each press shows: the board at a `step`, or the podium with the places that have been `called`.
// A place is called after the step in its `data-after`, and at the latest before the final one.
function scenesUpTo(final) {
  const scenes = [];
  for (let step = 0; step <= final; step += 1) {
    scenes.push({ step, called: [] });
    places.forEach((place, index) => {
      if (Math.min(place.dataset.after ?? final, final - 1) === step) scenes.push({ step, called: places.slice(0, index + 1) });
    });
  }
  return scenes;
}

// Returns the part of the window in which a box shows its items, below any heading, and the items that are wholly there.
function sight(box) {
  const items = [...box.querySelectorAll("tbody tr, li")];
  const { top, bottom } = box.getBoundingClientRect();
  const start = box.querySelector("thead th")?.getBoundingClientRect().bottom ?? top;
  const isSeen = (edges) => edges.top > start - 2 && edges.bottom < bottom + 2;
  return { items, start, bottom, seen: items.filter((item) => isSeen(item.getBoundingClientRect())) };
}

// Scrolls a box to its next page or the one before, and tells whether it had one.
function turn(box, by) {
  if (!box) return false;
  // Rows that are still gliding are measured where they will end. A theme's own animations may have no end.
  for (const each of box.getAnimations({ subtree: true })) if (!(each instanceof CSSAnimation)) each.finish();
  const { items, start, bottom, seen } = sight(box);
  const next = seen.length && items[items.indexOf(seen.at(by > 0 ? -1 : 0)) + by];
  if (!next) return false;
  const edges = next.getBoundingClientRect();
  const before = box.scrollTop;
  box.scrollTop += by > 0 ? edges.top - start : edges.bottom - bottom;
  return box.scrollTop !== before;
}

function fitNames(list) {
  list.style.overflowWrap = "normal";
  for (const size of NAME_SIZES) {
    list.style.fontSize = `${size}rem`;
    if (list.scrollHeight <= list.clientHeight && list.scrollWidth <= list.clientWidth) return;
  }
  list.style.overflowWrap = "anywhere";
}

// It counts teams, since the number of steps that are left would tell of ties and of rounds to come.
function count() {
  const { items, seen } = sight(frame);
  const [first, last] = [seen[0], seen.at(-1)].map((row) => items.indexOf(row) + 1);
  $("sheet").textContent = frame.hidden || !first ? "" : `${first}–${last} / ${items.length}`;
}

// `draw` shows the board at a step, from 0 to `final`. When it plays by itself, a step lasts `pace` milliseconds.
export function hold(final, draw, pace) {
  const scenes = scenesUpTo(final);
  let at = 0;
  let timer;
  // What ↑ and ↓ turn: the names of the place that was just called, or the table.
  const pages = () => (frame.hidden ? scenes[at].called.at(-1).querySelector("ul") : frame);
  // Every medallist and every team is shown before the reveal goes on or ends.
  const isPaged = () => frame.hidden || scenes[at].step === final;

  function resize() {
    if (frame.hidden) $("podium").querySelectorAll(".called ul").forEach(fitNames);
    else fit($("rows").parentElement);
    count();
  }

  function show() {
    const { step, called } = scenes[at];
    $("podium").hidden = !called.length;
    frame.hidden = called.length > 0;
    $("moment").hidden = frame.hidden;
    $("calling")?.toggleAttribute("hidden", !frame.hidden);
    for (const place of places) place.classList.toggle("called", called.includes(place));
    draw(step);
    if (step === final) frame.scrollTo({ top: 0, behavior: "instant" });
    resize();
  }

  function move(by) {
    const hasTurned = by && isPaged() && turn(pages(), by);
    const hasMoved = !hasTurned && by && at + by in scenes;
    if (hasMoved) {
      at += by;
      gliding(show, Math.min(1400, pace));
    }
    clearTimeout(timer);
    if (by > 0 && !hasTurned && !hasMoved) $("play").ariaPressed = false;
    if ($("play").ariaPressed === "true") timer = setTimeout(move, isPaged() ? 5000 : pace, 1);
  }

  $("play").onclick = () => {
    const isPlaying = $("play").ariaPressed === "false";
    $("play").ariaPressed = isPlaying;
    move(Number(isPlaying));
  };
  steer(move, () => move(1));
  addEventListener("keydown", (event) => {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    turn(pages(), by);
  });
  frame.addEventListener("scroll", count);
  show();
  new ResizeObserver(resize).observe(document.querySelector("main"));
  document.documentElement.classList.add("ready");
}
