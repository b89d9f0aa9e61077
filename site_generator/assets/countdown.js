// The header's countdown. Those of a room must agree, whatever each laptop's clock says, so it follows the server's.
let skew = 0;

export function takeTime(response) {
  const offset = Date.parse(response.headers.get("Date")) + 500 + 1000 * response.headers.get("Age") - Date.now();
  skew = Math.abs(offset) > 2000 ? offset : 0;
}

const outage = () => document.querySelector("#quiet p");

// Says whether the server has gone quiet. An outage may move the deadline, so the countdown is blank until it ends.
export function showOutage(isQuiet) {
  if (outage()) outage().hidden = !isQuiet;
  showCountdown();
}

export function millisecondsLeft() {
  const due = document.querySelector("[data-due]")?.dataset.due ?? Infinity;
  return due * 1000 - Date.now() - skew;
}

export function showCountdown() {
  const countdown = document.querySelector("[data-due]");
  if (!countdown) return;
  const isQuiet = outage()?.hidden === false;
  const seconds = Math.max(0, Math.ceil(millisecondsLeft() / 1000));
  const days = Math.floor(seconds / 86400);
  const time = new Date(seconds * 1000).toISOString().slice(11, 19);
  const left = days ? `${countdown.dataset.days.replace("{n}", days)} ${time}` : time.replace(/^(00:)?0?/, "");
  const text = isQuiet ? "–:––" : left;
  const shown = countdown.querySelector("time");
  if (shown.textContent !== text) shown.textContent = text;
  shown.className = seconds <= 10 && !isQuiet ? "ticking soon" : "ticking";
}
