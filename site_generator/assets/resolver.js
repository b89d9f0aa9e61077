// Resolves the pending cells one by one. Each takes two steps: one points at it, and the next shows its result.
import { hold } from "./ceremony.js";
import { $, arrange, isCalm } from "./page.js";

const steps = JSON.parse($("rows").dataset.steps);
const teams = [...$("rows").rows]
  .sort((a, b) => a.dataset.position - b.dataset.position)
  .map((row) => ({ row, figures: JSON.parse(row.dataset.figures), cells: [...row.querySelectorAll("[data-frozen]")] }));
// The last cell's result makes the table final, so the podium comes before it.
const final = Math.max(2 * steps.length, 1);

function fill(team, resolved, rank) {
  if (team.shown === `${resolved} ${rank}`) return;
  team.shown = `${resolved} ${rank}`;
  const [solved, penalty] = team.figures[resolved];
  Object.assign(team.row.querySelector(".rank b"), { textContent: rank || "–", className: solved && rank && rank <= 3 ? `medal${rank}` : "" });
  team.row.querySelector(".score").textContent = solved;
  team.row.querySelector(".penalty").textContent = penalty;
  team.cells.forEach((cell, index) => {
    cell.hidden = index < resolved;
    cell.nextElementSibling.hidden = !cell.hidden;
  });
}

function draw(step) {
  const done = Math.floor(step / 2);
  const order = [...teams];
  const resolved = new Map(teams.map((team) => [team, 0]));
  for (const [at, to] of steps.slice(0, done)) {
    order.splice(to, 0, ...order.splice(at, 1));
    resolved.set(order[to], resolved.get(order[to]) + 1);
  }
  let [place, rank, best] = [0, 0, null];
  for (const team of order) {
    const isRanked = "ranked" in team.row.dataset;
    const grade = team.figures[resolved.get(team)][2];
    if (isRanked) place += 1;
    if (isRanked && grade !== best) [rank, best] = [place, grade];
    fill(team, resolved.get(team), isRanked ? rank : 0);
  }
  arrange($("rows"), order.map((team) => team.row));

  for (const marked of $("rows").querySelectorAll(".resolving")) marked.classList.remove("resolving");
  const [at, to] = (step < final && steps[Math.ceil(step / 2) - 1]) || [];
  if (at !== undefined) {
    const team = order[step % 2 ? at : to];
    team.row.classList.add("resolving");
    team.cells[resolved.get(team) - (step % 2 ? 0 : 1)].parentElement.classList.add("resolving");
  }
  // The room keeps looking at the position that is being resolved, while a team climbs out of it.
  if (step < final) order.at(at ?? -1)?.row.scrollIntoView({ block: "center", behavior: isCalm || !step ? "instant" : "smooth" });
  $("pending").textContent = steps.length - done;
  [...$("moment").children].forEach((moment, index) => (moment.hidden = index !== (step === final ? 2 : Math.sign(step))));
}

hold(final, draw, 1000);
